"""The cases of learned formats 1 to 3, which are still played and read but no longer made.

They are the leaves of binary trees of questions. One about the whole board adds to every weight of the side that
reaches it. Format 3 also has a tree for each kind of piece on each square, whose leaves weigh that piece's own terms.
"""

import functools
import re
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board.samples import SAMPLE, are_playable
from ..board.squares import KING, PAWN
from ..codes import COUNT
from ..errors import InputError
from ..scopes.features import NOTHING
from ..scopes.grammar import AtLeast, parse_test

ROW_UNIT = 25  # of these make a centipawn in a bonus, or in a row of format 1
_ORIGIN = [("support", "<u4"), ("us", "u1"), ("position", SAMPLE)]
CASE = np.dtype([("row", "<u2"), ("bonus", "<i2"), *_ORIGIN])
MAN_CASE = np.dtype([("worth", "<i2"), *_ORIGIN])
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
        """Give each node's parent, or -1 for a root."""
        parents, inner = np.full(len(self.nodes), -1), np.flatnonzero(self.nodes["question"] != LEAF)
        parents[self.nodes["next"][inner]] = parents[self.nodes["next"][inner] + 1] = inner
        return parents

    @functools.cached_property
    def leaves(self) -> NDArray[np.intp]:
        """Give each case's node."""
        leaves = np.flatnonzero(self.nodes["question"] == LEAF)
        return leaves[np.argsort(self.nodes["next"][leaves])]

    @functools.cached_property
    def _ancestry(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Give each node's tree and its depth."""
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


@dataclass(frozen=True, eq=False)
class Forest(Trees):
    rows: NDArray[np.float32]  # by row, term and phase, in centipawns

    def _fits(self) -> bool:
        return bool((self.cases["row"] < len(self.rows)).all())


def parse_man_question(text: str) -> AtLeast:
    """The trees about one piece ask only how many of one side's squares lie in a region."""
    question = parse_test(text, about_piece=True).formula
    if isinstance(question, AtLeast) and not question.minus:
        feature = question.feature
        if feature.method == COUNT and feature.region == NOTHING.region and not feature.both_sides:
            return question
    raise InputError(f"a learned tree cannot ask {text[:100]!r}")


@dataclass(frozen=True, eq=False)
class ManForest(Trees):
    roots: NDArray[Any]  # by tree: `64 * kind + square`, on the board where the piece is White's
    weights: NDArray[np.int16]  # by case, term and phase, in `MAN_UNIT`s

    def root_of(self, case: int) -> int:
        return int(self.roots[self.node_trees[self.leaves[case]]])

    def mark(self, case: int) -> str:
        """What an author's `replaces` holds: its number, and a hash of its piece and conditions."""
        facts = self.root_of(case), [(self.questions[question], bool(yes)) for question, yes in self.steps(case)]
        return f"{case}:{zlib.crc32(repr(facts).encode()):08x}"

    def find(self, mark: str) -> int | None:
        number = int(digits[0]) if (digits := re.match(r"[0-9]{1,9}", mark)) else len(self.cases)
        return number if number < len(self.cases) and self.mark(number) == mark else None

    def _fits(self) -> bool:
        roots = self.roots
        whole = len(np.unique(roots)) == len(roots) == self.trees and len(self.weights) == len(self.cases)
        return whole and bool(roots.min() >= 64 * PAWN and roots.max() < 64 * (KING + 1))


@dataclass(frozen=True, eq=False)
class OlderCases:
    forest: Forest
    men: ManForest | None

    def __len__(self) -> int:
        return len(self.forest.cases) + (len(self.men.cases) if self.men else 0)
