"""A position, its hash keys, and the questions about checks that every node asks."""

from typing import Annotated

import numpy as np

from ..native import U8, Array, Struct, entry, inline, kernel, struct, table
from ..native.primitives import lowest, without_lowest
from .attacks import (
    BETWEEN,
    DIAGONALS,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    STRAIGHTS,
    bishop_attacks,
    rook_attacks,
)
from .squares import ALL, BISHOP, DARK, KING, KNIGHT, PAWN, QUEEN, ROOK, WHITE, holds

NO_SQUARE = 64


@struct
class Position(Struct):
    """Small enough to copy for every move, so no move is ever taken back."""

    men: Annotated[Array[int], 7]  # by kind; `ALL` is every occupied square
    colours: Annotated[Array[int], 2]
    board: Annotated[Array[U8], 64]  # on each square, `man(colour, kind)` or 0
    key: int
    pawn_key: int  # pawns and kings
    piece_keys: Annotated[Array[int], 2]  # each colour's pieces other than pawns
    material_key: int  # how many of each piece, light and dark bishops apart
    castling: int  # the rooks that may still castle
    checkers: int
    pinned: int  # the mover's pieces that shield their own king
    side: U8
    en_passant: U8  # set only when the capture is legal
    fifty: U8  # plies since a capture or a pawn move


_random = np.random.default_rng(1997).integers(-(2**63), 2**63, (18, 65), np.int64)
_random[0] = 0  # an empty square
_MAN_KEYS = table("man_keys", _random[:16, :64])
CASTLING_KEYS = table("castling_keys", _random[16])
EN_PASSANT_KEYS = table("en_passant_keys", np.append(_random[17, :64], 0))
SIDE_KEY = int(_random[17, 64])


def _material_unit(code: int, square: int) -> int:
    kind = code & 7
    field = 0 if kind == BISHOP and holds(DARK, square) else kind
    return 1 << (4 * (field + 6 * (code >> 3))) if PAWN <= kind < KING else 0


_MATERIAL_UNITS = table("material_units", [[_material_unit(code, s) for s in range(64)] for code in range(16)])


@inline
def man(colour: int, kind: int) -> int:
    return (colour << 3) | kind


@inline
def king_square(position: Position, colour: int) -> int:
    return lowest(position.men[KING] & position.colours[colour])


@inline
def _toggle(position: Position, code: int, square: int) -> None:
    kind, colour, bit, key = code & 7, code >> 3, 1 << square, _MAN_KEYS[code][square]
    position.men[ALL] ^= bit
    position.men[kind] ^= bit
    position.colours[colour] ^= bit
    position.key ^= key
    position.pawn_key ^= key if (kind == PAWN) | (kind == KING) else 0
    position.piece_keys[colour] ^= key if kind != PAWN else 0


@inline
def key_after(position: Position, origin: int, target: int) -> int:
    """Right for most moves, and known long before the move has been made. For prefetching."""
    mover = _MAN_KEYS[position.board[origin]]
    return position.key ^ SIDE_KEY ^ mover[origin] ^ mover[target] ^ _MAN_KEYS[position.board[target]][target]


@inline
def put(position: Position, code: int, square: int) -> None:
    _toggle(position, code, square)
    position.board[square] = code
    position.material_key += _MATERIAL_UNITS[code][square]


@inline
def lift(position: Position, square: int) -> None:
    code = position.board[square]
    _toggle(position, code, square)
    position.board[square] = 0
    position.material_key -= _MATERIAL_UNITS[code][square]


@inline
def attackers(position: Position, square: int, occupied: int) -> int:
    """The pieces of both colours that attack a square, if `occupied` were the occupied squares."""
    men = position.men
    pawns = PAWN_ATTACKS[1][square] & position.colours[0] | PAWN_ATTACKS[0][square] & position.colours[1]
    return (
        pawns & men[PAWN]
        | KNIGHT_ATTACKS[square] & men[KNIGHT]
        | KING_ATTACKS[square] & men[KING]
        | bishop_attacks(square, occupied) & (men[BISHOP] | men[QUEEN])
        | rook_attacks(square, occupied) & (men[ROOK] | men[QUEEN])
    )


@inline
def note_checks(position: Position) -> None:
    """Fill in `checkers` and `pinned` for the side to move."""
    men, side = position.men, position.side
    king, enemies = king_square(position, side), position.colours[side ^ 1]
    checkers = (PAWN_ATTACKS[side][king] & men[PAWN] | KNIGHT_ATTACKS[king] & men[KNIGHT]) & enemies
    pinned = 0
    sliders = (DIAGONALS[king] & (men[BISHOP] | men[QUEEN]) | STRAIGHTS[king] & (men[ROOK] | men[QUEEN])) & enemies
    while sliders:
        slider = lowest(sliders)
        sliders = without_lowest(sliders)
        shields = BETWEEN[king][slider] & men[ALL]
        checkers |= 0 if shields else 1 << slider
        pinned |= 0 if without_lowest(shields) else shields
    position.checkers = checkers
    position.pinned = pinned & ~enemies


@kernel
def en_passant_is_safe(position: Position, origin: int, target: int) -> bool:
    """Whether this capture leaves the mover's king out of check. Two pawns leave their squares, so pins don't say."""
    side, victim = position.side, 1 << (target ^ 8)
    occupied = position.men[ALL] ^ (1 << origin) ^ victim | (1 << target)
    return attackers(position, king_square(position, side), occupied) & position.colours[side ^ 1] & ~victim == 0


@kernel
def offer_en_passant(position: Position, square: int) -> None:
    """Record the square only if it can be captured on, so that equal positions have equal keys."""
    side = position.side
    captors = PAWN_ATTACKS[side ^ 1][square] & position.men[PAWN] & position.colours[side]
    while captors:
        if en_passant_is_safe(position, lowest(captors), square):
            position.en_passant = square
            position.key ^= EN_PASSANT_KEYS[square]
            return
        captors = without_lowest(captors)


@inline
def toggle_castling(position: Position, rooks: int) -> None:
    position.castling ^= rooks
    while rooks:
        position.key ^= CASTLING_KEYS[lowest(rooks)]
        rooks = without_lowest(rooks)


@entry
def refresh(position: Position, castling: int, en_passant: int) -> None:
    """Derive everything else from `board` and `side`."""
    for kind in range(7):
        position.men[kind] = 0
    for colour in range(2):
        position.colours[colour] = position.piece_keys[colour] = 0
    position.key = 0 if position.side == WHITE else SIDE_KEY
    position.pawn_key = position.material_key = position.castling = 0
    position.en_passant = NO_SQUARE
    for square in range(64):
        if position.board[square]:
            put(position, position.board[square], square)
    toggle_castling(position, castling)
    if en_passant != NO_SQUARE:
        offer_en_passant(position, en_passant)
    note_checks(position)


@inline
def is_dead(position: Position) -> bool:
    """Insufficient material: one minor piece at most, or only bishops that all stand on one colour."""
    men = position.men
    if men[PAWN] | men[ROOK] | men[QUEEN]:
        return False
    one_colour = (men[BISHOP] & DARK == 0) | (men[BISHOP] & ~DARK == 0)
    return (without_lowest(men[KNIGHT] | men[BISHOP]) == 0) | ((men[KNIGHT] == 0) & one_colour)
