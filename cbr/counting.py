"""The terms and features of many positions at once, counted by the code that plays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import chess
import numpy as np
from numpy.typing import NDArray

from .board.position import NO_SQUARE, Position, settle
from .components import UNIT, count_other_terms, count_slow_terms
from .components.shelf import MOST_TIMES, TERM_BITS, Sheet
from .evaluation import DRAWISHNESS, GRAIN, look, start_sheet, taper, total_of
from .features import Feature
from .native import I16, U8, U16, Array, Span, Struct, allocate, attach, entry, inline, struct, zeros
from .native.memory import as_numpy
from .native.primitives import local
from .retrieval.arrays import Measurement
from .retrieval.assembly import measurements, packed_weights
from .retrieval.questions import measure
from .retrieval.state import Judge
from .samples import from_boards, unpack_boards
from .view import MAX_TERMS, SlowParts, Weights

BATCH = 8192
_MOST_ENTRIES = 512  # for one side, even with nine queens


@struct
class _Row(Struct):
    board: Annotated[Array[U8], 64]
    side: int
    castling: int
    phase: int
    ends: Annotated[Array[int], 2]
    totals: Annotated[Array[int], 2]
    drawishness: Annotated[Array[int], 2]


@struct
class _Batch(Struct):
    judge: Judge
    position: Position
    weights: Weights
    kept: SlowParts
    rows: Span[_Row]
    entries: Span[U16]
    features: Span[Measurement]
    values: Span[I16]


@inline
def _look_at(batch: _Batch, row: _Row) -> None:
    position = batch.position
    for square in range(64):
        position.board[square] = row.board[square]
    position.side = batch.judge.own = row.side
    settle(position, row.castling, NO_SQUARE)
    look(batch.judge, position)


@entry
def _count_terms(batch: _Batch, length: int) -> None:
    sheet = local(Sheet)
    sheet.entries, sheet.entry_count = batch.entries, 0
    for index in range(length):
        row = batch.rows[index]
        _look_at(batch, row)
        for colour in range(2):
            view = batch.judge.views[colour]
            view.weights = batch.weights
            start_sheet(sheet, view, batch.kept)
            sheet.recording = 1
            count_slow_terms(view, sheet)
            sheet.kept_count = 0
            count_other_terms(view, sheet)
            row.phase, row.ends[colour], row.totals[colour] = view.phase, sheet.entry_count, total_of(view)
            row.drawishness[colour] = taper(view.parts[DRAWISHNESS], view.phase)


@entry
def measure_features(batch: _Batch, length: int) -> None:
    place = 0
    for index in range(length):
        _look_at(batch, batch.rows[index])
        for colour in range(2):
            for feature in range(len(batch.features)):
                batch.values[place] = measure(batch.judge.views[colour], batch.features[feature])
                place += 1


def _batches(batch: _Batch, samples: NDArray[Any]) -> Iterator[NDArray[Any]]:
    rows = zeros(_Row, min(BATCH, len(samples)))
    attach(batch, "rows", rows)
    for start in range(0, len(samples), BATCH):
        some = samples[start : start + BATCH]
        filled, rooks = rows[: len(some)], some["castling"].astype(np.int64)
        filled["board"], filled["side"] = unpack_boards(some), some["side"]
        filled["castling"] = rooks[:, 0] | rooks[:, 1] << 56
        yield filled


@dataclass(frozen=True)
class Counted:
    """A batch of samples. Sample `n` has two views: White's is number `2 * n`, and Black's the next."""

    entries: NDArray[np.uint16]  # see `split_entries`
    starts: NDArray[np.int64]  # by view, with one more for the end
    phases: NDArray[np.int64]
    scores: NDArray[np.float64]  # White's centipawns by the root function, before drawishness
    drawishness: NDArray[np.float64]  # by sample and colour: the share taken off if that side leads


def split_entries(entries: NDArray[np.uint16]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each entry's term, and how many times it counts. A term may have several entries."""
    assert MOST_TIMES < 1 << 15 - TERM_BITS
    return entries & (1 << TERM_BITS) - 1, entries.view(np.int16) >> TERM_BITS


def count_terms(samples: NDArray[Any], root: NDArray[np.float64] | None = None) -> Iterator[Counted]:
    batch, entries = allocate(_Batch), zeros(U16, 2 * min(BATCH, len(samples)) * _MOST_ENTRIES)
    attach(batch, "entries", entries)
    as_numpy(batch.weights)[:] = packed_weights(np.zeros((MAX_TERMS, 2)) if root is None else root)
    for rows in _batches(batch, samples):
        _count_terms(batch, len(rows))
        starts, scores = np.append(0, rows["ends"]), rows["totals"] @ np.array([1, -1]) / GRAIN
        drawishness = (rows["drawishness"] / GRAIN / UNIT).clip(0, 1)
        yield Counted(entries[: starts[-1]].copy(), starts, rows["phase"].copy(), scores, drawishness)


def measure_boards(positions: Sequence[tuple[chess.Board, chess.Color]], features: Sequence[Feature]) -> NDArray[Any]:
    """A row of feature values for each board, with the colour beside it as `us`."""
    values = measure_samples(from_boards([board for board, _ in positions]), features)
    return values[np.arange(len(positions)), np.array([not us for _, us in positions], np.intp)]


def measure_samples(samples: NDArray[Any], features: Sequence[Feature]) -> NDArray[np.int16]:
    """Feature values by sample, by the colour that is `us`, and by feature."""
    batch, values, done = allocate(_Batch), np.zeros((len(samples), 2, len(features)), np.int16), 0
    attach(batch, "features", measurements(features))
    for rows in _batches(batch, samples):
        attach(batch, "values", values[done : done + len(rows)].reshape(-1))
        measure_features(batch, len(rows))
        done += len(rows)
    return values
