"""The two gates: one that is linear in the answers to every question, and the trees distilled from it."""

from typing import Any

import numpy as np
from scipy import sparse

from .arithmetic import Array
from .basis import WIDTH
from .examples import Examples
from .tree_builder import BITS, TreeBuilder

_SAMPLE_VIEWS = 40_000
_LEARNING_RATE, _SHARED_LEARNING_RATE, _L2_PENALTY = 0.008, 0.02, 40.0
_NODE_LEARNING_RATE, _NODE_L2_PENALTY = 0.005, 100.0


class LinearGate:
    """Each question adds its own coefficients, whatever the other answers. It learns quickly, but plays slowly.

    A byte of answers is one place, so that a view adds up eight times fewer rows.
    """

    def __init__(self, examples: Examples) -> None:
        self._answers = examples.answers
        width = self._answers.shape[1]
        usual = BITS[self._answers[:_SAMPLE_VIEWS]].mean(axis=0)
        usual[-1, -1] = 0  # this answer is always yes, and so stands for what all views share
        self.sums: Any = sparse.block_diag([BITS - own for own in usual], "csr", np.float32)
        self.parameters = np.zeros((8 * width, WIDTH), np.float32)
        self.learning_rates, self.penalties = np.full(8 * width, _LEARNING_RATE), np.full(8 * width, _L2_PENALTY)
        self.learning_rates[-1], self.penalties[-1] = _SHARED_LEARNING_RATE, 0
        self._offsets = len(BITS) * np.arange(width, dtype=np.uint32)[:, None]

    def places(self, first: int, stop: int) -> Array:
        return np.ascontiguousarray(self._answers[2 * first : 2 * stop].T) + self._offsets


class TreeGate:
    """A node's parameters are its difference from its parent's coefficients, so the L2 penalty shrinks it toward them.
    Only the first `sizes` nodes of each tree have any: those grown later have their ancestors' coefficients."""

    def __init__(self, builders: list[TreeBuilder], sizes: list[int]) -> None:
        self._builders, self.sizes = builders, sizes
        self.offsets = np.cumsum([0, *sizes[:-1]]).astype(np.uint32)
        parents = np.concatenate(
            [s.nodes["parent"][:n] + at for s, n, at in zip(builders, sizes, self.offsets, strict=True)]
        )
        self._parents, size = parents, len(parents)
        lineages = [[node] for node in range(size)]
        for node, parent in enumerate(parents.tolist()):
            lineages[node] += lineages[parent] if parent != node else []
        ancestors, starts = np.concatenate(lineages), np.cumsum([0, *map(len, lineages)])
        self.sums: Any = sparse.csr_array((np.ones(len(ancestors), np.float32), ancestors, starts), (size, size))
        self.parameters = np.zeros((size, WIDTH), np.float32)
        self.learning_rates, self.penalties = np.full(size, _NODE_LEARNING_RATE), np.full(size, _NODE_L2_PENALTY)
        self.penalties[self.offsets] = 0

    def adopt(self, coefficients: Array) -> None:
        """Start from these coefficients for the nodes."""
        self.parameters[:] = coefficients - coefficients[self._parents]
        self.parameters[self.offsets] = coefficients[self.offsets]

    def places(self, first: int, stop: int) -> Array:
        rows = [builder.nodes["row"][builder.places[2 * first : 2 * stop]] for builder in self._builders]
        return np.array(rows) + self.offsets[:, None]
