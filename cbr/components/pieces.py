"""Good and bad posts for the pieces."""

from ..board.attacks import bishop_attacks
from ..board.squares import (
    ALL,
    BISHOP,
    CENTRE,
    CENTRE_FILES,
    DARK,
    FILE_A,
    FILE_H,
    KING,
    KNIGHT,
    LIGHT,
    OUR_HALF,
    PAWN,
    QUEEN,
    RANK_1,
    RANK_3,
    RANK_4,
    RANK_5,
    RANK_6,
    RANK_7,
    RANK_8,
    ROOK,
    WIDE_CENTRE,
    beside,
    fill_south,
    holds,
    north,
    south,
)
from ..native.primitives import lowest, popcount, without_lowest
from .accumulator import Accumulator, count, settle
from .material import PIECE_NAMES
from .registry import Component
from .view import View, king_of

_RIM = FILE_A | FILE_H

outposts = Component("outposts", "Knights and bishops on advanced squares from which no pawn can drive them.")
_POSTED = outposts.part("occupied", "outposts")
_KNIGHT_POSTED = outposts.terms("knight_supported")
_KNIGHT_ALONE = outposts.terms("knight_unsupported")
_BISHOP_POSTED = outposts.terms("bishop_supported")
_BISHOP_ALONE = outposts.terms("bishop_unsupported")
_PROSPECTS = outposts.part("prospects", "outposts within reach")
_KNIGHT_REACHES = outposts.terms("knight_can_reach")
_UNCHALLENGED = outposts.terms("no_minor_can_challenge")
outposts.part("cover", "minor pieces screened by pawns")
_BEHIND_PAWN = outposts.terms("minor_behind_own_pawn")
_SHIELDED = outposts.terms("minor_before_enemy_pawn")


