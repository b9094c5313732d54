"""Rules of thumb for an ending that no few sure rules can cover, written as ordinary cases.

Each says that a win is more or less likely than it looks, by a `scale`. Scales multiply, so together they are a
logistic regression on the logarithm of the score, and a position's score comes to follow its odds of being won.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ...casebase.editing.drafting import Draft
from ...cbr.board.samples import to_fens
from ...cbr.cases.case import UNCLEAR
from ...cbr.learning.rules import Cut, RuleFinder, covered_by
from .ending_verdicts import JudgedPositions

_MOST_TESTS = 5
_BONUS = 300  # centipawns for the whole ending, so that a scale has something to multiply where the base sees nothing
_EVEN, _POWER = 40, 0.4  # the score is so many centipawns, times the odds of a win to this power
_LEAST_SCORE = 10  # centipawns
_CEILING, _CEILING_COST = 500, 0.05  # centipawns: a win must not look so good that the pawn need never queen
# Rules are sought for each of these changes to the log-odds in turn, so that some are broad and some are strong. Each
# rule's own change is fitted afterwards.
_STEPS = (-1.0, 1.0, -2.5, 2.5, -0.4, 0.4)
_SLIGHT, _LEAST_SAVING = 0.004, 15  # of loss: not worth the time to count, and the least that is worth a rule
_MOST_FAILURES = 24  # searches in a row that find no such rule
_SHRINKAGE = 3.0  # toward a scale of 100%, so that a rule with few positions says little
_NEWTON_STEPS, _LONGEST_STEP = 5, 2.0


def _log_odds(scores: NDArray[Any] | float) -> NDArray[Any]:
    return np.log(np.maximum(scores, _LEAST_SCORE) / _EVEN) / _POWER


@dataclass(frozen=True)
class Leanings:
    """The first rule has no tests. It holds the bonus, and sets the scale of the whole ending."""

    rules: Sequence[list[Cut]] = ()
    factors: Sequence[float] = ()

    def apply(self, judged: JudgedPositions) -> None:
        if self.rules:
            columns = [covered_by(cuts, judged.answers) for cuts in self.rules]
            judged.adjust(_BONUS, np.exp(np.log(self.factors) @ columns))

    def drafts(self, fitted: JudgedPositions) -> Iterator[tuple[str, Draft]]:
        """The kind and the case of each rule."""
        for cuts, factor in zip(self.rules, self.factors, strict=True):
            rows = np.flatnonzero(fitted.finder.covered(cuts) & ~fitted.tactical)
            won, settings = fitted.results[rows] == 1, {"scale": f"{max(factor, 0.01):.0%}"}
            if cuts:
                kind = "easier" if factor > 1 else "harder"
                note = f"It is {kind} to win than the other cases make it."
            else:
                kind, note = "start", "The rules of thumb start from this score."
                settings["bonus"] = str(_BONUS)
            values: dict[str, Any] = {"title": fitted.ending.title, "ending": UNCLEAR}
            values["note"] = f"{note} By the tables, White wins {won.mean():.0%} of {len(rows):,} such positions."
            values["positions"] = to_fens(fitted.samples[[rows[np.argmax(won == (factor > 1))]]])
            values["when"] = fitted.questions.scope(cuts)
            yield kind, Draft(values | ({"mirror": True} if fitted.questions.mirror else {}), settings)


class _Regression:
    def __init__(self, fitted: JudgedPositions) -> None:
        rows = np.flatnonzero(~fitted.tactical)
        scores, scales = fitted.playing_on[:, rows]  # the side that is called drawn still plays by these rules
        self._start, self._won = _log_odds(scores + _BONUS * scales), fitted.results[rows] == 1
        self._finder, self._chance = RuleFinder(fitted.answers[rows], _MOST_TESTS), np.random.default_rng(0)
        self.rules, self.weights = list[list[Cut]](), np.zeros(0)
        self._columns = np.zeros((0, len(rows)), np.float32)

    @property
    def _odds(self) -> NDArray[Any]:
        return self._start + self.weights.astype(np.float32) @ self._columns

    def _losses(self, odds: NDArray[Any]) -> NDArray[Any]:
        excess = np.maximum(odds - _log_odds(_CEILING), 0)
        return np.logaddexp(0, np.where(self._won, -odds, odds)) + _CEILING_COST * excess**2

    def add(self, rules: Sequence[list[Cut]]) -> None:
        self.rules += rules
        self.weights = np.append(self.weights, np.zeros(len(rules)))
        self._columns = np.vstack([self._columns, *map(self._finder.covered, rules)])

    def refit(self, steps: int) -> None:
        """Fit every rule's weight by Newton's method."""
        for _ in range(steps):
            odds = self._odds
            chances, excess = expit(odds), np.maximum(odds - _log_odds(_CEILING), 0)
            slopes = (chances - self._won + 2 * _CEILING_COST * excess).astype(np.float32)
            bends = chances * (1 - chances) + 2 * _CEILING_COST * (excess > 0)
            rooted = self._columns * np.sqrt(bends, dtype=np.float32)
            curvature = rooted @ rooted.T + _SHRINKAGE * np.eye(len(self.rules))
            step = np.linalg.solve(curvature, self._columns @ slopes + _SHRINKAGE * self.weights)
            self.weights -= step / max(np.abs(step).max() / _LONGEST_STEP, 1)

    def new_rule(self, step: float) -> list[Cut] | None:
        """A rule that would save enough loss by this change to the log-odds."""
        odds = self._odds
        savings = self._losses(odds) - self._losses(odds + step)
        savings[np.abs(savings) < _SLIGHT] = 0
        if savings.max() <= 0:
            return None
        cuts = sorted(self._finder.best_by_chance(savings, self._chance))
        return cuts if savings[self._finder.covered(cuts)].sum() >= _LEAST_SAVING and cuts not in self.rules else None


def fit_leanings(former: Leanings, fitted: JudgedPositions, count: int) -> Leanings:
    """Fit the former rules again, and add others until there are `count`, or none is worth adding."""
    # A scale cannot tell whose chances it is about.
    if count < 2 or not fitted.is_one_sided or not (fitted.results[~fitted.tactical] == 1).any():
        return Leanings()
    regression, steps, failures = _Regression(fitted), cycle(_STEPS), 0
    regression.add(former.rules or [[]])
    regression.refit(2 * _NEWTON_STEPS)
    while len(regression.rules) < count and failures < _MOST_FAILURES:
        cuts = regression.new_rule(next(steps))
        failures = 0 if cuts else failures + 1
        if cuts:
            regression.add([cuts])
            regression.refit(1)
    regression.refit(_NEWTON_STEPS)
    return (
        Leanings(regression.rules, np.exp(_POWER * regression.weights).tolist()) if regression.rules[1:] else Leanings()
    )
