"""What a side has, and where it stands."""

from ..board.squares import BISHOP, KIND_NAMES, KING, KNIGHT, PAWN, QUEEN, ROOK
from ..native.primitives import lowest, popcount, without_lowest
from .accumulator import Accumulator, count, settle
from .registry import Component
from .view import View, king_of

SQUARE_NAMES = [file + rank for rank in "12345678" for file in "abcdefgh"]
PIECE_NAMES = KIND_NAMES[KNIGHT:KING]

material = Component("material", "What the pawns and pieces are worth in themselves.")
_BY_KIND = [(material.part(name, f"the {name}s", slow=True), material.terms(name)) for name in KIND_NAMES[PAWN:KING]]
_KIND_LANES, _MEN = (first - PAWN for first in _BY_KIND[0])


@material.counts_slowly
def _material(view: View, acc: Accumulator) -> None:
    for kind in range(PAWN, KING):
        count(acc, _MEN + kind, popcount(view.us.men[kind]))
        settle(view, acc, _KIND_LANES + kind)


imbalance = Component("imbalance", "How a piece's worth depends on its company: knights like pawns, rooks open space.")
imbalance.part("", "the mix of pieces", slow=True)
_WITH_PAWNS = imbalance.terms("{}_per_own_pawn", PIECE_NAMES) - KNIGHT
_AGAINST_PAWNS = imbalance.terms("{}_per_enemy_pawn", PIECE_NAMES) - KNIGHT
_PAWN_COUNT = imbalance.terms("pawns_{}", range(9))
_KNIGHT_PAIR = imbalance.terms("knight_pair")
_ROOK_PAIR = imbalance.terms("rook_pair")
_QUEEN_WITH_ROOKS = imbalance.terms("queen_per_own_rook")
_QUEEN_WITH_KNIGHTS = imbalance.terms("queen_per_own_knight")
_QUEEN_AGAINST_MINORS = imbalance.terms("queen_per_enemy_minor")
_QUEEN_AGAINST_ROOKS = imbalance.terms("queen_per_enemy_rook")
_ROOK_AGAINST_MINORS = imbalance.terms("rook_per_enemy_minor")
_HAS_QUEEN = imbalance.terms("has_queen")
_MORE_PIECES = imbalance.terms("more_pieces")
_ONLY_SIDE_WITH_PIECES = imbalance.terms("only_side_with_pieces")


@imbalance.counts_slowly
def _imbalance(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    pawns, queens, rooks = popcount(us.men[PAWN]), popcount(us.men[QUEEN]), popcount(us.men[ROOK])
    # Counted from five pawns and two minor pieces, so that `material` keeps the usual values.
    for kind in range(KNIGHT, KING):
        count(acc, _WITH_PAWNS + kind, popcount(us.men[kind]) * (pawns - 5))
        count(acc, _AGAINST_PAWNS + kind, popcount(us.men[kind]) * (popcount(them.men[PAWN]) - 5))
    count(acc, _PAWN_COUNT + pawns, 1)
    count(acc, _KNIGHT_PAIR, popcount(us.men[KNIGHT]) > 1)
    count(acc, _ROOK_PAIR, rooks > 1)
    count(acc, _QUEEN_WITH_ROOKS, queens * (rooks - 1))
    count(acc, _QUEEN_WITH_KNIGHTS, queens * (popcount(us.men[KNIGHT]) - 1))
    count(acc, _QUEEN_AGAINST_MINORS, queens * (popcount(them.minors) - 2))
    count(acc, _QUEEN_AGAINST_ROOKS, queens * (popcount(them.men[ROOK]) - 1))
    count(acc, _ROOK_AGAINST_MINORS, rooks * (popcount(them.minors) - 2))
    count(acc, _HAS_QUEEN, queens > 0)
    count(acc, _MORE_PIECES, popcount(us.pieces) > popcount(them.pieces))
    count(acc, _ONLY_SIDE_WITH_PIECES, (us.pieces != 0) & (them.pieces == 0))


bishop_pair = Component("bishop_pair", "Two bishops cover both colours, and gain as the position opens.")
bishop_pair.part("", "the bishop pair", slow=True)
_PAIR = bishop_pair.terms("pair")
_PAIR_LOCKED = bishop_pair.terms("per_locked_pawn")
_PAIR_UNOPPOSED = bishop_pair.terms("no_enemy_bishop")


@bishop_pair.counts_slowly
def _bishop_pair(view: View, acc: Accumulator) -> None:
    pair = view.us.bishop_colour == -1
    count(acc, _PAIR, pair)
    count(acc, _PAIR_LOCKED, pair * popcount(view.us.locked))
    count(acc, _PAIR_UNOPPOSED, pair & (view.them.men[BISHOP] == 0))


placement = Component("placement", "How well each piece stands on its square, whatever is around it.")
_OF_PAWNS = placement.part("pawns", "the pawns' squares", slow=True)
_PAWN_SQUARES = placement.terms("pawn_{}", SQUARE_NAMES[8:56]) - 8
placement.part("pieces", "the pieces' squares")
_PIECE_SQUARES = placement.terms("{}_{}", PIECE_NAMES, SQUARE_NAMES) - 64 * KNIGHT
placement.part("king", "the king's square", slow=True)
_KING_SQUARES = placement.terms("king_{}", SQUARE_NAMES)


@placement.counts_slowly
def _pawns_and_king(view: View, acc: Accumulator) -> None:
    pawns = view.us.men[PAWN]
    while pawns:
        count(acc, _PAWN_SQUARES + lowest(pawns), 1)
        pawns = without_lowest(pawns)
    settle(view, acc, _OF_PAWNS)
    count(acc, _KING_SQUARES + king_of(view.us), 1)


@placement.counts
def _pieces(view: View, acc: Accumulator) -> None:
    for index in range(view.piece_count):
        count(acc, _PIECE_SQUARES + 64 * view.pieces[index].kind + view.pieces[index].square, 1)
