"""The case model: settings, functions, cases and bases, as plain values."""

from dataclasses import dataclass, field
from typing import Any, Literal

import chess
import numpy as np
from numpy.typing import NDArray

from .retrieval.arrays import ADD, ASSIGN, MULTIPLY
from .scopes import Test

MAX_WEIGHT = 5000
"""In centipawns. It keeps every sum inside its half of a packed word."""

Whose = Literal["us", "them", "both"]


@dataclass(frozen=True)
class Setting:
    """One change to a run of terms: by a ratio (MULTIPLY), or in centipawns (ASSIGN, ADD)."""

    whose: Whose
    action: int
    terms: range
    amounts: tuple[float, float]  # middlegame, endgame


@dataclass(frozen=True)
class Function:
    """What a case does to the function beneath it."""

    settings: tuple[Setting, ...] = ()
    restarts: bool = False  # from the base's root function, dropping what the cases beneath did to the weights
    scale: float = 1.0
    bonus: float = 0.0


@dataclass(frozen=True)
class Case:
    name: str
    positions: tuple[chess.Board, ...]
    side: chess.Color = chess.WHITE  # who "us" is in those positions
    when: tuple[Test, ...] | None = None  # None until a scope has been induced
    function: Function = Function()
    title: str = ""
    note: str = ""
    mirror: bool = False
    priority: int = 0
    hints: int = 0
    exclusive: bool = False  # one leaf of a tree over whole cases, where only one case applies
    source: str = ""  # where it came from, for messages


@dataclass(frozen=True)
class Forest:
    """Learned cases: trees of slow questions whose leaves correct the function."""

    features: tuple[str, ...]
    nodes: NDArray[Any]  # of `Node`; features count from 1, and a branch leads only to a later node
    roots: tuple[int, ...]
    corrections: NDArray[Any]  # of `Correction`
    limit: int  # the most that the corrections may move a score, in centipawns


@dataclass(frozen=True, eq=False)
class Base:
    name: str
    root: NDArray[np.float64] = field(repr=False)  # a middlegame and an endgame weight for every term
    cases: tuple[Case, ...] = ()  # in the order they apply, those of the bases that this one extends included
    forest: Forest | None = None
    title: str = ""

    @property
    def case_count(self) -> int:
        return len(self.cases) + (len(self.forest.corrections) if self.forest else 0)


def changed_root(root: NDArray[np.float64], settings: tuple[Setting, ...]) -> NDArray[np.float64]:
    weights = root.copy()
    for setting in settings:
        rows = weights[setting.terms.start : setting.terms.stop]
        amounts = np.array(setting.amounts)
        rows[:] = {MULTIPLY: rows * amounts, ASSIGN: amounts, ADD: rows + amounts}[setting.action]
    return weights.clip(-MAX_WEIGHT, MAX_WEIGHT)
