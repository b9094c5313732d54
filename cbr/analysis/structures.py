"""The names that players have for phases and pawn structures."""

import chess

from ..model.features import ENDING_PHASE
from .material_words import men_of

_PHASE_POINTS = {chess.KNIGHT: 1, chess.BISHOP: 1, chess.ROOK: 2, chess.QUEEN: 4}
_OPENING_MOVES = 12
# One side's pawns and the other's, as if the first were White: squares that have one, and after `-` files with none.
_STRUCTURES = (
    ("a French pawn chain", "d4 e5", "d5 e6"),
    ("a King's Indian centre", "d5 e4", "d6 e5"),
    ("a Benoni centre", "d5", "c5 d6 -e"),
    ("an isolated queen's pawn", "d4 -c -e", "-d"),
    ("hanging pawns", "c4 d4 -b -e", "-d"),
    ("a Carlsbad structure", "d4 -c", "d5 c6 -e"),
    ("a Stonewall", "d4 e3 f4", ""),
    ("a Maroczy bind", "c4 e4 -d", "-c"),
    ("an open Sicilian", "e4 -d", "d6 -c"),
    ("a Caro-Kann or Slav centre", "d4 -e", "e6 -d"),
    ("a symmetrical e-pawn centre", "e4", "e5"),
    ("a symmetrical d-pawn centre", "d4", "d5"),
    ("an open centre", "-d -e", ""),
)


def phase_of(board: chess.Board) -> int:
    return sum(
        points * men_of(board, colour)[kind] for colour in chess.COLORS for kind, points in _PHASE_POINTS.items()
    )


def phase_name(board: chess.Board) -> str:
    return (
        "ending"
        if phase_of(board) <= ENDING_PHASE
        else "opening"
        if board.fullmove_number <= _OPENING_MOVES
        else "middlegame"
    )


def _has(pawns: int, pattern: str) -> bool:
    return all(
        not pawns & chess.BB_FILES[chess.FILE_NAMES.index(word[1])]
        if word[0] == "-"
        else (pawns >> chess.parse_square(word)) & 1
        for word in pattern.split()
    )


def structure_name(board: chess.Board) -> str:
    """In an ending, the pieces name it."""
    if phase_of(board) <= ENDING_PHASE:
        kinds = {"queen": board.queens, "rook": board.rooks, "minor-piece": board.knights | board.bishops}
        return f"a {' and '.join(name for name, men in kinds.items() if men) or 'pawn'} ending"
    views = [[each.pieces_mask(chess.PAWN, colour) for colour in chess.COLORS] for each in (board, board.mirror())]
    found = (
        name for name, one, other in _STRUCTURES for white, black in views if _has(white, one) and _has(black, other)
    )
    return next(found, "another structure")
