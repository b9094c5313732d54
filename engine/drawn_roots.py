"""A root from which a case says that the mover cannot win.

That side has nothing to lose by trying, and the case may be wrong. So it plays on as if it had never been told, and
only the score that it reports is held down.
"""

from dataclasses import dataclass, replace

import chess

from ..cbr.codes import DRAWN
from ..cbr.evaluator import Evaluator
from .kernel.verdicts import DECISIVE, DECISIVE_GAIN
from .results import Variation


def decisive_from(score: int) -> int:
    """The least that counts as a win, from a position that only looks to be worth `score`."""
    return max(score + DECISIVE_GAIN, DECISIVE)


@dataclass(frozen=True)
class DrawnRoot:
    """What the cases make of a root from which they say that the mover cannot win."""

    score: int
    decisive: int

    def applied(self, line: Variation) -> Variation:
        return replace(line, score=self.score, at_least=False) if self.score < line.score < self.decisive else line


def verdict_on(evaluator: Evaluator, board: chess.Board) -> DrawnRoot | None:
    score = evaluator.score(board)
    if not evaluator.state.hints & DRAWN:
        return None
    return DrawnRoot(score, decisive_from(evaluator.score(board, plays_on=True)))
