"""From a name or a path to a base that is ready to play."""

import contextlib
from dataclasses import replace
from os import PathLike, fspath

from ..cbr.cases.case import Base, Case, is_off, switched_off
from ..cbr.errors import NOTICES
from ..cbr.index.own_positions import require_own_men, require_own_positions
from . import DEFAULT_BASE
from .formats.files import write_text
from .formats.folders import SCOPES_FILE, Layer, read_layer
from .formats.legacy.binary_trees import giving_way
from .formats.locations import find_base, unpacked_store
from .formats.memos import Memo, key_of
from .formats.safe_text import for_shell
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


def _orphan_notice(case: Case, owner: Layer, top: Layer) -> str:
    does, result = ("switches off", "has no effect") if is_off(case) else ("stands in for", "changes no score")
    heirs = for_shell("precedent", "explain", case.positions[0].fen(), "--full", "--base", top.folder)
    where = for_shell(case.name, "--base", owner.folder)
    settings = f" with your settings, and `precedent case edit {where} --unset replaces` counts them on top"
    return (
        f"{case.source} {does} a learned case that {top.learner.name} no longer has, so it {result}. Other cases now "
        f"do that work, and `{heirs}` names them. `precedent case remove {where}` drops the file"
        f"{settings * (not is_off(case))}."
    )


def _idle_if_orphaned(case: Case, owner: Layer, top: Layer) -> Case:
    if not top.is_orphan(case):
        return case
    if unpacked_store() not in owner.folder.parents:  # a pack cannot be mended
        NOTICES.warning(_orphan_notice(case, owner, top))
    return replace(switched_off(case), orphaned=True)


def complete(top: Layer, scoped: Scoped | None = None) -> Base:
    """Induce the missing scopes, unless the top layer's are given, and check every case. This needs the kernel.

    Every way of loading a base comes through here, so it is here that a changed parent is announced.
    """
    for notice in top.notices():
        NOTICES.warning(notice)
    cases: dict[str, tuple[Case, Layer]] = {}
    for layer in top.lineage():
        for case in (scoped if scoped and layer is top else _scoped_and_written(layer)).cases:
            cases.pop(case.name, None)  # a case takes the place of one of its name in a base beneath
            cases[case.name] = case, layer
    _check(top, [case for case, _ in cases.values()])
    styles = (layer.style for layer in top.lineage() if layer.style)
    kept = [_idle_if_orphaned(case, owner, top) for case, owner in cases.values()]
    every = (*kept, *styles, *giving_way(top.converted, kept))
    return Base(top.name, top.root, every, top.learned, top.title, top.induction, ordinary_samples())


def load_base(name: str | PathLike[str] = DEFAULT_BASE) -> Base:
    """Load a shipped base by name, or any base by path. The index is built afresh, so it is never stale."""
    return complete(read_layer(find_base(fspath(name))))
