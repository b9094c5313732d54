"""`scopes.toml`: the scopes induced for cases with no `when`.

It is source, not cache. A scope stays as written until its own case's positions change, which is what keeps one
case's arrival from moving another's borders.
"""

import functools
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ..cbr.cases.case import Case
from ..cbr.index.induced_scopes import require_distinct, single_out
from ..cbr.index.partitions import partition
from ..cbr.scopes.grammar import Test, parse_test
from .formats.document import FORMAT, TomlTable, quoted
from .formats.fields import SOME_TABLES, Keys, Text, Whole
from .formats.folders import SCOPES_FILE, Layer
from .formats.memos import Memo, key_of
from .formats.text import encode
from .ordinary import ordinary_samples

_MAX_BYTES = 50_000_000
_HEADER = f"""\
# Scopes induced for the cases that have no `when`. Keep this file with the base.
# To choose a scope yourself, give the case a `when`. To induce them all afresh: precedent index --reinduce
format = {FORMAT}
"""

_Scopes = dict[tuple[str, str], list[Test]]


class _Scope(Keys, rename={"digest": "from"}):
    case: Text
    digest: Text
    when: Annotated[str | list[str], msgspec.Meta(title="a list of texts in quotes")]


class _ScopesFile(Keys):
    format: Whole
    scope: Annotated[_Scope | list[_Scope], SOME_TABLES] = []


@dataclass(frozen=True)
class Scoped:
    cases: list[Case]  # a layer's own, in the order they apply, each with a scope
    induced: list[str]  # the cases whose scopes are new
    text: str | None  # what the file should now hold, if that has changed


def _key(case: Case, exclusive: bool) -> tuple[str, str]:
    facts = (sorted(case.epds), case.side, exclusive)
    return case.name, hashlib.sha256(repr(facts).encode(errors="replace")).hexdigest()[:12]


def _entries(scopes: _Scopes) -> list[Any]:
    return [[*key, [test.text for test in tests]] for key, tests in scopes.items()]


def _read(path: Path, memo: Memo) -> _Scopes:
    if not path.exists():
        return {}
    key = key_of(path.read_bytes()) if path.is_file() and path.stat().st_size <= _MAX_BYTES else ""
    if entries := memo.get(key):
        return {(name, digest): list(map(parse_test, tests)) for name, digest, tests in entries}
    table = TomlTable.read(path, _MAX_BYTES)
    table.require_format()
    table.keys(_ScopesFile)
    scopes = {
        (each.values["case"], each.values["from"]): each.each("when", parse_test) for each in table.tables("scope")
    }
    memo.put(key, lambda: _entries(scopes))
    return scopes


def _format(scopes: _Scopes) -> str:
    shared = functools.cache(quoted)  # a large base repeats its tests
    entries = (
        f"\n[[scope]]\ncase = {quoted(name)}\nfrom = {quoted(digest)}\n"
        f"when = [{', '.join(shared(test.text) for test in tests)}]\n"
        for (name, digest), tests in scopes.items()
    )
    return _HEADER + "".join(entries)


def scope_cases(layer: Layer, afresh: bool = False) -> Scoped:
    exclusive = layer.parent is None and layer.learned is None and not layer.converted
    authored = [case for case in layer.cases if case.when is not None]
    unscoped = {_key(case, exclusive): case for case in layer.cases if case.when is None}
    memo = Memo(layer.folder, "scopes", len(unscoped))
    written = {} if afresh else _read(layer.folder / SCOPES_FILE, memo)
    scopes = {key: tests for key, tests in written.items() if key in unscoped}
    missing = {key: case for key, case in unscoped.items() if key not in scopes}
    if missing:
        require_distinct(list(unscoped.values()))
        # One tree parts all the exclusive cases, although only the new ones take their scopes from it.
        induce, given = (partition, unscoped) if exclusive else (single_out, missing)
        induced = dict(zip(given, induce(list(given.values()), ordinary_samples(), layer.induction), strict=True))
        scopes |= {key: [parse_test(text) for text in induced[key]] for key in missing}
    scoped = [replace(unscoped[key], when=tuple(tests), exclusive=exclusive) for key, tests in scopes.items()]
    # Among exclusive cases the latest to arrive wins, so they keep the file's order, beneath all the others.
    leaves, stacked = (scoped, authored) if exclusive else ([], authored + scoped)
    cases = leaves + sorted(stacked, key=lambda case: (case.priority, len(case.when or ()), case.name))
    text = _format(scopes) if scopes.keys() != written.keys() else None
    if text:
        memo.put(key_of(encode(text)), lambda: _entries(scopes))
    memo.save()
    return Scoped(cases, [name for name, _ in missing], text)
