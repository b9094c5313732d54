"""Compiling scopes: sets of scopes for the tests that one key settles, and chains of nodes for the rest."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernel import arrays
from ..kernel.arrays import BLOCK_WORDS, BY_KINGS, BY_MATERIAL, BY_PAWNS, FAILS, FILTERS, HOLDS, Block, Column
from ..model.features import NOTHING, Feature, is_of_kings, is_of_material, is_of_pawns
from ..model.scopes import Formula, Not, Question, Test, conjuncts, features_in, mirrored
from ..native.memory import filled, zeros

MAX_FEATURES = 30_000
_MOST_COLUMNS = 250  # in a filter; a rarer test is run only on the scopes that pass the rest
_OTHER_SLOW, _FAST = FILTERS, FILTERS + 1
_SETTLED = {BY_MATERIAL: is_of_material, BY_PAWNS: is_of_pawns, BY_KINGS: is_of_kings}


class Questions:
    """The features and nodes that all the scopes share."""

    def __init__(self) -> None:
        self.features = [NOTHING]
        self._numbers = {feature: number for number, feature in enumerate(self.features)}
        self._nodes: list[tuple[int, int, int, tuple[int, int]]] = []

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

    def nodes(self) -> NDArray[Any]:
        return filled(arrays.Node, self._nodes)


def _always(part: Formula) -> bool:
    """`= 0` and `us.pawns@d4 = 1` each hold a question that needs no asking."""
    question = part.part if isinstance(part, Not) else part
    if not isinstance(question, Question) or question.minus:
        return False
    return question.threshold <= 0 if part is question else question.threshold > question.feature.most


def _kind_of(part: Formula) -> int:
    features = list(features_in(part))
    if not all(feature.slow for feature in features):
        return _FAST
    return next((kind for kind, settles in _SETTLED.items() if all(map(settles, features))), _OTHER_SLOW)


def _as_column(part: Formula) -> tuple[Feature | Formula, int, bool]:
    """What to measure, and a threshold with the answer that it needs."""
    question = part.part if isinstance(part, Not) else part
    if isinstance(question, Question) and not question.minus:
        return question.feature, min(question.threshold, 200), question is part
    return part, 1, True


def as_blocks(members: NDArray[np.bool_]) -> NDArray[Any]:
    """Rows of booleans, as one array of blocks."""
    padded = np.pad(members, ((0, 0), (0, -members.shape[1] % (64 * BLOCK_WORDS))))
    blocks = zeros(Block, padded.size // (64 * BLOCK_WORDS))
    blocks.view(np.uint8)[:] = np.packbits(padded.ravel(), bitorder="little")
    return blocks


class CompiledScopes:
    def __init__(self, scopes: Sequence[tuple[Sequence[Test], bool]]) -> None:
        """Each scope is some tests, and whether to mirror them. Work is done once for each different test."""
        self.questions, self._count = Questions(), len(scopes)
        users, tests = defaultdict[tuple[str, bool], list[int]](list), dict[str, Test]()
        for number, (own, wing) in enumerate(scopes):
            for test in own:
                users[test.text, wing].append(number)
                tests[test.text] = test
        columns = [defaultdict[Feature | Formula, list[tuple[Formula, list[int]]]](list) for _ in range(_FAST + 1)]
        for (text, wing), numbers in users.items():
            for part in conjuncts(mirrored(tests[text].formula) if wing else tests[text].formula):
                if not _always(part):
                    columns[_kind_of(part)][_as_column(part)[0]].append((part, numbers))
        ranked = [sorted(own.values(), key=lambda uses: -sum(len(numbers) for _, numbers in uses)) for own in columns]
        self.filters = [self._filter(own[:_MOST_COLUMNS]) for own in ranked[:FILTERS]]
        self.slow = self._chains(
            [*(uses for own in ranked[:FILTERS] for uses in own[_MOST_COLUMNS:]), *ranked[_OTHER_SLOW]]
        )
        self.fast = self._chains(ranked[_FAST])

    def _filter(self, columns: list[list[tuple[Formula, list[int]]]]) -> tuple[NDArray[Any], NDArray[Any]]:
        rows, sets, blocks = [], [zeros(Block, 0)], 0
        for uses in columns:
            measured = _as_column(uses[0][0])[0]
            values = np.arange(max(max(_as_column(part)[1] for part, _ in uses), 0) + 1)
            allowed = np.ones((len(values), self._count), bool)
            for part, numbers in uses:
                _, threshold, answer = _as_column(part)
                allowed[np.ix_((values >= threshold) != answer, numbers)] = False
            asked = (
                (self.questions.number(measured), 0)
                if isinstance(measured, Feature)
                else (0, self.questions.add(measured))
            )
            rows.append((*asked, len(values) - 1, blocks))
            sets.append(as_blocks(allowed))
            blocks += len(sets[-1])
        return filled(Column, rows), filled(Block, np.concatenate(sets))

    def _chains(self, columns: list[list[tuple[Formula, list[int]]]]) -> list[int]:
        """By scope: the first node of its tests. Scopes that end alike share those nodes."""
        firsts = [HOLDS] * self._count
        for part, numbers in (use for uses in reversed(columns) for use in uses):
            add = functools.cache(functools.partial(self.questions.add, part, FAILS))
            for number in numbers:
                firsts[number] = add(firsts[number])
        return firsts
