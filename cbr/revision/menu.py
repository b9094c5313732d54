"""The settings from which a case is drafted.

Each acts on some *atoms* of one side: the parts of its function, its pieces on their squares, its bonus and its scale.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import chess
import numpy as np
from scipy import sparse

from ..cases.functions import Whose
from ..components import COMPONENTS
from ..components.view import LANES
from ..scopes.conditions import RIM, places_text
from ..scopes.features import parse_squares

FIRST_SQUARE = LANES  # then 64 for each kind of piece, on the board where its owner is White
BONUS = FIRST_SQUARE + 6 * 64
SCALE = BONUS + 1
ATOMS = SCALE + 1
WHOSE: tuple[Whose, ...] = ("us", "them", "both")

Sort = Literal["weight", "squares", "bonus", "scale"]
_LIMITS: dict[Sort, tuple[int, int]] = {
    "weight": (0, 400),
    "squares": (-300, 300),
    "bonus": (-400, 400),
    "scale": (5, 400),
}
_LEAST_RATIO, _LEAST_CENTIPAWNS = 0.15, 8
# Of a component and of each of its parts. To name a piece and its squares says more than to weigh `placement`.
_PLAINNESS = {"material": (1.1, 1.1), "placement": (0.8, 0.7)}
# These change with every threat, so they readily stand in for tactics that the judge has seen.
_PLAINNESS |= dict.fromkeys(("piece_attacks", "piece_defence", "pins"), (0.6, 0.5))
# The first only shifts all siblings alike, and a percentage on the second is not linear.
_LEFT_OUT = ("tempo", "drawishness")


@dataclass(frozen=True)
class Lever:
    """A setting that has not yet been given a value."""

    sort: Sort
    whose: Whose
    name: str  # of a component, a part or a kind of piece
    atoms: frozenset[int]
    squares: int = 0  # on the board where we are White
    plainness: float = 1.0  # of two that gain about as much, the plainer is the likelier cause

    @property
    def key(self) -> str:
        """As `--set` takes it."""
        places = f"@{places_text(self.squares)}" if self.squares else ""
        return f"{self.whose}.{self.name}{places}" if self.name else self.sort

    @property
    def is_ratio(self) -> bool:
        return self.sort in ("weight", "scale")

    def value_for(self, change: float) -> int:
        """The percentage or the centipawns that make this change, rounded and kept within reason."""
        low, high = _LIMITS[self.sort]
        return min(max(round(100 + 100 * change if self.is_ratio else change), low), high)

    def change_at(self, value: int) -> float:
        return value / 100 - 1 if self.is_ratio else value

    @property
    def least_change(self) -> float:
        """With enough positions any small difference from the judge is certain, but no player would call it a fault."""
        return _LEAST_RATIO if self.is_ratio else _LEAST_CENTIPAWNS

    def is_slight(self, value: int) -> bool:
        return abs(self.change_at(value)) < self.least_change

    def text_of(self, value: int) -> str:
        return f"{value}%" if self.is_ratio else str(value)

    def overlaps(self, other: "Lever") -> bool:
        return bool(self.atoms & other.atoms) and {self.whose, other.whose} != {"us", "them"}


def _regions() -> list[int]:
    pairs = (square | chess.flip_horizontal(square) for square in chess.BB_SQUARES)
    blocks = (0x303 << chess.square(file, rank) for file, rank in product(range(7), repeat=2))
    areas = map(parse_squares, ("a,h", "a-b", "a-c", "d-e", "c-f", "f-h", "g-h", "1-2", "3-4", "5-6", "7-8", "5-8"))
    return list(dict.fromkeys([*chess.BB_SQUARES, *chess.BB_FILES, *chess.BB_RANKS, *pairs, *blocks, *areas, RIM]))


def _for_pawns(region: int) -> int:
    """No pawn stands on a back rank. Whole files keep theirs, since they are then shorter to say."""
    return region if region & chess.BB_RANK_1 and region & chess.BB_RANK_8 else region & ~chess.BB_BACKRANKS


def _levers(whose: Whose) -> Iterator[Lever]:
    for name, component in COMPONENTS.items():
        if name not in _LEFT_OUT:
            whole, each = _PLAINNESS.get(name, (1.1, 0.8))
            yield Lever("weight", whose, name, frozenset(part.lane for part in component.parts), plainness=whole)
            parts = component.parts if len(component.parts) > 1 else ()
            yield from (Lever("weight", whose, part.name, frozenset([part.lane]), plainness=each) for part in parts)
    for kind in chess.PIECE_TYPES:
        for region in dict.fromkeys(map(_for_pawns, _regions()) if kind == chess.PAWN else _regions()):
            atoms = frozenset(FIRST_SQUARE + 64 * (kind - 1) + square for square in chess.scan_forward(region))
            squares = chess.flip_vertical(region) if whose == "them" else region
            yield from [Lever("squares", whose, chess.piece_name(kind), atoms, squares, 0.9)] if region else []


@functools.cache
def menu() -> list[Lever]:
    """Those for both sides come first, so that they win a tie. What can be said of either side is said of ours."""
    whole = [
        Lever("scale", "both", "", frozenset([SCALE]), plainness=1.2),
        Lever("bonus", "us", "", frozenset([BONUS]), plainness=1.2),
    ]
    theirs = (replace(lever, plainness=0.97 * lever.plainness) for lever in _levers("them"))
    return [*whole, *_levers("both"), *_levers("us"), *theirs]


def atom_matrix(levers: list[Lever]) -> sparse.csc_array:
    """By atom and lever: 1 where the lever acts on the atom."""
    atoms, ends = [atom for lever in levers for atom in lever.atoms], np.cumsum([0, *(len(x.atoms) for x in levers)])
    return sparse.csc_array((np.ones(len(atoms), np.float32), atoms, ends), shape=(ATOMS, len(levers)))
