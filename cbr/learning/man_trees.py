"""Growing and fitting the trees about one man, from a stream of batches.

scikit-learn is not used: its trees need all their rows in memory, and each man of each position is a row.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..board.squares import KING, PAWN
from ..components.men import BONUS_TERM, MAN_TERMS, MAN_UNIT
from ..components.view import LANES
from ..index.measuring import Reached
from ..kernel.man_batches import MAX_MAN_QUESTIONS
from ..model.men import MAN_CASE, ManForest
from ..model.trees import LEAF, NODE
from . import arithmetic
from .arithmetic import Array
from .hierarchy import Hierarchy
from .man_questions import QUESTIONS, menu
from .tree_builder import BITS

# Every level of a piece's tree is walked at each evaluation, while a pawn's case is mostly found in a cache.
_PIECE_LEVELS, _PAWN_LEVELS = 5, 14
# For a tree's root, and for the nodes below. Those see few games, and overfit unless held close to their parents.
_LEARNING_RATES, _L2_PENALTIES = (0.15, 0.075), (0.5, 12.0)
_LEAST_SHARE = 0.04  # of a leaf, on each side of a split
_PRIOR_CURVATURE = 20.0  # that of about 600 men
_SHARED = KING + 2  # rows before the trees' nodes: one for men with no case, then one that each kind's trees share
_MOST_WEIGHT = 4000  # in `MAN_UNIT`s, so that eight pawns cannot overflow a lane


@dataclass(frozen=True)
class Forward:
    """A batch's men, as the backward pass needs them."""

    terms: Array  # standardised
    rows: Array
    tapers: Array
    samples: Array
    signs: Array
    worths: Array


