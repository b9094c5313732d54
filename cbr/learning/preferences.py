"""Changing a function so that, among the lines that a search offers, it prefers those that a player chose."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from ..components import TERMS
from ..counting import count_terms, split_entries
from ..view import FULL_PHASE
from .rows import FREE, TEMPO

_TEMPERATURE = 45.0  # centipawns that make one move e times as likely as another
_USUAL_CHANGE = 7.0  # centipawns for a term, before any evidence
_STEPS = 40


@dataclass(frozen=True)
class Choices:
    """Each choice is a run of lines, of which the first is the one played."""

    ends: NDArray[Any]  # samples: where each line ends
    scores: NDArray[Any]  # the search's, for the player
    signs: NDArray[Any]  # 1 where the player is White, and -1 where Black
    starts: NDArray[Any]  # each choice's first line


def _tapered_terms(choices: Choices) -> Any:
    """By line: the player's terms less the opponent's, with a column for each term and phase."""
    blocks = []
    for counted in count_terms(choices.ends):
        terms, times = split_entries(counted.entries)
        views = np.repeat(np.arange(len(counted.starts) - 1), np.diff(counted.starts))
        signed = times * (1 - 2 * (views & 1)) * (FREE[terms] & (terms != TEMPO))
        block = sparse.csr_array((signed, terms, counted.starts[::2]), (len(counted.phases), len(TERMS)))
        block.sum_duplicates()
        block.eliminate_zeros()
        middlegame = counted.phases[:, None] / FULL_PHASE
        blocks.append(sparse.hstack([block * middlegame, block * (1 - middlegame)], "csr"))
    stacked: Any = sparse.vstack(blocks, "csr")
    return (stacked * choices.signs[:, None]).tocsr()


def fit_preferences(choices: Choices) -> NDArray[np.float64]:
    """The change to each term's two weights that makes the player's moves most likely, under a softmax of scores."""
    terms, lengths = _tapered_terms(choices), np.diff(choices.starts, append=len(choices.scores))

    def objective(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        merits = (choices.scores + terms @ point * _USUAL_CHANGE) / _TEMPERATURE
        odds = np.exp(merits - np.maximum.reduceat(merits, choices.starts).repeat(lengths))
        chances = odds / np.add.reduceat(odds, choices.starts).repeat(lengths)
        loss = -np.log(chances[choices.starts] + 1e-300).sum() + point @ point / 2
        chances[choices.starts] -= 1
        return float(loss), terms.T @ chances * _USUAL_CHANGE / _TEMPERATURE + point

    found = optimize.minimize(
        objective, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}
    )
    return found.x.reshape(2, -1).T * _USUAL_CHANGE
