"""Learned cases: trees of questions, each leaf a case that corrects the function.

Each colour goes down every tree as `us`. The cases that it reaches add to the weights of its own terms, and their
bonuses to its score. What a case adds is a combination of a few *basis vectors*, which are sets of weights that all
the cases share; its *row* holds the coefficients. A forest of learned format 1 has no basis, and a row gives every
weight outright.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board.samples import SAMPLE, are_playable
from ..components import FAMILY_OF_TERM
from ..components.view import BASIS_UNIT, MAX_TREES, ROW_UNIT
from ..errors import InputError
from .scopes import Question, parse_questions

LEAF = -1
MAX_DEPTH = 64

NODE = np.dtype(
    [
        ("question", "<i2"),  # or LEAF
        ("next", "<u4"),  # the node for no, which the node for yes follows; at a leaf, the case
    ]
)
CASE = np.dtype(
    [
        ("row", "<u2"),
        ("bonus", "<i2"),  # in `ROW_UNIT`s
        ("support", "<u4"),  # how many times the training positions reached it
        ("us", "u1"),  # in its position
        ("position", SAMPLE),
    ]
)


@dataclass(frozen=True, eq=False)
class Forest:
    questions: tuple[str, ...]  # each `feature >= n` or `feature - feature >= n`
    nodes: NDArray[Any]  # the first `trees` are the roots
    trees: int
    cases: NDArray[Any]
    rows: NDArray[np.int16]  # by row, family and basis vector; with no basis by row, term and phase, in `ROW_UNIT`s
    emphasis: NDArray[np.int8]  # by row and component: roughly what the row adds to it, in per cent
    basis: NDArray[np.int16] | None = None  # by term and basis vector

    def weights(self, rows: Any = slice(None)) -> NDArray[Any]:
        """What some rows add, in centipawns: by row, term and phase."""
        if self.basis is None:
            return self.rows[rows] / np.float32(ROW_UNIT)
        added = np.einsum("rtk,tk->rt", self.rows[rows][:, FAMILY_OF_TERM], self.basis / np.float32(BASIS_UNIT))
        return added[:, :, None].repeat(2, axis=2)

    @functools.cached_property
    def asked(self) -> list[Question]:
        return parse_questions(self.questions)

    def question(self, node: int) -> Question:
        return self.asked[self.nodes["question"][node]]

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

    @functools.cached_property
    def lineage(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """By case: its tree, and how many questions lead to it."""
        return self.node_trees[self.leaves], self._ancestry[1][self.leaves]

    def path(self, case: int) -> list[tuple[Question, bool]]:
        """The questions that lead to a case, with their answers."""
        path, node = [], int(self.leaves[case])
        while (parent := int(self.parents[node])) >= 0:
            path.append((self.question(parent), node != self.nodes["next"][parent]))
            node = parent
        return path[::-1]

    def check(self) -> None:
        """The kernel trusts its arrays, so a forest must be shown to stay inside them and to end."""
        if not self._is_sound:
            raise InputError("the learned trees are damaged")

    @functools.cached_property
    def _is_sound(self) -> bool:
        asks, links = self.nodes["question"], self.nodes["next"].astype(np.int64)
        inner = np.flatnonzero(asks != LEAF)
        return bool(
            0 < self.trees <= MAX_TREES
            and ((asks >= LEAF) & (asks < len(self.questions))).all()
            and np.array_equal(np.sort(links[inner]), np.arange(self.trees, len(asks), 2))
            and len(asks) == self.trees + 2 * len(inner)
            and (links[inner] > inner).all()
            and np.array_equal(np.sort(links[asks == LEAF]), np.arange(len(self.cases)))
            and (self.cases["row"] < len(self.rows)).all()
            and (self.cases["us"] < 2).all()
            and len(self.emphasis) == len(self.rows)
            and self._ancestry[1].max() <= MAX_DEPTH
            and are_playable(self.cases["position"])
        )
