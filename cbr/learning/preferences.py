"""Changing a function so that, among the lines that a search offers, it prefers those that a player chose."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from ..components import COMPONENTS, TERM_NUMBERS, TERMS
from .losses import blocks_of

_TEMPERATURES = (10.0, 15.0, 22.0, 33.0, 50.0, 75.0)  # centipawns that make one move e times as likely as another
_USUAL_CHANGES = (1.0, 3.0, 9.0, 27.0)  # centipawns
_STEPS = 40
_FREE = np.array([term.fixed is None for term in TERMS])
_FREE[COMPONENTS["drawishness"].span] = _FREE[TERM_NUMBERS["tempo.to_move"]] = False


@dataclass(frozen=True)
class Choices:
    """Each choice is a run of lines, of which the first is the one played."""

    ends: NDArray[Any]  # samples: where each line ends
    scores: NDArray[Any]  # the search's, for the player
    signs: NDArray[Any]  # 1 where the player is White, and -1 where Black
    starts: NDArray[Any]  # each choice's first line


def _tapered_terms(choices: Choices) -> Any:
    """Return each line's terms for the player less the opponent's, with a column for each term and phase."""
    blocks = blocks_of(choices.ends, 0)
    stacked: Any = sparse.block_array([[each.terms * _FREE * each.tapers[:, [n]] for n in range(2)] for each in blocks])
    return (stacked * choices.signs[:, None]).tocsr()


class _Likelihood:
    """The likelihood of some of the choices, under a softmax of the lines' scores."""

    def __init__(self, choices: Choices, terms: Any, wanted: NDArray[np.bool_]) -> None:
        lengths = np.diff(choices.starts, append=len(choices.scores))
        lines, self._lengths = wanted.repeat(lengths), lengths[wanted]
        self._terms, self._scores = terms[lines], choices.scores[lines]
        self._starts = self._lengths.cumsum() - self._lengths

    def loss(self, change: NDArray[np.float64], temperature: float) -> tuple[float, NDArray[np.float64]]:
        """Return the loss, and its gradient along the change."""
        merits = (self._scores + self._terms @ change) / temperature
        odds = np.exp(merits - np.maximum.reduceat(merits, self._starts).repeat(self._lengths))
        chances = odds / np.add.reduceat(odds, self._starts).repeat(self._lengths)
        loss = -np.log(chances[self._starts] + 1e-300).sum()
        chances[self._starts] -= 1
        return float(loss), self._terms.T @ chances / temperature

    def fit(self, usual: float, temperature: float) -> NDArray[np.float64]:
        """`usual` is the size of a weight's change before any evidence."""

        def objective(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            loss, gradient = self.loss(point * usual, temperature)
            return loss + float(point @ point) / 2, gradient * usual + point

        start = np.zeros(self._terms.shape[1])
        return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x * usual


def fit_preferences(choices: Choices) -> NDArray[np.float64]:
    """The change to each term's two weights that makes the player's moves most likely.

    How far the weights may move is settled on a fifth of the choices, after fitting the rest.
    """
    terms, aside = _tapered_terms(choices), np.arange(len(choices.starts)) % 5 == 4
    whole, most, rest = (_Likelihood(choices, terms, part) for part in (aside | ~aside, ~aside, aside))
    temperature = min(_TEMPERATURES, key=lambda each: whole.loss(np.zeros(terms.shape[1]), each)[0])
    usual = min(_USUAL_CHANGES, key=lambda each: rest.loss(most.fit(each, temperature), temperature)[0])
    return whole.fit(usual, temperature).reshape(2, -1).T
