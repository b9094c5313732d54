"""Searching from chosen first moves, to see the position at the end of the line."""

from dataclasses import dataclass, replace

import chess

from .clock import Limits
from .results import Choice, Variation
from .searcher import Searcher

_LEAST_PLIES = 10


@dataclass(frozen=True)
class Line:
    start: chess.Board
    variation: Variation
    choice: Choice | None = None  # if a case chose its first move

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
    def for_white(self) -> int:
        return self.variation.score * (1 if self.start.turn else -1)

    def shown(self, plies: int) -> tuple[chess.Move, ...]:
        """The first few moves, or all of them if they are a forced mate."""
        return self.variation.moves if self.variation.mate else self.variation.moves[:plies]


def best_line(searcher: Searcher, board: chess.Board, nodes: int, *first: chess.Move | None) -> Line:
    """The best that starts with any of `first`. The slate is clean, so the answer is always the same."""
    searcher.new_game()
    result = searcher.search(board, Limits(nodes=nodes, root_moves=tuple(filter(None, first))))
    return Line(board, result.best, result.choice)


def lengthened(searcher: Searcher, line: Line, nodes: int) -> Line:
    """A search that is stopped, or that meets a stored score, gives a short line. This searches on from its end."""
    least = max(_LEAST_PLIES, 2 * abs(line.variation.mate or 0))
    while 0 < len(line.variation.moves) < least and not line.end.is_game_over():
        more = best_line(searcher, line.end, nodes).variation.moves
        line = replace(line, variation=replace(line.variation, moves=line.variation.moves + more))
    return line
