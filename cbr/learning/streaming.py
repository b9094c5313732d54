"""Labelled positions that need not fit in memory, read a chunk at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

RUN = 8  # samples that stood together in the data, and so are mostly a move or two apart
# The fit stresses the differences within a run. Drawing each run from a wider window plays better.
_WINDOW = 64
_CHUNK = 4_000_000  # samples that are shuffled together
_HELD_OUT_EVERY = 20  # games

Samples = NDArray[Any]


class Shards(Protocol):
    sizes: list[int]

    def read(self, number: int) -> Samples: ...


def held_out(samples: Samples) -> NDArray[np.bool_]:
    return samples["game"] % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1


def split_off(samples: Samples, seed: int | Sequence[int]) -> tuple[Samples, Samples]:
    """The samples to learn from, shuffled in runs of neighbours, and those of the games held out."""
    held = held_out(samples)
    order = np.flatnonzero(~held)
    runs = order[: len(order) // RUN * RUN].reshape(-1, RUN)
    runs[:] = runs[np.random.default_rng(seed).permutation(len(runs))]
    return samples[order], samples[held]


class Thinned:
    """All the samples if they are no more than `most`, and otherwise about that many, in runs from every shard."""

    def __init__(self, shards: Shards, most: int) -> None:
        self._shards, self._step = shards, -(-sum(shards.sizes) // most)
        self.sizes = [int(self._kept(size).sum()) for size in shards.sizes]

    def _kept(self, size: int) -> NDArray[np.bool_]:
        return np.arange(size) // RUN % self._step == 0

    def read(self, number: int) -> Samples:
        samples = self._shards.read(number)
        return samples[self._kept(len(samples))]

    def whole(self) -> Samples:
        return np.concatenate([self.read(number) for number in range(len(self.sizes))])


class Stream:
    """The training samples in batches, round and round. Each epoch has its own order, which the seed decides."""

    def __init__(self, shards: Shards, size: int, seed: int) -> None:
        self._shards, self.size, self._seed = shards, size, seed
        self._chunks = -(-sum(shards.sizes) // _CHUNK)
        self.training = sum(int((~held_out(shards.read(number))).sum()) for number in range(len(shards.sizes)))
        self.batches_an_epoch = -(-self.training // size)

    def _epoch(self, epoch: int) -> Iterator[Samples]:
        order, left = np.random.default_rng([self._seed, epoch]).permutation(len(self._shards.sizes)), []
        for chunk, numbers in enumerate(np.array_split(order, min(self._chunks, len(order)))):
            samples = np.concatenate([*left, *map(self._shards.read, numbers.tolist())])
            seed, rows = [self._seed, epoch, chunk], np.arange(len(samples))
            windows = rows[: len(rows) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
            windows[:] = np.random.default_rng(seed).permuted(windows, axis=1)
            samples = split_off(samples[rows], seed)[0]
            whole = len(samples) // self.size * self.size
            yield from (samples[first : first + self.size] for first in range(0, whole, self.size))
            left = [samples[whole:]]
        yield from filter(len, left)

    def batches(self, first: int = 0) -> Iterator[Samples]:
        """Without end, from batch number `first`."""
        epoch, skipped = divmod(first, self.batches_an_epoch)
        while True:
            yield from (batch for number, batch in enumerate(self._epoch(epoch)) if number >= skipped)
            epoch, skipped = epoch + 1, 0
