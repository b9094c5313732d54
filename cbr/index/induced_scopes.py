"""Inducing a scope for a case whose author gave none: a few tests that single out its positions.

A scikit-learn tree for each case finds scopes that are no better, and takes longer; docs/results.md has the figures.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..cases.case import Case, Induction
from ..errors import InputError
from ..scopes.features import (
    BROAD_FEATURES,
    FILE_FEATURES,
    FINE_FEATURES,
    PAWN_FEATURES,
    RELATED_FEATURES,
    for_both,
    parse_feature,
)
from ..scopes.grammar import AtLeast, comparisons_in
from .first_tests import Steps, first_tests
from .fitted_trees import Answers, tests_of
from .measuring import measure_boards, measure_samples

NARROW_ENOUGH = 0.03  # of ordinary positions
_MOST_TESTS = 8
_CROWD, _COMPANY = 100, 2  # among so many cases, a scope is narrowed until it holds in only so many of their positions
_MOST_RIVALS = 5000
# A player knows a position by its central pawns. The phase and the count of pawns change with the first exchange.
_TELLING = (
    dict.fromkeys(FILE_FEATURES + PAWN_FEATURES + RELATED_FEATURES, 0.8)
    | dict.fromkeys(for_both(*(f"pawns@{file}{rank}" for file in "cdef" for rank in "3456")), 1.1)
    | dict.fromkeys(FINE_FEATURES, 0.01)
    | dict.fromkeys(("phase", *for_both("pawns")), 0.5)
)


def as_seen(epd: str, us: chess.Color) -> tuple[bool, str]:
    """Equal for two positions exactly when no feature can tell them apart."""
    placement, turn, _ = epd.split(" ", 2)
    return (turn == "w") == us, placement if us else "/".join(placement.swapcase().split("/")[::-1])


def require_distinct(cases: Sequence[Case]) -> None:
    owners: dict[tuple[Any, ...], Case] = {}
    for case in cases:
        for epd in case.epds:
            if (other := owners.setdefault(as_seen(epd, case.side), case)) is not case:
                raise InputError(
                    f"{case.source}: the cases {other.name} and {case.name} cannot be told apart, "
                    "because they have the same position; change one, or give each a `when`"
                )


class FeatureTable:
    """The features that induction may ask about, and their values in the cases' positions."""

    def __init__(self, cases: Sequence[Case], more: Sequence[str], controls: Induction) -> None:
        names = (*BROAD_FEATURES, *FILE_FEATURES, *PAWN_FEATURES, *more)
        self.first = [question for test in controls.first for question in comparisons_in(test.formula)]
        weights = {parse_feature(name): controls.weight(name) * _TELLING.get(name, 1) for name in names}
        weights = {feature: weight for feature, weight in weights.items() if weight}
        weights |= {asked.feature: 0.0 for asked in self.first if asked.feature not in weights}
        self.features, self.weights = list(weights), np.array(list(weights.values()))
        self.columns = {feature: column for column, feature in enumerate(weights)}
        if not weights:
            raise InputError("[induction] ignores every feature, so no scope can be induced")
        self.values = measure_boards([(b, case.side) for case in cases for b in case.positions], self.features)
        self.owners = np.array([number for number, case in enumerate(cases) for _ in case.positions])

    def column(self, values: NDArray[Any], name: str) -> NDArray[Any] | None:
        column = self.columns.get(parse_feature(name))
        return None if column is None else values[:, column]

    def answers(self, question: AtLeast, values: NDArray[Any]) -> NDArray[np.bool_]:
        return values[:, self.columns[question.feature]] >= question.threshold

    def passes(self, path: Answers, values: NDArray[Any]) -> NDArray[np.bool_]:
        passing = np.ones(len(values), bool)
        for question, answer in path:
            passing &= self.answers(question, values) == answer
        return passing


def is_steered(controls: Induction) -> bool:
    """An author who says what to ask first, or how much, is not overruled by what players usually look at."""
    return bool(controls.first or controls.weights or controls.depth)


