"""The squares that each kind of piece attacks.

Sliders use subtraction (hyperbola quintessence). Magic tables take fewer steps, but do not stay in the cache.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..native import inline, table
from ..native.primitives import flip, signed, subtract
from .squares import BISHOP, KING, KNIGHT, ROOK

_Steps = Sequence[tuple[int, int]]
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_STRAIGHT = ((0, 1), (0, -1), (1, 0), (-1, 0))
_JUMPS = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))


def _ray(square: int, step: tuple[int, int]) -> list[int]:
    points = ((square % 8 + step[0] * n, square // 8 + step[1] * n) for n in range(1, 8))
    return [rank * 8 + file for file, rank in points if 0 <= file < 8 and 0 <= rank < 8]


def _bits(squares: Sequence[int]) -> int:
    return signed(sum(1 << square for square in squares))


def _reach(steps: _Steps, length: int) -> list[int]:
    return [_bits([target for step in steps for target in _ray(square, step)[:length]]) for square in range(64)]


def _lines() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    between, line = np.zeros((2, 64, 64), np.int64)
    for square in range(64):
        for file_step, rank_step in _DIAGONAL + _STRAIGHT:
            ray = _ray(square, (file_step, rank_step))
            line[square, ray] = _bits([square, *ray, *_ray(square, (-file_step, -rank_step))])
            between[square, ray] = [_bits(ray[:n]) for n in range(len(ray))]
    return between, line


def _along_rank(inner: int, file: int) -> int:
    """A rook's attacks on the first rank, where `inner` has a bit for each piece on b1 to g1."""
    return _bits([to for to in range(8) if to != file and not int(_BETWEEN[file, to]) & (inner << 1)])


_BETWEEN, _LINE = _lines()
PAWN_ATTACKS = table("pawn_attacks", [_reach(((-1, 1), (1, 1)), 1), _reach(((-1, -1), (1, -1)), 1)])
KNIGHT_ATTACKS = table("knight_attacks", _reach(_JUMPS, 1))
KING_ATTACKS = table("king_attacks", _reach(_DIAGONAL + _STRAIGHT, 1))
DIAGONALS = table("diagonals", _reach(_DIAGONAL, 7))
STRAIGHTS = table("straights", _reach(_STRAIGHT, 7))
BETWEEN, LINE = table("between", _BETWEEN), table("line", _LINE)
_RISING, _FALLING, _FILES = (
    table(name, _reach(((step, 1), (-step, -1)), 7)) for name, step in (("rising", 1), ("falling", -1), ("files", 0))
)
_ON_RANK = table("on_rank", [[_along_rank(inner, file) for inner in range(64)] for file in range(8)], "uint8")


@inline
def _slide(square: int, line: int, occupied: int) -> int:
    """A borrow runs up the line to the first blocker, and on the flipped board it runs down."""
    blockers = occupied & line
    return (subtract(blockers, 1 << square) ^ flip(subtract(flip(blockers), 1 << (square ^ 56)))) & line


@inline
def bishop_attacks(square: int, occupied: int) -> int:
    return _slide(square, _RISING[square], occupied) | _slide(square, _FALLING[square], occupied)


@inline
def rook_attacks(square: int, occupied: int) -> int:
    rank = square & 56
    return _slide(square, _FILES[square], occupied) | (_ON_RANK[square & 7][(occupied >> (rank + 1)) & 63] << rank)


@inline
def piece_attacks(kind: int, square: int, occupied: int) -> int:
    """The attacks of any piece but a pawn."""
    if kind == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if kind == BISHOP:
        return bishop_attacks(square, occupied)
    if kind == ROOK:
        return rook_attacks(square, occupied)
    if kind == KING:
        return KING_ATTACKS[square]
    return bishop_attacks(square, occupied) | rook_attacks(square, occupied)
