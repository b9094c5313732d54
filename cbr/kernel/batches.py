"""The terms, patterns and features of a batch of positions, with the code that plays."""

from typing import Annotated

from ..board.position import NO_SQUARE, Position, refresh
from ..codes import TREES
from ..components.view import Weights
from ..native import I16, I32, U8, Array, Span, Struct, entry, inline, struct
from ..native.primitives import items
from ..questions import fill_readings
from .arrays import CompiledQuestion, Measurement
from .evaluation import build_views
from .learned import walk_for
from .measures import measure
from .recording import record_terms
from .state import EvalState
from .walk import answer_to


@struct
class BatchRow(Struct):
    board: Annotated[Array[U8], 64]
    side: int
    castling: int
    phase: int
    ends: Annotated[Array[int], 2]
    cases: Annotated[Array[Array[I32]], 2, TREES]  # the deepest in each tree


@struct
class Batch(Struct):
    state: EvalState
    position: Position
    zeros: Weights
    rows: Span[BatchRow]
    entries: Span[I16]
    features: Span[Measurement]
    values: Span[I16]
    questions: Span[CompiledQuestion]
    answers: Span[int]


@inline
def _load_row(batch: Batch, row: BatchRow) -> None:
    position = batch.position
    for square in range(64):
        position.board[square] = row.board[square]
    position.side = batch.state.own = row.side
    refresh(position, row.castling, NO_SQUARE)
    build_views(batch.state, position)
    for colour in range(2):
        fill_readings(batch.state.views[colour], batch.state.views[colour ^ 1])


@inline
def _find_patterns(state: EvalState, row: BatchRow) -> None:
    for colour in range(2):
        for tree in range(TREES if len(state.walks) else 0):
            row.cases[colour][tree] = walk_for(state, state.views[colour], tree).case - 1


@entry
def count_batch(batch: Batch, length: int) -> None:
    """If `entries` is empty, skip counting terms and only find each row's patterns."""
    state, place = batch.state, 0
    for index in range(length):
        row = batch.rows[index]
        _load_row(batch, row)
        _find_patterns(state, row)
        row.phase = state.views[0].phase
        for colour in range(2 if len(batch.entries) else 0):
            count, entries = record_terms(state.views[colour], batch.zeros, state.entries), items(batch.entries)
            for each in range(count):
                entries[place + each] = state.entries[each]
            place = row.ends[colour] = place + count


@entry
def measure_batch(batch: Batch, length: int) -> None:
    features, questions = len(batch.features), len(batch.questions)
    for index in range(length):
        _load_row(batch, batch.rows[index])
        for colour in range(2):
            view, number = batch.state.views[colour], 2 * index + colour
            for each in range(features):
                batch.values[number * features + each] = measure(view, batch.features[each])
            for each in range(questions):
                batch.answers[number * questions + each] = answer_to(batch.questions[each], view)
