"""From a name or a path to a base that is ready to play."""

from os import PathLike, fspath

from ..cbr.cases import Base, Case
from ..cbr.induction import require_own_positions
from . import DEFAULT_BASE
from .folders import Layer, find_base, read_layer
from .induced import scoped_cases


def complete(top: Layer) -> Base:
    """Induce the missing scopes and check every case against its positions. This needs the kernel."""
    cases: dict[str, Case] = {}
    for layer in top.lineage():
        for case in scoped_cases(layer):
            cases.pop(case.name, None)  # a case takes the place of one of its name in a base beneath
            cases[case.name] = case
    require_own_positions(list(cases.values()))
    return Base(top.name, top.root, tuple(cases.values()), title=top.title)


def load_base(name: str | PathLike[str] = DEFAULT_BASE) -> Base:
    """Load a shipped base by name, or any base by path. The index is built afresh, so it is never stale."""
    return complete(read_layer(find_base(fspath(name))))
