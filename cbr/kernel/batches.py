"""Counting the terms and measuring the features of a batch of positions, with the code that plays."""

from typing import Annotated

from ..board.position import NO_SQUARE, Position, refresh
from ..components import count_other_terms, count_slow_terms
from ..components.accumulator import Accumulator
from ..components.view import SlowParts, Weights
from ..native import I16, U8, U16, Array, Span, Struct, entry, inline, struct
from ..native.primitives import local
from .arrays import Measurement
from .evaluation import DRAWISHNESS, build_views, start_accumulator, taper, total_of
from .questions import measure
from .state import EvalState


@struct
class BatchRow(Struct):
    board: Annotated[Array[U8], 64]
    side: int
    castling: int
    phase: int
    ends: Annotated[Array[int], 2]
    totals: Annotated[Array[int], 2]
    drawishness: Annotated[Array[int], 2]


@struct
class Batch(Struct):
    state: EvalState
    position: Position
    weights: Weights
    kept: SlowParts
    rows: Span[BatchRow]
    entries: Span[U16]
    features: Span[Measurement]
    values: Span[I16]


@inline
def load_row(batch: Batch, row: BatchRow) -> None:
    position = batch.position
    for square in range(64):
        position.board[square] = row.board[square]
    position.side = batch.state.own = row.side
    refresh(position, row.castling, NO_SQUARE)
    build_views(batch.state, position)


@entry
def count_batch(batch: Batch, length: int) -> None:
    acc = local(Accumulator)
    acc.entries, acc.entry_count = batch.entries, 0
    for index in range(length):
        row = batch.rows[index]
        load_row(batch, row)
        for colour in range(2):
            view = batch.state.views[colour]
            start_accumulator(acc, batch.weights, batch.kept)
            acc.recording = 1
            count_slow_terms(view, acc)
            acc.kept_count = 0
            count_other_terms(view, acc)
            row.phase, row.ends[colour], row.totals[colour] = view.phase, acc.entry_count, total_of(view)
            row.drawishness[colour] = taper(view.parts[DRAWISHNESS], view.phase)


@entry
def measure_batch(batch: Batch, length: int) -> None:
    place = 0
    for index in range(length):
        load_row(batch, batch.rows[index])
        for colour in range(2):
            for feature in range(len(batch.features)):
                batch.values[place] = measure(batch.state.views[colour], batch.features[feature])
                place += 1
