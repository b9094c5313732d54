"""Why a position has its score, read from what the playing evaluation left behind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from ..components import COMPONENTS
from ..evaluator import Evaluator, ManMatch, Match
from ..kernel.arrays import RATIO_UNIT
from ..kernel.evaluation import DRAWISHNESS, GRAIN, MAX_SCORE
from ..model.cases import Base, Case, learned_count
from ..model.forest import Forest
from .learned_cases import LearnedCase, LearnedManCase, learned_man

LEARNED = ", learned"  # after a component's name
DEAD_DRAW = "too little material to mate"


@dataclass(frozen=True)
class Line:
    """One contribution, in centipawns. `white` and `black` are each side's own credit, where it has sides."""

    name: str
    score: float  # from White's view
    white: float | None = None
    black: float | None = None


@dataclass(frozen=True)
class ManLine:
    match: ManMatch
    case: Case | LearnedManCase

    @property
    def score(self) -> float:
        """From White's view."""
        return self.match.worth if self.match.us else -self.match.worth


@dataclass(frozen=True)
class Explanation:
    score: int  # from White's view; the lines add up to it
    matches: tuple[Match, ...]
    lines: tuple[Line, ...]
    # With the colour that is `us`; White's first, by prominence.
    learned: tuple[tuple[LearnedCase, chess.Color], ...] = ()
    men: tuple[ManLine, ...] = ()

    @property
    def cases(self) -> list[str]:
        """The names retrieved, each once."""
        names = [match.case.name for match in self.matches] + [case.name for case, _ in self.learned]
        return list(dict.fromkeys(names + [line.case.name for line in self.men]))

    @property
    def net(self) -> dict[str, float]:
        """From White's view, with what the learned cases add to a component counted under its name."""
        net: dict[str, float] = {}
        for line in self.lines:
            name = line.name.removesuffix(LEARNED)
            net[name] = net.get(name, 0) + line.score
        return net


def _learned_lines(
    forest: Forest, numbers: Sequence[tuple[int, chess.Color]], board: chess.Board, total: float
) -> Iterator[Line]:
    """The whole-board cases add weights, so the playing code can weigh each side's sum of them as it does the root."""
    credits = []
    for colour in (chess.WHITE, chess.BLACK):
        rows = forest.cases["row"][[number for number, us in numbers if us == colour]]
        credits.append(Evaluator(Base("", forest.weights(rows).sum(axis=0))).components(board)[1][not colour])
    for number, (name, white, black) in enumerate(zip(COMPONENTS, *credits, strict=True)):
        if number != DRAWISHNESS and (white or black):
            total -= (white - black) / GRAIN
            yield Line(name + LEARNED, (white - black) / GRAIN, white / GRAIN, black / GRAIN)
    yield Line(f"bonuses{LEARNED}", total)


def _man_lines(men: Sequence[ManLine]) -> Iterator[Line]:
    for kind in sorted({line.match.kind for line in men}):
        own = [line.match for line in men if line.match.kind == kind]
        white, black = (sum(match.worth for match in own if match.us == us) for us in (chess.WHITE, chess.BLACK))
        yield Line(f"cases about {chess.piece_name(kind)}s", white - black, white, black)


def explain(evaluator: Evaluator, board: chess.Board, own: chess.Color | None = None) -> Explanation:
    matches, state, base = evaluator.matches(board, own), evaluator.state, evaluator.base
    if board.is_insufficient_material():
        return Explanation(
            0, (), (*(Line(name, 0, 0, 0) for name in COMPONENTS), Line(DEAD_DRAW, 0), Line("rounding", 0))
        )
    first = learned_count(base.forest)
    men = tuple(
        ManLine(match, match.case if isinstance(match.case, Case) else learned_man(base, first + match.case))
        for match in evaluator.men(board)
    )
    sign = 1 if board.turn == chess.WHITE else -1
    score = sign * evaluator.score(board, own)
    total, damping, bonus, scale = state.total, sign * state.damping / GRAIN, state.bonus, state.scale
    authored, parts = evaluator.components(board, own)
    lines = []
    for number, name in enumerate(COMPONENTS):
        white, black = parts[0][number] / GRAIN, parts[1][number] / GRAIN
        if number == DRAWISHNESS:
            white, black = min(damping, 0.0), min(-damping, 0.0)
        lines.append(Line(name, white - black, white, black))
    numbers = evaluator.learned_matches(board)
    if base.forest:
        lines += _learned_lines(
            base.forest, numbers, board, (sign * total - authored) / GRAIN - sum(line.score for line in men)
        )
    lines += _man_lines(men)
    if bonus:
        lines.append(Line("bonus", sign * bonus / GRAIN))
    if scale != RATIO_UNIT:
        lines.append(Line("scale", sum(line.score for line in lines) * (scale / RATIO_UNIT - 1)))
    lines.append(Line("limit" if abs(score) == MAX_SCORE else "rounding", score - sum(line.score for line in lines)))
    learned = [(LearnedCase(base.forest, n), us) for n, us in numbers] if base.forest else []
    learned.sort(key=lambda each: (not each[1], -each[0].prominence))
    return Explanation(score, tuple(matches), tuple(lines), tuple(learned), men)
