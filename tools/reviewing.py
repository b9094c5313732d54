"""Going over a game: each position's score and cases, each move's cost, and where the base and a teacher differ."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import chess

from ..cbr.analysis.explanation import Explanation, explain
from ..cbr.learning.tuning import expected_score
from ..engine.searcher import Searcher
from .authoring.lines import Line, best_line
from .tablebases import Tablebases
from .training.teacher import TeacherProcess

# What a move may cost, as a share of the point, before it earns each name.
_FAULTS = ((0.3, "blunder"), (0.2, "mistake"), (0.1, "inaccuracy"))
_DECISIVE = 2000


@dataclass(frozen=True)
class Moment:
    """One position of the game."""

    line: Line
    explanation: Explanation
    teacher_score: int | None  # for White

    @property
    def board(self) -> chess.Board:
        return self.line.start

    @property
    def score(self) -> int:
        """The search's, for White."""
        return 0 if self.board.is_insufficient_material() else max(-_DECISIVE, min(self.line.for_white, _DECISIVE))

    @property
    def reference(self) -> int:
        return self.score if self.teacher_score is None else self.teacher_score

    @property
    def disagreement(self) -> float:
        """Between the base's own judgement and the teacher's, or else the search's. Tactics are not judgement."""
        move = self.line.move
        if (
            move is None
            or self.board.is_check()
            or self.board.is_capture(move)
            or move.promotion
            or self.line.variation.mate
        ):
            return 0.0
        return float(abs(expected_score(self.explanation.score) - expected_score(self.reference)))


@dataclass(frozen=True)
class Grade:
    """By the tables."""

    perfect: list[chess.Move]
    optimal: bool
    spoils: bool  # the result is now worse for the mover


@dataclass(frozen=True)
class Step:
    before: Moment
    move: chess.Move
    after: Moment
    grade: Grade | None

    @property
    def text(self) -> str:
        return self.before.board.variation_san([self.move])

    @property
    def cost(self) -> float:
        change = float(expected_score(self.after.score) - expected_score(self.before.score))
        return 0.0 if self.move == self.before.line.move else max(-change if self.before.board.turn else change, 0.0)

    @property
    def fault(self) -> str:
        if self.grade:
            return "blunder" if self.grade.spoils else ""
        return next((name for least, name in _FAULTS if self.cost >= least), "")

    @property
    def better(self) -> chess.Move | None:
        return self.grade.perfect[0] if self.grade else self.before.line.move


def _grade(tables: Tablebases | None, before: chess.Board, move: chess.Move, after: chess.Board) -> Grade | None:
    if tables is None or not (found := tables.best_moves(before)):
        return None
    outcome = tables.outcome(after)
    return Grade(found[0], move in found[0], outcome is not None and -outcome < found[1])


def _moments(game: chess.Board, searcher: Searcher, nodes: int, teacher: TeacherProcess | None) -> Iterator[Moment]:
    board = game.root()
    for move in [*game.move_stack, None]:
        opinion = teacher.score(board.fen())[0] if teacher and any(board.legal_moves) else None
        line = best_line(searcher, board.copy(stack=100), nodes)
        yield Moment(line, explain(searcher.evaluator, board), opinion and opinion * (1 if board.turn else -1))
        if move:
            board.push(move)


def review_game(
    game: chess.Board,
    searcher: Searcher,
    nodes: int,
    teacher: TeacherProcess | None,
    tables: Tablebases | None,
    advance: Callable[[int], None],
) -> list[Step]:
    moments = []
    for moment in _moments(game, searcher, nodes, teacher):
        moments.append(moment)
        advance(1)
    return [
        Step(before, move, after, _grade(tables, before.board, move, after.board))
        for before, move, after in zip(moments, game.move_stack, moments[1:], strict=False)
    ]
