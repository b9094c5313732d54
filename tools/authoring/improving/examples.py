"""Positions that show a fault: the engine's move or verdict beside a better one."""

from dataclasses import dataclass

import chess
import numpy as np
from numpy.typing import NDArray

from ....cbr.board.samples import to_board
from ....cbr.cases.case import Base
from ....cbr.evaluator import Evaluator
from ....cbr.learning.losses import CENTIPAWNS_PER_LOGIT, expected_score
from ....cbr.revision.faults import Fault
from ....cbr.revision.siblings import WON, Siblings
from ....engine.lines import best_line
from ....engine.searcher import Searcher
from ..teaching.judges import Judge
from .setup import Setup

EXAMPLES = 3
_TRIED = 30
_NODES = 5000
_JUDGES_LIMIT = "nodes 20000"
_CLEAR = 0.03  # of a point: about a quarter of a pawn in a level position
_OPEN = 400  # centipawns; past this the game is decided or the judge has seen a tactic, which makes a poor example
_UNSEEN_WIN = 150  # centipawns; a base that gives more to a certain win has not missed it


@dataclass(frozen=True)
class Example:
    board: chess.Board
    us: chess.Color
    played: chess.Move  # by the base
    score: int  # the base's, for White
    better: chess.Move | None  # what it plays with the draft, if the judge prefers that
    judged: int  # the judge's score for White. It is WON, or its negative, for a certain win
    gain: float  # in points: by the better move, or else toward the judge's verdict


def _candidates(fault: Fault, siblings: Siblings, held: NDArray[np.bool_]) -> list[int]:
    """Roots from different games, with those that show the draft's chief setting best first."""
    part, chief = fault.part, fault.chief
    # An error far larger than the setting's effect is about something else, so it earns nothing more.
    errors = part.values.clip(-abs(chief), abs(chief))
    mended = np.bincount(siblings.owners[part.rows], errors**2 - (errors - chief) ** 2, len(held))
    usable = np.flatnonzero(held.any(axis=1) & siblings.played)
    order = usable[np.argsort(-mended[usable], kind="stable")]
    return order[np.sort(np.unique(siblings.roots["game"][order], return_index=True)[1])][:_TRIED].tolist()


def _example(board: chess.Board, us: chess.Color, searchers: list[Searcher], judge: Judge) -> Example | None:
    old, new = (best_line(searcher, board, _NODES) for searcher in searchers)
    if not (old.move and new.move) or board.is_check() or any(map(board.is_capture, (old.move, new.move))):
        return None
    gain = judge.after(board, new.move) - judge.after(board, old.move) if old.move != new.move else 0.0
    verdict = judge.outside(board)
    if verdict is None:
        verdict = float(expected_score(new.variation.score))
    for_white = verdict if board.turn else 1 - verdict
    if 0 < verdict < 1:
        judged = round(CENTIPAWNS_PER_LOGIT * np.log(for_white / (1 - for_white)))
        is_open = abs(judged) < _OPEN
    else:
        judged = WON if for_white else -WON
        is_open = old.for_white * np.sign(judged) < _UNSEEN_WIN
    if not is_open:
        return None
    if gain >= _CLEAR:
        return Example(board, us, old.move, old.for_white, new.move, judged, gain)
    before, after = (abs(float(expected_score(line.for_white)) - for_white) for line in (old, new))
    return Example(board, us, old.move, old.for_white, None, judged, before - after) if before >= _CLEAR else None


def examples_of(
    fault: Fault, siblings: Siblings, held: NDArray[np.bool_], base: Base, mended: Base, setup: Setup
) -> list[Example]:
    """`held` says for each root and colour whether the fault's scope holds."""
    searchers, found = [Searcher(Evaluator(each), 0.25) for each in (base, mended)], list[Example]()
    with setup.judge(searchers[1], _JUDGES_LIMIT) as judge:
        for number in _candidates(fault, siblings, held):
            board = to_board(siblings.roots[number])
            us = board.turn if held[number, int(not board.turn)] else not board.turn
            found += filter(None, [_example(board, us, searchers, judge)])
            if sum(each.better is not None for each in found) == EXAMPLES:
                break
    return sorted(found, key=lambda each: (each.better is None, -each.gain))[:EXAMPLES]
