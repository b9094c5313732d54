"""Going over a game: each position's score and cases, each move's cost, and where the base and a teacher differ."""

import functools
import math
import os
import queue
import statistics
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, replace

import chess

from ...cbr.board.convert import mate_within_two
from ...cbr.evaluator import Evaluator
from ...cbr.explain import exchanges
from ...cbr.explain.explanation import Breakdown, explain
from ...cbr.learning.losses import expected_score
from ...engine.clock import Limits
from ...engine.kernel.scores import MATE, MATE_BOUND
from ...engine.lines import Line, lengthened
from ...engine.results import Variation
from ...engine.searcher import Searcher
from ...engine.tablebases import Tablebases
from ..training.teacher import TeacherProcess
from .mistakes import HANGING, LOSING, move_reason
from .sentences import Reason

# What a move may cost, as a share of the point, before it earns each name.
_FAULTS = ((0.15, "blunder"), (0.1, "mistake"), (0.05, "inaccuracy"))
_SUSPECT, _PLAIN = 0.035, 0.2  # the cost at which a move is searched again, and that which needs no third search
# The three searches, as multiples of the nodes asked for. Each starts from what the hash table holds of those before.
_FIRST, _SECOND, _THIRD = 0.3, 0.75, 2.0
_QUICK, _ENOUGH = 10, 24_000  # a quick review is confirmed with so many times its nodes, up to what sees most tactics
_STRETCH = 16  # plies that one thread reviews at a time
HASH_MEGABYTES = 4
_DROPPED = 150  # centipawns thrown away, which are worth a remark even if the result is not in doubt
_LICHESS_SLOPE, _LICHESS_LIMIT = 0.00368208, 1000  # of its winning chances by centipawns, and where it caps those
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
        return move_reason(self.before.evaluator, self.before.board, self.rival.variation, self.played.variation)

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
    def may_drop_something(self) -> bool:
        gap = self.rival.variation.score - self.played.variation.score
        return self.move != self.rival.move and (
            gap >= _DROPPED or (gap > 0 and self.played.variation.score < -MATE_BOUND)
        )

    @property
    def remark(self) -> str:
        """Describe the game, if this move gives away material or allows mate but hardly changes the chances."""
        if self.fault or self.grade or not self.may_drop_something:
            return ""
        if self.reason.line not in (HANGING, LOSING) and not self.reason.line.startswith("allowing"):
            return ""
        return "already lost" if self.rival.variation.score < 0 else "still winning"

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


def _through(board: chess.Board, move: chess.Move, reply: Line) -> Line:
    """The move, followed by what the search of the next position found."""
    later = reply.variation
    score = 0 if reply.start.is_insufficient_material() else -later.score
    return Line(
        board, Variation((move, *later.moves), score - (score > MATE_BOUND) + (score < -MATE_BOUND), later.depth)
    )


