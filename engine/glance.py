"""How good each move looks at a glance, which is a search of one ply and another of two."""

import bisect
import math
from collections.abc import Sequence

import chess

from .clock import Limits
from .results import Result
from .searcher import Searcher

_PLIES = 2
_MOST_SECONDS = 1.0  # a glance takes milliseconds, except on a board full of queens
_DECISIVE = 400  # centipawns
_STEPS = (0, 1, 10, 20, 30, 45, 65, 90, 125, 175, 250, 350, 500, 700, 1000)  # by which losses are grouped


def _felt(score: int) -> float:
    """A pawn more or less matters little once the game is decided. On this scale a mate is worth about 20 pawns."""
    return _DECISIVE * math.asinh(score / _DECISIVE)


class Glance:
    """A search that runs out of time is left out. If both do, all the moves look alike."""

    def __init__(
        self, board: chess.Board, moves: Sequence[chess.Move], searcher: Searcher, seconds: float = math.inf
    ) -> None:
        self.moves = moves
        self._losses: list[dict[chess.Move, float]] = []
        limits = Limits(depth=_PLIES, move_time=min(seconds, _MOST_SECONDS), root_moves=tuple(moves))
        searcher.search(board, limits, len(moves), self._note, alone=True)

    def _note(self, result: Result) -> None:
        scores = {line.moves[0]: _felt(line.score) for line in result.variations}
        best = max(scores.values())
        self._losses.append({move: best - score for move, score in scores.items()})

    def traits(self, move: chess.Move) -> list[str]:
        return [
            f"looks {_STEPS[bisect.bisect(_STEPS, losses[move]) - 1]} worse at depth {depth}"
            for depth, losses in enumerate(self._losses, 1)
        ]
