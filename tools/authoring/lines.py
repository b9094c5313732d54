"""Searching from chosen first moves, to see the position at the end of the line."""

from dataclasses import dataclass

import chess

from ...cbr.analysis.sentences import Searched
from ...engine.clock import Limits
from ...engine.results import Variation
from ...engine.searcher import Searcher


@dataclass(frozen=True)
class Line:
    start: chess.Board
    variation: Variation

    @property
    def end(self) -> chess.Board:
        board = self.start.copy()
        for move in self.variation.moves:
            board.push(move)
        return board

    @property
    def move(self) -> chess.Move | None:
        return self.variation.moves[0] if self.variation.moves else None

    @property
    def san(self) -> str:
        return self.start.san(self.move) if self.move else "none"

    @property
    def searched(self) -> Searched:
        return Searched(self.variation.moves, self.variation.score, self.variation.mate)

    @property
    def for_white(self) -> int:
        return self.variation.score * (1 if self.start.turn else -1)


def best_line(searcher: Searcher, board: chess.Board, nodes: int, *first: chess.Move | None) -> Line:
    """The best that starts with any of `first`. The slate is clean, so the answer is always the same."""
    searcher.new_game()
    return Line(board, searcher.search(board, Limits(nodes=nodes, root_moves=tuple(filter(None, first)))).best)
