"""Building one tree, a level at a time."""

from collections.abc import Callable

import numpy as np

from ..model.trees import LEAF, MAX_DEPTH
from . import arithmetic
from .arithmetic import Array
from .examples import Examples

BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype(np.float32)
_NODE = np.dtype(
    [("question", "i2"), ("next", "u4"), ("parent", "u4"), ("depth", "u1"), ("row", "u4"), ("bonus", "f4")], align=True
)

Rating = Callable[[Array], Array]
"""From some of a leaf's views: for each question, what asking it would gain for a view, or minus infinity."""


def first_nodes(nodes: Array, count: int) -> Array:
    """The tree as it was with that many nodes. An older checkpoint may hold more, which had only bonuses."""
    nodes = nodes[:count].copy()
    nodes["question"][nodes["next"] >= count] = LEAF
    return nodes


class TreeBuilder:
    def __init__(self, examples: Examples, may_ask: Array, nodes: Array | None = None) -> None:
        self.may_ask = may_ask  # by question
        self.nodes = np.array([(LEAF, 0, 0, 0, 0, 0)], _NODE) if nodes is None else nodes.astype(_NODE)
        self.places = np.zeros(2 * len(examples), np.uint32)  # each view's leaf
        self._answers = examples.answers
        self._descend()

    def _descend(self) -> None:
        arithmetic.descend(self.places, self.nodes["question"].copy(), self.nodes["next"].copy(), self._answers)

    @property
    def leaves(self) -> Array:
        return np.flatnonzero(self.nodes["question"] == LEAF)

    def groups(self, first: int, stop: int) -> tuple[Array, Array]:
        """The views of those samples in order of their leaves, and where each node's start."""
        return arithmetic.grouped(self.places, 2 * first, 2 * stop, len(self.nodes))

    def split(self, count: int, samples: int, most_views: int, rating: Rating) -> int:
        """Split the `count` leaves that gain most, judged on the first `samples`. Returns how many could be split."""
        views, starts = self.groups(0, samples)
        offers = []
        for leaf in self.leaves[self.nodes["depth"][self.leaves] < MAX_DEPTH].tolist():
            own = views[starts[leaf] : starts[leaf + 1]]
            gains = np.where(self.may_ask, rating(own[:most_views])[: len(self.may_ask)], -np.inf)
            if np.isfinite(gains.max()):
                offers.append((-float(gains.max()) * len(own), leaf, int(gains.argmax())))
        _, leaves, questions = np.array(sorted(offers)[:count]).reshape(-1, 3).T.astype(np.int64)
        children = self.nodes[leaves.repeat(2)]
        children["parent"] = leaves.repeat(2)
        children["depth"] += 1
        self.nodes["question"][leaves] = questions
        self.nodes["next"][leaves] = len(self.nodes) + 2 * np.arange(len(leaves))
        self.nodes = np.concatenate([self.nodes, children])
        self._descend()
        return len(leaves)


def shares(totals: Array, least: float) -> tuple[Array, Array]:
    """From how much of a leaf answers each question yes, the last amount being the whole: those as shares, and zero
    or minus infinity for whether the smaller side has at least the share `least`."""
    share = totals / max(totals[-1], 1e-30)
    return share, np.where(np.minimum(share, 1 - share) >= least, 0, -np.inf)
