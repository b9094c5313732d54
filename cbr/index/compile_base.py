"""Turning a base into the arrays that the kernel reads. Cases are data, so nothing here compiles anything."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components import COMPONENTS, TERM_NUMBERS, TERMS, UNIT
from ..kernel import arrays
from ..kernel.arrays import AS_THEM, AS_US, RATIO_UNIT, CompiledBase
from ..model.cases import Base, Case, Setting
from ..model.codes import MULTIPLY, RESTART
from ..model.features import IS_ENGINE, parse_feature
from ..model.scopes import AllOf, Formula, mirrored
from ..native import I16, I32, allocate, attach
from ..native.memory import as_numpy, attach_within, filled
from .compile_forest import attach_forest
from .compile_men import compile_man_rules, compile_men
from .compile_scopes import CompiledScopes, as_blocks
from .measuring import measurements, packed_weights
from .scope_tree import Branch, bounds_of, grow_index

_SPANS = [component.span for component in COMPONENTS.values()]
_COMPONENT_OF = [number for number, span in enumerate(_SPANS) for _ in span]
_ROLES = {"us": AS_US, "them": AS_THEM, "both": AS_US | AS_THEM}


def _mirrored_term(term: int) -> int:
    match = re.fullmatch(r"(placement\.[a-z]+_)([a-h])([1-8])", TERMS[term].name)
    return TERM_NUMBERS[match[1] + "hgfedcba"["abcdefgh".index(match[2])] + match[3]] if match else term


def _changes(case: Case) -> Iterator[tuple[int, ...]]:
    if case.function.restarts:
        yield RESTART, -1, 0, 0, 0, 0, 0, 0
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
        unit = RATIO_UNIT if setting.action == MULTIPLY else UNIT
        number, amounts = _COMPONENT_OF[setting.terms.start], (round(amount * unit) for amount in setting.amounts)
        whole = setting.terms == _SPANS[number]
        yield setting.action, mask, number, whole, setting.terms.start, setting.terms.stop, *amounts


def wings_of(base: Base) -> list[tuple[int, bool]]:
    """For each scope in the kernel's order: its case's number, and whether it is the mirror image."""
    whole_board = ((number, case) for number, case in enumerate(base.cases) if not case.man)
    return [(number, bool(wing)) for number, case in whole_board for wing in range(1 + case.mirror)]


def scope_of(case: Case, other_wing: bool) -> Formula:
    assert case.when is not None, "scopes are induced before a base is used"
    formula = AllOf(tuple(test.formula for test in case.when))
    return mirrored(formula) if other_wing else formula


def index_of(base: Base) -> Branch:
    """A tree that shows people how the scopes divide positions. Its candidates are places in `wings_of`."""
    return grow_index([bounds_of(scope_of(base.cases[n], wing)) for n, wing in wings_of(base)], base.induction)


def replaced_cases(base: Base) -> list[int]:
    """The learned cases about one man that authored ones switch off. Once the base beneath has been learned again, a
    mark finds nothing."""
    names = {case.man.replaces for case in base.cases if case.man and case.man.replaces}
    return [number for name in names if base.men and (number := base.men.find(name)) is not None]


def compile_base(base: Base, profile: dict[str, int], prototype_sets: Sequence[NDArray[Any]] = ()) -> CompiledBase:
    """Given sets of prototypes, it retrieves by distance."""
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
    compiled = allocate(CompiledBase)
    as_numpy(compiled.root)[:] = packed_weights(base.root)
    for kind, (columns, sets) in enumerate(found.filters):
        attach_within(compiled, compiled.filters[kind], columns=columns, sets=sets)
    compiled.takes_sides = IS_ENGINE in questions.features
    compiled.nearest = bool(prototype_sets)
    if base.men:
        base.men.check()
    attach(compiled, "men", compile_men(base.men, replaced_cases(base)))
    if base.forest:
        attach_forest(compiled, base.forest, base.root)
    spans = {
        "prototype_starts": filled(I32, np.cumsum([0, *map(len, prototype_sets)])),
        "profile_features": filled(I16, [questions.number(parse_feature(name)) for name in profile]),
        "profile_scales": filled(I16, list(profile.values())),
        "prototypes": filled(arrays.Prototype, np.concatenate(prototype_sets) if prototype_sets else ()),
        "measurements": measurements(questions.features),
        "nodes": questions.nodes(),
        "every_scope": as_blocks(np.ones((1, len(scopes)), bool)),
        **compile_man_rules([case for case in base.cases if case.man]),
        "scopes": filled(arrays.Scope, scopes),
        "effects": filled(arrays.Effect, effects),
        "changes": filled(arrays.Change, changes),
    }
    for name, array in spans.items():
        attach(compiled, name, array)
    return compiled
