"""One case file."""

from collections.abc import Callable
from pathlib import Path

from ..cbr.board.legality import read_position
from ..cbr.cases import Case, Function
from ..cbr.errors import InputError, unknown
from ..cbr.retrieval.arrays import EXTEND_CHECKS, EXTEND_PASSED_PAWNS, EXTEND_RECAPTURES
from ..cbr.scopes import parse_test
from .document import Table, plain
from .functions import FUNCTION_KEYS, read_function

MAX_TESTS = 200
_KEYS = ("title", "note", "positions", "side", "when", "mirror", "priority", "function", "search", "expect")
_EXTENSIONS = {"checks": EXTEND_CHECKS, "recaptures": EXTEND_RECAPTURES, "passed_pawns": EXTEND_PASSED_PAWNS}


def _extension(name: str) -> int:
    if plain(name) not in _EXTENSIONS:
        raise InputError(unknown("kind of move", name, _EXTENSIONS))
    return _EXTENSIONS[plain(name)]


def _check_expectations(table: Table) -> None:
    for expectation in table.tables("expect"):
        expectation.allow(("position", "best", "avoid", "score", "case", "nodes"))
        expectation.each("position", read_position)


def read_case(path: Path, named_function: Callable[[str], Function]) -> Case:
    table = Table.read(path)
    table.allow((*_KEYS, *FUNCTION_KEYS))
    positions = table.each("positions", read_position)
    if not positions:
        raise table.error("positions", "a case needs at least one position in `positions`")
    side = plain(table.get("side", str, "white"))
    if side not in ("white", "black"):
        raise table.error("side", f'side must be "white" or "black", not {side[:50]!r}')
    when = table.each("when", parse_test)
    if len(when) > MAX_TESTS:
        raise table.error("when", f"a case may have at most {MAX_TESTS} tests")
    name = table.get("function", str, "")
    with table.blame("function"):
        named = named_function(name) if name else None
    search = table.table("search")
    search.allow(("extend",))
    _check_expectations(table)
    return Case(
        name=path.stem,
        positions=tuple(positions),
        side=side == "white",
        when=tuple(when) or None,
        function=read_function(table, named),
        title=table.get("title", str, ""),
        note=table.get("note", str, ""),
        mirror=table.get("mirror", bool, False),
        priority=table.get("priority", int, 0),
        hints=sum(set(search.each("extend", _extension))),
        source=str(path),
    )
