"""What a case does to other positions in its scope, by the best judge at hand."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, islice

import chess
import numpy as np

from ....casebase.games.archive.finding import Archive
from ....casebase.ordinary import ordinary_positions
from ....cbr.cases.case import Case
from ....cbr.evaluator import Evaluator
from ....cbr.learning.losses import expected_score
from ....engine.lines import best_line
from ....engine.searcher import Searcher
from .judges import Judge
from .sampling import walks

_POSITIONS = 30
_NODES = 10_000
_SERIOUS = 0.1  # of a point


@dataclass(frozen=True)
class Trial:
    """One position, searched with the case and without."""

    board: chess.Board
    loss: float | None  # as a share of the point, if the move changes
    error: float | None  # how much further the score is from an outside judge's, if there is one

    @property
    def is_worse(self) -> bool:
        return (self.loss or 0) >= _SERIOUS


@dataclass(frozen=True)
class Harm:
    positions: list[str]  # as FENs
    changed: int  # best moves
    worse: list[str]  # the positions in which the new move is much worse
    move_loss: float  # the mean, as a share of the point
    score_loss: float | None
    judge: str


def _in_scope(evaluator: Evaluator, case: Case, skipped: Collection[str]) -> list[chess.Board]:
    """Real positions first."""
    start = case.positions[0]
    real = (precedent.aligned.copy(stack=False) for precedent in Archive().find(start, _POSITIONS))
    seen = {start.epd(), *skipped}

    def is_wanted(board: chess.Board) -> bool:
        held = evaluator.preferred(board).values() if case.prefers else (m.case for m in evaluator.matches(board))
        if all(each.name != case.name for each in held) or board.epd() in seen or board.is_game_over():
            return False
        seen.add(board.epd())
        return True

    boards = chain(real, ordinary_positions(), walks(start, random.Random(len(skipped))))
    return list(islice(filter(is_wanted, boards), _POSITIONS))


def try_nearby(taught: Searcher, case: Case, judge: Judge, skipped: Collection[str] = ()) -> list[Trial]:
    """`skipped` are the EPDs of positions that have been tried already."""
    trials = []
    for board in _in_scope(taught.evaluator, case, skipped):
        old, new = (best_line(each, board, _NODES) for each in (judge.searcher, taught))
        loss = error = None
        if old.move and new.move and old.move != new.move:
            loss = judge.after(board, old.move) - judge.after(board, new.move)
        if not case.prefers and (truth := judge.outside(board)) is not None:
            before, after = (abs(float(expected_score(line.variation.score)) - truth) for line in (old, new))
            error = after - before
        trials.append(Trial(board, loss, error))
    return trials


def harm_of(trials: list[Trial], judge: str) -> Harm:
    losses = [trial.loss for trial in trials if trial.loss is not None]
    errors = [trial.error for trial in trials if trial.error is not None]
    return Harm(
        [trial.board.fen() for trial in trials],
        len(losses),
        [trial.board.fen() for trial in trials if trial.is_worse],
        sum(losses) / max(len(trials), 1),
        float(np.mean(errors)) if errors else None,
        judge,
    )
