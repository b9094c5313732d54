"""The names of openings."""

import functools
from dataclasses import dataclass
from pathlib import Path

import chess

CATALOGUE = Path(__file__).parent / "openings.tsv"
_LONGEST = 40  # plies


@dataclass(frozen=True)
class NamedOpening:
    code: str  # in the Encyclopaedia of Chess Openings
    name: str
    variation: str

    def __str__(self) -> str:
        return ", ".join(filter(None, (f"{self.code} {self.name}", self.variation)))


@functools.cache
def _catalogue() -> dict[str, NamedOpening]:
    rows = (line.split("\t") for line in CATALOGUE.read_text("utf-8").splitlines() if line[0] != "#")
    return {epd: NamedOpening(*names) for *names, epd in rows}


def opening_of(game: chess.Board) -> NamedOpening | None:
    """Name the opening by the last position of the game that has a name, however it was reached."""
    board = game.root()
    found = _catalogue().get(board.epd())
    for move in game.move_stack[:_LONGEST]:
        board.push(move)
        found = _catalogue().get(board.epd(), found)
    return found
