"""What a search finds."""

from collections.abc import Callable
from dataclasses import dataclass

import chess

from .kernel.scores import MATE, MATE_BOUND


@dataclass(frozen=True)
class Variation:
    moves: tuple[chess.Move, ...]
    score: int  # for the side to move
    depth: int
    at_least: bool = False  # the search knows only that the score is this or better
    at_most: bool = False  # or that it is this or worse
    proved: bool = False  # the score is the tablebases' result

    @property
    def drawn(self) -> bool:
        return self.proved and not self.score

    @property
    def mate(self) -> int | None:
        """Moves to mate, negative if the side to move is being mated."""
        if abs(self.score) < MATE_BOUND:
            return None
        return (MATE - self.score + 1) // 2 if self.score > 0 else -((MATE + self.score) // 2)


Lines = list[tuple[int, Variation]]
"""Variations, each with the kernel's code for its first move."""


@dataclass(frozen=True)
class Choice:
    """A case's preferred move has taken the place of the search's own."""

    case: str
    instead_of: Variation
    price: int  # in centipawns


@dataclass(frozen=True)
class Result:
    variations: tuple[Variation, ...]  # the one to play first; with no legal move, one that holds no moves
    nodes: int = 0
    seconds: float = 0.0
    deepest: int = 0
    choice: Choice | None = None
    tablebase_hits: int = 0

    @property
    def best(self) -> Variation:
        return self.variations[0]

    @property
    def move(self) -> chess.Move | None:
        return self.best.moves[0] if self.best.moves else None


@dataclass(frozen=True)
class CurrentMove:
    """The first move of the line being searched."""

    move: chess.Move
    number: int  # its place in the order of search, from 1
    depth: int


Reporter = Callable[[Result], None]


def game_over(board: chess.Board) -> Result:
    """The result for a position with no legal move."""
    return Result((Variation((), -MATE if board.is_check() else 0, 0),))
