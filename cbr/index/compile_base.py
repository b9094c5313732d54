"""Turning a base into the arrays that the kernel reads. Cases are data, so nothing here compiles anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases.case import Base, Case
from ..cases.functions import OTHER_WING, Setting
from ..codes import DIVIDE, MULTIPLY, RESTART
from ..components import COMPONENTS, DRAWISHNESS_LANE, PARTS, UNIT
from ..components.view import FULL_PHASE
from ..kernel import arrays
from ..kernel.arrays import AS_THEM, AS_US, RATIO_UNIT, TABLE_UNIT, CompiledBase
from ..native import I16, allocate, attach, zeros
from ..native.memory import as_numpy, attach_within, filled
from ..native.primitives import signed
from ..scopes.features import parse_feature
from ..scopes.grammar import Formula, formula_of, mirrored
from .authored_trees import AuthoredIndex
from .compile_learned import attach_learned
from .measuring import measurements, packed_weights
from .nodes import TreeBuilder
from .overrides import cancelling_cases
from .piece_trees import PieceTree

_SPANS = [component.span for component in COMPONENTS.values()]
_COMPONENT_OF = [number for number, span in enumerate(_SPANS) for _ in span]
# The runs of terms that are whole parts, with those parts. Drawishness is not summed with the rest, and has no ratio.
_WHOLE_PARTS = {part.span: (n, n + 1) for n, part in enumerate(PARTS) if part.lane != DRAWISHNESS_LANE} | {
    each.span: (PARTS.index(each.parts[0]), PARTS.index(each.parts[-1]) + 1)
    for each in COMPONENTS.values()
    if len(each.parts) > 1
}
_ROLES = {"us": AS_US, "them": AS_THEM, "both": AS_US | AS_THEM}


def _changes(case: Case) -> Iterator[tuple[int, ...]]:
    if case.function.restarts:
        yield RESTART, -1, 0, 0, 0, 0, 0, 0, 0
    # A setting and its mirror image are one change if they come to the same thing, so that it is made only once.
    roles: dict[tuple[Setting, int], int] = {}
    seen: dict[tuple[Setting, int], int] = {}
    for setting in case.function.settings:
        images = [setting, setting.reflected(OTHER_WING)] if case.mirror else [setting]
        for wing, image in enumerate(images):
            repeat = seen[image, wing] = seen.get((image, wing), 0) + 1
            roles[image, repeat] = roles.get((image, repeat), 0) | (_ROLES[setting.whose] << wing)
    for (setting, _), mask in roles.items():
        is_ratio = setting.action in (MULTIPLY, DIVIDE)
        early, late = (round(amount * (RATIO_UNIT if is_ratio else UNIT)) for amount in setting.amounts)
        parts = _WHOLE_PARTS.get(setting.terms, (0, 0)) if is_ratio and early == late else (0, 0)
        first, stop = setting.terms.start, setting.terms.stop
        yield setting.action, mask, _COMPONENT_OF[first], *parts, first, stop, early, late


def wings_of(base: Base) -> list[tuple[int, bool]]:
    """List each scope in the kernel's order, as its case's number and whether it is the mirror image."""
    whole_board = ((number, case) for number, case in enumerate(base.cases) if not case.man)
    return [(number, bool(wing)) for number, case in whole_board for wing in range(1 + case.mirror)]


def scope_of(case: Case, other_wing: bool) -> Formula:
    assert case.when is not None, "scopes are induced before a base is used"
    formula = formula_of(case.when)
    return mirrored(formula) if other_wing else formula


def _effects(cases: Sequence[Case], authored: int) -> dict[str, NDArray[Any]]:
    """The cases after the first `authored` switch learned ones off. Imported cases share one function."""
    changes, effects, spans, tables = [], [], {}, dict[int, tuple[int, NDArray[Any]]]()
    for number, case in enumerate(cases):
        function, added = case.function, (-1, 0)
        if (key := (id(function), case.mirror)) not in spans:
            first = len(changes)
            changes.extend(_changes(case))
            spans[key] = first, len(changes)
        if table := function.table:
            place, _ = tables.setdefault(id(table.weights), (len(tables), table.weights))
            added = place, round(table.constant * UNIT * FULL_PHASE)
        whole = round(function.scale * RATIO_UNIT), round(function.bonus * UNIT)
        effects.append((*spans[key], *whole, case.hints, number >= authored, *added))
    weights = zeros(arrays.TermTable, len(tables))
    for place, own in tables.values():
        weights[place : place + 1].view(np.int32)[: own.size] = np.rint(own * TABLE_UNIT).ravel()
    return {"effects": filled(arrays.Effect, effects), "changes": filled(arrays.Change, changes), "tables": weights}


def _scopes(base: Base, index: AuthoredIndex, builder: TreeBuilder, effects: NDArray[Any]) -> NDArray[Any]:
    wings, rows = wings_of(base), []
    is_idle = (effects["first_change"] == effects["stop_change"]) & (effects["scale"] == RATIO_UNIT)
    is_idle &= (effects["bonus"] == 0) & (effects["hints"] == 0) & (effects["table"] < 0)
    keys = np.random.default_rng(0).integers(-(2**63), 2**63, len(wings)).tolist()
    tests = zip(index.first_tests(builder, slow=True), index.first_tests(builder, slow=False), strict=True)
    for (number, wing), key, firsts in zip(wings, keys, tests, strict=True):
        case = base.cases[number]
        key = 0 if is_idle[number] and not case.exclusive else key
        rows.append((key, *firsts, number, wing, case.exclusive, not case.has_prototypes))
    return filled(arrays.Scope, rows)


@dataclass(frozen=True)
class Compiled:
    arrays: CompiledBase
    # The trees from which those arrays were laid out.
    index: AuthoredIndex
    piece_tree: PieceTree


def compile_base(base: Base, profile: dict[str, int], prototypes: NDArray[Any] | None = None) -> Compiled:
    """Induce the index, and lay out the whole base. Given prototypes, it retrieves by distance.

    The scopes past those of `wings_of` switch learned cases off.
    """
    authored, base = len(base.cases), replace(base, cases=(*base.cases, *cancelling_cases(base)))
    scopes = [(base.cases[number].when or (), wing) for number, wing in wings_of(base)]
    index, builder = AuthoredIndex(scopes, base.sample, base.induction), TreeBuilder()
    pieces = PieceTree([case.man for case in base.cases if case.man], builder, base.induction)
    spans = index.arrays(builder) | pieces.arrays() | _effects(base.cases, authored)
    spans |= {
        "scopes": _scopes(base, index, builder, spans["effects"]),
        "profile_features": measurements(list(map(parse_feature, profile))),
        "profile_scales": filled(I16, list(profile.values())),
        "prototypes": filled(arrays.Prototype, () if prototypes is None else prototypes),
    }
    compiled = allocate(CompiledBase)
    for name, array in spans.items():
        attach(compiled, name, array)
    attach_within(compiled, compiled.authored, **builder.arrays())
    if base.learned:
        attach_learned(compiled, base.learned)
    compiled.set_blocks, compiled.takes_sides, compiled.piece_root = index.blocks, index.takes_sides, pieces.root
    compiled.nearest = compiled.learned.nearest = prototypes is not None
    as_numpy(compiled.first_roots)[1:] = np.cumsum([len(trees) for trees in index.trees])
    as_numpy(compiled.piece_squares)[:] = list(map(signed, pieces.squares))
    as_numpy(compiled.root)[:] = packed_weights(base.root)
    as_numpy(compiled.largest_weights)[: len(_SPANS)] = [abs(base.root[span]).max() * UNIT for span in _SPANS]
    compiled.weightless = sum(1 << number for number, span in enumerate(_SPANS) if not base.root[span].any())
    as_numpy(compiled.unchanged.fast)[:] = as_numpy(compiled.unchanged.slow)[:] = 1
    return Compiled(compiled, index, pieces)
