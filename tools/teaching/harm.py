"""What a new case does to other positions in its scope, by the best judge at hand."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import chess
import numpy as np

from ...casebase.ordinary import ordinary_positions
from ...cbr.evaluator import Evaluator
from ...cbr.learning.losses import expected_score
from ...cbr.model.cases import Base
from ...engine.searcher import Searcher
from ..archive.finding import Archive
from ..authoring.lines import best_line
from ..tablebases import Tablebases
from ..training.teacher import TeacherProcess

_POSITIONS = 30
_NODES, _JUDGE_NODES = 10_000, 100_000
_WALKS, _LONGEST_WALK = 300, 8
_TOLERATED = 0.01  # of a point, in the mean position
_SERIOUS = 0.1


@dataclass(frozen=True)
class Judge:
    """The tables where they reach, then the teacher, and failing both a deeper search."""

    searcher: Searcher
    teacher: TeacherProcess | None = None
    tables: Tablebases | None = None

    def outside(self, board: chess.Board) -> float | None:
        """The mover's expected score, if someone other than the engine can give it."""
        if self.tables and (outcome := self.tables.outcome(board)) is not None:
            return (outcome + 1) / 2
        score = self.teacher.score(board.fen())[0] if self.teacher and any(board.legal_moves) else None
        return None if score is None else float(expected_score(score))

    def after(self, board: chess.Board, move: chess.Move) -> float:
        following = board.copy()
        following.push(move)
        if (reply := self.outside(following)) is not None:
            return 1 - reply
        return float(expected_score(best_line(self.searcher, board, _JUDGE_NODES, move).variation.score))

    def name(self, board: chess.Board) -> str:
        by_tables = self.tables and self.tables.outcome(board) is not None
        return "the tablebases" if by_tables else "the teacher" if self.teacher else "a deeper search"


@dataclass(frozen=True)
class Harm:
    positions: list[str]  # as FENs
    changed: int  # best moves
    worse: list[str]  # the positions in which the new move is much worse
    move_loss: float  # the mean, as a share of the point
    score_loss: float | None  # how much further the scores are from an outside judge's, if there is one
    judge: str

    @property
    def is_tolerable(self) -> bool:
        """One worse move in thirty is told to the author, but may be no more than the chance of a short search."""
        return (self.move_loss <= _TOLERATED or len(self.worse) < 2) and (self.score_loss or 0) <= _TOLERATED


def _walks(start: chess.Board) -> Iterator[chess.Board]:
    """A few random moves on, none of which puts a man where he can be taken for nothing."""
    chance = random.Random(0)
    for _ in range(_WALKS):
        board = start.copy(stack=False)
        for _ in range(chance.randint(2, _LONGEST_WALK)):
            moves = [move for move in board.legal_moves if not board.is_attacked_by(not board.turn, move.to_square)]
            if moves:
                board.push(chance.choice(moves))
        yield board.copy(stack=False)


def _in_scope(evaluator: Evaluator, name: str, start: chess.Board) -> list[chess.Board]:
    """Real positions first."""
    real = (precedent.aligned.copy(stack=False) for precedent in Archive().find(start, _POSITIONS))
    seen = {start.epd()}

    def is_wanted(board: chess.Board) -> bool:
        held = any(match.case.name == name for match in evaluator.matches(board))
        if not held or board.epd() in seen or board.is_game_over():
            return False
        seen.add(board.epd())
        return True

    return list(islice(filter(is_wanted, chain(real, ordinary_positions(), _walks(start))), _POSITIONS))


def measure_harm(taught: Base, name: str, start: chess.Board, judges: Sequence[Judge]) -> Harm:
    """The first judge's search is without the case. A move loses the least that any judge finds."""
    judge = judges[0]
    searcher = Searcher(Evaluator(taught), 2)
    boards, losses, errors = _in_scope(searcher.evaluator, name, start), {}, []
    for board in boards:
        old, new = (best_line(each, board, _NODES) for each in (judge.searcher, searcher))
        if old.move and new.move and old.move != new.move:
            losses[board.fen()] = min(each.after(board, old.move) - each.after(board, new.move) for each in judges)
        if (truth := judge.outside(board)) is not None:
            errors.append(
                abs(expected_score(new.variation.score) - truth) - abs(expected_score(old.variation.score) - truth)
            )
    worse, mean = [fen for fen, loss in losses.items() if loss >= _SERIOUS], sum(losses.values()) / max(len(boards), 1)
    return Harm(
        [b.fen() for b in boards],
        len(losses),
        worse,
        mean,
        float(np.mean(errors)) if errors else None,
        judge.name(start),
    )
