"""Turning a base into the arrays that the kernel reads. Cases are data, so nothing here compiles anything."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases import Base, Case, Forest, Setting
from ..components import TERM_NUMBERS, TERMS, UNIT
from ..errors import InputError
from ..features import Feature, parse_feature
from ..native import I16, I32, allocate, attach, zeros
from ..native.memory import as_numpy
from ..scopes import AllOf, Formula, Not, Question, conjuncts, features_in, mirrored
from . import arrays
from .arrays import AS_THEM, AS_US, FAILS, HOLDS, RATIO_UNIT, Casebook
from .index import Branch, bounds_of, grow_index

MAX_FEATURES = 30_000
_ROLES = {"us": AS_US, "them": AS_THEM, "both": AS_US | AS_THEM}


def filled(item: Any, rows: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
    array = zeros(item, len(rows))
    if len(rows):
        array[:] = rows
    return array


def measurements(features: Sequence[Feature]) -> NDArray[Any]:
    return filled(arrays.Measurement, [(f.mask, f.method, f.source, f.partner, f.region) for f in features])


def _mirrored_term(term: int) -> int:
    match = re.fullmatch(r"(placement\.[a-z]+_)([a-h])([1-8])", TERMS[term].name)
    return TERM_NUMBERS[match[1] + "hgfedcba"["abcdefgh".index(match[2])] + match[3]] if match else term


def _changes(case: Case) -> Iterator[tuple[int, ...]]:
    if case.function.restarts:
        yield arrays.RESTART, -1, 0, 0, 0, 0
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
            roles[image, repeat] = roles.get((image, repeat), 0) | _ROLES[setting.whose] << wing
    for (setting, _), mask in roles.items():
        unit = RATIO_UNIT if setting.action == arrays.MULTIPLY else UNIT
        yield setting.action, mask, setting.terms.start, setting.terms.stop, *(round(a * unit) for a in setting.amounts)


def _check(forest: Forest) -> None:
    """The kernel trusts its arrays, so a forest must be shown to stay inside them and to end."""
    nodes, leaves = forest.nodes, len(forest.corrections)
    branches, later = nodes["branches"], np.arange(len(nodes))[:, None]
    sound = (
        0 < len(forest.roots) <= arrays.MAX_TREES
        and all(-leaves <= root < len(nodes) for root in forest.roots)
        and all(((nodes[name] >= 0) & (nodes[name] <= len(forest.features))).all() for name in ("feature", "minus"))
        and np.where(branches < 0, branches >= -leaves, (branches > later) & (branches < len(nodes))).all()
        and all(parse_feature(name).slow for name in forest.features)
    )
    if not sound:
        raise InputError("the learned trees are damaged")


class _Questions:
    """The features and nodes that the learned trees, the index and the scopes all share."""

    def __init__(self, forest: Forest | None) -> None:
        self.features = [Feature(arrays.COUNT, mask=0), *map(parse_feature, forest.features if forest else ())]
        self._numbers = {feature: number for number, feature in enumerate(self.features)}
        self._learned = forest.nodes if forest else zeros(arrays.Node, 0)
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
            return len(self._learned) + len(self._nodes) - 1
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
        return filled(arrays.Node, np.concatenate([self._learned, filled(arrays.Node, self._nodes)]))


def wings_of(base: Base) -> list[tuple[int, bool]]:
    """For each scope in the kernel's order: its case's number, and whether it is the mirror image."""
    return [(number, bool(wing)) for number, case in enumerate(base.cases) for wing in range(1 + case.mirror)]


def _always(part: Formula) -> bool:
    """`= 0` and `us.pawns@d4 = 1` each hold a question that needs no asking."""
    question = part.part if isinstance(part, Not) else part
    if not isinstance(question, Question) or question.minus:
        return False
    return question.threshold <= 0 if part is question else question.threshold > question.feature.most


def assemble(base: Base, profile: dict[str, int], precedents: Sequence[tuple[Any, int]] = ()) -> Casebook:
    """Given precedents, which are profiles with their scopes, the book retrieves by distance."""
    if base.forest:
        _check(base.forest)
    questions, scopes, bounds = _Questions(base.forest), [], []
    for number, wing in wings_of(base):
        case = base.cases[number]
        assert case.when is not None, "scopes are induced before a base is used"
        formula = AllOf(tuple(test.formula for test in case.when))
        formula = mirrored(formula) if wing else formula
        by_pace: dict[bool, list[Formula]] = {True: [], False: []}
        for part in conjuncts(formula):
            if not _always(part):
                by_pace[all(feature.slow for feature in features_in(part))].append(part)
        slow, fast = (questions.add(AllOf(tuple(by_pace[pace]))) for pace in (True, False))
        scopes.append((slow, fast, number, wing, case.exclusive))
        bounds.append(bounds_of(formula))
    changes, effects = [], []
    for case in base.cases:
        first = len(changes)
        changes.extend(_changes(case))
        scale, bonus = round(case.function.scale * RATIO_UNIT), round(case.function.bonus * UNIT)
        effects.append((first, len(changes), scale, bonus, case.hints))

    book = allocate(Casebook)
    weights = np.rint(base.root * UNIT).astype(np.int64)
    as_numpy(book.root)[: len(weights)] = weights[:, 0] + (weights[:, 1] << 32)
    book.index = questions.add_index(grow_index(bounds))
    book.correction_limit = base.forest.limit if base.forest else 0
    book.nearest = bool(precedents)
    spans = {
        "profile_features": filled(I16, [questions.number(parse_feature(name)) for name in profile]),
        "profile_scales": filled(I16, list(profile.values())),
        "precedents": filled(arrays.Precedent, precedents),
        "measurements": measurements(questions.features),
        "nodes": questions.nodes(),
        "candidates": filled(I32, questions.candidates),
        "scopes": filled(arrays.Scope, scopes),
        "effects": filled(arrays.Effect, effects),
        "changes": filled(arrays.Change, changes),
        "trees": filled(I32, base.forest.roots if base.forest else ()),
        "corrections": filled(arrays.Correction, base.forest.corrections if base.forest else ()),
    }
    for name, array in spans.items():
        attach(book, name, array)
    return book