class ManTreeBuilder:
    def __init__(self, sample: Reached, most: int) -> None:
        """A tree for each of the `most` commonest squares of the men in the sample."""
        roots, kinds, terms = sample.men["root"], sample.men["root"] >> 6, sample.terms[:, :MAN_TERMS]
        counts = np.bincount(roots)
        self.roots = np.sort((-counts).argsort(kind="stable")[: min(most, np.count_nonzero(counts))]).astype(np.int16)
        self._centres, self._scales = (
            np.zeros((KING + 1, MAN_TERMS), np.float32),
            np.ones((KING + 1, MAN_TERMS), np.float32),
        )
        for kind in np.unique(kinds):
            own = terms[kinds == kind]
            self._centres[kind], self._scales[kind] = own.mean(axis=0), 1 / np.maximum(2 * own.std(axis=0), 1)
        self._centres[:, BONUS_TERM] = 0
        self._nodes = np.zeros(len(self.roots), NODE)
        self._nodes["question"] = LEAF
        self._weights = Hierarchy(np.append(np.full(_SHARED, -1), 1 + (self.roots >> 6)), 2 * MAN_TERMS)
        self._menu, self.question_nodes = menu()
        self._reshape()

    def _reshape(self) -> None:
        leaves = np.flatnonzero(self._nodes["question"] == LEAF)
        self._nodes["next"][leaves] = np.arange(len(leaves))
        unknown = np.zeros(len(leaves), MAN_CASE), self.roots, np.zeros((len(leaves), MAN_TERMS, 2), np.int16)
        self.shape = ManForest(QUESTIONS, self._nodes, len(self.roots), *unknown)
        self._rows = np.append(0, _SHARED + leaves)  # by the kernel's number for a function
        may_split = self.shape.lineage[1] < np.where(self.shape.case_roots >> 6 == PAWN, _PAWN_LEVELS, _PIECE_LEVELS)
        self._open = np.flatnonzero(may_split)
        self._places = np.append(-1, np.where(may_split, may_split.cumsum() - 1, -1))
        self._histograms = np.zeros((len(self._open), 3, MAX_MAN_QUESTIONS))

    def __len__(self) -> int:
        return len(self.shape.cases)

    def checkpoint(self) -> dict[str, Array]:
        """Taken just after a split, when the histograms are empty."""
        return {"man_nodes": self._nodes, "man_parents": self._weights.parents, "man_state": self._weights.state}

    def resume(self, arrays: Mapping[str, Array]) -> None:
        self._nodes = arrays["man_nodes"].copy()
        self._weights.parents, self._weights.state = arrays["man_parents"].copy(), arrays["man_state"].copy()
        self._reshape()

    def forward(self, reached: Reached, tapers: Array) -> Forward:
        men, table = reached.men, self._weights.table()
        terms, rows, samples = (
            np.empty((len(men), MAN_TERMS), np.float32),
            self._rows[men["function"]],
            men["sample"].copy(),
        )
        arithmetic.standardise(reached.terms, men["root"] >> 6, self._centres, self._scales, terms)
        own_tapers = tapers[samples]
        worths = arithmetic.men_forward(terms, rows, own_tapers, table)
        return Forward(terms, rows, own_tapers, samples, 1 - 2 * men["view"].astype(np.float32), worths)

    def step(self, forward: Forward, gradients: Array, rate: float, share: float, age: int) -> None:
        """`gradients` is by sample, and `share` is the batch's share of the data."""
        by_man, total = gradients[forward.samples] * forward.signs, np.zeros_like(self._weights.state[0])
        arithmetic.men_backward(
            forward.terms.reshape(-1, LANES), forward.rows, forward.tapers, by_man, total.reshape(-1, LANES)
        )
        total[0] = 0
        below = (self._weights.parents >= _SHARED).astype(np.intp)
        self._weights.step(total, rate * np.take(_LEARNING_RATES, below), share * np.take(_L2_PENALTIES, below), age)

    def observe(self, reached: Reached, forward: Forward, derivatives: tuple[Array, Array, Array]) -> None:
        """Add a batch, whose answers were recorded, to the histograms from which splits are chosen."""
        gradients, curvatures, halves = (each[forward.samples] for each in derivatives)
        answers = np.ascontiguousarray(reached.men["answers"]).view(np.uint8)
        by_man = gradients * forward.signs, curvatures, halves
        arithmetic.add_to_histograms(self._places[reached.men["function"]], answers, BITS, by_man, self._histograms)

    def split(self, count: int) -> None:
        """Split up to `count` leaves. A split's gain is the product of what two halves of the games say of it, so that
        the noise of one game's many positions does not pass for evidence."""
        one, other, curvature = self._histograms.transpose(1, 0, 2)
        share = curvature / np.maximum(curvature[:, -1:], 1e-30)
        gains = (one - one[:, -1:] * share) * (other - other[:, -1:] * share)
        gains /= curvature[:, -1:] * share * (1 - share) + _PRIOR_CURVATURE
        gains[np.minimum(share, 1 - share) < _LEAST_SHARE] = -np.inf
        best = gains.max(axis=1)
        chosen = np.sort((-best).argsort(kind="stable")[: min(count, np.isfinite(best).sum())])
        cases = self._open[chosen]
        leaves, children = self.shape.leaves[cases], np.zeros(2 * len(cases), NODE)
        self._nodes["question"][leaves] = self._menu[self.shape.case_roots[cases], gains[chosen].argmax(axis=1)]
        self._nodes["next"][leaves], children["question"] = len(self._nodes) + 2 * np.arange(len(leaves)), LEAF
        trees = np.append(self.shape.node_trees, self.shape.node_trees[leaves].repeat(2))
        self._nodes = np.concatenate([self._nodes, children])
        self._weights.add_nodes(_SHARED + leaves.repeat(2))
        self._gather_trees(trees)
        self._reshape()

    def _gather_trees(self, trees: Array) -> None:
        """Below the roots, put each tree's nodes together, so that a walk touches few cache lines."""
        order = np.where(np.arange(len(trees)) < len(self.roots), -1, trees).argsort(kind="stable")
        self._nodes = self._nodes[order]
        inner = self._nodes["question"] != LEAF
        self._nodes["next"][inner] = order.argsort()[self._nodes["next"][inner]]
        self._weights.reorder(np.append(np.arange(_SHARED), _SHARED + order))

    def weights(self) -> Array:
        """As the model holds them: for terms that are not standardised, and rounded."""
        kinds = self.shape.case_roots >> 6
        exact = self._weights.table()[self._rows[1:]].reshape(-1, 2, MAN_TERMS) * self._scales[kinds, None] * MAN_UNIT
        weights = np.rint(exact).clip(-_MOST_WEIGHT, _MOST_WEIGHT)
        weights[:, :, BONUS_TERM] = np.rint(
            exact[:, :, BONUS_TERM] - np.einsum("cpt,ct->cp", weights, self._centres[kinds])
        )
        return weights.clip(-_MOST_WEIGHT, _MOST_WEIGHT).transpose(0, 2, 1).astype(np.int16, order="C")
