"""Binary trees held in one array of nodes, each leaf a case."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board.samples import are_playable
from ..errors import InputError

LEAF = -1
MAX_DEPTH = 64

NODE = np.dtype(
    [
        ("question", "<i2"),  # or LEAF
        ("next", "<u4"),  # the node for no, which the node for yes follows; at a leaf, the case
    ]
)


@dataclass(frozen=True, eq=False)
class Trees:
    questions: tuple[str, ...]
    nodes: NDArray[Any]  # the first `trees` are the roots
    trees: int
    cases: NDArray[Any]  # with at least the fields `support`, `us` and `position`

    @functools.cached_property
    def parents(self) -> NDArray[np.intp]:
        """By node; -1 for a root."""
        parents, inner = np.full(len(self.nodes), -1), np.flatnonzero(self.nodes["question"] != LEAF)
        parents[self.nodes["next"][inner]] = parents[self.nodes["next"][inner] + 1] = inner
        return parents

    @functools.cached_property
    def leaves(self) -> NDArray[np.intp]:
        """By case: its node."""
        leaves = np.flatnonzero(self.nodes["question"] == LEAF)
        return leaves[np.argsort(self.nodes["next"][leaves])]

    @functools.cached_property
    def _ancestry(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """By node: its tree and its depth."""
        trees, depths = np.arange(len(self.nodes)), np.zeros(len(self.nodes), np.intp)
        level: NDArray[Any] = np.arange(self.trees)
        for _ in range(MAX_DEPTH + 1):  # a level more than is allowed, which `check` then refuses
            level = level[self.nodes["question"][level] != LEAF]
            parents, level = level.repeat(2), (self.nodes["next"][level][:, None] + (0, 1)).ravel()
            trees[level], depths[level] = trees[parents], depths[parents] + 1
        return trees, depths

    @property
    def node_trees(self) -> NDArray[np.intp]:
        return self._ancestry[0]

    @property
    def node_depths(self) -> NDArray[np.intp]:
        return self._ancestry[1]

    @functools.cached_property
    def lineage(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """By case: its tree, and how many questions lead to it."""
        return self.node_trees[self.leaves], self._ancestry[1][self.leaves]

    def steps(self, case: int) -> list[tuple[int, bool]]:
        """The numbers of the questions that lead to a case, with their answers."""
        steps, node = [], int(self.leaves[case])
        while (parent := int(self.parents[node])) >= 0:
            steps.append((int(self.nodes["question"][parent]), node != self.nodes["next"][parent]))
            node = parent
        return steps[::-1]

    def check(self) -> None:
        """The kernel trusts its arrays, so trees must be shown to stay inside them and to end."""
        if not self._is_sound:
            raise InputError("the learned trees are damaged")

    def _fits(self) -> bool:
        """Whether what a subclass adds to the trees is sound too."""
        return True

    @functools.cached_property
    def _is_sound(self) -> bool:
        asks, links = self.nodes["question"], self.nodes["next"].astype(np.int64)
        inner = np.flatnonzero(asks != LEAF)
        return bool(
            self.trees > 0
            and ((asks >= LEAF) & (asks < len(self.questions))).all()
            and len(asks) == self.trees + 2 * len(inner)
            and np.array_equal(np.sort(links[inner]), np.arange(self.trees, len(asks), 2))
            and (links[inner] > inner).all()
            and np.array_equal(np.sort(links[asks == LEAF]), np.arange(len(self.cases)))
            and (self.cases["us"] < 2).all()
            and self._ancestry[1].max() <= MAX_DEPTH
            and are_playable(self.cases["position"])
            and self._fits()
        )
