"""One piece's own terms, which the function of a case about it weighs.

It has 32: sixteen *flags*, each 1 if some set of squares meets a region round it, and two groups of eight *counts*.
Except for a pawn, the first eight count squares that it attacks. The rest describe the whole position.
"""

from typing import Annotated

import numpy as np

from ..board.squares import ALL, BISHOP, KING, KNIGHT, OUR_HALF, PAWN, QUEEN, QUEENSIDE, ROOK
from ..native import Array, Struct, inline, struct, table
from ..native.primitives import popcount, words
from .regions import region_masks
from .square_sets import SETS
from .view import View

PIECE_TERM_COUNT = 32
PIECE_UNIT = 10  # of these make a centipawn in the weights of a case about one piece
Counts = Annotated[Array[int], PIECE_TERM_COUNT]

# Each flag's permanent name, its set and its region.
_PAWN_FLAGS = {
    "blocked_by_own_man": ("us.men", "ahead"),
    "blocked_by_their_piece": ("them.pieces", "ahead"),
    "attacked": ("them.attacks", "here"),
    "defended": ("us.attacks", "here"),
    "next_square_attacked": ("them.attacks", "ahead"),
    "next_square_defended": ("us.attacks", "ahead"),
    "next_to_our_king": ("us.king", "adjacent"),
    "near_our_king": ("us.king", "near"),
    "on_our_kings_wing": ("us.king", "wing"),
    "near_their_king": ("them.king", "near"),
    "within_three_of_their_king": ("them.king", "within_three"),
    "on_their_kings_wing": ("them.king", "wing"),
    "our_heavy_piece_on_file": ("us.majors", "file"),
    "their_heavy_piece_on_file": ("them.majors", "file"),
    "on_our_bishops_colour": ("us.bishops", "colour"),
    "on_their_bishops_colour": ("them.bishops", "colour"),
}
_PIECE_FLAGS = {
    "held_by_pawn": ("us.pawn_attacks", "here"),
    "defended": ("us.attacks", "here"),
    "attacked": ("them.attacks", "here"),
    "pawn_can_attack": ("them.pawn_reach", "here"),
    "near_their_king": ("them.king", "near"),
    "within_three_of_their_king": ("them.king", "within_three"),
    "near_our_king": ("us.king", "near"),
    "behind_our_pawn": ("us.pawns", "front"),
    "facing_their_pawn": ("them.pawns", "front"),
    "in_line_with_their_king": ("them.king", "lines"),
    "in_line_with_their_queen": ("them.queens", "lines"),
    "on_their_bishops_colour": ("them.bishops", "colour"),
    "our_passed_pawn_on_wing": ("us.passed_pawns", "wing"),
    "their_passed_pawn_on_wing": ("them.passed_pawns", "wing"),
    "their_piece_near": ("them.pieces", "near"),
    "their_heavy_piece_on_file": ("them.majors", "file"),
}
_ATTACK_COUNTS = (
    *("safe_moves", "squares_in_their_half", "squares_round_their_king", "squares_round_our_king"),
    *("pawns_attacked", "pieces_attacked", "loose_men_attacked", "men_defended"),
)
_PAWN_CONTEXT = (
    *("our_knights", "our_bishops", "our_rooks", "their_knights"),
    *("their_king_on_queenside", "our_king_on_queenside", "our_passed_pawns", "their_passed_pawns"),
)
_CONTEXT = (
    "bonus",
    "our_move",
    "our_queens",
    "their_queens",
    "our_pawns",
    "their_pawns",
    "their_minors",
    "their_rooks",
)
PAWN_TERMS = (*_PAWN_FLAGS, *_PAWN_CONTEXT, *_CONTEXT)
PIECE_TERMS = (*_PIECE_FLAGS, *_ATTACK_COUNTS, *_CONTEXT)
assert len(PAWN_TERMS) == len(PIECE_TERMS) == PIECE_TERM_COUNT

_FLAGS = [list(flags.values()) for flags in [_PAWN_FLAGS] * KNIGHT + [_PIECE_FLAGS] * (KING - PAWN)]  # by kind
_FLAG_SETS = table("flag_sets", [[SETS[name] for name, _ in flags] for flags in _FLAGS])
_FLAG_MASKS = table(
    "flag_masks", [np.transpose([region_masks(region)[kind] for _, region in own]) for kind, own in enumerate(_FLAGS)]
)


def terms_of(kind: int) -> tuple[str, ...]:
    return PAWN_TERMS if kind == PAWN else PIECE_TERMS


@struct
class PieceCounts(Struct):
    counts: Counts


@inline
def count_piece_terms(view: View, kind: int, square: int, attacks: int, counts: Counts) -> None:
    """Each count is first written as the set of squares to be counted, in the order of the terms' names."""
    us, them = view.us, view.them
    for flag in range(16):
        counts[flag] = words(view)[_FLAG_SETS[kind][flag]] & _FLAG_MASKS[kind][square][flag] != 0
    if kind == PAWN:
        counts[16], counts[17], counts[18], counts[19] = us.men[KNIGHT], us.men[BISHOP], us.men[ROOK], them.men[KNIGHT]
        counts[20], counts[21] = them.men[KING] & QUEENSIDE, us.men[KING] & QUEENSIDE
        counts[22], counts[23] = us.passed, them.passed
    else:
        counts[16], counts[17] = attacks & ~(us.men[ALL] | them.attacks[ALL]), attacks & ~OUR_HALF
        counts[18], counts[19] = attacks & them.king_zone, attacks & us.king_zone
        counts[20], counts[21] = attacks & them.men[PAWN], attacks & them.pieces
        counts[22], counts[23] = attacks & them.men[ALL] & ~them.attacks[ALL], attacks & us.men[ALL]
    counts[24], counts[25], counts[26], counts[27] = 1, view.to_move, us.men[QUEEN], them.men[QUEEN]
    counts[28], counts[29], counts[30], counts[31] = us.men[PAWN], them.men[PAWN], them.minors, them.men[ROOK]
    for term in range(16, PIECE_TERM_COUNT):
        counts[term] = popcount(counts[term])
