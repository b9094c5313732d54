"""Checking what a known ending claims against a judge, and finding a game that reached it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ...cbr.board.samples import from_boards, to_board, unpack_boards
from ...cbr.cases.case import WON, Case
from ...cbr.evaluator import Evaluator
from ...cbr.explain.exchanges import is_quiet
from ...cbr.index.measuring import passing
from ...cbr.scopes.grammar import any_of, formula_of, mirrored
from ...engine.clock import Limits
from ...engine.drawn_roots import decisive_from
from ...engine.searcher import Searcher
from .ending_positions import with_both_colours

TABLES = "the Syzygy tables"
_SHORT_SEARCH = Limits(depth=5, nodes=1000)
_LEVEL = 50  # centipawns
_SHIFTS = 24  # tries at moving a piece to another square, in each start
_STARTS = 6  # for each position that is wanted, since many turn out illegal or not quiet


@dataclass(frozen=True)
class Exceptions:
    """How often a claim was wrong."""

    positions: int
    wrong: int
    tactical: int  # of those, how many a short search puts right

    def words(self, judge: str) -> str:
        seen = f"; a short search sees {self.tactical:,} of them" if self.tactical else ""
        return f"{self.wrong:,} in {self.positions:,} quiet positions, by {judge}{seen}"


class Tactics:
    """Tells which results a search finds for itself, whatever a case has said of the position."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._searcher = Searcher(evaluator, 1)

    def see(self, board: chess.Board, result: int) -> bool:
        """Whether a short search finds the winner a decisive gain, or scores a draw as level. `result` is White's."""
        score, sign = self._searcher.search(board, _SHORT_SEARCH).best.score, result if board.turn else -result
        if not result:
            return abs(score) < _LEVEL
        return sign * score >= decisive_from(sign * self._searcher.evaluator.score(board, plays_on=True))


def claimed_result(ending: str) -> int:
    return int(ending == WON)


def _inside(case: Case, samples: NDArray[Any]) -> NDArray[np.bool_]:
    scope = formula_of(case.tests)
    return passing(any_of([scope, mirrored(scope)]) if case.mirror else scope, samples)[:, 0]


def reached_in(case: Case, games: NDArray[Any]) -> NDArray[Any]:
    """The positions of these games in which the case holds, turned so that we are White."""
    both = with_both_colours(games)
    return both[_inside(case, both)]


def _shifted(samples: NDArray[Any], chance: np.random.Generator) -> NDArray[Any]:
    """Put one piece of each sample on another square if that is empty, and toss for the move."""
    boards, rows, shifted = unpack_boards(samples), np.arange(len(samples)), samples.copy()
    origins, targets = (chance.random(boards.shape) * (boards > 0)).argmax(axis=1), chance.integers(64, size=len(rows))
    men = boards[rows, origins]
    free = (boards[rows, targets] == 0) & ((men & 7 != chess.PAWN) | ((targets >= 8) & (targets < 56)))
    boards[rows[free], origins[free]], boards[rows[free], targets[free]] = 0, men[free]
    shifted["board"], shifted["side"] = boards[:, ::2] | (boards[:, 1::2] << 4), chance.integers(2, size=len(rows))
    return shifted


def positions_in(case: Case, games: NDArray[Any], count: int) -> list[chess.Board]:
    """Up to `count` different quiet positions in the case's scope, made by shifting pieces in its own positions and in
    those that the games reached."""
    own = from_boards([board if case.side else board.mirror() for board in case.positions])
    chance = np.random.default_rng(0)
    samples = chance.choice(np.concatenate([own, reached_in(case, games)]), _STARTS * count)
    for _ in range(_SHIFTS):
        shifted = _shifted(samples, chance)
        samples = np.where(_inside(case, shifted), shifted, samples)
    different = {(each["board"].tobytes(), int(each["side"])): each for each in samples}
    boards = map(to_board, different.values())
    return list(
        islice((each for each in boards if each.is_valid() and is_quiet(each) and any(each.legal_moves)), count)
    )


def exceptions_to(
    case: Case, boards: Sequence[chess.Board], judge: Callable[[chess.Board], int], tactics: Tactics
) -> Exceptions:
    """The judge gives the result for White."""
    wrong = [(board, result) for board in boards if (result := judge(board)) != claimed_result(case.ending)]
    return Exceptions(len(boards), len(wrong), sum(tactics.see(*each) for each in wrong))
