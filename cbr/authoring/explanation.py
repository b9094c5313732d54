"""Why a position has its score, read from what the playing evaluation left behind."""

from dataclasses import dataclass

import chess

from ..components import COMPONENTS
from ..components.shelf import endgame_of, middlegame_of
from ..evaluation import DRAWISHNESS, GRAIN, MAX_SCORE
from ..evaluator import Evaluator, Match
from ..retrieval.arrays import RATIO_UNIT
from ..view import FULL_PHASE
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
    matches, judge = evaluator.matches(board, own), evaluator.judge
    sign = 1 if board.turn == chess.WHITE else -1
    score = sign * evaluator.score(board, own)
    total, damping = judge.total, sign * judge.damping / GRAIN
    judge.uncorrected = 1
    evaluator.score(board, own)
    judge.uncorrected = 0

    def part(colour: int, number: int) -> float:
        packed, phase = judge.views[colour].parts[number], judge.views[colour].phase
        return (middlegame_of(packed) * phase + endgame_of(packed) * (FULL_PHASE - phase)) / GRAIN

    lines = []
    for number, name in enumerate(COMPONENTS):
        white, black = part(0, number), part(1, number)
        if number == DRAWISHNESS:
            white, black = min(damping, 0.0), min(-damping, 0.0)
        lines.append(Line(name, white - black, white, black))
    if evaluator.base.forest:
        lines.append(Line("learned correction", sign * (total - judge.total) / GRAIN))
    if judge.bonus:
        lines.append(Line("bonus", sign * judge.bonus / GRAIN))
    if judge.scale != RATIO_UNIT:
        lines.append(Line("scale", sum(line.score for line in lines) * (judge.scale / RATIO_UNIT - 1)))
    lines.append(Line("limit" if abs(score) == MAX_SCORE else "rounding", score - sum(line.score for line in lines)))
    forest = evaluator.base.forest
    learned = [(LearnedCase(forest, number), us) for number, us in evaluator.learned_matches(board)] if forest else []
    learned.sort(key=lambda each: (not each[1], -each[0].prominence))
    return Explanation(score, tuple(matches), tuple(lines), tuple(learned))
