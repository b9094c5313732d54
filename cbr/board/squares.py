"""Colours, kinds of pieces, and sets of squares. Square 0 is a1 and 63 is h8, as in python-chess."""

from ..native import inline, table
from ..native.primitives import shift_down, signed

WHITE, BLACK = 0, 1
ALL, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(7)
KIND_NAMES = ("", "pawn", "knight", "bishop", "rook", "queen", "king")

FILE_A, FILE_B, FILE_C, FILE_D, FILE_E, FILE_F, FILE_G, FILE_H = (signed(0x0101010101010101 << f) for f in range(8))
RANK_1, RANK_2, RANK_3, RANK_4, RANK_5, RANK_6, RANK_7, RANK_8 = (signed(0xFF << (8 * r)) for r in range(8))
LIGHT = 0x55AA55AA55AA55AA
DARK = ~LIGHT
OUR_HALF = RANK_1 | RANK_2 | RANK_3 | RANK_4
QUEENSIDE = FILE_A | FILE_B | FILE_C | FILE_D
CENTRE = (FILE_D | FILE_E) & (RANK_4 | RANK_5)
CENTRE_FILES = FILE_C | FILE_D | FILE_E | FILE_F
WIDE_CENTRE = CENTRE_FILES & (RANK_3 | RANK_4 | RANK_5 | RANK_6)

DISTANCE = table(
    "distance", [[max(abs(a % 8 - b % 8), abs(a // 8 - b // 8)) for b in range(64)] for a in range(64)], "uint8"
)


@inline
def holds(squares: int, square: int) -> int:
    """1 if the square is in the set, else 0."""
    return (squares >> square) & 1


@inline
def north(squares: int) -> int:
    return squares << 8


@inline
def south(squares: int) -> int:
    return shift_down(squares, 8)


@inline
def east(squares: int) -> int:
    return (squares << 1) & ~FILE_A


@inline
def west(squares: int) -> int:
    return shift_down(squares, 1) & ~FILE_H


@inline
def beside(squares: int) -> int:
    return east(squares) | west(squares)


@inline
def fill_north(squares: int) -> int:
    squares |= squares << 8
    squares |= squares << 16
    return squares | (squares << 32)


@inline
def fill_south(squares: int) -> int:
    squares |= shift_down(squares, 8)
    squares |= shift_down(squares, 16)
    return squares | shift_down(squares, 32)


@inline
def whole_files(squares: int) -> int:
    return fill_north(fill_south(squares))


@inline
def from_edge(line: int) -> int:
    """How far a file or a rank is from the nearer edge: 0 to 3."""
    return min(line, 7 - line)
