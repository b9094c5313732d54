"""The names that players have for phases and pawn structures."""

import functools
import tomllib
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import chess

from ...scopes.features import ENDING_PHASE
from .notes import Note

_OPENING_MOVES = 12
NO_STRUCTURE = "another structure"


@dataclass(frozen=True)
class Structure:
    title: str
    note: Note
    against: Note  # for the other side, as `us`
    ours: str = ""
    theirs: str = ""
    king: str = ""
    is_minor: bool = False


@functools.cache
def structures() -> list[Structure]:
    entries = tomllib.loads(Path(__file__).with_name("structures.toml").read_text("utf-8"))["structure"]
    for entry in entries:
        note, against = (Note(entry.get(key, ""), tuple(entry.pop(f"{key}_needs", ()))) for key in ("note", "against"))
        entry |= {"note": note, "against": against.turned()}
    return [Structure(**entry) for entry in entries]


@functools.cache
def demands(words: str) -> list[tuple[int, bool]]:
    """Squares, and whether a pawn must stand on one of them."""
    places = ((word.lstrip("+-!"), word[0] not in "-!") for word in words.split())
    return [
        (chess.BB_SQUARES[chess.parse_square(place)] if place[1:] else chess.BB_FILES[ord(place) - ord("a")], wanted)
        for place, wanted in places
    ]


def phase_of(board: chess.Board) -> int:
    return (board.knights | board.bishops).bit_count() + 2 * board.rooks.bit_count() + 4 * board.queens.bit_count()


def is_ending(board: chess.Board) -> bool:
    return phase_of(board) <= ENDING_PHASE


def phase_name(board: chess.Board) -> str:
    if is_ending(board):
        return "ending"
    return "opening" if board.fullmove_number <= _OPENING_MOVES else "middlegame"


def structure_of(board: chess.Board) -> tuple[Structure, chess.Color] | None:
    """The first in the catalogue that the pawns fit, and the side that has it. An ending is known by its pieces."""
    views = () if is_ending(board) else ((chess.WHITE, board), (chess.BLACK, board.mirror()))
    for structure, (owner, view) in product(structures(), views):
        sides = zip((structure.ours, structure.theirs), chess.COLORS, strict=True)
        held = ((view.pieces_mask(chess.PAWN, colour), demands(words)) for words, colour in sides)
        if not (structure.king or structure.is_minor) and all(
            bool(pawns & at) == wanted for pawns, asked in held for at, wanted in asked
        ):
            return structure, owner
    return None


def structure_name(board: chess.Board) -> str:
    if is_ending(board):
        kinds = {"queen": board.queens, "rook": board.rooks, "minor-piece": board.knights | board.bishops}
        return f"{' and '.join(name for name, men in kinds.items() if men) or 'pawn'} ending".capitalize()
    return found[0].title if (found := structure_of(board)) else NO_STRUCTURE
