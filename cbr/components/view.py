"""A position as one side sees it, on a board where that side is White.

Components and features read only views. They are therefore written once, for White, and cannot favour a colour.
"""

from typing import Annotated

from ..board.attacks import KING_ATTACKS, KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from ..board.position import Position
from ..board.squares import (
    ALL,
    BISHOP,
    DARK,
    KING,
    KNIGHT,
    LIGHT,
    PAWN,
    QUEEN,
    RANK_1,
    ROOK,
    beside,
    east,
    fill_north,
    fill_south,
    north,
    south,
    west,
    whole_files,
)
from ..native import Array, Ref, Struct, inline, kernel, struct, table
from ..native.primitives import flip, lowest, popcount, without_lowest, words

MAX_TERMS = 1024
MAX_COMPONENTS = 30
MAX_SUBJECTS = 16
FULL_PHASE = 24
FAST_LANES, SLOW_LANES = 48, 32  # for the sums of the components' parts, the fast ones first
LANES = FAST_LANES + SLOW_LANES

Weights = Annotated[Array[int], MAX_TERMS]


@struct
class Army(Struct):
    """Sets of squares, and nothing else, so that an army can be turned round word by word."""

    men: Annotated[Array[int], 7]  # by kind
    attacks: Annotated[Array[int], 7]  # by the attacker's kind
    attacks_twice: int
    minors: int
    majors: int
    pieces: int  # neither pawns nor the king
    bishop_colour: int  # the squares that the bishops could ever reach
    king_zone: int
    pawn_reach: int  # what the pawns attack now or could after advancing
    passed: int
    isolated: int
    doubled: int  # pawns with a fellow behind them
    backward: int
    locked: int  # pawns with an enemy pawn straight ahead
    half_open_files: int  # the whole of each file with only enemy pawns


@struct
class Piece(Struct):
    kind: int
    square: int
    attacks: int


@struct
class View(Struct):
    us: Army
    them: Army
    everywhere: int
    occupied: int
    open_files: int
    to_move: int  # 1 if it is our turn
    turned: int  # exclusive-or a square with this to find it on the real board
    phase: int  # `FULL_PHASE` with all the pieces on, 0 with none
    phase_bits: int  # that many bits, so that the phase is counted like any other feature
    own: int  # 1 if the engine is playing our side
    nowhere: int
    position: Ref[Position]
    parts: Annotated[Array[int], LANES]  # each part's weighted terms
    piece_count: int
    pieces: Annotated[Array[Piece], 16]  # ours other than pawns; the king comes last, and `piece_count` leaves it out
    readings: Annotated[Array[int], MAX_SUBJECTS]  # see `questions/`; filled only when a tree is to be walked
    piece: int  # `64 * kind + square` of the piece whose cases are being sought


