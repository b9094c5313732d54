"""Why a position has its score, read from what the playing evaluation left behind."""

from dataclasses import dataclass

import chess

from ..components import COMPONENTS
from ..evaluator import Evaluator, Match
from ..kernel.arrays import RATIO_UNIT
from ..kernel.evaluation import DRAWISHNESS, GRAIN, MAX_SCORE
from .learned_cases import LearnedCase


@dataclass(frozen=True)
class Line:
    """One contribution, in centipawns. `white` and `black` are each side's own credit, where it has sides."""

    name: str
    score: float  # from White's view
    white: float | None = None
    black: float | None = None


@dataclass(frozen=True)
class Explanation:
    score: int  # from White's view; the lines add up to it
    matches: tuple[Match, ...]
    lines: tuple[Line, ...]
    learned: tuple[
        tuple[LearnedCase, chess.Color], ...
    ] = ()  # with the colour that is `us`; White's first, by prominence

    @property
    def cases(self) -> list[str]:
        """The names retrieved, each once."""
        names = [match.case.name for match in self.matches] + [case.name for case, _ in self.learned]
        return list(dict.fromkeys(names))


def explain(evaluator: Evaluator, board: chess.Board, own: chess.Color | None = None) -> Explanation:
    matches, state = evaluator.matches(board, own), evaluator.state
    sign = 1 if board.turn == chess.WHITE else -1
    score = sign * evaluator.score(board, own)
    total, damping = state.total, sign * state.damping / GRAIN
    authored, parts = evaluator.components(board, own)
    lines = []
    for number, name in enumerate(COMPONENTS):
        white, black = parts[0][number] / GRAIN, parts[1][number] / GRAIN
        if number == DRAWISHNESS:
            white, black = min(damping, 0.0), min(-damping, 0.0)
        lines.append(Line(name, white - black, white, black))
    if evaluator.base.forest:
        lines.append(Line("learned correction", (sign * total - authored) / GRAIN))
    if state.bonus:
        lines.append(Line("bonus", sign * state.bonus / GRAIN))
    if state.scale != RATIO_UNIT:
        lines.append(Line("scale", sum(line.score for line in lines) * (state.scale / RATIO_UNIT - 1)))
    lines.append(Line("limit" if abs(score) == MAX_SCORE else "rounding", score - sum(line.score for line in lines)))
    forest = evaluator.base.forest
    learned = [(LearnedCase(forest, number), us) for number, us in evaluator.learned_matches(board)] if forest else []
    learned.sort(key=lambda each: (not each[1], -each[0].prominence))
    return Explanation(score, tuple(matches), tuple(lines), tuple(learned))
