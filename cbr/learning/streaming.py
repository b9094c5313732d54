"""Labelled positions that need not fit in memory, read a chunk at a time."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

RUN = 16  # samples that stood together in the data, and so are mostly a few moves apart
_THINNED_RUN = 8
# The fit stresses the differences within a run. Drawing each run from a wider window plays better.
_WINDOW = 32
_CHUNK = 4_000_000  # samples that are shuffled together
_HELD_OUT_EVERY = 20  # games

Samples = NDArray[Any]
Advance = Callable[[int], None]
Progress = Callable[[str, int], Advance]
"""Given a title and a total, returns the function to call with each amount done."""


class Shards(Protocol):
    sizes: list[int]

    def read(self, number: int) -> Samples: ...


def held_out(samples: Samples) -> NDArray[np.bool_]:
    return samples["game"] % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1


def _shuffled(samples: Samples, seed: Sequence[int]) -> Samples:
    """Shuffle the samples to learn from, in whole runs of neighbours."""
    chance, order = np.random.default_rng(seed), np.flatnonzero(~held_out(samples))
    windows = order[: len(order) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
    return np.take(samples, chance.permutation(chance.permuted(windows, axis=1).reshape(-1, RUN)).ravel())


class Thinned:
    """All the samples if they are no more than `most`, and otherwise about that many, in runs from every shard."""

    def __init__(self, shards: Shards, most: int, run: int = _THINNED_RUN) -> None:
        self._shards, self._step, self._run = shards, -(-sum(shards.sizes) // most), run
        self.sizes = [int(self._kept(size).sum()) for size in shards.sizes]

    def _kept(self, size: int) -> NDArray[np.bool_]:
        return np.arange(size) // self._run % self._step == 0

    def read(self, number: int) -> Samples:
        samples = self._shards.read(number)
        return samples[self._kept(len(samples))]

    def whole(self) -> Samples:
        return np.concatenate([self.read(number) for number in range(len(self.sizes))])


def spread(shards: Shards, most: int, seed: int) -> Samples:
    """About `most` training samples from all through the data, in shuffled runs of neighbours."""
    return _shuffled(Thinned(shards, most, _WINDOW).whole(), [seed])


class Stream:
    """The training samples, a chunk at a time. Each epoch has its own order, which the seed decides."""

    def __init__(self, shards: Shards, seed: int) -> None:
        self._shards, self._seed = shards, seed
        self.chunks = min(-(-sum(shards.sizes) // _CHUNK), len(shards.sizes))  # in an epoch

    def chunk(self, number: int) -> Samples:
        """Counting on from one epoch to the next."""
        epoch, place = divmod(number, self.chunks)
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._shards.sizes))
        shards = np.array_split(order, self.chunks)[place].tolist()
        return _shuffled(np.concatenate([self._shards.read(shard) for shard in shards]), [self._seed, epoch, place])
