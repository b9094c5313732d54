"""Rules of thumb for the positions that no sure rule covers, written as ordinary cases.

Each says that a win is more or less likely than it looks, by a `scale`. Scales multiply, so together they are a Poisson
regression, and a position's score comes to follow its chance of being won.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import PoissonRegressor

from ...casebase.editing.drafting import Draft
from ...cbr.board.samples import to_fens
from ...cbr.cases.case import UNCLEAR
from ...cbr.learning.rules import Cut, RuleFinder
from .ending_verdicts import JudgedPositions

_MOST_TESTS = 5
# Rules are sought for each pair of factors in turn, so that some are broad and some are strong. Each rule's own factor
# is fitted afterwards.
_FACTORS = ((0.65, 1.4), (0.3, 2.2))
_WIN = 250  # centipawns: the least that a win should score, so that an even chance of one is a little over a pawn
_LEAST_SUPPORT = 0.002  # as a share of the positions
_LEAST_SCORE = 10  # centipawns: no factor could make much of less
_SHRINKAGE = 10 * _WIN  # toward a scale of 100%, so that a rule with few positions says little
_LIMITS = (0.1, 3.0)
_LEAST_CHANGE = 0.05


class Leanings:
    """Positions with the scores that the sure rules leave them, and the rules of thumb so far."""

    def __init__(self, fitted: JudgedPositions, former: Sequence[list[Cut]]) -> None:
        self._rows = np.flatnonzero(~fitted.tactical & (fitted.scores >= _LEAST_SCORE))
        self._fitted, self.rules = fitted, list(former)
        self._finder = RuleFinder(fitted.answers[self._rows], _MOST_TESTS)
        self._scores = fitted.scores[self._rows]
        self._wanted = np.maximum(self._scores, _WIN) * (fitted.results[self._rows] == 1)
        self._factors = np.ones(len(self.rules))

    def _refit(self) -> NDArray[Any]:
        """Fit every rule's factor, and return the scores."""
        if not self.rules:
            return self._scores
        columns = np.transpose([self._finder.covered(cuts) for cuts in self.rules]).astype(float)
        model = PoissonRegressor(alpha=_SHRINKAGE / self._scores.sum(), fit_intercept=False, solver="newton-cholesky")
        model.fit(columns, self._wanted / self._scores, sample_weight=self._scores)
        self._factors = np.exp(model.coef_).clip(*_LIMITS)
        return self._scores * np.exp(columns @ np.log(self._factors))

    def _best(self, scores: NDArray[Any], factors: Sequence[float]) -> list[Cut] | None:
        """The new rule that would save most loss with one of these factors."""
        found = []
        for factor in factors:
            savings = self._wanted * np.log(factor) - scores * (factor - 1)
            here = self._finder.covered(cuts := sorted(self._finder.best(savings)))
            if savings[here].sum() > 0 and here.mean() >= _LEAST_SUPPORT and cuts not in self.rules:
                found.append((savings[here].sum(), cuts))
        return max(found)[1] if found else None

    def grow(self, count: int) -> None:
        """Add rules until there are `count`, or none is worth adding."""
        if not self._wanted.any():
            self.rules = []
            return
        scores, factors, failures = self._refit(), cycle(_FACTORS), 0
        while len(self.rules) < count and failures < len(_FACTORS):
            if (cuts := self._best(scores, next(factors))) is None:
                failures += 1
            else:
                self.rules.append(cuts)
                scores, failures = self._refit(), 0

    def drafts(self) -> list[tuple[str, Draft]]:
        """The kind and the case of each rule."""
        drafts, fitted = [], self._fitted
        for cuts, factor in zip(self.rules, self._factors, strict=False):
            rows = self._rows[self._finder.covered(cuts)]
            if abs(factor - 1) >= _LEAST_CHANGE and len(rows):
                kind, won = "easier" if factor > 1 else "harder", fitted.results[rows] == 1
                values: dict[str, Any] = {"title": fitted.ending.title, "ending": UNCLEAR}
                share = f"{won.mean():.0%} of {len(rows):,} such positions"
                values["note"] = f"It is {kind} to win than it looks. By the tables, White wins {share}."
                example = rows[np.argmax(won == (factor > 1))]
                values |= {"positions": to_fens(fitted.samples[[example]]), "when": fitted.questions.scope(cuts)}
                values |= {"mirror": True} if fitted.questions.mirror else {}
                drafts.append((kind, Draft(values, {"scale": f"{factor:.0%}"})))
        return drafts
