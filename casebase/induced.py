"""`scopes.toml`: the scopes induced for cases with no `when`.

It is source, not cache. A scope stays as written until its own case's positions change, which is what keeps one
case's arrival from moving another's borders.
"""

import contextlib
import hashlib
from dataclasses import replace
from pathlib import Path

import chess

from ..cbr.cases import Case
from ..cbr.induction import partition, single_out
from ..cbr.scopes import Test, parse_test
from .document import FORMAT, Table, quoted
from .files import write_text
from .folders import Layer

ORDINARY = Path(__file__).parent / "ordinary.epd"
_FILE = "scopes.toml"
_MAX_BYTES = 50_000_000
_HEADER = f"""\
# Scopes induced for the cases that have no `when`. Keep this file with the base.
# To choose a scope yourself, give the case a `when`. To induce them all afresh, delete this file.
format = {FORMAT}
"""

_Scopes = dict[tuple[str, str], list[Test]]


def ordinary_positions() -> list[chess.Board]:
    """A sample of the positions that games reach, from the engine's own play."""
    return [
        chess.Board(line.partition(" ce ")[0]) for line in ORDINARY.read_text("ascii").splitlines() if line[0] != "#"
    ]


def _key(case: Case, exclusive: bool) -> tuple[str, str]:
    facts = (sorted(board.epd() for board in case.positions), case.side, exclusive)
    return case.name, hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def _read(path: Path) -> _Scopes:
    if not path.exists():
        return {}
    table = Table.read(path, _MAX_BYTES)
    table.require_format()
    table.allow(("format", "scope"))
    scopes = {}
    for scope in table.tables("scope"):
        scope.allow(("case", "from", "when"))
        scope.require("case", "from", "when")
        scopes[scope.get("case", str, ""), scope.get("from", str, "")] = scope.each("when", parse_test)
    return scopes


def _write(path: Path, scopes: _Scopes) -> None:
    entries = (
        f"\n[[scope]]\ncase = {quoted(name)}\nfrom = {quoted(digest)}\n"
        f"when = [{', '.join(quoted(test.text) for test in tests)}]\n"
        for (name, digest), tests in scopes.items()
    )
    # A read-only base still plays: the same files always induce the same scopes.
    with contextlib.suppress(OSError):
        write_text(path, _HEADER + "".join(entries))


def scoped_cases(layer: Layer) -> list[Case]:
    """The layer's cases in the order they apply, each with a scope."""
    exclusive = layer.parent is None
    authored = [case for case in layer.cases if case.when is not None]
    unscoped = {_key(case, exclusive): case for case in layer.cases if case.when is None}
    scopes = {key: tests for key, tests in _read(layer.folder / _FILE).items() if key in unscoped}
    if len(scopes) < len(unscoped):
        cases = list(unscoped.values())
        induced = partition(cases) if exclusive else single_out(cases, ordinary_positions())
        for key, tests in zip(unscoped, induced, strict=True):
            scopes.setdefault(key, [parse_test(text) for text in tests])
        _write(layer.folder / _FILE, scopes)
    scoped = [replace(unscoped[key], when=tuple(tests), exclusive=exclusive) for key, tests in scopes.items()]
    # Among exclusive cases the latest to arrive wins, so they keep the file's order, beneath all the others.
    leaves, stacked = (scoped, authored) if exclusive else ([], authored + scoped)
    return leaves + sorted(stacked, key=lambda case: (case.priority, len(case.when or ()), case.name))
