"""Turning a base into the arrays that the kernel reads. Cases are data, so nothing here compiles anything."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases.case import Base, Case
from ..cases.functions import Setting
from ..codes import DIVIDE, MULTIPLY, RESTART
from ..components import COMPONENTS, DRAWISHNESS_LANE, PARTS, TERM_NUMBERS, TERMS, UNIT
from ..kernel import arrays
from ..kernel.arrays import AS_THEM, AS_US, RATIO_UNIT, CompiledBase
from ..native import I16, allocate, attach
from ..native.memory import as_numpy, attach_within, filled
from ..scopes.features import IS_ENGINE, parse_feature
from ..scopes.grammar import Formula, formula_of, mirrored
from .compile_older import attach_older
from .compile_patterns import attach_learned
from .compile_pieces import compile_man_rules
from .compile_scopes import CompiledScopes, as_blocks
from .measuring import measurements, packed_weights
from .overrides import cancelling_cases

_SPANS = [component.span for component in COMPONENTS.values()]
_COMPONENT_OF = [number for number, span in enumerate(_SPANS) for _ in span]
# The runs of terms that are whole parts, with those parts. Drawishness is not summed with the rest, and has no ratio.
_WHOLE_PARTS = {part.span: (n, n + 1) for n, part in enumerate(PARTS) if part.lane != DRAWISHNESS_LANE} | {
    each.span: (PARTS.index(each.parts[0]), PARTS.index(each.parts[-1]) + 1)
    for each in COMPONENTS.values()
    if len(each.parts) > 1
}
_ROLES = {"us": AS_US, "them": AS_THEM, "both": AS_US | AS_THEM}


def _mirrored_term(term: int) -> int:
    match = re.fullmatch(r"(placement\.[a-z]+_)([a-h])([1-8])", TERMS[term].name)
    return TERM_NUMBERS[match[1] + "hgfedcba"["abcdefgh".index(match[2])] + match[3]] if match else term


def _changes(case: Case) -> Iterator[tuple[int, ...]]:
    if case.function.restarts:
        yield RESTART, -1, 0, 0, 0, 0, 0, 0, 0
    # A setting and its mirror image are one change if they come to the same thing, so that it is made only once.
    roles: dict[tuple[Setting, int], int] = {}
    seen: dict[tuple[Setting, int], int] = {}
    for setting in case.function.settings:
        images = [setting]
        if case.mirror:
            first = _mirrored_term(setting.terms[0]) if len(setting.terms) == 1 else setting.terms[0]
            terms = range(first, first + len(setting.terms))
            images.append(Setting(setting.whose, setting.action, terms, setting.amounts))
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


def compile_base(base: Base, profile: dict[str, int], prototypes: NDArray[Any] | None = None) -> CompiledBase:
    """Given prototypes, it retrieves by distance. Scopes past those of `wings_of` switch learned cases off."""
    base = replace(base, cases=(*base.cases, *cancelling_cases(base)))
    wings, changes, effects, spans_of = wings_of(base), [], [], {}
    found = CompiledScopes([(base.cases[number].when or (), wing) for number, wing in wings])
    for case in base.cases:
        function = case.function
        if (key := (id(function), case.mirror)) not in spans_of:  # imported cases share one function
            first = len(changes)
            changes.extend(_changes(case))
            spans_of[key] = first, len(changes)
        effects.append((*spans_of[key], round(function.scale * RATIO_UNIT), round(function.bonus * UNIT), case.hints))
    keys, scopes = np.random.default_rng(0).integers(-(2**63), 2**63, len(wings)).tolist(), []
    for (number, wing), key, slow, fast in zip(wings, keys, found.slow, found.fast, strict=True):
        case, (first, stop, *rest) = base.cases[number], effects[number]
        idle = first == stop and rest == [RATIO_UNIT, 0, 0] and not case.exclusive
        scopes.append((0 if idle else key, slow, fast, number, wing, case.exclusive, not case.positions))
    questions = found.questions
    man_rules = compile_man_rules(base.cases, base.older.men if base.older else None, questions)
    compiled = allocate(CompiledBase)
    as_numpy(compiled.root)[:] = packed_weights(base.root)
    for kind, (columns, sets) in enumerate(found.filters):
        attach_within(compiled, compiled.filters[kind], columns=columns, sets=sets)
    compiled.takes_sides = IS_ENGINE in questions.features
    compiled.nearest = prototypes is not None
    as_numpy(compiled.largest_weights)[: len(_SPANS)] = [abs(base.root[span]).max() * UNIT for span in _SPANS]
    as_numpy(compiled.unchanged.fast)[:] = as_numpy(compiled.unchanged.slow)[:] = 1
    if base.learned:
        attach_learned(compiled, base.learned)
    if base.older:
        attach_older(compiled, base.older, questions)
    spans = {
        **man_rules,
        "profile_features": filled(I16, [questions.number(parse_feature(name)) for name in profile]),
        "profile_scales": filled(I16, list(profile.values())),
        "prototypes": filled(arrays.Prototype, () if prototypes is None else prototypes),
        "measurements": measurements(questions.features),
        "nodes": questions.nodes(),
        "every_scope": as_blocks(np.ones((1, len(scopes)), bool)),
        "scopes": filled(arrays.Scope, scopes),
        "effects": filled(arrays.Effect, effects),
        "changes": filled(arrays.Change, changes),
    }
    for name, array in spans.items():
        attach(compiled, name, array)
    return compiled
