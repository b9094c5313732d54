"""The terms and features of many positions at once, counted by the code that plays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..board.samples import from_boards, unpack_boards
from ..codes import TREES
from ..components import UNIT
from ..components.accumulator import MOST_ENTRIES, MOST_TIMES, TERM_BITS
from ..components.view import MAX_TERMS
from ..kernel import arrays
from ..kernel.arrays import CompiledBase
from ..kernel.batches import Batch, BatchRow, count_batch, measure_batch
from ..kernel.state import WALK_BITS, Walk
from ..native import allocate, attach, zeros
from ..native.memory import attach_within, filled
from ..questions.question import Question
from ..scopes.features import Feature
from ..scopes.grammar import AtLeast, Formula, Not, features_in
from .nodes import compile_questions, measurement

BATCH = 8192


def _batches(batch: Batch, samples: NDArray[Any]) -> Iterator[NDArray[Any]]:
    rows = zeros(BatchRow, min(BATCH, len(samples)))
    attach(batch, "rows", rows)
    for start in range(0, len(samples), BATCH):
        some = samples[start : start + BATCH]
        filled, rooks = rows[: len(some)], some["castling"].astype(np.int64)
        filled["board"], filled["side"] = unpack_boards(some), some["side"]
        filled["castling"] = rooks[:, 0] | (rooks[:, 1] << 56)
        yield filled


@dataclass(frozen=True)
class Counted:
    """A batch of samples. Sample `n` has two views: White's is number `2 * n`, and Black's the next."""

    entries: NDArray[np.int16]  # see `split_entries`
    starts: NDArray[np.int64]  # by view, with one more for the end
    phases: NDArray[np.int64]
    cases: NDArray[np.int32]  # by view and learned tree: the deepest reached


def split_entries(entries: NDArray[np.int16]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each entry's term, and how many times it counts. A term may have several entries."""
    assert MOST_TIMES < 1 << (15 - TERM_BITS)
    return entries & ((1 << TERM_BITS) - 1), entries >> TERM_BITS


def count_terms(samples: NDArray[Any], trees: CompiledBase | None = None, terms: bool = True) -> Iterator[Counted]:
    """Cases are found only in the `trees` given. Without `terms` there are no entries, which is quicker."""
    batch, entries = allocate(Batch), np.empty(2 * min(BATCH, len(samples)) * MOST_ENTRIES * terms, np.int16)
    attach(batch, "entries", entries)
    if trees:
        attach_within(batch, batch.state, compiled=trees, walks=zeros(Walk, TREES << WALK_BITS))
    for rows in _batches(batch, samples):
        count_batch(batch, len(rows))
        starts = np.append(0, rows["ends"])
        cases = rows["cases"].copy().reshape(-1, TREES)
        yield Counted(entries[: starts[-1]].copy(), starts, rows["phase"].copy(), cases)


def measure_boards(positions: Sequence[tuple[chess.Board, chess.Color]], features: Sequence[Feature]) -> NDArray[Any]:
    """A row of feature values for each board, with the colour beside it as `us`."""
    values = measure_samples(from_boards([board for board, _ in positions]), features)
    return values[np.arange(len(positions)), np.array([not us for _, us in positions], np.intp)]


def _fill(samples: NDArray[Any], batch: Batch, field: str, results: NDArray[Any]) -> NDArray[Any]:
    done = 0
    for rows in _batches(batch, samples):
        attach(batch, field, results[done : done + len(rows)].reshape(-1))
        measure_batch(batch, len(rows))
        done += len(rows)
    return results


def measure_samples(samples: NDArray[Any], features: Sequence[Feature]) -> NDArray[np.int16]:
    """Feature values by sample, by the colour that is `us`, and by feature."""
    batch = allocate(Batch)
    attach(batch, "features", measurements(features))
    return _fill(samples, batch, "values", np.zeros((len(samples), 2, len(features)), np.int16))


def answer_samples(samples: NDArray[Any], questions: Sequence[Question]) -> NDArray[np.int64]:
    """Answers by view and by question."""
    batch, answers = allocate(Batch), np.zeros((len(samples), 2, len(questions)), np.int64)
    attach(batch, "questions", compile_questions(questions))
    _fill(samples if questions else samples[:0], batch, "answers", answers)
    return answers.reshape(2 * len(samples), len(questions))


def passing_each(formulas: Iterable[Formula], samples: NDArray[Any]) -> dict[Formula, NDArray[np.bool_]]:
    """Tell whether each formula holds, for each sample and with each colour as `us`."""
    formulas = dict.fromkeys(formulas)
    features = list({feature: None for formula in formulas for feature in features_in(formula)})
    values = measure_samples(samples, features)
    columns = {feature: values[:, :, column] for column, feature in enumerate(features)}

    def answers(part: Formula) -> NDArray[np.bool_]:
        if isinstance(part, AtLeast):
            return columns[part.feature] - (columns[part.minus] if part.minus else 0) >= part.threshold
        if isinstance(part, Not):
            return ~answers(part.part)
        return np.logical_and.reduce([np.ones(values.shape[:2], bool), *map(answers, part.parts)])

    return {formula: answers(formula) for formula in formulas}


def passing(formula: Formula, samples: NDArray[Any]) -> NDArray[np.bool_]:
    return passing_each([formula], samples)[formula]


def holds_in(formula: Formula, board: chess.Board, us: chess.Color) -> bool:
    return bool(passing(formula, from_boards([board]))[0, int(not us)])


def measurements(features: Sequence[Feature]) -> NDArray[Any]:
    return filled(arrays.Measurement, list(map(measurement, features)))


def packed_weights(root: NDArray[np.float64]) -> NDArray[np.int64]:
    weights = np.rint(np.pad(root, ((0, MAX_TERMS - len(root)), (0, 0))) * UNIT).astype(np.int64)
    return weights[:, 0] + (weights[:, 1] << 32)