@outposts.counts
def _outposts(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    posts = (RANK_4 | RANK_5 | RANK_6) & ~_RIM & ~them.pawn_reach
    supported = posts & us.attacks[PAWN]
    count(acc, _KNIGHT_POSTED, popcount(us.men[KNIGHT] & supported))
    count(acc, _KNIGHT_ALONE, popcount(us.men[KNIGHT] & (posts ^ supported)))
    count(acc, _BISHOP_POSTED, popcount(us.men[BISHOP] & supported))
    count(acc, _BISHOP_ALONE, popcount(us.men[BISHOP] & (posts ^ supported)))
    settle(view, acc, _POSTED)
    count(acc, _KNIGHT_REACHES, popcount(us.attacks[KNIGHT] & supported & ~us.men[ALL]))
    count(acc, _UNCHALLENGED, popcount(us.minors & supported & ~them.bishop_colour) * (them.men[KNIGHT] == 0))
    settle(view, acc, _PROSPECTS)
    count(acc, _BEHIND_PAWN, popcount(us.minors & south(us.men[PAWN])))
    count(acc, _SHIELDED, popcount(us.minors & south(them.men[PAWN])))


open_files = Component("open_files", "Rooks and queens on files with no pawn of their own in the way.")
_ROOKS = open_files.part("rooks", "open files for the rooks")
_ROOK_OPEN = open_files.terms("rook_open")
_ROOK_HALF_OPEN = open_files.terms("rook_half_open")
_ROOK_LOCKED_IN = open_files.terms("rook_behind_locked_pawn")
_ROOKS_DOUBLED = open_files.terms("rooks_doubled")
open_files.part("queen", "open files for the queen")
_QUEEN_OPEN = open_files.terms("queen_open")
_QUEEN_HALF_OPEN = open_files.terms("queen_half_open")


@open_files.counts
def _open_files(view: View, acc: Accumulator) -> None:
    us = view.us
    rooks = us.men[ROOK]
    count(acc, _ROOK_OPEN, popcount(rooks & view.open_files))
    count(acc, _ROOK_HALF_OPEN, popcount(rooks & us.half_open_files))
    count(acc, _ROOK_LOCKED_IN, popcount(rooks & fill_south(us.locked)))
    count(acc, _ROOKS_DOUBLED, popcount(rooks & fill_south(south(rooks)) & (view.open_files | us.half_open_files)))
    settle(view, acc, _ROOKS)
    count(acc, _QUEEN_OPEN, popcount(us.men[QUEEN] & view.open_files))
    count(acc, _QUEEN_HALF_OPEN, popcount(us.men[QUEEN] & us.half_open_files))


seventh_rank = Component("seventh_rank", "Rooks and queens on the seventh rank, confining the king or eating pawns.")
seventh_rank.part("", "the seventh rank")
_ROOK_CONFINES = seventh_rank.terms("rook_confines_king")
_ROOK_AMONG_PAWNS = seventh_rank.terms("rook_per_pawn")
_TWO_ON_SEVENTH = seventh_rank.terms("two_heavy_pieces")
_QUEEN_CONFINES = seventh_rank.terms("queen_confines_king")


@seventh_rank.counts
def _seventh_rank(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    if us.majors & RANK_7:
        rooks, confined = popcount(us.men[ROOK] & RANK_7), them.men[KING] & RANK_8 != 0
        count(acc, _ROOK_CONFINES, rooks * confined)
        count(acc, _ROOK_AMONG_PAWNS, rooks * popcount(them.men[PAWN] & RANK_7))
        count(acc, _TWO_ON_SEVENTH, popcount(us.majors & RANK_7) > 1)
        count(acc, _QUEEN_CONFINES, popcount(us.men[QUEEN] & RANK_7) * confined)


bishops = Component("good_bishops", "A bishop is good when its own pawns keep off its colour, and bad when they don't.")
_HEMMED = bishops.part("own_pawns", "pawns on the bishop's own colour")
_OWN_PAWNS = bishops.terms("own_pawns_on_colour_{}", range(7))
_BLOCKED_CENTRE = bishops.terms("blocked_central_pawn_on_colour")
_TARGETS = bishops.part("targets", "targets for the bishops")
_FIXED_TARGETS = bishops.terms("fixed_enemy_pawn_on_colour")
_ENEMY_PAWNS = bishops.terms("enemy_pawn_on_colour")
_DIAGONALS = bishops.part("diagonals", "open diagonals")
_LONG_DIAGONAL = bishops.terms("long_diagonal")
_BITING_GRANITE = bishops.terms("facing_supported_pawn")


@bishops.counts
def _bishops(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    men = us.men[BISHOP]
    while men:
        square = lowest(men)
        men = without_lowest(men)
        colour = LIGHT if holds(LIGHT, square) else DARK
        through_pieces = bishop_attacks(square, us.men[PAWN] | them.men[PAWN])
        count(acc, _OWN_PAWNS + min(popcount(us.men[PAWN] & colour), 6), 1)
        count(acc, _BLOCKED_CENTRE, popcount(us.men[PAWN] & colour & CENTRE_FILES & south(view.occupied)))
        settle(view, acc, _HEMMED)
        count(acc, _FIXED_TARGETS, popcount(them.locked & colour))
        count(acc, _ENEMY_PAWNS, popcount(them.men[PAWN] & colour))
        settle(view, acc, _TARGETS)
        count(acc, _LONG_DIAGONAL, popcount(through_pieces & CENTRE) > 1)
        count(acc, _BITING_GRANITE, popcount(through_pieces & them.men[PAWN] & them.attacks[PAWN]))
        settle(view, acc, _DIAGONALS)


weak_squares = Component("weak_squares", "Squares near home that no pawn can ever guard again.")
weak_squares.part("", "weak squares", slow=True)
_CENTRAL_HOLES = weak_squares.terms("central_hole")
_HOLES_HELD = weak_squares.terms("hole_under_enemy_pawn")
_KING_HOLES = weak_squares.terms("hole_near_king")
_WEAK_COLOUR = weak_squares.terms("hole_near_king_for_unopposed_bishop")


@weak_squares.counts_slowly
def _weak_squares(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    holes = (RANK_3 | RANK_4) & ~us.pawn_reach & ~us.men[PAWN]
    near_king = holes & (us.king_zone | north(us.king_zone))
    count(acc, _CENTRAL_HOLES, popcount(holes & WIDE_CENTRE))
    count(acc, _HOLES_HELD, popcount(holes & them.attacks[PAWN]))
    count(acc, _KING_HOLES, popcount(near_king))
    count(acc, _WEAK_COLOUR, popcount(near_king & them.bishop_colour & ~us.bishop_colour))


trapped_pieces = Component("trapped_pieces", "Pieces with no safe square to go to, above all in the enemy's camp.")
trapped_pieces.part("", "pieces short of squares")
_NO_ESCAPE = trapped_pieces.terms("{}_in_{}_half_with_{}_safe_squares", PIECE_NAMES, ("own", "enemy"), (0, 1))
_ROOK_BOXED = trapped_pieces.terms("rook_boxed_in_by_king")
_BISHOP_SHUT = trapped_pieces.terms("bishop_shut_in_on_rim")


@trapped_pieces.counts
def _trapped_pieces(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    unsafe = us.men[ALL] | them.attacks[PAWN] | them.attacks[ALL] & ~us.attacks_twice
    for index in range(view.piece_count):
        piece = view.pieces[index]
        exits = popcount(piece.attacks & ~unsafe)
        term = 4 * (piece.kind - KNIGHT) + 2 * holds(~OUR_HALF, piece.square) + (exits & 1)
        count(acc, _NO_ESCAPE + term, exits < 2)
    king = king_of(us)
    corner_side = ~((2 << king) - 1) if king & 7 > 3 else (1 << king) - 1
    boxed = us.men[ROOK] & RANK_1 & corner_side & ~(view.open_files | us.half_open_files)
    count(acc, _ROOK_BOXED, (king < 8) & (boxed != 0) & (view.position.castling & (RANK_1 << view.turned) == 0))
    barred = beside(north(them.men[PAWN] & them.attacks[PAWN]))
    count(acc, _BISHOP_SHUT, popcount(us.men[BISHOP] & _RIM & ~(OUR_HALF | RANK_5) & barred))
