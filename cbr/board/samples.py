"""Labelled positions, as they are stored."""

from collections.abc import Sequence
from typing import Any, cast

import chess
import numpy as np
from numpy.typing import NDArray

from ..native import zeros
from .convert import set_position
from .position import Position
from .squares import KING, PAWN

NO_LABEL = -32768
NO_RESULT = 255
_BACK_RANKS = [0, 1, 2, 3, 28, 29, 30, 31]  # bytes of a packed board
_LETTERS = np.frombuffer(b"1PNBRQK..pnbrqk", np.uint8)
_RIGHTS = ["".join(right for bit, right in enumerate("KQkq") if (held >> bit) & 1) or "-" for held in range(16)]

SAMPLE = np.dtype(
    [
        ("board", "u1", 32),  # two squares a byte, a1 in the low half of the first
        ("side", "u1"),
        ("castling", "u1", 2),  # the files of the rooks that may castle, for White and for Black
        ("result", "u1"),  # White's half-points in the game, or NO_RESULT
        ("score", "<i2"),  # the teacher's centipawns for White, or NO_LABEL
        ("game", "<u4"),
    ]
)


def unpack_boards(samples: NDArray[Any]) -> NDArray[Any]:
    return np.stack([samples["board"] & 15, samples["board"] >> 4], axis=2).reshape(len(samples), 64)


def from_positions(positions: NDArray[Any]) -> NDArray[Any]:
    """Samples, as yet without labels, from an array of the kernel's positions."""
    samples, boards = np.zeros(len(positions), SAMPLE), positions["board"]
    samples["board"], samples["side"] = boards[:, ::2] | (boards[:, 1::2] << 4), positions["side"]
    samples["castling"] = (positions["castling"][:, None] >> np.array([0, 56])) & 255
    samples["result"], samples["score"] = NO_RESULT, NO_LABEL
    return samples


def from_boards(boards: Sequence[chess.Board]) -> NDArray[Any]:
    """Samples, as yet without labels."""
    positions = zeros(Position, len(boards))
    for number, board in enumerate(boards):
        set_position(cast(Any, Position).from_buffer(positions[number:]), board)
    return from_positions(positions)


def to_fens(samples: NDArray[Any]) -> list[str]:
    """Write samples as FENs, without en passant or counters, and with castling rights only for the usual kings and
    rooks."""
    boards, ranks = unpack_boards(samples), np.full((len(samples), 8, 9), ord("/"), np.uint8)
    ranks[:, :, :8], ranks[:, 7, 8] = _LETTERS[boards].reshape(-1, 8, 8)[:, ::-1], ord(" ")
    placements = ranks.tobytes().decode()
    for run in range(8, 1, -1):
        placements = placements.replace("1" * run, str(run))
    rooks = samples["castling"] * (boards[:, [chess.E1, chess.E8]] & 7 == KING)
    rights = ((rooks >> 7) | ((rooks & 1) << 1)) @ np.array([1, 4])
    return [
        f"{placement} {'wb'[side]} {_RIGHTS[held]} - 0 1"
        for placement, side, held in zip(placements.split(), samples["side"].tolist(), rights.tolist(), strict=True)
    ]


def to_board(sample: Any) -> chess.Board:
    board = chess.Board(None, chess960=True)
    codes = unpack_boards(sample.reshape(1))[0].tolist()
    board.set_piece_map({square: chess.Piece(code & 7, code < 8) for square, code in enumerate(codes) if code})
    board.turn = not sample["side"]
    board.castling_rights = int(sample["castling"][0]) | (int(sample["castling"][1]) << 56)
    board.chess960 = board.has_chess960_castling_rights()
    return board


def _tally(code: int) -> int:
    """A byte each for: a code that is no piece's, and each colour's kings, pawns and pieces."""
    kind, first = code & 7, 8 + 24 * (code >> 3)
    if code == 0 or kind in (0, 7):
        return int(code > 0)
    return ((kind == KING) << first) + ((kind == PAWN) << (first + 8)) + (1 << (first + 16))


_TALLIES = np.array([_tally(pair & 15) + _tally(pair >> 4) for pair in range(256)], "<u8")


def are_playable(samples: NDArray[Any]) -> bool:
    """Whether the kernel can evaluate these without leaving its arrays."""
    tallies = _TALLIES[samples["board"]]
    counts, back_ranks = (
        np.einsum("sp->s", t).astype("<u8").view(np.uint8).reshape(-1, 8) for t in (tallies, tallies[:, _BACK_RANKS])
    )
    sound = (
        (counts[:, [1, 4]] == 1).all()
        and (counts <= [0, 1, 8, 16, 1, 8, 16, 0]).all()
        and not back_ranks[:, [2, 5]].any()
    )
    return bool(sound and (samples["side"] < 2).all() and (np.bitwise_count(samples["castling"]) <= 2).all())
