"""Turning a base into the arrays that the kernel reads. Cases are data, so nothing here compiles anything."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components import TERM_NUMBERS, TERMS, UNIT
from ..errors import InputError
from ..kernel import arrays
from ..kernel.arrays import AS_THEM, AS_US, FAILS, HOLDS, RATIO_UNIT, CompiledBase
from ..model.cases import Base, Case, Setting
from ..model.codes import MULTIPLY, RESTART
from ..model.features import NOTHING, Feature, parse_feature
from ..model.scopes import AllOf, Formula, Not, Question, conjuncts, features_in, mirrored
from ..native import I16, I32, allocate, attach
from ..native.memory import as_numpy, filled
from .compile_forest import attach_forest
from .measuring import measurements, packed_weights
from .scope_tree import Branch, bounds_of, grow_index

MAX_FEATURES = 30_000
_ROLES = {"us": AS_US, "them": AS_THEM, "both": AS_US | AS_THEM}


def _mirrored_term(term: int) -> int:
    match = re.fullmatch(r"(placement\.[a-z]+_)([a-h])([1-8])", TERMS[term].name)
    return TERM_NUMBERS[match[1] + "hgfedcba"["abcdefgh".index(match[2])] + match[3]] if match else term


def _changes(case: Case) -> Iterator[tuple[int, ...]]:
    if case.function.restarts:
        yield RESTART, -1, 0, 0, 0, 0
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
        yield setting.action, mask, setting.terms.start, setting.terms.stop, *(round(a * unit) for a in setting.amounts)


class _Questions:
    """The features and nodes that the index and the scopes share."""

    def __init__(self) -> None:
        self.features = [NOTHING]
        self._numbers = {feature: number for number, feature in enumerate(self.features)}
        self._nodes: list[tuple[int, int, int, tuple[int, int]]] = []
        self.candidates: list[int] = []

    def number(self, feature: Feature | None) -> int:
        if feature and feature not in self._numbers:
            if len(self.features) >= MAX_FEATURES:
                raise InputError(f"the base uses more than {MAX_FEATURES} different features")
            self._numbers[feature] = len(self.features)
            self.features.append(feature)
        return self._numbers[feature] if feature else 0

    def add(self, formula: Formula, no: int = FAILS, yes: int = HOLDS) -> int:
        """Add nodes that decide a formula, asking no more than they must. Returns where to start."""
        if isinstance(formula, Question):
            self._nodes.append((self.number(formula.feature), self.number(formula.minus), formula.threshold, (no, yes)))
            return len(self._nodes) - 1
        if isinstance(formula, Not):
            return self.add(formula.part, yes, no)
        for part in reversed(formula.parts):
            yes = self.add(part, no, yes)
        return yes

    def add_index(self, branch: Branch) -> int:
        if branch.question:
            return self.add(branch.question, *map(self.add_index, branch.children))
        self.candidates += [*branch.candidates, -1]
        return ~(len(self.candidates) - len(branch.candidates) - 1)

    def nodes(self) -> NDArray[Any]:
        return filled(arrays.Node, self._nodes)


def wings_of(base: Base) -> list[tuple[int, bool]]:
    """For each scope in the kernel's order: its case's number, and whether it is the mirror image."""
    return [(number, bool(wing)) for number, case in enumerate(base.cases) for wing in range(1 + case.mirror)]


def _always(part: Formula) -> bool:
    """`= 0` and `us.pawns@d4 = 1` each hold a question that needs no asking."""
    question = part.part if isinstance(part, Not) else part
    if not isinstance(question, Question) or question.minus:
        return False
    return question.threshold <= 0 if part is question else question.threshold > question.feature.most


def scope_of(case: Case, other_wing: bool) -> Formula:
    assert case.when is not None, "scopes are induced before a base is used"
    formula = AllOf(tuple(test.formula for test in case.when))
    return mirrored(formula) if other_wing else formula


def index_of(base: Base) -> Branch:
    """Its candidates are places in `wings_of`."""
    return grow_index([bounds_of(scope_of(base.cases[n], wing)) for n, wing in wings_of(base)], base.induction)


def compile_base(base: Base, profile: dict[str, int], prototype_sets: Sequence[NDArray[Any]] = ()) -> CompiledBase:
    """Given prototypes, a set for each learned tree and one for the authored cases, it retrieves by distance."""
    questions, scopes = _Questions(), []
    for number, wing in wings_of(base):
        case = base.cases[number]
        formula = scope_of(case, wing)
        by_pace: dict[bool, list[Formula]] = {True: [], False: []}
        for part in conjuncts(formula):
            if not _always(part):
                by_pace[all(feature.slow for feature in features_in(part))].append(part)
        slow, fast = (questions.add(AllOf(tuple(by_pace[pace]))) for pace in (True, False))
        scopes.append((slow, fast, number, wing, case.exclusive, not case.positions))
    changes, effects = [], []
    for case in base.cases:
        first = len(changes)
        changes.extend(_changes(case))
        scale, bonus = round(case.function.scale * RATIO_UNIT), round(case.function.bonus * UNIT)
        effects.append((first, len(changes), scale, bonus, case.hints))

    compiled = allocate(CompiledBase)
    as_numpy(compiled.root)[:] = packed_weights(base.root)
    compiled.index = questions.add_index(index_of(base))
    compiled.takes_sides = any(feature == parse_feature("us.is_engine") for feature in questions.features)
    compiled.nearest = bool(prototype_sets)
    as_numpy(compiled.prototype_starts)[1 : len(prototype_sets) + 1] = np.cumsum(
        [len(prototypes) for prototypes in prototype_sets]
    )
    if base.forest:
        attach_forest(compiled, base.forest, base.root)
    spans = {
        "profile_features": filled(I16, [questions.number(parse_feature(name)) for name in profile]),
        "profile_scales": filled(I16, list(profile.values())),
        "prototypes": filled(arrays.Prototype, np.concatenate(prototype_sets) if prototype_sets else ()),
        "measurements": measurements(questions.features),
        "nodes": questions.nodes(),
        "candidates": filled(I32, questions.candidates),
        "scopes": filled(arrays.Scope, scopes),
        "effects": filled(arrays.Effect, effects),
        "changes": filled(arrays.Change, changes),
    }
    for name, array in spans.items():
        attach(compiled, name, array)
    return compiled
