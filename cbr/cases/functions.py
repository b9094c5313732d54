"""Functions: what a case does to the weights, as plain values."""

from collections import Counter
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import product
from math import isclose
from typing import Literal

import chess
import numpy as np
from numpy.typing import NDArray

from ..codes import ADD, ASSIGN, MAX_WEIGHT, MULTIPLY
from ..components import TERM_NUMBERS

Whose = Literal["us", "them", "both"]
OTHER_WING, OTHER_SIDE = 7, 56  # the bits of a square that each reflection flips
_USUAL_PART = 50  # centipawns that a percentage acts on
_PLACES = {
    TERM_NUMBERS[name]: (kind, square)
    for kind, square in product(chess.PIECE_TYPES, chess.SQUARES)
    if (name := f"placement.{chess.piece_name(kind)}_{chess.square_name(square)}") in TERM_NUMBERS
}


@dataclass(frozen=True)
class Setting:
    """One change to a run of terms: by a ratio (MULTIPLY), or in centipawns (ASSIGN, ADD)."""

    whose: Whose
    action: int
    terms: range
    amounts: tuple[float, float]  # middlegame, endgame

    @property
    def sides(self) -> tuple[bool, ...]:
        """For each side that it acts on, whether that is ours."""
        return (True, False) if self.whose == "both" else (self.whose == "us",)

    @property
    def place(self) -> tuple[chess.PieceType, chess.Square] | None:
        """The kind of piece and its square, if it sets one square. Each side's terms see that side as White."""
        return _PLACES.get(self.terms[0]) if len(self.terms) == 1 else None

    @property
    def idle(self) -> "Setting":
        """The same setting at 100%, or at no centipawns."""
        return replace(self, amounts=(1.0, 1.0) if self.action == MULTIPLY else (0.0, 0.0))

    @property
    def size(self) -> float:
        """Roughly how many centipawns it moves a score by."""
        largest = max(abs(amount - self.idle.amounts[0]) for amount in self.amounts)
        return largest * (_USUAL_PART if self.action == MULTIPLY else 1)

    def reflected(self, bits: int) -> "Setting":
        """Move its square, if it has one. A kind's terms lie in the order of their squares."""
        shift = (self.place[1] ^ bits) - self.place[1] if self.place else 0
        return replace(self, terms=range(self.terms.start + shift, self.terms.stop + shift))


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

    def apart_from(self, other: "Function") -> "Function":
        """Leave out what the other does too. Numbers that were read from a file may be a rounding error apart."""
        ours, theirs = (
            Counter(replace(each, amounts=(round(each.amounts[0], 6), round(each.amounts[1], 6))) for each in settings)
            for settings in (self.settings, other.settings)
        )
        scale = 1.0 if isclose(self.scale, other.scale) else self.scale
        bonus = 0.0 if self.bonus == other.bonus else self.bonus
        return replace(self, settings=tuple((ours - theirs).elements()), scale=scale, bonus=bonus)

    def beyond(self, other: "Function") -> "Function":
        """Give the amounts by which its settings exceed the other's. A ratio of 130% against 140% becomes 90%."""
        excess: dict[Setting, tuple[float, float]] = {}
        for function, sign in ((self.apart_from(other), 1), (other.apart_from(self), -1)):
            for each in function.settings:
                (early, late), idle = excess.get(each.idle, each.idle.amounts), each.idle.amounts[0]
                excess[each.idle] = early + sign * (each.amounts[0] - idle), late + sign * (each.amounts[1] - idle)
        settings = tuple(replace(key, amounts=amounts) for key, amounts in excess.items())
        return replace(self, settings=settings, bonus=self.bonus - other.bonus)

    def farthest_from(self, other: "Function", most: int) -> "Function":
        """As `apart_from`, but keep only the `most` settings that differ most."""
        own, sizes = self.apart_from(other), {each.idle: each.size for each in self.beyond(other).settings}
        return replace(own, settings=tuple(nlargest(most, own.settings, key=lambda each: sizes[each.idle])))


def changed_root(root: NDArray[np.float64], settings: tuple[Setting, ...]) -> NDArray[np.float64]:
    weights = root.copy()
    for setting in settings:
        rows = weights[setting.terms.start : setting.terms.stop]
        amounts = np.array(setting.amounts)
        rows[:] = {MULTIPLY: rows * amounts, ASSIGN: amounts, ADD: rows + amounts}[setting.action]
    return weights.clip(-MAX_WEIGHT, MAX_WEIGHT)
