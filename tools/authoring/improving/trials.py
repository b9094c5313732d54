"""Judging a case: the base with it against the base without, from positions in its scope that no fit has seen.

Both choose a move in each position. Where they differ, the judge scores the two moves, and each player also plays its
own move and goes on against the other. Positions in which they agree say nothing, so no game starts from those.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import chess
import numpy as np

from ....cbr.board.convert import from_move, to_move
from ....cbr.board.samples import to_board
from ....cbr.cases.case import Base, Case
from ....cbr.evaluator import Evaluator
from ....cbr.explain.impact import whole_scope, without
from ....cbr.revision.scoring import to_positions
from ....engine.lines import best_line
from ....engine.searcher import Searcher
from ...matches.statistics import ClusteredMean, elo_of
from ...training.self_play import Duel
from ..teaching.judges import Judge
from .setup import Setup
from .sources import Samples, in_batches, positions_in

Ruling = Literal["helps", "harms", "no clear effect"]

GAMES = 3000
NODES = 100  # for each move. Short searches differ most by their evaluations, and give most games
LEVEL = 2.576  # standard errors, for 99%
_EARLY_LEVEL = 3.3  # a trial that is looked at after every batch needs more than that to stop
_LEAST_GAMES = 400  # before it may stop early
_BATCH, _PAIRS_A_BATCH, _PER_GAME = 1000, 60, 10
_POSITIONS_A_GAME = 15  # at most, so that a case that seldom changes a move does not take for ever
_DECIDED = 400  # centipawns; a game from such a position would end the same way with either move
_JUDGES_LIMIT = "depth 4"
_CAP = 0.05  # of a point. A move that loses more has met a tactic, and a few of those would drown the rest
_LESSON_NODES = 600


@dataclass
class CaseTrial:
    """The evidence so far. Each mean is of how much better the base with the case did, in points."""

    positions: int = 0
    changed: int = 0  # positions in which the move differs
    moves: ClusteredMean = field(default_factory=ClusteredMean)  # by the judge's expected scores
    pairs: ClusteredMean = field(default_factory=ClusteredMean)  # of games; a mean of 0 is a score of a half
    better: int = 0  # moves
    worse: int = 0

    def __iadd__(self, other: "CaseTrial") -> "CaseTrial":
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)
        return self

    @property
    def games(self) -> int:
        return 2 * self.pairs.count

    @property
    def elo(self) -> tuple[float, float, float]:
        """From the games, between the ends of its 99% interval."""
        edge, pairs = 0.5 / (self.games + 2), self.pairs
        low, elo, high = (
            elo_of(min(max(0.5 + pairs.mean + z * pairs.error, edge), 1 - edge)) for z in (-LEVEL, 0, LEVEL)
        )
        return low, elo, high

    def _ruling(self, level: float) -> Ruling:
        """Games have the last word. Moves can decide too, but only if the games do not lean the other way."""
        moves, games = self.moves.z, self.pairs.z
        for sign in (1, -1):
            by_moves = max(sign * moves, sign * (moves + games) / math.sqrt(2)) >= level and sign * games > -1
            if sign * games >= level or by_moves:
                return "helps" if sign > 0 else "harms"
        return "no clear effect"

    @property
    def verdict(self) -> Ruling:
        return self._ruling(LEVEL)

    @property
    def is_decided(self) -> bool:
        return self.games >= _LEAST_GAMES and self._ruling(_EARLY_LEVEL) != "no clear effect"


def _disagreements(duel: Duel, samples: Samples) -> Iterator[tuple[int, list[int]]]:
    """The number of each position in which the players choose differently, and their moves."""
    positions = to_positions(samples)
    for number in range(len(samples)):
        duel.forget()
        (first, one), (second, other) = (duel.choose(positions, number, player) for player in range(2))
        if first != second and min(abs(one), abs(other)) < _DECIDED:
            yield number, [first, second]


def _lessons(evaluators: list[Evaluator], samples: Samples) -> Iterator[tuple[int, list[int]]]:
    """Do as `_disagreements` does for a case that prefers moves, which only the whole searcher obeys."""
    searchers = [Searcher(evaluator.twin(), 0.1) for evaluator in evaluators]
    for number, board in enumerate(map(to_board, samples)):
        if searchers[0].evaluator.preferred(board):
            first, second = (best_line(searcher, board, _LESSON_NODES) for searcher in searchers)
            if first.move and second.move and first.move != second.move and abs(second.for_white) < _DECIDED:
                yield number, [from_move(board, first.move), from_move(board, second.move)]


def _judged(judge: Judge, board: chess.Board, moves: list[int], backward: bool) -> float | None:
    """How much better the first move is than the second.

    A teacher remembers its last search, which flatters the move that it is asked about second. So half of the pairs
    are asked about `backward`.
    """
    replies = {}
    for move in moves[::-1] if backward else moves:
        board.push(to_move(move, board.chess960))
        replies[move] = judge.outside(board)
        board.pop()
    first, second = (replies[move] for move in moves)
    return None if first is None or second is None else max(-_CAP, min(second - first, _CAP))


def _try_batch(shared: list[Evaluator], case: Case, setup: Setup, most_pairs: int, samples: Samples) -> CaseTrial:
    evaluators = [evaluator.twin() for evaluator in shared]
    duel, positions, games = Duel(evaluators, NODES), to_positions(samples), samples["game"].tolist()
    differing = dict(_disagreements(duel, samples)) | dict(_lessons(evaluators, samples) if case.prefers else ())
    gains, results = list[tuple[int, float]](), list[tuple[int, float]]()
    if differing and setup.has_judge:
        with setup.judge(Searcher(evaluators[1].twin(), 0.1), _JUDGES_LIMIT) as judge:
            for turn, (number, moves) in enumerate(differing.items()):
                if (gain := _judged(judge, to_board(samples[number]), moves, backward=turn % 2 == 1)) is not None:
                    gains.append((games[number], gain))
    for number in np.random.default_rng(setup.seed).permutation(list(differing))[:most_pairs].tolist():
        points = [duel.play(positions, number, player, move) for player, move in enumerate(differing[number])]
        results.append((games[number], (points[0] - points[1]) / 2))
    better, worse = (sum(sign * gain > 0 for _, gain in gains) for sign in (1, -1))
    return CaseTrial(len(samples), len(differing), ClusteredMean.of(gains), ClusteredMean.of(results), better, worse)


def try_case(base: Base, case: Case, setup: Setup, games: int = GAMES) -> CaseTrial:
    """Go on until the evidence decides, or about that many games have been played."""
    evaluators, trial = [Evaluator(base), Evaluator(without(base, case))], CaseTrial()
    advance, most_positions = setup.stage(f"Judging {case.name}", games), _POSITIONS_A_GAME * games
    found = positions_in(whole_scope(case), case.positions, evaluators[1], "judging", setup.seed, _PER_GAME)
    work = partial(_try_batch, evaluators, case, setup, min(_PAIRS_A_BATCH, math.ceil(games / 2)))
    with setup.each(work, in_batches(found, min(_BATCH, most_positions))) as results:
        for more in results:
            trial += more
            advance(more.games)
            if trial.is_decided or trial.games >= games or trial.positions >= most_positions or not trial.changed:
                break
    return trial
