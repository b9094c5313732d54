"""A sample of the positions that games reach, from the engine's own play."""

import functools
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..cbr.board.samples import SAMPLE

ORDINARY = Path(__file__).parent / "ordinary.epd"
_CODES = {ord(letter): chr(code) for code, letter in enumerate(" PNBRQK  pnbrqk")}
_SQUARES = _CODES | {ord(str(run)): "\0" * run for run in range(1, 9)} | {ord("/"): ""}


def _records() -> list[str]:
    return [line.partition(" ce ")[0] for line in ORDINARY.read_text("ascii").splitlines() if line[0] != "#"]


def ordinary_positions() -> list[chess.Board]:
    return [chess.Board(record) for record in _records()]


@functools.cache
def ordinary_samples() -> NDArray[Any]:
    """Their pieces and the side to move, which are all that a feature sees. This is fifty times as quick as boards."""
    fields = [record.split() for record in _records()]
    codes = "".join(placement for placement, *_ in fields).translate(_SQUARES).encode()
    boards = np.frombuffer(codes, np.uint8).reshape(-1, 8, 8)[:, ::-1].reshape(-1, 64)
    samples = np.zeros(len(fields), SAMPLE)
    samples["board"], samples["side"] = boards[:, ::2] | (boards[:, 1::2] << 4), [side == "b" for _, side, *_ in fields]
    samples.flags.writeable = False
    return samples
