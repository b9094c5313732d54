"""Labelled positions, counted once and packed for many passes: about 450 bytes each."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..components import TERMS
from ..components.view import FULL_PHASE
from ..index.measuring import BATCH, count_terms, split_entries
from .arithmetic import Array
from .losses import expected_score, huber_gradient, targets
from .questions import answer

Advance = Callable[[int], None]
Progress = Callable[[str, int], Advance]
"""Given a title and a total, returns the function to call with each amount done."""

_ROOM_TO_GROW = 1.05


class Examples:
    def __init__(
        self, samples: NDArray[Any], root: Array, questions: Sequence[str], result_share: float, advance: Advance
    ) -> None:
        size = len(samples)
        self.samples = samples
        self.halves = ((samples["game"] >> 5) & 1).astype(np.uint8)
        self.wanted, self.scores, tapers = (np.empty(size, np.float32) for _ in range(3))
        self.kept = np.empty((size, 2), np.float32)
        self.answers = np.empty((2 * size, len(questions) // 8 + 1), np.uint8)
        entries, starts = np.empty(0, np.uint16), np.zeros(2 * size + 1, np.int64)
        for first, counted in zip(range(0, size, BATCH), count_terms(samples, root), strict=True):
            stop, filled = min(first + BATCH, size), starts[2 * first]
            end = filled + len(counted.entries)
            if end > len(entries):
                entries.resize(int(end * size / stop * _ROOM_TO_GROW), refcheck=False)
            entries[filled:end], starts[2 * first : 2 * stop + 1] = counted.entries, filled + counted.starts
            self.scores[first:stop], self.kept[first:stop] = counted.scores, 1 - counted.drawishness
            self.wanted[first:stop] = targets(samples[first:stop], result_share)
            if questions:
                self.answers[2 * first : 2 * stop] = answer(samples[first:stop], questions)
            tapers[first:stop] = counted.phases / FULL_PHASE
            advance(stop - first)
        self.terms = entries, starts, tapers

    def __len__(self) -> int:
        return len(self.samples)

    def term_matrix(self, views: int) -> Array:
        """The first views' terms, dense."""
        entries, starts = self.terms[0], self.terms[1][: views + 1]
        terms, times = split_entries(entries[: starts[-1]])
        return sparse.csr_array((times.astype(np.float32), terms, starts), (len(starts) - 1, len(TERMS))).toarray()

    def errors(self, corrections: Array, first: int = 0) -> tuple[Array, Array]:
        """For the samples from `first` on: the error in White's expected score, and how steeply it would change."""
        some = slice(first, first + len(corrections))
        scores = self.scores[some] + corrections
        kept = np.where(scores < 0, self.kept[some, 1], self.kept[some, 0])
        guesses = expected_score(scores * kept)
        return guesses - self.wanted[some], guesses * (1 - guesses) * kept

    def derivatives(self, corrections: Array) -> tuple[Array, Array, Array]:
        """For each sample: the gradient of its loss, the curvature, and which half of the games it is in."""
        errors, steepness = self.errors(corrections)
        return huber_gradient(errors) * steepness, steepness * steepness, self.halves
