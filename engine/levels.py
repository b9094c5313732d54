"""Playing below full strength: a cap on nodes, and at the lowest levels a shaky choice between moves."""

import math
import random
from dataclasses import dataclass, replace

import chess

from .clock import Clock, Limits
from .results import Result
from .searcher import Searcher

# Rating, nodes a move, and the spread in centipawns of the noise on each move's score. docs/results.md has the method.
LADDER = (
    (440, 1, 300),
    (790, 1, 180),
    (1110, 1, 110),
    (1440, 1, 60),
    (1780, 32, 0),
    (1890, 90, 0),
    (2040, 256, 0),
    (2480, 724, 0),
    (2840, 2048, 0),
    (3210, 5793, 0),
)
_EVERY_MOVE = 256
# The elementary mates are learned as a routine, long before a player can calculate so far: the piece, and the rating.
_ROUTINE_MATES = ((chess.QUEEN, 800), (chess.ROOK, 1200))
_ROUTINE_NODES = 16_384


@dataclass(frozen=True)
class Level:
    nodes: int
    noise: float

    @property
    def width(self) -> int:
        """How many moves need a score."""
        return _EVERY_MOVE if self.noise else 1

    def choose(self, result: Result) -> Result:
        """A case's preferred move is played at any level."""
        ranked = sorted(result.variations, key=lambda line: -line.score - random.gauss(0, self.noise))
        return result if result.choice else replace(result, variations=tuple(ranked))

    def search(self, board: chess.Board, searcher: Searcher, clock: Clock, lines: int = 1) -> Result:
        """A level is rated by what one thread sees of one line with its nodes. So other threads take no share of
        them, and each further line that is asked for brings its own."""
        nodes = self.nodes * (1 if self.noise else min(lines, board.legal_moves.count()))
        clock.limits = replace(clock.limits, nodes=min(nodes, clock.limits.nodes or nodes))
        return self.choose(searcher.search(board, clock, max(self.width, lines), alone=True))


def _usual_level(elo: int) -> Level:
    upper = next((index for index in range(1, len(LADDER)) if elo <= LADDER[index][0]), len(LADDER) - 1)
    (low, low_nodes, low_noise), (high, high_nodes, high_noise) = LADDER[upper - 1 : upper + 1]
    part = (elo - low) / (high - low)
    nodes = math.exp(math.log(low_nodes) + part * math.log(high_nodes / low_nodes))
    return Level(round(nodes), low_noise + part * (high_noise - low_noise))


def level_for(elo: int, board: chess.Board | None = None) -> Level:
    level = _usual_level(elo)
    if board and board.occupied_co[not board.turn].bit_count() == 1:
        knows_how = any(elo >= least and board.pieces(kind, board.turn) for kind, least in _ROUTINE_MATES)
        return Level(max(level.nodes, _ROUTINE_NODES), 0) if knows_how else level
    return level


def search_at(board: chess.Board, searcher: Searcher, limits: Limits, elo: int | None) -> Result:
    if elo is None:
        return searcher.search(board, limits)
    return level_for(elo, board).search(board, searcher, Clock(replace(limits, nodes=None), overhead=0.0))


def reply(board: chess.Board, searcher: Searcher, limits: Limits, elo: int | None) -> chess.Move:
    move = search_at(board, searcher, limits, elo).move
    assert move
    return move
