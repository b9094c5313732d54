"""One case file."""

import math
from collections.abc import Callable
from functools import partial

from ..cbr.board.legality import read_move, read_position
from ..cbr.cases import Case, Expectation, Function
from ..cbr.errors import InputError, unknown
from ..cbr.retrieval import arrays
from ..cbr.scopes import Test, parse_test
from ..cbr.wording import contradiction_in
from .document import Table, plain
from .functions import FUNCTION_KEYS, read_function

MAX_TESTS = 200
MAX_POSITIONS = 1000
MAX_NODES = 10**9
KEYS = ("title", "note", "positions", "side", "when", "mirror", "priority", "function", "search", "expect")
EXPECT_KEYS = ("position", "best", "avoid", "score", "case", "nodes")
HINTS = {
    "extend": {
        "checks": arrays.EXTEND_CHECKS,
        "recaptures": arrays.EXTEND_RECAPTURES,
        "passed_pawns": arrays.EXTEND_PASSED_PAWNS,
    },
    "target": {
        "king": arrays.TARGET_KING,
        "trapped_piece": arrays.TARGET_TRAPPED_PIECE,
        "pinned_piece": arrays.TARGET_PINNED_PIECE,
        "passed_pawn": arrays.TARGET_PASSED_PAWN,
    },
}


def _hint(key: str, name: str) -> int:
    if plain(name) not in HINTS[key]:
        raise InputError(unknown("kind of move" if key == "extend" else "target", name, HINTS[key]))
    return HINTS[key][plain(name)]


def _score_range(table: Table) -> tuple[float, float] | None:
    if "score" not in table.values:
        return None
    ends = table.values["score"]
    numbers = isinstance(ends, list) and len(ends) == 2 and all(type(end) in (int, float) for end in ends)
    if not numbers or not ends[0] <= ends[1]:
        raise table.error("score", "score must be the least and the most centipawns for White, as in [-30, 30]")
    low, high = (end if abs(end) < 10**9 else math.inf if end > 0 else -math.inf for end in ends)
    return low, high


def _expectation(table: Table, case_position: str) -> Expectation:
    table.allow(EXPECT_KEYS)
    if not table.values.keys() - {"position", "nodes"}:
        raise table.error("expect", "an expectation needs at least one of best, avoid, score and case")
    position, nodes = table.get("position", str, case_position), table.get("nodes", int, 1)
    with table.blame("position"):
        board = read_position(position)
    if not 1 <= nodes <= MAX_NODES:
        raise table.error("nodes", f"nodes must be from 1 to {MAX_NODES:,}")
    best, avoid = (tuple(table.each(key, partial(read_move, board))) for key in ("best", "avoid"))
    case = table.get("case", str, "")
    return Expectation(board, best, avoid, _score_range(table), case, nodes if "nodes" in table.values else None)


def _when(table: Table) -> tuple[Test, ...] | None:
    when = table.each("when", parse_test, MAX_TESTS)
    if clash := contradiction_in(when):
        raise table.error("when", f"the tests contradict one another: no position has {clash}")
    return tuple(when) or None


def read_case(table: Table, named_function: Callable[[str], Function]) -> Case:
    table.allow((*KEYS, *FUNCTION_KEYS))
    positions = table.each("positions", read_position, MAX_POSITIONS)
    if not positions:
        raise table.error("positions", "a case needs at least one position in `positions`")
    side = plain(table.get("side", str, "white"))
    if side not in ("white", "black"):
        raise table.error("side", f'side must be "white" or "black", not {side[:50]!r}')
    name = table.get("function", str, "")
    with table.blame("function"):
        named = named_function(name) if name else None
    search = table.table("search")
    search.allow(HINTS)
    return Case(
        name=table.path.stem,
        positions=tuple(positions),
        side=side == "white",
        when=_when(table),
        function=read_function(table, named),
        title=table.get("title", str, ""),
        note=table.get("note", str, ""),
        mirror=table.get("mirror", bool, False),
        priority=table.get("priority", int, 0),
        hints=sum({hint for key in HINTS for hint in search.each(key, partial(_hint, key))}),
        source=str(table.path),
        expectations=tuple(_expectation(each, table.each("positions", str)[0]) for each in table.tables("expect")),
    )
