"""From a name or a path to a base that is ready to play."""

import contextlib
from os import PathLike, fspath

from ..cbr.cases.case import Base, Case, switched_off
from ..cbr.cases.functions import Function
from ..cbr.errors import NOTICES
from ..cbr.index.own_positions import require_own_men, require_own_positions
from . import DEFAULT_BASE
from .formats.files import write_text
from .formats.folders import SCOPES_FILE, Layer, read_layer
from .formats.legacy.binary_trees import giving_way
from .formats.locations import find_base
from .formats.memos import Memo, key_of
from .formats.transactions import locked
from .induced import Scoped, scope_cases
from .ordinary import ordinary_samples


def _scoped_and_written(layer: Layer) -> Scoped:
    path = layer.folder / SCOPES_FILE
    before = path.exists() and path.stat().st_mtime_ns
    scoped = scope_cases(layer)
    if scoped.induced and scoped.text:
        # A base that is read-only, or in the middle of an edit, still plays: the same files induce the same scopes.
        with contextlib.suppress(OSError), locked(layer.folder, patience=0):
            if before == (path.exists() and path.stat().st_mtime_ns):
                write_text(path, scoped.text)
    return scoped


def _check(top: Layer, cases: list[Case]) -> None:
    memo, unchecked = Memo(top.folder, "checked", len(cases)), []
    for case in cases:
        facts = (case.epds, case.side, case.mirror, [test.text for test in case.when or ()])
        key = key_of(repr(facts).encode(errors="replace"))
        if not memo.get(key):
            unchecked.append(case)
            memo.put(key, lambda: True)
    require_own_positions(unchecked)
    require_own_men(cases)
    memo.save()


def _is_orphaned(case: Case, top: Layer) -> bool:
    """Whether the case stands in for a learned one that was lost when the cases beneath it were learned again."""
    if not (case.replaces and top.learned):
        return False
    is_shipped = next(layer for layer in top.lineage() if layer.learned is top.learned).is_shipped
    return bool(case.man) or (is_shipped and case.function != Function() and top.learned.named(case.replaces) is None)


def _idle_if_orphaned(case: Case, top: Layer) -> Case:
    """Today's cases say again what such a copy says, so on top of them it would count twice."""
    if not _is_orphaned(case, top):
        return case
    NOTICES.warning(
        f"{case.source} stands in for a learned case that {top.name} no longer has, so it changes no score. "
        f"`precedent case edit {case.name} --unset replaces` makes it add to today's cases."
    )
    return switched_off(case)


def complete(top: Layer, scoped: Scoped | None = None) -> Base:
    """Induce the missing scopes, unless the top layer's are given, and check every case. This needs the kernel.

    Every way of loading a base comes through here, so it is here that a changed parent is announced.
    """
    for notice in top.notices():
        NOTICES.warning(notice)
    cases: dict[str, Case] = {}
    for layer in top.lineage():
        for case in (scoped if scoped and layer is top else _scoped_and_written(layer)).cases:
            cases.pop(case.name, None)  # a case takes the place of one of its name in a base beneath
            cases[case.name] = case
    _check(top, list(cases.values()))
    styles = (layer.style for layer in top.lineage() if layer.style)
    kept = [_idle_if_orphaned(case, top) for case in cases.values()]
    every = (*kept, *styles, *giving_way(top.converted, kept))
    return Base(top.name, top.root, every, top.learned, top.title, top.induction, ordinary_samples())


def load_base(name: str | PathLike[str] = DEFAULT_BASE) -> Base:
    """Load a shipped base by name, or any base by path. The index is built afresh, so it is never stale."""
    return complete(read_layer(find_base(fspath(name))))
