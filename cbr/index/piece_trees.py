"""Inducing the tree of the cases about one piece.

Its root asks which piece stands on which square. Each node beneath asks the comparison that most of its cases make,
since either answer then rules out every case that needs the other. A case that does not make it stays at that node. A
leaf lists its own cases, and then those of the nodes above it.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..cases.case import Induction, Man
from ..codes import BITS
from ..components.piece_terms import PIECE_TERM_COUNT, PIECE_UNIT
from ..components.square_sets import word_of
from ..components.view import View
from ..kernel.arrays import PieceFunction, PieceRule
from ..native.memory import filled, zeros
from ..questions.question import Question, yes_or_no
from ..scopes.conditions import feature_text
from ..scopes.features import Feature
from ..scopes.grammar import AllOf, AtLeast, Formula, Not, comparison_in, needed_parts
from .nodes import NodeRow, TreeBuilder

_WHICH_PIECE = Question(Feature(BITS, word_of(View, "piece")), answers=range(7 * 64))
_MAX_DEPTH = 32

_Rule = tuple[int, list[Formula]]  # a case's number, and the tests that it has still to pass


class PieceTree:
    def __init__(self, men: Sequence[Man], builder: TreeBuilder, controls: Induction) -> None:
        self.builder, self._rules = builder, [(0, 0, 0)]
        self._weight = functools.cache(lambda feature: controls.weight(feature_text(feature)))
        self._tests = functools.cache(lambda parts: builder.place(builder.testing(AllOf(parts))))
        self._weights = np.rint(np.array([man.weights for man in men]).reshape(-1, PIECE_TERM_COUNT, 2) * PIECE_UNIT)
        rules = defaultdict[int, list[_Rule]](list)
        for number, man in enumerate(men):
            for square in chess.scan_forward(man.squares):
                rules[64 * man.kind + square].append((number, needed_parts(man.scope_on(square))))
        self.squares = [sum(1 << piece % 64 for piece in rules if piece // 64 == kind) for kind in range(7)]
        children = [self._grow(rules[piece], 0, controls.depth or _MAX_DEPTH) for piece in _WHICH_PIECE.answers if men]
        self.root_row = builder.asking(_WHICH_PIECE, children)
        self.root = builder.place(self.root_row)

    def _listed(self, rules: Sequence[_Rule], rest: int) -> int:
        """Put these rules before the list that starts at `rest`. Returns the new start."""
        for number, parts in reversed(rules):
            self._rules.append((self._tests(tuple(parts)), number, rest))
            rest = len(self._rules) - 1
        return rest

    def _best_comparison(self, rules: Sequence[_Rule]) -> AtLeast | None:
        counts = Counter(asked for _, parts in rules for asked in dict.fromkeys(map(comparison_in, parts)) if asked)
        merits = {asked: count * self._weight(asked.feature) for asked, count in counts.items() if count > 1}
        return max(filter(merits.get, merits), key=merits.__getitem__, default=None)

    def _grow(self, rules: Sequence[_Rule], above: int, levels_left: int) -> NodeRow:
        if not levels_left or len(rules) < 2 or not (asked := self._best_comparison(rules)):
            return NodeRow(self._listed(rules, above))
        answers, children = (Not(asked), asked), []
        above = self._listed([rule for rule in rules if not any(answer in rule[1] for answer in answers)], above)
        for answer in answers:
            own = [(number, [part for part in parts if part != answer]) for number, parts in rules if answer in parts]
            children.append(self._grow(own, above, levels_left - 1))
        return self.builder.asking(yes_or_no(asked), children)

    def cases_beneath(self, row: NodeRow) -> list[int]:
        found = [number for child in self.builder.children(row) for number in self.cases_beneath(child)]
        place = row.value
        while place:
            _, number, place = self._rules[place]
            found.append(number)
        return found

    def arrays(self) -> dict[str, NDArray[Any]]:
        weights, functions = self._weights.astype(np.int64), zeros(PieceFunction, len(self._weights))
        functions.view(np.int64)[:] = (weights[:, :, 0] + (weights[:, :, 1] << 32)).ravel()
        return {"piece_rules": filled(PieceRule, self._rules), "piece_functions": functions}