@dataclass(frozen=True)
class _Reviewer:
    """Reviews a stretch of a game on one thread. It keeps its hash table from one search to the next."""

    searcher: Searcher
    nodes: int
    tables: Tablebases | None
    abandoned: threading.Event

    def _best(self, board: chess.Board, nodes: float, *among: chess.Move) -> Line:
        if self.abandoned.is_set():
            raise CancelledError
        return Line(board, self.searcher.search(board, Limits(nodes=math.ceil(nodes), root_moves=among)).best)

    def _searched(self, board: chess.Board, nodes: float) -> Line:
        line = self._best(board, nodes)
        if 0 < (line.variation.mate or 0) <= 2 or not (mate := mate_within_two(board)):
            return line
        return Line(board, Variation((mate[1],), MATE + 1 - 2 * mate[0], line.variation.depth))

    def _judged(self, board: chess.Board, move: chess.Move, nodes: float) -> Line:
        following = board.copy()
        following.push(move)
        return _through(board, move, self._searched(following, nodes))

    def _confirmed(self, step: ReviewedMove, nodes: float) -> ReviewedMove:
        """Judge the move and its best rival, each by a deeper search of the position after it. A search may like a move
        whose fault it sees only a ply later, so a rival that disappoints gives way to the next."""
        board, move = step.before.board, step.move
        played, others = self._judged(board, move, nodes), [each for each in board.legal_moves if each != move]
        if played.variation.score < -MATE_BOUND:
            others = [each for each in others if not mate_within_two(exchanges.after(board, [each]))] or others
        best, hoped = played, step.rival if step.rival.move in others else None
        for _ in range(2 if others else 0):
            hoped = hoped or self._best(board, nodes, *others)
            line = self._judged(board, hoped.move or move, nodes)
            best = max(best, line, key=lambda each: each.variation.score)
            others.remove(hoped.move or move)
            if not others or expected_score(hoped.variation.score) - expected_score(line.variation.score) < _SUSPECT:
                break
            hoped = None
        return replace(step, played=played, rival=best)

    def _step(self, before: Moment, move: chess.Move, after: Moment) -> ReviewedMove:
        grade, played = _grade(self.tables, before, move, after), _through(before.board, move, after.line)
        step = ReviewedMove(before, move, after, grade, played, before.line)
        # A short search takes a sacrifice for a blunder, so a quick review is confirmed more deeply in proportion.
        nodes = max(self.nodes, min(_QUICK * self.nodes, _ENOUGH))
        surprise = expected_score(before.line.variation.score) - expected_score(played.variation.score)
        if step.fault or after.mates_at_once or surprise >= _SUSPECT:
            step = self._confirmed(step, _SECOND * nodes)
        # A small difference between two searches may be noise, so it must be found once more, deeper still.
        if _SUSPECT <= step.cost < _PLAIN and step.rival.move:
            played, rival = (self._judged(before.board, each, _THIRD * nodes) for each in (move, step.rival.move))
            step = replace(step, played=played, rival=rival)
        return step

    def _with_long_lines(self, step: ReviewedMove) -> ReviewedMove:
        if not (step.fault or step.may_drop_something):
            return step
        played, rival = (lengthened(self.searcher, line, self.nodes // 8 + 1) for line in (step.played, step.rival))
        return replace(step, played=played, rival=rival)

    def review(
        self, positions: Sequence[tuple[chess.Board, int | None]], advance: Callable[[int], None]
    ) -> list[ReviewedMove]:
        """Go from the last position to the first, so that each search already knows what the game's move leads to.
        Each position comes with the teacher's score."""
        self.searcher.new_game()
        steps, after = list[ReviewedMove](), None
        for board, opinion in reversed(positions):
            before = Moment(self._searched(board, _FIRST * self.nodes), self.searcher.evaluator, opinion)
            if after:
                steps.append(self._step(before, after.board.peek(), after))
                advance(1)
            after = before
        return [self._with_long_lines(step) for step in reversed(steps)]


def _lichess_chances(line: Line) -> float:
    """Return the mover's chances in per cent, as Lichess reckons them."""
    score = max(-_LICHESS_LIMIT, min(_capped(line), _LICHESS_LIMIT)) * (1 if line.start.turn else -1)
    return 100 / (1 + math.exp(-_LICHESS_SLOPE * score))


def accuracy(steps: Sequence[ReviewedMove]) -> float | None:
    """Rate one side's moves from 0 to 100. Lichess's two curves rate each, and their two means are averaged."""
    drops = [(_lichess_chances(s.rival) - _lichess_chances(s.played)) * (s.move != s.rival.move) for s in steps]
    # Lichess adds a point to each move, for the uncertainty of the analysis.
    rated = [min(max(103.17 * math.exp(-0.04354 * drop) - 3.17 + 1, 1), 100) for drop in drops]
    return round((statistics.fmean(rated) + statistics.harmonic_mean(rated)) / 2, 1) if rated else None


def _positions(game: chess.Board, teacher: TeacherProcess | None) -> list[tuple[chess.Board, int | None]]:
    board, found = game.root(), []
    for move in [*game.move_stack, None]:
        opinion = teacher.score(board.fen())[0] if teacher and any(board.legal_moves) else None
        found.append((board.copy(stack=100), opinion and opinion * (1 if board.turn else -1)))
        if move is not None:
            board.push(move)
    return found


def review_game(
    game: chess.Board,
    searchers: Sequence[Searcher],
    nodes: int,
    teacher: TeacherProcess | None,
    tables: Tablebases | None,
    advance: Callable[[int], None],
) -> list[ReviewedMove]:
    """Each searcher works on a thread of its own. The stretches are fixed, so more threads give the same result."""
    positions, idle, abandoned = _positions(game, teacher), queue.SimpleQueue[Searcher](), threading.Event()
    for searcher in searchers:
        searcher.follows_lessons = False  # a move is judged against the best, and not against the base's favourite
        idle.put(searcher)

    def review_from(first: int) -> list[ReviewedMove]:
        searcher = idle.get()
        try:
            return _Reviewer(searcher, nodes, tables, abandoned).review(
                positions[first : first + _STRETCH + 1], advance
            )
        finally:
            idle.put(searcher)

    advance(1)
    with ThreadPoolExecutor(len(searchers)) as threads:
        try:
            return [
                step for steps in threads.map(review_from, range(0, len(positions) - 1, _STRETCH)) for step in steps
            ]
        finally:
            abandoned.set()  # after Ctrl-C or an error, the other threads stop at their next search


def threads_for(game: chess.Board, most: int | None = None) -> int:
    """Say how many threads a review of this game can use. By default the limit is one for each core."""
    return max(min(most or os.cpu_count() or 1, math.ceil(len(game.move_stack) / _STRETCH)), 1)