class _Background:
    """Positions to be left out, with one bit for each."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.size, self.top = len(values), int(values.max()) + 1
        at_least = values.T[:, None, :] >= np.arange(self.top + 1)[None, :, None]
        padded = np.pad(at_least, ((0, 0), (0, 0), (0, -self.size % 64)))
        self._at_least = np.ascontiguousarray(np.packbits(padded, axis=2)).view(np.uint64)
        self.everyone = self._at_least[0, 0]

    def at_least(self, columns: Any, thresholds: Any) -> NDArray[np.uint64]:
        return self._at_least[columns, np.clip(thresholds, 0, self.top)]

    def passing(self, low: NDArray[Any], high: NDArray[Any]) -> NDArray[np.uint64]:
        """Who passes `feature >= low` for each feature, and then `feature <= high` for each."""
        columns = np.arange(len(low))
        return np.vstack([self.at_least(columns, low), self.everyone & ~self.at_least(columns, high + 1)])


def _narrow(
    table: FeatureTable, own: NDArray[Any], backgrounds: list[tuple[_Background, float]], most: int, given: Steps
) -> Answers:
    """Start from the questions `given`, and keep adding the test that rules out most, until little of each background
    is left."""
    low, high, count = own.min(axis=0), own.max(axis=0), len(table.features)
    path = [(q, bool(yes[0])) for q in table.first if (yes := table.answers(q, own)).all() or not yes.any()][:most]
    for background, share in backgrounds:
        passing, left = background.passing(low, high), background.everyone
        for question, answer in given + path:
            yes = background.at_least(table.columns[question.feature], question.threshold)
            left = left & (yes if answer else ~yes)
        while len(path) < most and (size := int(np.bitwise_count(left).sum())) > math.floor(share * background.size):
            merits = (size - np.bitwise_count(passing & left).sum(axis=1)) * np.tile(table.weights, 2)
            best = int(merits.argmax())
            if not merits[best]:
                break
            column, left = best % count, left & passing[best]
            threshold = int(low[column] if best < count else high[column] + 1)
            path.append((AtLeast(table.features[column], threshold), best < count))
    return tuple(path)


def single_out(
    cases: Sequence[Case],
    ordinary: NDArray[Any],
    controls: Induction,
    unlike: Sequence[chess.Board] = (),
    share: float = NARROW_ENOUGH,
) -> list[list[str]]:
    """Find a few tests for each case that all its positions pass and few ordinary samples do. If it can be managed,
    none of the boards `unlike` passes them."""
    table = FeatureTable(cases, RELATED_FEATURES, controls)
    usual = np.asfortranarray(measure_samples(ordinary, table.features).reshape(-1, len(table.features)))
    backgrounds = [(_Background(usual), share)]
    if len(cases) > _CROWD:
        # Many cases that all held at once would pile their changes up, and slow the search.
        some = np.asfortranarray(table.values[:: len(table.values) // _MOST_RIVALS + 1])
        backgrounds.append((_Background(some), _COMPANY / len(cases)))
    if unlike:
        backgrounds.insert(0, (_Background(measure_boards([(b, cases[0].side) for b in unlike], table.features)), 0))
    turned = measure_boards([(board, not case.side) for case in cases for board in case.positions], table.features)
    scopes, borders, most = [], np.flatnonzero(np.diff(table.owners)) + 1, controls.depth or _MOST_TESTS
    for case, own, theirs in zip(cases, np.split(table.values, borders), np.split(turned, borders), strict=True):
        tests, given = ([], []) if is_steered(controls) else first_tests(functools.partial(table.column, own))
        path = _narrow(table, own, backgrounds, most, given)
        # A case that held for the opponent too, in its own position, would cancel itself there.
        if table.passes((*given, *path), theirs).any():
            path = _narrow(table, own, [(_Background(theirs), 0), *backgrounds], most, given)
        if table.passes((*given, *path), usual).mean() > 0.5:
            raise InputError(
                f"{case.source}: the positions of {case.name} share nothing that ordinary positions lack; "
                "give it a `when`"
            )
        scopes.append(list(dict.fromkeys(tests + tests_of(path))))
    return scopes
