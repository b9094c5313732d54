"""How freely a side's pieces move, and how much of the board they hold."""

from ..board.squares import (
    ALL,
    BISHOP,
    CENTRE,
    CENTRE_FILES,
    KING,
    KNIGHT,
    OUR_HALF,
    PAWN,
    QUEEN,
    RANK_1,
    RANK_2,
    RANK_3,
    ROOK,
    WIDE_CENTRE,
    fill_south,
    north,
    south,
)
from ..native import table
from ..native.primitives import popcount
from .accumulator import Accumulator, count, settle
from .material import PIECE_NAMES
from .registry import Component
from .view import View

mobility = Component("mobility", "How many useful squares each piece can move to.")
_BY_KIND = [
    (mobility.part(f"{name}s", f"the {name}s' mobility"), mobility.terms(name + "_{}", range(most + 1)))
    for name, most in zip(PIECE_NAMES, (8, 13, 14, 27), strict=True)
]
_KIND_LANES, _MOVES = _BY_KIND[0][0] - KNIGHT, table("mobility_terms", [0, 0, *(first for _, first in _BY_KIND)])
_INROADS = mobility.part("inroads", "safe moves into the enemy's half")
_FORWARD = mobility.terms("{}_safe_in_enemy_half", PIECE_NAMES) - KNIGHT
mobility.part("pawns", "spare pawn moves")
_PAWN_MOVES = mobility.terms("pawn_moves")


@mobility.counts
def _mobility(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    stuck_pawns = us.men[PAWN] & (south(view.occupied) | RANK_2 | RANK_3)
    useful = ~(stuck_pawns | us.men[KING] | them.attacks[PAWN])
    for index in range(view.piece_count):
        piece = view.pieces[index]
        count(acc, _MOVES[piece.kind] + popcount(piece.attacks & useful), 1)
        settle(view, acc, _KIND_LANES + piece.kind)
    inroads = ~(OUR_HALF | them.attacks[ALL] | us.men[ALL])
    for kind in range(KNIGHT, KING):
        count(acc, _FORWARD + kind, popcount(us.attacks[kind] & inroads))
    settle(view, acc, _INROADS)
    count(acc, _PAWN_MOVES, popcount(north(us.men[PAWN]) & ~view.occupied))


centre_control = Component("centre_control", "Attacks on the four central squares and the ring around them.")
centre_control.part("", "control of the centre")
_CENTRE_BY_PAWNS = centre_control.terms("by_pawns")
_CENTRE_BY_MINORS = centre_control.terms("by_minors")
_CENTRE_TWICE = centre_control.terms("twice")
_CENTRE_RING = centre_control.terms("ring")
_CENTRE_BY_ANY = centre_control.terms("by_any")


@centre_control.counts
def _centre_control(view: View, acc: Accumulator) -> None:
    attacks = view.us.attacks
    count(acc, _CENTRE_BY_PAWNS, popcount(attacks[PAWN] & CENTRE))
    count(acc, _CENTRE_BY_MINORS, popcount((attacks[KNIGHT] | attacks[BISHOP]) & CENTRE))
    count(acc, _CENTRE_TWICE, popcount(view.us.attacks_twice & CENTRE))
    count(acc, _CENTRE_RING, popcount(attacks[ALL] & WIDE_CENTRE & ~CENTRE))
    count(acc, _CENTRE_BY_ANY, popcount(attacks[ALL] & CENTRE))


square_control = Component("square_control", "Squares that one side holds more firmly than the other.")
_HELD = square_control.part("held", "firmly held squares")
_HELD_AT_HOME = square_control.terms("held_in_own_half")
_HELD_ABROAD = square_control.terms("held_in_enemy_half")
_REACHED = square_control.part("reached", "the number of squares attacked")
_CONTESTED = square_control.terms("contested")
_ATTACKED = square_control.terms("attacked")
square_control.part("round_king", "control round the enemy king")
_ROUND_KING = square_control.terms("attacked_round_enemy_king")


@square_control.counts
def _square_control(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    held = us.attacks[ALL] & ~them.attacks[ALL] | us.attacks_twice & ~them.attacks_twice & ~them.attacks[PAWN]
    firmly_theirs = them.attacks[PAWN] | them.attacks_twice & ~us.attacks_twice
    count(acc, _HELD_AT_HOME, popcount(held & OUR_HALF))
    count(acc, _HELD_ABROAD, popcount(held & ~OUR_HALF))
    settle(view, acc, _HELD)
    count(acc, _CONTESTED, popcount(us.attacks[ALL] & them.attacks[ALL] & ~firmly_theirs))
    count(acc, _ATTACKED, popcount(us.attacks[ALL]))
    settle(view, acc, _REACHED)
    count(acc, _ROUND_KING, popcount(us.attacks[ALL] & them.king_zone))


space = Component("space", "Safe room behind the pawns, which matters more the more pieces need it.")
space.part("", "space")
_ROOM = space.terms("central_room_per_piece")
_BEHIND_PAWNS = space.terms("behind_pawns_per_piece")
_ADVANCED_LOCKS = space.terms("locked_pawn_in_enemy_half")


@space.counts
def _space(view: View, acc: Accumulator) -> None:
    us = view.us
    room = CENTRE_FILES & OUR_HALF & ~RANK_1 & ~us.men[PAWN] & ~view.them.attacks[PAWN]
    sheltered = room & fill_south(us.men[PAWN]) & ~view.them.attacks[ALL]
    count(acc, _ROOM, popcount(room) * view.piece_count)
    count(acc, _BEHIND_PAWNS, popcount(sheltered) * view.piece_count)
    count(acc, _ADVANCED_LOCKS, popcount(us.locked & ~OUR_HALF))


development = Component("development", "Getting the pieces out, joining the rooks and keeping the right to castle.")
_PIECES_OUT = development.part("pieces", "development")
_MINORS_AT_HOME = development.terms("minors_at_home_{}", range(5))
_EARLY_QUEEN = development.terms("queen_out_per_minor_at_home")
_ROOKS_JOINED = development.terms("rooks_joined")
development.part("castling", "the right to castle")
_CASTLING_RIGHTS = development.terms("castling_rights_{}", range(3))


@development.counts
def _development(view: View, acc: Accumulator) -> None:
    us = view.us
    at_home = min(popcount(us.minors & RANK_1), 4)
    count(acc, _MINORS_AT_HOME + at_home, 1)
    count(acc, _EARLY_QUEEN, at_home * (us.men[QUEEN] & ~(RANK_1 | RANK_2) != 0))
    count(acc, _ROOKS_JOINED, us.attacks[ROOK] & us.men[ROOK] != 0)
    settle(view, acc, _PIECES_OUT)
    count(acc, _CASTLING_RIGHTS + popcount(view.position.castling & (RANK_1 << view.turned)), 1)


tempo = Component("tempo", "Having the move.")
tempo.part("", "having the move")
_TO_MOVE = tempo.terms("to_move")


@tempo.counts
def _tempo(view: View, acc: Accumulator) -> None:
    count(acc, _TO_MOVE, view.to_move)
