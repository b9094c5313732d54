"""Why a position has its score, read from what the playing evaluation left behind."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import chess
import numpy as np
from numpy.typing import NDArray

from ..components import COMPONENTS
from ..components.view import FULL_PHASE, LANES
from ..evaluator import Evaluator, Match, PieceMatch
from ..kernel.arrays import RATIO_UNIT
from ..kernel.evaluation import GRAIN, MAX_SCORE
from .advice import Advice, advice_from
from .retrieved import Path, paths_of
from .words.material import men_of
from .words.structures import phase_of

LEARNED = ", learned"  # after a component's name
DEAD_DRAW = "too little material to mate"


@dataclass(frozen=True)
class BreakdownLine:
    """One contribution, in centipawns. `white` and `black` are each side's own credit, where it has sides."""

    name: str
    score: float  # from White's view
    white: float | None = None
    black: float | None = None


@dataclass(frozen=True, eq=False)
class Breakdown:
    board: chess.Board
    score: int  # from White's view; the lines add up to it
    lines: tuple[BreakdownLine, ...]
    matches: tuple[Match, ...] = ()
    men: tuple[PieceMatch, ...] = ()
    paths: tuple[Path, ...] = ()  # of learned cases
    # By colour and lane, in centipawns, with every percentage applied.
    parts: NDArray[np.float64] = field(default_factory=lambda: np.zeros((2, LANES)))
    repriced: float = 0  # for White: what the authored cases add by changing the worth of the men

    @functools.cached_property
    def advice(self) -> list[Advice]:
        return advice_from(self.paths, self.board, self.parts)

    @property
    def cases(self) -> list[str]:
        """The names of the authored cases, and then of each side's deepest pattern in each tree that places pieces."""
        learned = [path.pattern.name for path in self.paths if path.places_pieces]
        return list(dict.fromkeys([*(match.case.name for match in self.matches), *learned]))

    def retrieves(self, name: str) -> bool:
        """Whether a case holds here, however general it is."""
        learned = (path.learned.pattern(node).name for path in self.paths for node in path.nodes)
        return name in self.cases or name in learned

    @property
    def net(self) -> dict[str, float]:
        """Give each component's score for White, with what the learned cases add to it."""
        net: dict[str, float] = {}
        for line in self.lines:
            name = line.name.removesuffix(LEARNED)
            net[name] = net.get(name, 0) + line.score
        return net


def _line(name: str, sides: Sequence[float] | NDArray[np.float64]) -> BreakdownLine:
    white, black = map(float, sides)
    return BreakdownLine(name, white - black, white, black)


def by_component(parts: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """Add up each colour's parts by component."""
    return {name: parts[:, [part.lane for part in each.parts]].sum(axis=1) for name, each in COMPONENTS.items()}


def _component_lines(
    board: chess.Board, parts: NDArray[np.float64], paths: Sequence[Path], damping: float
) -> tuple[list[BreakdownLine], NDArray[np.float64]]:
    """Each component by the root function and the authored cases, and then what the learned cases add to it. Also the
    parts as the learned cases leave them.

    The kernel switches a case off by applying its opposite with the authored ones. Here neither of the two is shown.
    """
    parts, ratios, squares = parts.copy(), np.ones_like(parts), np.zeros((2, 2))
    for path in paths:
        parts[int(not path.us)] *= path.replaced_ratios
        ratios[int(not path.us)] *= path.ratios
        squares[:, int(not path.us)] += path.squares(board, replaced=True), path.squares(board)
    own, added = by_component(parts), by_component(parts * (ratios - 1))
    own["placement"], added["placement"] = own["placement"] + squares[0], squares[1]
    own["drawishness"] = np.minimum([damping, -damping], 0.0)
    lines = [_line(name, sides) for name, sides in own.items()]
    return lines + [_line(name + LEARNED, sides) for name, sides in added.items() if sides.any()], parts * ratios


def _piece_lines(men: Sequence[PieceMatch]) -> Iterator[BreakdownLine]:
    for kind in sorted({match.kind for match in men}):
        worths = [sum(each.worth for each in men if (each.kind, each.us) == (kind, us)) for us in (True, False)]
        yield _line(f"cases about {chess.piece_name(kind)}s", worths)


def reprices(match: Match) -> bool:
    """Whether an author's own case changes what the men are worth. A copy of a learned case does not count."""
    settings = () if match.case.replaces else match.case.function.settings
    return any(setting.terms[0] in COMPONENTS["material"].span for setting in settings)


def _plain_material(root: NDArray[np.float64], board: chess.Board) -> float:
    """For White, by the base's root function."""
    middlegame = min(phase_of(board) / FULL_PHASE, 1)
    white, black = (men_of(board, side) for side in chess.COLORS)
    worths = root[COMPONENTS["material"].span] @ (middlegame, 1 - middlegame)
    return float(sum(worth * (white[kind] - black[kind]) for kind, worth in enumerate(worths, chess.PAWN)))


def explain(evaluator: Evaluator, board: chess.Board, own: chess.Color | None = None) -> Breakdown:
    board = board.copy(stack=False)
    if board.is_insufficient_material():
        nothing = (BreakdownLine(name, 0, 0, 0) for name in COMPONENTS)
        return Breakdown(board, 0, (*nothing, BreakdownLine(DEAD_DRAW, 0), BreakdownLine("rounding", 0)))
    matches, men = evaluator.matches(board, own), evaluator.piece_matches(board, own)
    weighing = evaluator.weighing(board, own)
    paths, state, sign = paths_of(evaluator, weighing, matches), evaluator.state, 1 if board.turn else -1
    score, damping = sign * evaluator.score(board, own), sign * state.damping / GRAIN
    lines, parts = _component_lines(board, weighing.parts, paths, damping)
    lines += _piece_lines(men)
    if any(match.case.function.table for match in matches):
        by_tables = sign * state.total / GRAIN + damping - sum(line.score for line in lines)
        lines.append(BreakdownLine(f"tables of weights{LEARNED}", by_tables))
    if learned := sum(path.bonus if path.us else -path.bonus for path in paths):
        lines.append(BreakdownLine(f"bonuses{LEARNED}", learned))
    if bonus := sign * state.bonus / GRAIN - learned:
        lines.append(BreakdownLine("bonus", bonus))
    if state.scale != RATIO_UNIT:
        lines.append(BreakdownLine("scale", sum(line.score for line in lines) * (state.scale / RATIO_UNIT - 1)))
    rest = score - sum(line.score for line in lines)
    lines.append(BreakdownLine("limit" if abs(score) == MAX_SCORE else "rounding", rest))
    material = next(line.score for line in lines if line.name == "material")
    repriced = material - _plain_material(evaluator.base.root, board) if any(map(reprices, matches)) else 0
    return Breakdown(board, score, tuple(lines), tuple(matches), tuple(men), tuple(paths), parts, repriced)
