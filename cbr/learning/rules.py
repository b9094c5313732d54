"""Finding a rule: a few tests that together pick out the positions with most to gain.

A tree would have to sort every position. A rule may leave the hard ones alone, so it is shorter and has fewer
exceptions.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..native.compiler import numeric

LEAST_ANSWER, MOST_ANSWER = -24, 39
_LEAST_RISE = 1.02  # in a rule's gain, for which one more test is worth reading
# A rule that fears its losses from the start ends in a small safe corner. So losses count for only these shares of
# themselves in turn, and the better end of two such courses is kept.
_COURSES = ((0.02, 0.15, 1.0), (0.2, 1.0))
_SHORT_COURSE, _CHANCE_TESTS, _STARTS = (0.6, 1.0), 3, 3  # for a search that starts from tests drawn by chance


class Cut(NamedTuple):
    """A test on one column of answers."""

    column: int
    threshold: int
    at_least: bool  # otherwise, below the threshold

    def passes(self, answers: NDArray[np.int8]) -> NDArray[np.bool_]:
        return (answers[:, self.column] >= self.threshold) == self.at_least


@numeric
def _best_cut(answers: NDArray[np.int8], gains: NDArray[np.float64], rows: NDArray[np.intp]) -> tuple[int, int, bool]:
    """Return the fields of the cut that keeps the greatest gain among these rows."""
    sums, total = np.zeros((answers.shape[1], MOST_ANSWER - LEAST_ANSWER + 1)), 0.0
    for row in rows:
        own, gain = answers[row], gains[row]
        total += gain
        for column in range(len(own)):
            sums[np.uintp(column), np.uintp(own[column] - LEAST_ANSWER)] += gain
    most, best = -np.inf, (0, 0, True)
    for column in range(answers.shape[1]):
        below = 0.0
        for place in range(sums.shape[1]):
            below += sums[column, place]
            # Earlier columns are plainer, so a tie, to within rounding, stays with them.
            if sums[column, place] and max(below, total - below) > most + 1e-6:
                most, best = max(below, total - below), (column, place + LEAST_ANSWER + 1, total - below > below)
    return best


def covered_by(cuts: Sequence[Cut], answers: NDArray[np.int8]) -> NDArray[np.bool_]:
    return np.logical_and.reduce([np.ones(len(answers), bool), *(cut.passes(answers) for cut in cuts)])


class RuleFinder:
    def __init__(self, answers: NDArray[np.int8], most_tests: int) -> None:
        """`answers` has a row for each position, and each answer is between `LEAST_ANSWER` and `MOST_ANSWER`."""
        # Choosing a cut reads whole rows, and applying one reads a whole column, so both layouts are kept.
        self._by_row, self._by_column = np.ascontiguousarray(answers), np.asfortranarray(answers)
        self._most_tests = most_tests

    def covered(self, cuts: Sequence[Cut]) -> NDArray[np.bool_]:
        return covered_by(cuts, self._by_column)

    def _merit(self, cuts: list[Cut], gains: NDArray[Any]) -> float:
        gain = float(np.sum(gains * self.covered(cuts)))
        return gain / _LEAST_RISE ** len(cuts) if gain > 0 else gain

    def improved(self, cuts: list[Cut], gains: NDArray[Any]) -> list[Cut]:
        """Drop, replace and add cuts, one at a time, until no such change pays. `gains` says what covering each
        position would gain or lose."""
        matters, merit = gains != 0, self._merit(cuts, gains)
        while True:
            before = merit
            for left_out in [*cuts, None]:
                rest = [cut for cut in cuts if cut != left_out]
                cut = Cut(*_best_cut(self._by_row, gains, np.flatnonzero(self.covered(rest) & matters)))
                for rule in (rest, [*rest, cut][: self._most_tests]):
                    if (own := self._merit(rule, gains)) > merit + 1e-6:
                        cuts, merit = rule, own
            if merit == before:
                return cuts

    def _after(self, course: Sequence[float], cuts: list[Cut], gains: NDArray[Any]) -> list[Cut]:
        for share in course:
            cuts = self.improved(cuts, np.where(gains < 0, share * gains, gains))
        return cuts

    def best(self, gains: NDArray[Any]) -> list[Cut]:
        return max((self._after(course, [], gains) for course in _COURSES), key=lambda rule: self._merit(rule, gains))

    def best_by_chance(self, gains: NDArray[Any], chance: np.random.Generator) -> list[Cut]:
        """Once the broad rules are taken, `best` keeps ending in the same place. So start from a few tests that hold
        in a position with much to gain. Some position must have a gain."""
        weights, rules = np.maximum(gains, 0) ** 2, []
        middles = np.median(self._by_row[:: len(gains) // 500 + 1], axis=0)
        for answers in self._by_row[chance.choice(len(gains), _STARTS, p=weights / weights.sum())]:
            is_high = answers > middles
            columns = chance.choice(len(answers), _CHANCE_TESTS, replace=False).tolist()
            cuts = [Cut(n, int(answers[n]) + (not is_high[n]), bool(is_high[n])) for n in columns]
            rules.append(self._after(_SHORT_COURSE, cuts, gains))
        return max(rules, key=lambda rule: self._merit(rule, gains))
