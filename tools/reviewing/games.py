"""Going over a game: each position's score and cases, each move's cost, and where the base and a teacher differ."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import chess

from ...cbr.analysis.explanation import Explanation, explain
from ...cbr.analysis.sentences import Reason, Searched, move_reason
from ...cbr.analysis.tactics import mate_within_two
from ...cbr.evaluator import Evaluator
from ...cbr.learning.losses import expected_score
from ...engine.results import Variation
from ...engine.scores import MATE
from ...engine.searcher import Searcher
from ..authoring.lines import Line, best_line
from ..tablebases import Tablebases
from ..training.teacher import TeacherProcess

# What a move may cost, as a share of the point, before it earns each name.
_FAULTS = ((0.3, "blunder"), (0.2, "mistake"), (0.1, "inaccuracy"))
_DECISIVE = 2000


def _capped(line: Line) -> int:
    return 0 if line.start.is_insufficient_material() else max(-_DECISIVE, min(line.for_white, _DECISIVE))


@dataclass(frozen=True)
class Moment:
    """One position of the game."""

    line: Line
    evaluator: Evaluator
    teacher_score: int | None  # for White

    @functools.cached_property
    def explanation(self) -> Explanation:
        return explain(self.evaluator, self.board)

    @property
    def mates_at_once(self) -> bool:
        return 0 < (self.line.variation.mate or 0) <= 2

    @property
    def board(self) -> chess.Board:
        return self.line.start

    @property
    def score(self) -> int:
        """The search's, for White."""
        return _capped(self.line)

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
    rival: Line  # the best that could have been played, which may be this move

    @property
    def text(self) -> str:
        return self.before.board.variation_san([self.move])

    @property
    def cost(self) -> float:
        change = float(expected_score(self.after.score) - expected_score(_capped(self.rival)))
        return 0.0 if self.move == self.rival.move else max(-change if self.before.board.turn else change, 0.0)

    @property
    def played(self) -> Searched:
        """The move, followed by what the search of the next position found."""
        reply = self.after.line.variation
        mate = 1 if self.after.board.is_checkmate() else reply.mate and -reply.mate + (reply.mate < 0)
        return Searched((self.move, *reply.moves), -reply.score, mate)

    @functools.cached_property
    def reason(self) -> Reason:
        return move_reason(self.before.evaluator, self.before.board, self.rival.searched, self.played)

    @property
    def fault(self) -> str:
        if self.after.mates_at_once and self.move != self.rival.move and not -2 <= (self.rival.variation.mate or 1) < 0:
            return "blunder"
        if self.grade:
            return "blunder" if self.grade.spoils else ""
        return next((name for least, name in _FAULTS if self.cost >= least), "")

    @property
    def better(self) -> chess.Move | None:
        return self.grade.perfect[0] if self.grade else self.rival.move


def _grade(tables: Tablebases | None, before: Moment, move: chess.Move, after: Moment) -> Grade | None:
    """The tables measure the way to the next capture or pawn move, so a move on the way to mate is no worse."""
    if tables is None or not (found := tables.best_moves(before.board)):
        return None
    outcome, mate, left = tables.outcome(after.board), before.line.variation.mate, after.line.variation.mate
    keeps_mate = bool(mate and left and 0 < -left < mate)
    return Grade(found[0], move in found[0] or keeps_mate, outcome is not None and -outcome < found[1])


def _searched(searcher: Searcher, board: chess.Board, nodes: int) -> Line:
    line = best_line(searcher, board, nodes)
    if 0 < (line.variation.mate or 0) <= 2 or not (mate := mate_within_two(board)):
        return line
    return Line(board, Variation((mate[1],), MATE + 1 - 2 * mate[0], line.variation.depth))


def _moments(game: chess.Board, searcher: Searcher, nodes: int, teacher: TeacherProcess | None) -> Iterator[Moment]:
    board = game.root()
    for move in [*game.move_stack, None]:
        opinion = teacher.score(board.fen())[0] if teacher and any(board.legal_moves) else None
        line = _searched(searcher, board.copy(stack=100), nodes)
        yield Moment(line, searcher.evaluator, opinion and opinion * (1 if board.turn else -1))
        if move is not None:
            board.push(move)


def _is_safe(board: chess.Board, move: chess.Move) -> bool:
    after = board.copy(stack=False)
    after.push(move)
    return not mate_within_two(after)


def _rival(searcher: Searcher, nodes: int, before: Moment, move: chess.Move, after: Moment) -> Line:
    """The search may have liked a move whose fault it sees only one ply later. Then it is asked for another."""
    board, first = before.board, before.line.move
    surprise = expected_score(before.line.variation.score) - expected_score(-after.line.variation.score)
    if after.mates_at_once and first and not _is_safe(board, first):
        others = [each for each in board.legal_moves if _is_safe(board, each)]
        if not others:
            return replace(before.line, variation=Variation((move,), -after.line.variation.score, 0))
    else:
        others = (
            [each for each in board.legal_moves if each != move] if move == first and surprise >= _FAULTS[-1][0] else []
        )
    return best_line(searcher, board, nodes, *others) if others else before.line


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
        Step(before, move, after, _grade(tables, before, move, after), _rival(searcher, nodes, before, move, after))
        for before, move, after in zip(moments, game.move_stack, moments[1:], strict=False)
    ]
