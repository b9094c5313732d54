"""Winning a won ending, and knowing a drawn one."""

from ..board.squares import (
    BISHOP,
    DARK,
    DISTANCE,
    FILE_A,
    FILE_H,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    QUEENSIDE,
    ROOK,
    beside,
    fill_north,
    from_edge,
    holds,
    north,
)
from ..native import inline
from ..native.primitives import lowest, popcount
from .accumulator import Accumulator, count
from .registry import Component
from .view import View, has_opposite_bishops, king_of, piece_material

# A won position is won whatever these weights are, so labelled positions cannot teach them.
lone_king = Component("lone_king", "Driving a bare king to the edge, or to the bishop's corner, and closing in.")
lone_king.part("", "driving a bare king", slow=True)
_CAN_MATE = lone_king.terms("mating_material", fixed=(300, 300))
_TO_EDGE = lone_king.terms("toward_edge", fixed=(60, 60))
_TO_CORNER = lone_king.terms("toward_bishop_corner", fixed=(350, 350))
_CLOSING = lone_king.terms("kings_close", fixed=(70, 70))
_KNIGHT_CLOSING = lone_king.terms("knight_close", fixed=(20, 20))


@lone_king.counts_slowly
def _lone_king(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    if them.pieces | them.men[PAWN]:
        return
    if us.majors != 0 or us.bishop_colour == -1 or (us.men[BISHOP] != 0 and us.men[KNIGHT] != 0):
        file, rank = king_of(them) & 7, king_of(them) >> 3
        count(acc, _CAN_MATE, 1)
        count(acc, _CLOSING, 7 - DISTANCE[king_of(us)][king_of(them)])
        if us.majors != 0 or us.bishop_colour == -1:
            count(acc, _TO_EDGE, 6 - from_edge(file) - from_edge(rank))
        else:
            count(acc, _KNIGHT_CLOSING, 7 - DISTANCE[lowest(us.men[KNIGHT])][king_of(them)])
            count(acc, _TO_CORNER, abs(7 - rank - file) if us.bishop_colour == DARK else abs(rank - file))


drawishness = Component(
    "drawishness", "Endings that are hard to win. Its weights are percentages taken off the leading side's score."
)
drawishness.part("", "the difficulty of winning", slow=True)
_CANNOT_MATE = drawishness.terms("cannot_mate", fixed=(100, 100))
_PAWNS_LEFT = drawishness.terms("pawns_left_{}", range(7))
_NO_PAWNS_SMALL_LEAD = drawishness.terms("no_pawns_and_{}", ("no_more_pieces", "exchange_up", "minor_up"))
_LAST_PAWN = drawishness.terms("last_pawn_can_be_taken_by_minor")
_ONE_WING = drawishness.terms("pawns_on_one_wing")
_NO_PASSER = drawishness.terms("no_passed_pawn")
_LOCKED = drawishness.terms("locked_pawn")
_KING_IN_FRONT = drawishness.terms("king_in_front_of_last_pawn")
_WRONG_ROOK_PAWN = drawishness.terms("rook_pawn_with_king_in_corner")
_BISHOPS_ALONE = drawishness.terms("opposite_bishops_alone")
_BISHOPS_PASSER = drawishness.terms("opposite_bishops_alone_per_passed_pawn")
_BISHOPS_WITH_PIECES = drawishness.terms("opposite_bishops_with_pieces")
_ROOK_ENDING = drawishness.terms("rook_ending")
_QUEEN_ENDING = drawishness.terms("queen_ending")
_PAWN_ENDING = drawishness.terms("pawn_ending")


@inline
def _count_few_pawns(view: View, acc: Accumulator, lead: int) -> None:
    us, them = view.us, view.them
    pawns = us.men[PAWN]
    if pawns == 0:
        two_knights = us.pieces == us.men[KNIGHT] and popcount(us.pieces) == 2 and them.men[PAWN] == 0
        if piece_material(us) <= 3 or two_knights:
            count(acc, _CANNOT_MATE, 1)
        elif lead <= 3:
            count(acc, _NO_PAWNS_SMALL_LEAD + max(lead - 1, 0), 1)
    elif popcount(pawns) == 1:
        count(acc, _LAST_PAWN, (lead <= 1) & (them.minors != 0))
        path = fill_north(north(pawns))
        count(acc, _KING_IN_FRONT, (lead <= 0) & ((path | beside(path)) & them.men[KING] != 0))


@drawishness.counts_slowly
def _drawishness(view: View, acc: Accumulator) -> None:
    """Each side counts what would hinder it if it led. Only the leader's count is used."""
    us, them = view.us, view.them
    pawns, all_pawns, pieces = us.men[PAWN], us.men[PAWN] | them.men[PAWN], us.pieces | them.pieces
    lead = piece_material(us) - piece_material(them)
    if popcount(pawns) < 2:
        _count_few_pawns(view, acc, lead)
    if pawns != 0 and us.pieces == us.men[BISHOP] and (pawns & ~FILE_A == 0 or pawns & ~FILE_H == 0):
        corner = 56 if pawns & FILE_A else 63
        count(acc, _WRONG_ROOK_PAWN, (DISTANCE[king_of(them)][corner] <= 1) & (holds(us.bishop_colour, corner) == 0))
    if lead > 3:
        return
    count(acc, _PAWNS_LEFT + min(popcount(pawns), 6), 1)
    count(acc, _ONE_WING, (all_pawns & QUEENSIDE == 0) | (all_pawns & ~QUEENSIDE == 0))
    count(acc, _NO_PASSER, us.passed == 0)
    count(acc, _LOCKED, popcount(us.locked))
    if has_opposite_bishops(view):
        alone = popcount(pieces) == 2
        count(acc, _BISHOPS_ALONE if alone else _BISHOPS_WITH_PIECES, 1)
        count(acc, _BISHOPS_PASSER, alone * popcount(us.passed))
    if lead == 0 and popcount(pieces) <= 2:
        count(acc, _ROOK_ENDING, us.men[ROOK] != 0)
        count(acc, _QUEEN_ENDING, us.men[QUEEN] != 0)
        count(acc, _PAWN_ENDING, pieces == 0)
