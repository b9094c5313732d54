"""Growing the trees to imitate the sketch. Its gains are free of the labels' noise, so few positions are needed."""

import numpy as np
from scipy import sparse

from .arithmetic import Array
from .examples import Examples
from .gatings import Sketch
from .saplings import BITS, Sapling, shares
from .themes import WIDTH, gains_at, themed_scores

SAMPLES = 50_000
_LEAST_SHARE = 0.03
_LEAST_VIEWS = 20  # on each side of a split
_SWEEPS = 3


class Growth:
    def __init__(self, examples: Examples, saplings: list[Sapling], effects: Array, weights: Array) -> None:
        """`effects` is the sketch's gains at each of its places, and `weights` is the themes'."""
        self._saplings, self._size = saplings, len(examples)
        self._answers = BITS[examples.answers].reshape(2 * self._size, -1)
        # What the trees have yet to explain, and for each tree the gains of its nodes.
        self._left = gains_at(Sketch(examples).places(0, self._size), effects)
        self._gains = [np.zeros((1, WIDTH), np.float32) for _ in saplings]
        # A wrong gain matters as much as the scores that it multiplies.
        self._importance = np.sqrt(examples.facts(np.zeros(self._size, np.float32))[1]).repeat(2)
        scores = themed_scores(examples, weights, 0, self._size) * self._importance[:, None]
        spreads, directions = np.linalg.eigh(scores.T @ scores / len(scores))
        self._whitener = directions * np.sqrt(spreads.clip(0))
        self._settle(0)

    def _settle(self, tree: int) -> None:
        """Give each leaf of a tree the mean of what is left there."""
        places, size = self._saplings[tree].places, len(self._gains[tree])
        members = sparse.csc_array((self._importance, places, np.arange(len(places) + 1)), (size, len(places)))
        means = members @ self._left / (members.sum(axis=1)[:, None] + np.float32(1e-3))
        self._gains[tree] += means
        self._left -= means[places]

    def grow(self, tree: int, count: int) -> int:
        """Split up to `count` of a tree's leaves. Returns how many."""
        self._settle(tree)
        sapling, left = self._saplings[tree], self._left @ self._whitener * self._importance[:, None]

        def rating(views: Array) -> Array:
            answers = self._answers[views]
            totals = self._importance[views] @ answers
            share, allowed = shares(totals, max(_LEAST_SHARE, _LEAST_VIEWS / max(len(views), 1)))
            spread = totals[-1] * share * (1 - share) * len(views) + 1e-9
            return np.square(left[views].T @ answers).sum(axis=0) / spread + allowed

        added = sapling.split(count, self._size, 2 * self._size, rating)
        sapling.nodes["row"] = np.arange(len(sapling.nodes))
        known = self._gains[tree]
        self._gains[tree] = np.concatenate([known, known[sapling.nodes["parent"][len(known) :]]])
        self._settle(tree)
        return added

    def gains(self) -> Array:
        """For the nodes of all the trees."""
        for tree in [*range(len(self._saplings))] * _SWEEPS:
            self._settle(tree)
        return np.concatenate(self._gains)
