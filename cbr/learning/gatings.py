"""The two sources of gains: every question at once, for a first sketch, and then the trees that imitate it."""

from typing import Any

import numpy as np
from scipy import sparse

from .arithmetic import Array
from .examples import Examples
from .saplings import BITS, Sapling
from .themes import WIDTH

_SURVEY_VIEWS = 40_000
_STRIDE, _SHARED_STRIDE, _PULL = 0.008, 0.02, 40.0
_NODE_STRIDE, _NODE_PULL = 0.005, 100.0


class Sketch:
    """Each question adds gains of its own, whatever the other answers. It learns quickly, and is too slow to play.

    A byte of answers is one place, so that a view adds up eight times fewer rows.
    """

    def __init__(self, examples: Examples) -> None:
        self._answers = examples.answers
        width = self._answers.shape[1]
        usual = BITS[self._answers[:_SURVEY_VIEWS]].mean(axis=0)
        usual[-1, -1] = 0  # this answer is always yes, and so stands for what all views share
        self.sums: Any = sparse.block_diag([BITS - own for own in usual], "csr", np.float32)
        self.parameters = np.zeros((8 * width, WIDTH), np.float32)
        self.strides, self.pulls = np.full(8 * width, _STRIDE), np.full(8 * width, _PULL)
        self.strides[-1], self.pulls[-1] = _SHARED_STRIDE, 0
        self._offsets = len(BITS) * np.arange(width, dtype=np.uint32)[:, None]

    def places(self, first: int, stop: int) -> Array:
        return np.ascontiguousarray(self._answers[2 * first : 2 * stop].T) + self._offsets


class Grove:
    """Each node of each tree departs from its parent's gains, and is pulled back toward them. Only the first `sizes`
    nodes of the trees do: those grown later have their ancestors' gains."""

    def __init__(self, saplings: list[Sapling], sizes: list[int]) -> None:
        self._saplings, self.sizes = saplings, sizes
        self.offsets = np.cumsum([0, *sizes[:-1]]).astype(np.uint32)
        parents = np.concatenate(
            [s.nodes["parent"][:n] + at for s, n, at in zip(saplings, sizes, self.offsets, strict=True)]
        )
        self._parents, size = parents, len(parents)
        lineages = [[node] for node in range(size)]
        for node, parent in enumerate(parents.tolist()):
            lineages[node] += lineages[parent] if parent != node else []
        ancestors, starts = np.concatenate(lineages), np.cumsum([0, *map(len, lineages)])
        self.sums: Any = sparse.csr_array((np.ones(len(ancestors), np.float32), ancestors, starts), (size, size))
        self.parameters = np.zeros((size, WIDTH), np.float32)
        self.strides, self.pulls = np.full(size, _NODE_STRIDE), np.full(size, _NODE_PULL)
        self.pulls[self.offsets] = 0

    def adopt(self, gains: Array) -> None:
        """Start from these gains for the nodes."""
        self.parameters[:] = gains - gains[self._parents]
        self.parameters[self.offsets] = gains[self.offsets]

    def places(self, first: int, stop: int) -> Array:
        rows = [sapling.nodes["row"][sapling.places[2 * first : 2 * stop]] for sapling in self._saplings]
        return np.array(rows) + self.offsets[:, None]
