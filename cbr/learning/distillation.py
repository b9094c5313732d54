"""Growing trees to imitate the linear gate. Its output is free of the labels' noise, so few positions are needed."""

import numpy as np
from scipy import sparse

from .arithmetic import Array
from .basis import WIDTH, basis_scores, coefficients_at
from .examples import Examples
from .gates import LinearGate
from .tree_builder import BITS, TreeBuilder, shares

SAMPLES = 50_000
_LEAST_SHARE = 0.03
_LEAST_VIEWS = 20  # on each side of a split
_SWEEPS = 3


class Distillation:
    def __init__(self, examples: Examples, builders: list[TreeBuilder], effects: Array, weights: Array) -> None:
        """`effects` is the linear gate's coefficients at each of its places, and `weights` is the basis."""
        self._builders, self._size = builders, len(examples)
        self._answers = BITS[examples.answers].reshape(2 * self._size, -1)
        # What the trees have yet to explain, and for each tree the coefficients of its nodes.
        self._residuals = coefficients_at(LinearGate(examples).places(0, self._size), effects)
        self._coefficients = [np.zeros((1, WIDTH), np.float32) for _ in builders]
        # A wrong coefficient matters as much as the scores that it multiplies.
        self._importance = np.sqrt(examples.derivatives(np.zeros(self._size, np.float32))[1]).repeat(2)
        scores = basis_scores(examples, weights, 0, self._size) * self._importance[:, None]
        spreads, directions = np.linalg.eigh(scores.T @ scores / len(scores))
        self._whitener = directions * np.sqrt(spreads.clip(0))
        self._refit_leaves(0)

    def _refit_leaves(self, tree: int) -> None:
        """Give each leaf of a tree the mean of what is left there."""
        places, size = self._builders[tree].places, len(self._coefficients[tree])
        members = sparse.csc_array((self._importance, places, np.arange(len(places) + 1)), (size, len(places)))
        means = members @ self._residuals / (members.sum(axis=1)[:, None] + np.float32(1e-3))
        self._coefficients[tree] += means
        self._residuals -= means[places]

    def grow(self, tree: int, count: int) -> int:
        """Split up to `count` of a tree's leaves. Returns how many."""
        self._refit_leaves(tree)
        builder, left = self._builders[tree], self._residuals @ self._whitener * self._importance[:, None]

        def rating(views: Array) -> Array:
            answers = self._answers[views]
            totals = self._importance[views] @ answers
            share, allowed = shares(totals, max(_LEAST_SHARE, _LEAST_VIEWS / max(len(views), 1)))
            spread = totals[-1] * share * (1 - share) * len(views) + 1e-9
            return np.square(left[views].T @ answers).sum(axis=0) / spread + allowed

        added = builder.split(count, self._size, 2 * self._size, rating)
        builder.nodes["row"] = np.arange(len(builder.nodes))
        known = self._coefficients[tree]
        self._coefficients[tree] = np.concatenate([known, known[builder.nodes["parent"][len(known) :]]])
        self._refit_leaves(tree)
        return added

    def coefficients(self) -> Array:
        """For the nodes of all the trees."""
        for tree in [*range(len(self._builders))] * _SWEEPS:
            self._refit_leaves(tree)
        return np.concatenate(self._coefficients)
