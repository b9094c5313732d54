"""A player in this process, which is several times as quick as UCI for games of a few milliseconds a move."""

from collections.abc import Mapping

import chess
import chess.engine

from ...cbr.evaluator import Evaluator
from ...engine.clock import Limits
from ...engine.levels import search_at
from ...engine.searcher import Searcher
from .games import Rules

QUICK_RULES = Rules(resign_score=400, draw_score=15)


class InProcess:
    def __init__(
        self, player: Evaluator | Searcher, margins: Mapping[str, int] | None = None, elo: int | None = None
    ) -> None:
        self._searcher, self._elo = player if isinstance(player, Searcher) else Searcher(player, 1), elo
        self._searcher.set_margins(margins or {})

    def new_game(self) -> "InProcess":
        self._searcher.new_game()
        return self

    def play(self, board: chess.Board, limit: chess.engine.Limit, patience: float) -> chess.engine.PlayResult:
        result = search_at(board, self._searcher, Limits(nodes=limit.nodes, move_time=limit.time), self._elo)
        score = chess.engine.PovScore(chess.engine.Cp(result.best.score), board.turn)
        return chess.engine.PlayResult(result.move, None, {"score": score})
