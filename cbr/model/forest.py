"""Learned cases about the whole board: trees of questions, each leaf a case that corrects the function.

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

from ..board.samples import SAMPLE
from ..components import FAMILY_OF_TERM
from ..components.view import BASIS_UNIT, MAX_TREES, ROW_UNIT
from .scopes import Question, parse_questions
from .trees import Trees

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
class Forest(Trees):
    """Each question is `feature >= n` or `feature - feature >= n`."""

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

    def path(self, case: int) -> list[tuple[Question, bool]]:
        """The questions that lead to a case, with their answers."""
        return [(self.asked[question], answer) for question, answer in self.steps(case)]

    def _fits(self) -> bool:
        rows = len(self.rows)
        return self.trees <= MAX_TREES and len(self.emphasis) == rows and bool((self.cases["row"] < rows).all())
