"""Labelled positions, and their terms in bulk."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import chess
import numpy as np
from numpy.typing import NDArray

from .board.position import NO_SQUARE, Position, settle
from .board.squares import KING, PAWN
from .cases import Base
from .components import TERMS, count_other_terms, count_slow_terms
from .components.shelf import Sheet
from .evaluation import look, start_sheet
from .evaluator import Evaluator
from .native import I16, U8, Array, Span, Struct, allocate, attach, entry, struct, zeros
from .native.memory import as_numpy
from .native.primitives import local
from .retrieval.state import Judge
from .view import MAX_TERMS

NO_LABEL = -32768
NO_RESULT = 255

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


def pack_position(position: Position) -> tuple[Any, int, tuple[int, int]]:
    """The first three fields of a sample."""
    board = as_numpy(position.board)
    return board[::2] | board[1::2] << 4, position.side, (position.castling & 255, position.castling >> 56 & 255)


def to_board(sample: Any) -> chess.Board:
    board = chess.Board(None, chess960=True)
    codes = unpack_boards(sample.reshape(1))[0].tolist()
    board.set_piece_map({square: chess.Piece(code & 7, code < 8) for square, code in enumerate(codes) if code})
    board.turn = not sample["side"]
    board.castling_rights = int(sample["castling"][0]) | int(sample["castling"][1]) << 56
    board.chess960 = board.has_chess960_castling_rights()
    return board


def are_playable(samples: NDArray[Any]) -> bool:
    """Whether the kernel can evaluate these without leaving its arrays."""
    boards = unpack_boards(samples)
    kinds = boards & 7
    sound = (samples["side"] < 2).all() and (kinds != 7).all() and (boards != 8).all()
    sound = sound and not (kinds[:, [*range(8), *range(56, 64)]] == PAWN).any()
    for colour in range(2):
        own = np.where(boards >> 3 == colour, kinds, 0)
        counts = ((own == KING).sum(axis=1) == 1) & ((own == PAWN).sum(axis=1) <= 8) & ((own > 0).sum(axis=1) <= 16)
        sound = sound and counts.all() and (np.bitwise_count(samples["castling"][:, colour]) <= 2).all()
    return bool(sound)


@struct
class _Row(Struct):
    board: Annotated[Array[U8], 64]
    side: int
    castling: int
    phase: int
    terms: Annotated[Array[Array[I16]], 2, MAX_TERMS]


@struct
class _Batch(Struct):
    position: Position
    rows: Span[_Row]


@entry
def _count_terms(judge: Judge, batch: _Batch, length: int) -> None:
    position, sheet = batch.position, local(Sheet)
    for index in range(length):
        row = batch.rows[index]
        for square in range(64):
            position.board[square] = row.board[square]
        position.side = row.side
        settle(position, row.castling, NO_SQUARE)
        look(judge, position)
        row.phase = judge.views[0].phase
        for colour in range(2):
            view = judge.views[colour]
            view.weights = judge.book.root
            start_sheet(sheet, view, judge.memos[0].slow_parts[colour])
            sheet.recording, sheet.terms = 1, row.terms[colour]
            count_slow_terms(view, sheet)
            sheet.kept_count = 0
            count_other_terms(view, sheet)


@dataclass(frozen=True)
class Counted:
    terms: NDArray[np.int16]  # by sample, colour and term
    phases: NDArray[np.int64]


def count_terms(samples: NDArray[Any], batch_size: int = 4096) -> Iterator[Counted]:
    """The terms that play would count, a batch at a time. Each batch overwrites the one before."""
    judge = Evaluator(Base("", np.zeros((len(TERMS), 2)))).judge
    batch, rows = allocate(_Batch), zeros(_Row, batch_size)
    attach(batch, "rows", rows)
    for start in range(0, len(samples), batch_size):
        some = samples[start : start + batch_size]
        filled, rooks = rows[: len(some)], some["castling"].astype(np.int64)
        filled["board"], filled["side"] = unpack_boards(some), some["side"]
        filled["terms"] = 0
        filled["castling"] = rooks[:, 0] | rooks[:, 1] << 56
        _count_terms(judge, batch, len(some))
        yield Counted(filled["terms"][:, :, : len(TERMS)], filled["phase"])
