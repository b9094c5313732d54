"""Functions: what a case does to the weights, as plain values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..codes import ADD, ASSIGN, MAX_WEIGHT, MULTIPLY

Whose = Literal["us", "them", "both"]


@dataclass(frozen=True)
class Setting:
    """One change to a run of terms: by a ratio (MULTIPLY), or in centipawns (ASSIGN, ADD)."""

    whose: Whose
    action: int
    terms: range
    amounts: tuple[float, float]  # middlegame, endgame


@dataclass(frozen=True, eq=False)
class WeightTable:
    """Centipawns to add to every one of our terms, and a constant for our side. No percentage acts on them."""

    weights: NDArray[np.float32]  # by term and phase
    constant: float


@dataclass(frozen=True)
class Function:
    """What a case does to the function beneath it."""

    settings: tuple[Setting, ...] = ()
    restarts: bool = False  # from the base's root function, dropping what the cases beneath did to the weights
    scale: float = 1.0
    bonus: float = 0.0
    table: WeightTable | None = None


def changed_root(root: NDArray[np.float64], settings: tuple[Setting, ...]) -> NDArray[np.float64]:
    weights = root.copy()
    for setting in settings:
        rows = weights[setting.terms.start : setting.terms.stop]
        amounts = np.array(setting.amounts)
        rows[:] = {MULTIPLY: rows * amounts, ASSIGN: amounts, ADD: rows + amounts}[setting.action]
    return weights.clip(-MAX_WEIGHT, MAX_WEIGHT)
