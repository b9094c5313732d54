"""The squares that each kind of man attacks. Sliders use magic multiplication, which every processor has."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..native import inline, table
from ..native.primitives import multiply, shift_down, signed
from .magics import BISHOP_MAGICS, ROOK_MAGICS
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


def _slides(square: int, steps: _Steps, magic: int) -> tuple[int, NDArray[np.int64]]:
    """The squares that can block a slider, and its attacks for every hash of them."""
    blockers, attacks = np.zeros((2, 1), np.int64)
    for ray in filter(None, (_ray(square, step) for step in steps)):
        subsets = np.arange(1 << (len(ray) - 1))
        held = sum((((subsets >> n) & 1) << target for n, target in enumerate(ray[:-1])), subsets * 0)
        clear = np.bitwise_count(
            ~subsets & (subsets - 1) & (len(subsets) - 1)
        )  # empty squares before the first blocker
        reached = np.array([_bits(ray[: n + 1]) for n in range(len(ray))])[clear]
        blockers, attacks = (blockers[:, None] | held).ravel(), (attacks[:, None] | reached).ravel()
    slots = np.zeros_like(attacks)
    slots[(blockers.view(np.uint64) * np.uint64(magic)) >> np.uint64(65 - len(slots).bit_length())] = attacks
    return int(blockers[-1]), slots


def _magic_tables() -> tuple[list[tuple[int, int, int, int]], NDArray[np.int64]]:
    rows, slides, offset = [], [], 0
    for steps, magics in ((_DIAGONAL, BISHOP_MAGICS), (_STRAIGHT, ROOK_MAGICS)):
        for square, magic in enumerate(magics):
            mask, slots = _slides(square, steps, magic)
            rows.append((mask, signed(magic), 64 - mask.bit_count(), offset))
            slides.append(slots)
            offset += len(slots)
    return rows, np.concatenate(slides)


PAWN_ATTACKS = table("pawn_attacks", [_reach(((-1, 1), (1, 1)), 1), _reach(((-1, -1), (1, -1)), 1)])
KNIGHT_ATTACKS = table("knight_attacks", _reach(_JUMPS, 1))
KING_ATTACKS = table("king_attacks", _reach(_DIAGONAL + _STRAIGHT, 1))
DIAGONALS = table("diagonals", _reach(_DIAGONAL, 7))
STRAIGHTS = table("straights", _reach(_STRAIGHT, 7))
BETWEEN, LINE = map(table, ("between", "line"), _lines())
_MAGICS, _SLIDES = map(table, ("magics", "slides"), _magic_tables())


@inline
def _slide(row: int, occupied: int) -> int:
    magic = _MAGICS[row]
    return _SLIDES[magic[3] + shift_down(multiply(occupied & magic[0], magic[1]), magic[2])]


@inline
def bishop_attacks(square: int, occupied: int) -> int:
    return _slide(square, occupied)


@inline
def rook_attacks(square: int, occupied: int) -> int:
    return _slide(64 + square, occupied)


@inline
def piece_attacks(kind: int, square: int, occupied: int) -> int:
    """The attacks of any man but a pawn."""
    if kind == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if kind == BISHOP:
        return bishop_attacks(square, occupied)
    if kind == ROOK:
        return rook_attacks(square, occupied)
    if kind == KING:
        return KING_ATTACKS[square]
    return bishop_attacks(square, occupied) | rook_attacks(square, occupied)
