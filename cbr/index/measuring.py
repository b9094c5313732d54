"""The terms and features of many positions at once, counted by the code that plays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..board.samples import from_boards, unpack_boards
from ..components import UNIT
from ..components.accumulator import MOST_TIMES, TERM_BITS
from ..components.view import FULL_PHASE, MAX_TERMS
from ..kernel import arrays
from ..kernel.arrays import CompiledBase, TreeNode
from ..kernel.batches import Batch, BatchRow, count_batch, measure_batch
from ..kernel.evaluation import GRAIN
from ..kernel.man_batches import ManBatch, ManRecord, record_men
from ..model.features import Feature
from ..native import U16, allocate, attach, zeros
from ..native.memory import as_numpy, filled

BATCH = 8192
_MOST_ENTRIES = 512  # for one side, even with nine queens


def _batches(batch: Batch, samples: NDArray[Any], size: int = BATCH) -> Iterator[NDArray[Any]]:
    rows = zeros(BatchRow, min(size, len(samples)))
    attach(batch, "rows", rows)
    for start in range(0, len(samples), size):
        some = samples[start : start + size]
        filled, rooks = rows[: len(some)], some["castling"].astype(np.int64)
        filled["board"], filled["side"] = unpack_boards(some), some["side"]
        filled["castling"] = rooks[:, 0] | (rooks[:, 1] << 56)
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
    assert MOST_TIMES < 1 << (15 - TERM_BITS)
    return entries & ((1 << TERM_BITS) - 1), entries.view(np.int16) >> TERM_BITS


def count_terms(samples: NDArray[Any], root: NDArray[np.float64] | None = None) -> Iterator[Counted]:
    batch, entries = allocate(Batch), zeros(U16, 2 * min(BATCH, len(samples)) * _MOST_ENTRIES)
    attach(batch, "entries", entries)
    as_numpy(batch.weights)[:] = packed_weights(np.zeros((MAX_TERMS, 2)) if root is None else root)
    for rows in _batches(batch, samples):
        count_batch(batch, len(rows))
        starts, scores = np.append(0, rows["ends"]), rows["totals"] @ np.array([1, -1]) / GRAIN
        drawishness = (rows["drawishness"] / GRAIN / UNIT).clip(0, 1)
        yield Counted(entries[: starts[-1]].copy(), starts, rows["phase"].copy(), scores, drawishness)


def measure_boards(positions: Sequence[tuple[chess.Board, chess.Color]], features: Sequence[Feature]) -> NDArray[Any]:
    """A row of feature values for each board, with the colour beside it as `us`."""
    values = measure_samples(from_boards([board for board, _ in positions]), features)
    return values[np.arange(len(positions)), np.array([not us for _, us in positions], np.intp)]


def measure_samples(samples: NDArray[Any], features: Sequence[Feature]) -> NDArray[np.int16]:
    """Feature values by sample, by the colour that is `us`, and by feature."""
    batch, values, done = allocate(Batch), np.zeros((len(samples), 2, len(features)), np.int16), 0
    attach(batch, "features", measurements(features))
    for rows in _batches(batch, samples):
        attach(batch, "values", values[done : done + len(rows)].reshape(-1))
        measure_batch(batch, len(rows))
        done += len(rows)
    return values


def measurements(features: Sequence[Feature]) -> NDArray[Any]:
    return filled(arrays.Measurement, [(f.mask, f.method, f.source, f.partner, f.region) for f in features])


def packed_weights(root: NDArray[np.float64]) -> NDArray[np.int64]:
    weights = np.rint(np.pad(root, ((0, MAX_TERMS - len(root)), (0, 0))) * UNIT).astype(np.int64)
    return weights[:, 0] + (weights[:, 1] << 32)


@dataclass(frozen=True)
class Reached:
    """A batch of samples, by the learned trees. It is overwritten by the next."""

    men: NDArray[Any]  # of `ManRecord`
    leaves: NDArray[np.int32]  # by view and whole-board tree
    tapers: NDArray[np.float32]  # by sample: the middlegame's share

    @property
    def terms(self) -> NDArray[np.int16]:
        """By man. The terms come first in each row, and the rest of his record after them."""
        return self.men.view(np.int16).reshape(len(self.men), -1)


class Recorder:
    """Takes samples down a compiled base's learned trees."""

    def __init__(self, compiled: CompiledBase, whole_board_trees: int, most: int) -> None:
        self._batch, self._out = allocate(Batch), allocate(ManBatch)
        self._men, self._trees = zeros(ManRecord, 32 * most), whole_board_trees
        self._state = self._batch.state  # which keeps `compiled` alive
        attach(self._state, "compiled", compiled)
        attach(self._out, "men", self._men)

    def record(self, samples: NDArray[Any], questions: NDArray[Any] | None = None) -> Reached:
        """Given `question_nodes` that fill `MAX_MAN_QUESTIONS` columns, each man's answers are recorded too."""
        leaves = np.empty((2 * len(samples), self._trees), np.int32)
        attach(self._out, "leaves", leaves.reshape(-1))
        attach(self._out, "questions", zeros(TreeNode, 0) if questions is None else questions.reshape(-1))
        rows = next(_batches(self._batch, samples, len(samples)))
        record_men(self._batch, self._out, len(rows))
        return Reached(self._men[: self._out.length], leaves, (rows["phase"] / FULL_PHASE).astype(np.float32))
