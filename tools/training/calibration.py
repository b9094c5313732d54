"""Trying a teacher on sample positions: what its centipawns are worth, and whether its lines can label their ends."""

import contextlib
import random
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr, trim_mean

from ...casebase.games import epd
from ...casebase.ordinary import ORDINARY, ordinary_positions
from ...cbr.board.samples import from_positions, to_fens
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from .labelling import ask_for_lines
from .line_ends import LinePlayer
from .self_play import Sampler
from .teacher import Teacher, TeacherProcess

_CLOSE = 3  # centipawns
_LEAST_CLOSE_SHARE = 0.9
_SCALE_POSITIONS = 1000
_LEAST_CORRELATION = 0.5
_SAME_SCALE = 0.03  # the sample cannot tell scales apart that are closer than this
_LINE_POSITIONS = 40
_MOST_ENDS = 200
_LEAST_ENDS = 20
_LARGEST_END = 600  # centipawns; labelling keeps few beyond this


def _scores(teacher: Teacher) -> NDArray[np.float64]:
    """Stockfish 15.1's score and the teacher's, for each sample position to which it gives one."""
    records = islice(epd.read_records(ORDINARY), _SCALE_POSITIONS)
    with TeacherProcess(teacher) as running:
        pairs = [(int(record.operations["ce"]), running.score(record.board.fen())[0]) for record in records]
    return np.array([pair for pair in pairs if pair[1] is not None], float).reshape(-1, 2)


def scale_of(teacher: Teacher) -> float:
    """What to multiply the teacher's centipawns by, to bring them to those of Stockfish 15.1.

    Sizes are compared, since a regression would also shrink a teacher for disagreeing. The search is as shallow as the
    sample's was, since deeper scores spread wider in any unit.
    """
    plain, name = replace(teacher, lines=1, scale=1.0), teacher.command[0]
    for limit in dict.fromkeys(("depth 1", teacher.limit)):  # some engines print no score for so short a search
        if len(pairs := _scores(replace(plain, limit=limit))) >= _SCALE_POSITIONS / 2:
            break
    else:
        raise InputError(f"the teacher {name} gives no score for most positions")
    if not pairs[:, 1].std() or spearmanr(*pairs.T)[0] < _LEAST_CORRELATION:  # pyright: ignore[reportOperatorIssue]
        raise InputError(f"the teacher {name} does not say who is better, in centipawns for the side to move")
    ours, theirs = trim_mean(abs(pairs), 0.1)
    return 1.0 if abs(ours / theirs - 1) < _SAME_SCALE else round(float(ours / theirs), 3)


def _close_share(teacher: Teacher, evaluator: Evaluator) -> float | None:
    """How many of the labels from the teacher's lines are its own static scores. None if it cannot be asked."""
    chance, plain = random.Random(1), replace(teacher, scale=1.0)
    played = [(board, chance.choice(list(board.legal_moves))) for board in ordinary_positions()[:_LINE_POSITIONS]]
    sampled = Sampler(evaluator).branch(played, 1, teacher.lines)
    # An engine may refuse so many lines, or fall over on `eval`, which is no part of UCI.
    with contextlib.suppress(InputError), TeacherProcess(plain) as running:
        if running.static_score(played[0][0].fen()) is None:
            return None
        _, ends, scores = ask_for_lines(sampled, running, LinePlayer(evaluator))
        usable = np.flatnonzero((ends["plies"] > 0) & (abs(scores) <= _LARGEST_END / teacher.scale)).tolist()
        chosen = chance.sample(usable, min(len(usable), _MOST_ENDS))
        statics = map(running.static_score, to_fens(from_positions(ends["position"][chosen])))
        close = [
            static is not None and abs(static - scores[n]) <= _CLOSE for n, static in zip(chosen, statics, strict=True)
        ]
        return float(np.mean(close)) if len(close) >= _LEAST_ENDS else None
    return None


def fault_in_lines(teacher: Teacher, evaluator: Evaluator) -> str | None:
    """Why the scores of the teacher's lines cannot label the positions at their ends, if they cannot."""
    share = _close_share(teacher, evaluator)
    if share is None:
        return "its lines cannot be checked, which takes MultiPV, `searchmoves` and Stockfish's `eval`"
    if share < _LEAST_CLOSE_SHARE:
        return f"only {share:.0%} of its lines' scores are within {_CLOSE} centipawns of its static ones at their ends"
    return None
