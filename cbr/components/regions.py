"""Regions: sets of squares named from where one piece stands, such as the file in front of it."""

import functools
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..board.squares import BISHOP, KNIGHT, QUEEN, ROOK

_Grid = NDArray[np.int64]
# By its square and another: how many files to the right it lies, and how many ranks ahead.
_RIGHT = np.arange(64) % 8 - np.arange(64)[:, None] % 8
_AHEAD = np.arange(64) // 8 - np.arange(64)[:, None] // 8
_ASIDE, _STEPS = abs(_RIGHT), np.maximum(abs(_RIGHT), abs(_AHEAD))
_DIAGONAL, _STRAIGHT = abs(_AHEAD) == _ASIDE, (_RIGHT == 0) | (_AHEAD == 0)
_LINES = {KNIGHT: abs(_RIGHT * _AHEAD) == 2, BISHOP: _DIAGONAL, ROOK: _STRAIGHT, QUEEN: _DIAGONAL | _STRAIGHT}

AROUND: dict[str, Callable[[int], NDArray[np.bool_]]] = {
    "here": lambda _: _STEPS == 0,
    "ahead": lambda _: (_RIGHT == 0) & (_AHEAD == 1),
    "file": lambda _: (_RIGHT == 0) & (_AHEAD != 0),
    "front": lambda _: (_RIGHT == 0) & (_AHEAD > 0),
    "next_files": lambda _: _ASIDE == 1,
    "next_files_ahead": lambda _: (_ASIDE == 1) & (_AHEAD > 0),
    "wing": lambda _: (_ASIDE <= 1) & (_STEPS > 0),
    "shield": lambda _: (_ASIDE <= 1) & (_AHEAD > 0) & (_AHEAD <= 2),
    "adjacent": lambda _: _STEPS == 1,
    "near": lambda _: (_STEPS > 0) & (_STEPS <= 2),
    "within_three": lambda _: (_STEPS > 0) & (_STEPS <= 3),
    "colour": lambda _: ((_RIGHT + _AHEAD) % 2 == 0) & (_STEPS > 0),
    "lines": lambda kind: _LINES.get(kind, _LINES[QUEEN]) & (_STEPS > 0),  # where it would attack on an empty board
}
OFFSET = re.compile(r"\(([-+]?[0-7]),([-+]?[0-7])\)")  # one square: so many files to the right, and ranks ahead


@functools.cache
def region_masks(name: str) -> _Grid:
    """Return a region's bitboard for each kind of piece and square. It is one of `AROUND`, or an `OFFSET`."""
    if offset := OFFSET.fullmatch(name):
        grids = [(int(offset[1]) == _RIGHT) & (int(offset[2]) == _AHEAD)] * 7
    else:
        grids = [AROUND[name](kind) for kind in range(7)]
    return np.packbits(grids, axis=2, bitorder="little").view("<i8")[:, :, 0]
