"""Positions that show a fault: the engine's move or verdict beside a better one.

A base differs from any judge in many ways at once. So a position is shown only if the finding's own setting is what
tells the two moves apart, or is what moves the score.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ....cbr.board.samples import from_boards, to_board
from ....cbr.cases.case import Base
from ....cbr.evaluator import Evaluator
from ....cbr.explain.exchanges import after
from ....cbr.index.measuring import passing
from ....cbr.learning.losses import CENTIPAWNS_PER_LOGIT, expected_score
from ....cbr.revision.effects import Effects
from ....cbr.revision.faults import Fault
from ....cbr.revision.regression import Floats, targets_of
from ....cbr.revision.scoring import static_scores
from ....cbr.revision.siblings import WON
from ....engine.lines import Line, best_line
from ....engine.searcher import Searcher
from ..teaching.judges import Judge
from .setup import Setup

EXAMPLES = 3
NODES = 50_000  # enough that the user's own analysis is likely to show the same
_MOVES_TRIED, _VERDICTS_TRIED = 30, 120  # a verdict takes half as many searches, and is the last resort
_JUDGES_LIMIT = "nodes 20000"
_CLEAR = 0.03  # of a point: about a quarter of a pawn in a level position
_FELT = 5  # centipawns that the setting must be worth in an example
_QUIET = 100  # centipawns; a search that moves the score further has found a tactic
_OPEN = 400  # centipawns; past this the game is decided or the judge has seen a tactic, which makes a poor example
_UNSEEN_WIN = 150  # centipawns; a base that gives more to a certain win has not missed it

_Candidate = tuple[chess.Board, chess.Color]  # with the side that is `us`


@dataclass(frozen=True)
class Example:
    board: chess.Board
    us: chess.Color
    played: chess.Move  # by the base
    score: int  # the base's, for White
    better: chess.Move | None  # what it plays with the setting, if the judge prefers that
    judged: int  # the judge's score for White. It is WON, or its negative, for a certain win


def _mended(errors: Floats, shifts: Floats) -> Floats:
    """An error far larger than the setting's effect is about something else, so it earns nothing more."""
    errors = errors.clip(-abs(shifts), abs(shifts))
    return errors**2 - (errors - shifts) ** 2


def _best_of_each_game(merits: NDArray[Any], games: NDArray[Any]) -> list[int]:
    order = np.argsort(-merits, kind="stable")[: (merits > 0).sum()]
    return order[np.sort(np.unique(games[order], return_index=True)[1])].tolist()


def _for_moves(fault: Fault, effects: Effects) -> Iterator[_Candidate]:
    """Positions from games, in which the setting does most to put the moves in the judge's order."""
    part, siblings = fault.part, effects.siblings
    held = passing(fault.kind.formula, siblings.roots)
    merits = np.bincount(siblings.owners[part.rows], _mended(part.values, fault.chief), len(held))
    for number in _best_of_each_game(merits * held.any(axis=1) * siblings.played, siblings.roots["game"]):
        board = to_board(siblings.roots[number])
        us = board.turn != (fault.lever.whose == "them")
        yield board, us if held[number, int(not us)] else not us


def _for_verdicts(fault: Fault, effects: Effects) -> Iterator[_Candidate]:
    """Quiet positions just after those of games, in which the setting does most to bring the score to the judge's."""
    part, siblings = fault.part, effects.siblings
    ends, shifts = siblings.ends[part.rows], fault.change * effects.shifts(part, fault.held, fault.lever)
    colours = abs(shifts).argmax(axis=1)
    merits = _mended(targets_of(ends["score"], part.scores) - part.scores, shifts[np.arange(len(ends)), colours])
    for row in _best_of_each_game(merits * part.weights**2 * siblings.played[siblings.owners[part.rows]], part.games):
        yield to_board(ends[row]), not colours[row]


@dataclass(frozen=True)
class _Examiner:
    plain: Searcher
    judge: Judge  # its searcher has the setting

    def _scores(self, board: chess.Board) -> list[float]:
        """Static and for White: without the setting, and with it."""
        samples = from_boards([board])
        return [float(static_scores(each.evaluator, samples)[0]) for each in (self.plain, self.judge.searcher)]

    def _liking(self, board: chess.Board, move: chess.Move) -> float:
        """What the setting adds to the mover's score after that move."""
        old, new = self._scores(after(board, [move]))
        return new - old if board.turn else old - new

    def _quiet_line(self, searcher: Searcher, board: chess.Board) -> Line | None:
        line = best_line(searcher, board, NODES)
        return line if line.move and not (board.is_check() or board.is_capture(line.move)) else None

    def _judged(self, line: Line) -> int | None:
        """The judge's score for White, unless the game is too far gone to make a good example."""
        board = line.start
        if (verdict := self.judge.outside(board)) is None:
            verdict = float(expected_score(best_line(self.judge.searcher, board, NODES).variation.score))
        for_white = verdict if board.turn else 1 - verdict
        if for_white in (0, 1):
            sign = 1 if for_white else -1
            return sign * WON if sign * line.for_white < _UNSEEN_WIN else None
        judged = round(CENTIPAWNS_PER_LOGIT * np.log(for_white / (1 - for_white)))
        return judged if abs(judged) < _OPEN else None

    def wrong_move(self, board: chess.Board, us: chess.Color) -> Example | None:
        old, new = (self._quiet_line(searcher, board) for searcher in (self.plain, self.judge.searcher))
        if not (old and new and old.move and new.move):
            return None
        if self._liking(board, new.move) - self._liking(board, old.move) < _FELT:
            return None
        if self.judge.after(board, new.move) - self.judge.after(board, old.move) < _CLEAR:
            return None
        judged = self._judged(old)
        return None if judged is None else Example(board, us, old.move, old.for_white, new.move, judged)

    def wrong_verdict(self, board: chess.Board, us: chess.Color) -> Example | None:
        old, (static, mended) = self._quiet_line(self.plain, board), self._scores(board)
        if not (old and old.move) or abs(mended - static) < _FELT or abs(old.for_white - static) > _QUIET:
            return None
        # A score of exactly nothing is nearly always a repetition, which is no judgement of the position.
        if not old.for_white or (judged := self._judged(old)) is None:
            return None
        error = float(expected_score(judged) - expected_score(old.for_white)) * np.sign(mended - static)
        return Example(board, us, old.move, old.for_white, None, judged) if error >= _CLEAR else None


def examples_of(fault: Fault, effects: Effects, base: Base, mended: Base, setup: Setup) -> list[Example]:
    """`mended` has the draft's chief setting, and no other. Wrong moves come before wrong verdicts."""
    with setup.judge(Searcher(Evaluator(mended)), _JUDGES_LIMIT) as judge:
        examiner = _Examiner(Searcher(Evaluator(base)), judge)
        moves = (examiner.wrong_move(*each) for each in islice(_for_moves(fault, effects), _MOVES_TRIED))
        verdicts = (examiner.wrong_verdict(*each) for each in islice(_for_verdicts(fault, effects), _VERDICTS_TRIED))
        return list(islice(filter(None, chain(moves, verdicts)), EXAMPLES))