def _zone(square: int) -> int:
    centre = min(max(square // 8, 1), 6) * 8 + min(max(square % 8, 1), 6)
    return KING_ATTACKS[centre] | (1 << centre)


_KING_ZONES = table("king_zones", [_zone(square) for square in range(64)])


@inline
def king_of(army: Army) -> int:
    return lowest(army.men[KING])


@inline
def kind_on(view: View, square: int) -> int:
    return view.position.board[square ^ view.turned] & 7


@inline
def _add_piece(view: View, kind: int, square: int, attacks: int) -> None:
    piece, us = view.pieces[view.piece_count], view.us
    piece.kind, piece.square, piece.attacks = kind, square, attacks
    view.piece_count += 1
    us.attacks_twice |= us.attacks[ALL] & attacks
    us.attacks[ALL] |= attacks
    us.attacks[kind] |= attacks


@inline
def _view_pawns(view: View, enemy_pawns: int) -> None:
    us = view.us
    pawns = us.men[PAWN]
    advance, enemy_path = fill_north(north(pawns)), fill_south(south(enemy_pawns))
    files, enemy_files = whole_files(pawns), whole_files(enemy_pawns)
    us.pawn_reach = beside(advance)
    us.passed = pawns & ~(enemy_path | beside(enemy_path) | fill_south(south(pawns)))
    us.isolated = pawns & ~beside(files)
    us.doubled = pawns & advance
    us.backward = pawns & ~us.isolated & south(~us.pawn_reach & (enemy_pawns | beside(south(enemy_pawns))))
    us.locked = pawns & south(enemy_pawns)
    us.half_open_files = enemy_files & ~files
    view.open_files = ~(files | enemy_files)


@inline
def _view_attacks(view: View) -> None:
    """Sliders see through their own heavy pieces, since a battery bears on the same squares."""
    us, king = view.us, king_of(view.us)
    eastward, westward = east(north(us.men[PAWN])), west(north(us.men[PAWN]))
    us.attacks[PAWN] = eastward | westward
    us.attacks[KNIGHT] = us.attacks[BISHOP] = us.attacks[ROOK] = us.attacks[QUEEN] = 0
    us.attacks[KING] = KING_ATTACKS[king]
    us.attacks[ALL] = us.attacks[PAWN] | us.attacks[KING]
    us.attacks_twice = eastward & westward | us.attacks[PAWN] & us.attacks[KING]
    us.king_zone = _KING_ZONES[king]
    view.piece_count = 0
    men = us.men[KNIGHT]
    while men:
        _add_piece(view, KNIGHT, lowest(men), KNIGHT_ATTACKS[lowest(men)])
        men = without_lowest(men)
    men = us.men[BISHOP]
    while men:
        _add_piece(view, BISHOP, lowest(men), bishop_attacks(lowest(men), view.occupied ^ us.men[QUEEN]))
        men = without_lowest(men)
    men = us.men[ROOK]
    while men:
        _add_piece(view, ROOK, lowest(men), rook_attacks(lowest(men), view.occupied ^ us.majors))
        men = without_lowest(men)
    men = us.men[QUEEN]
    while men:
        square = lowest(men)
        _add_piece(view, QUEEN, square, bishop_attacks(square, view.occupied) | rook_attacks(square, view.occupied))
        men = without_lowest(men)
    last = view.pieces[view.piece_count]
    last.kind, last.square, last.attacks = KING, king, us.attacks[KING]


@inline
def _upright(squares: int, colour: int) -> int:
    return flip(squares) if colour else squares


@kernel
def build_view(view: View, position: Position, colour: int) -> None:
    """Fill in all of a view but `them`."""
    us, men = view.us, position.men
    view.position = position
    view.turned = 56 * colour
    view.to_move = position.side == colour
    view.everywhere = -1
    view.occupied = _upright(men[ALL], colour)
    view.phase = min(
        popcount(men[KNIGHT] | men[BISHOP]) + 2 * popcount(men[ROOK]) + 4 * popcount(men[QUEEN]), FULL_PHASE
    )
    view.phase_bits = (1 << view.phase) - 1
    for kind in range(7):
        us.men[kind] = _upright(men[kind] & position.colours[colour], colour)
    us.minors = us.men[KNIGHT] | us.men[BISHOP]
    us.majors = us.men[ROOK] | us.men[QUEEN]
    us.pieces = us.minors | us.majors
    us.bishop_colour = (LIGHT if us.men[BISHOP] & LIGHT else 0) | (DARK if us.men[BISHOP] & DARK else 0)
    _view_pawns(view, _upright(men[PAWN] & position.colours[colour ^ 1], colour))
    _view_attacks(view)


@inline
def mirror_opponent(view: View, opponent: View) -> None:
    """Fill in `view.them` from the opponent's `us`, turned upside down."""
    source, target = words(opponent.us), words(view.them)
    for index in range(len(source)):
        target[index] = flip(source[index])


@inline
def piece_material(army: Army) -> int:
    """Count the pieces in pawns: 3 for a minor piece, 5 for a rook, 9 for a queen."""
    return 3 * popcount(army.minors) + 5 * popcount(army.men[ROOK]) + 9 * popcount(army.men[QUEEN])


@inline
def has_opposite_bishops(view: View) -> bool:
    ours, theirs = view.us.bishop_colour, view.them.bishop_colour
    return (ours != 0) & (theirs != 0) & (ours & theirs == 0)


@inline
def file_count(files: int) -> int:
    return popcount(files & RANK_1)
