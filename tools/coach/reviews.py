"""Going over a game: each position's score and cases, each move's cost, and where the base and a teacher differ."""

import functools
import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.explanation import Breakdown, explain
from ...cbr.learning.losses import expected_score
from ...engine.kernel.scores import MATE, MATE_BOUND
from ...engine.lines import Line, best_line, lengthened
from ...engine.results import Variation
from ...engine.searcher import Searcher
from ...engine.tablebases import Tablebases
from ..training.teacher import TeacherProcess
from .mates import mate_within_two
from .mistakes import move_reason
from .sentences import Reason

# What a move may cost, as a share of the point, before it earns each name.
_FAULTS = ((0.15, "blunder"), (0.1, "mistake"), (0.05, "inaccuracy"))
_SUSPECT, _PLAIN = 0.04, 0.2  # the cost at which a move is searched again, and that which needs no third search
_DEEPER, _ENOUGH = 3, 90_000  # for that search: times the nodes, and nodes that see most combinations
_HOPELESS = -500  # centipawns, below which being mated sooner is no fault
_SHORT_MATE = 5  # moves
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
    def explanation(self) -> Breakdown:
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
    """What the tablebases say of a move."""

    perfect: list[chess.Move]
    optimal: bool
    spoils: bool  # the result is now worse for the mover


@dataclass(frozen=True)
class ReviewedMove:
    before: Moment
    move: chess.Move
    after: Moment
    grade: Grade | None
    played: Line  # the move, and what follows it
    rival: Line  # the best that could have been played, which may be this move

    @property
    def text(self) -> str:
        return self.before.board.variation_san([self.move])

    @property
    def cost(self) -> float:
        change = float(expected_score(_capped(self.played)) - expected_score(_capped(self.rival)))
        return 0.0 if self.move == self.rival.move else max(-change if self.before.board.turn else change, 0.0)

    @functools.cached_property
    def reason(self) -> Reason:
        return move_reason(self.before.evaluator, self.before.board, self.rival.searched, self.played.searched)

    @property
    def fault(self) -> str:
        rival = self.rival.variation
        if self.grade:
            return "blunder" if self.grade.spoils else ""
        if self.after.mates_at_once and self.move != self.rival.move and rival.score > _HOPELESS:
            return "blunder"
        own = self.played.variation.mate or 0
        misses_mate = 0 < (rival.mate or 0) <= _SHORT_MATE and (own <= 0 or rival.mate == 1 < own)
        return next((name for least, name in _FAULTS if self.cost >= least), "inaccuracy" * misses_mate)

    @property
    def better(self) -> chess.Move | None:
        return self.grade.perfect[0] if self.grade else self.rival.move


def _grade(tables: Tablebases | None, before: Moment, move: chess.Move, after: Moment) -> Grade | None:
    """The tables measure the way to the next capture or pawn move, so a move on the way to mate is no worse."""
    if tables is None or not (found := tables.best_moves(before.board)):
        return None
    merit, mate, left = tables.merit(after.board), before.line.variation.mate, after.line.variation.mate
    keeps_mate = bool(mate and left and 0 < -left < mate)
    return Grade(found[0], move in found[0] or keeps_mate, merit is not None and merit.outcome < found[1])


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


def _through(board: chess.Board, move: chess.Move, reply: Line) -> Line:
    """The move, followed by what the search of the next position found."""
    later = reply.variation
    score = 0 if reply.start.is_insufficient_material() else -later.score
    return Line(
        board, Variation((move, *later.moves), score - (score > MATE_BOUND) + (score < -MATE_BOUND), later.depth)
    )


def _deeper(nodes: int) -> int:
    """A quick review is confirmed more deeply in proportion, since a short search takes a sacrifice for a blunder."""
    return max(_DEEPER * nodes, min(10 * nodes, _ENOUGH))


def _judged(searcher: Searcher, board: chess.Board, move: chess.Move, nodes: int) -> Line:
    following = board.copy()
    following.push(move)
    return _through(board, move, _searched(searcher, following, nodes))


def _confirmed(searcher: Searcher, nodes: int, before: Moment, move: chess.Move) -> tuple[Line, Line]:
    """The move and its best rival, each judged by a deeper search of the position after it. A search may like a move
    whose fault it sees only a ply later, so a rival that disappoints gives way to the next."""
    board, deeper = before.board, _deeper(nodes)
    played, others = _judged(searcher, board, move, deeper), [each for each in board.legal_moves if each != move]
    if played.variation.score < -MATE_BOUND:
        others = [each for each in others if _is_safe(board, each)]
    best, hoped = played, before.line if before.line.move in others else None
    for _ in range(2 if others else 0):
        hoped = hoped or best_line(searcher, board, deeper, *others)
        best = max(
            best, line := _judged(searcher, board, hoped.move or move, deeper), key=lambda each: each.variation.score
        )
        others.remove(hoped.move or move)
        if not others or expected_score(hoped.variation.score) - expected_score(line.variation.score) < _SUSPECT:
            break
        hoped = None
    return played, best


def _step(
    searcher: Searcher, nodes: int, before: Moment, move: chess.Move, after: Moment, grade: Grade | None
) -> ReviewedMove:
    step = ReviewedMove(before, move, after, grade, _through(before.board, move, after.line), before.line)
    surprise = expected_score(before.line.variation.score) - expected_score(step.played.variation.score)
    if step.fault or after.mates_at_once or surprise >= _SUSPECT:
        step = ReviewedMove(before, move, after, grade, *_confirmed(searcher, nodes, before, move))
    # A small difference between two searches may be noise, so it must be found once more, deeper still.
    if step.fault and step.cost < _PLAIN and step.rival.move:
        again = (_judged(searcher, before.board, each, _DEEPER * _deeper(nodes)) for each in (move, step.rival.move))
        step = min(step, ReviewedMove(before, move, after, grade, *again), key=lambda each: each.cost)
    if step.fault:
        step = ReviewedMove(
            before, move, after, grade, *(lengthened(searcher, x, nodes) for x in (step.played, step.rival))
        )
    return step


def accuracy(steps: Sequence[ReviewedMove]) -> float | None:
    """Rate one side's moves from 0 to 100. Lichess's curve rates each, and their two means are averaged."""
    rated = [min(max(103.17 * math.exp(-4.354 * step.cost) - 3.17, 1), 100) for step in steps]
    return round((statistics.fmean(rated) + statistics.harmonic_mean(rated)) / 2, 1) if rated else None


def review_game(
    game: chess.Board,
    searcher: Searcher,
    nodes: int,
    teacher: TeacherProcess | None,
    tables: Tablebases | None,
    advance: Callable[[int], None],
) -> list[ReviewedMove]:
    searcher.follows_lessons = False  # a move is judged against the best, and not against the base's favourite
    steps = []
    advance(1)
    for move, (before, after) in zip(game.move_stack, pairwise(_moments(game, searcher, nodes, teacher)), strict=True):
        steps.append(_step(searcher, nodes, before, move, after, _grade(tables, before, move, after)))
        advance(1)
    return steps
