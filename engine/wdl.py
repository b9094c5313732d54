"""From a score to the chances of a win, a draw and a loss.

A win has probability `1 / (1 + exp((edge - score) / spread))`, and a loss the same for the opposite score. `edge`
and `spread` run in straight lines from the endgame to the middlegame. docs/results.md says how they were fitted.
"""

from collections.abc import Sequence
from typing import Any

import chess
import numpy as np

FITTED = (154.9, 50.2, 41.9, 64.6)  # edge in the endgame and the middlegame, then spread likewise
_FULL_MATERIAL = 78


def material_left(board: chess.Board) -> float:
    """Measure the material from 0 for bare kings to 1 for the full set."""
    men = (board.pawns, board.knights | board.bishops, board.rooks, board.queens)
    return min(sum(worth * bits.bit_count() for worth, bits in zip((1, 3, 5, 9), men, strict=True)) / _FULL_MATERIAL, 1)


def _win(score: Any, material: Any, model: Sequence[float]) -> Any:
    edge, spread = (model[at] + (model[at + 1] - model[at]) * material for at in (0, 2))
    return (1 + np.tanh((score - edge) / spread / 2)) / 2


def wdl(score: int, board: chess.Board) -> tuple[int, int, int]:
    """Return the chances of a win, a draw and a loss in thousandths, for the side whose score it is."""
    win, loss = (round(1000 * float(_win(sign * score, material_left(board), FITTED))) for sign in (1, -1))
    return win, 1000 - win - loss, loss


def fit_wdl(scores: Sequence[int], materials: Sequence[float], points: Sequence[float]) -> list[float]:
    """The most likely model, given scores and the points that their side went on to take."""
    from scipy.optimize import minimize

    score, material, result = np.array(scores), np.array(materials), np.array(points)

    def surprise(model: Sequence[float]) -> float:
        win, loss = _win(score, material, model), _win(-score, material, model)
        return -np.log(np.select([result == 1, result == 0], [win, loss], 1 - win - loss).clip(1e-6)).mean()

    return minimize(surprise, FITTED, method="Nelder-Mead", bounds=[(1, 2000)] * 4).x.tolist()
