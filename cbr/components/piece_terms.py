"""One piece's own terms, which the function of a case about it weighs.

It has 32: sixteen *flags*, each 1 if some set of squares meets a region round it, and two groups of eight *counts*.
Except for a pawn, the first eight count squares that it attacks. The rest describe the whole position.
Each group is one vector.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from ..board.squares import ALL, BISHOP, KING, KNIGHT, OUR_HALF, PAWN, QUEEN, QUEENSIDE, ROOK
from ..native import I16, Array, Struct, in_turn, inline, struct, table
from ..native.primitives import MASK_ORDER, popcounts, words
from .regions import region_masks
from .square_sets import SETS
from .view import View

LANES = 16
Lanes = Annotated[Array[I16], LANES]
COUNTS = LANES // 2
MAN_TERMS = LANES + 2 * COUNTS
BONUS_TERM = LANES + COUNTS
MAN_UNIT = 10  # of these make a centipawn in the weights of a case about one piece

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
assert len(PAWN_TERMS) == len(PIECE_TERMS) == MAN_TERMS and PIECE_TERMS[BONUS_TERM] == "bonus"

FLAG_MASKS = table(
    "flag_masks",
    [
        np.transpose([region_masks(region)[kind] for _, region in flags.values()])[:, MASK_ORDER]
        for kind, flags in enumerate([_PAWN_FLAGS] * KNIGHT + [_PIECE_FLAGS] * (KING - PAWN))
    ],
)
"""By kind and square, for `intersect`."""


def terms_of(kind: int) -> tuple[str, ...]:
    return PAWN_TERMS if kind == PAWN else PIECE_TERMS


@struct
class Surroundings(Struct):
    """What the terms of all one side's pieces have in common."""

    pawn_sets: Annotated[Array[int], LANES]
    piece_sets: Annotated[Array[int], LANES]
    targets: Annotated[Array[int], COUNTS]  # the sets in which a piece's attacks are counted
    counted: Annotated[Array[int], COUNTS]
    pawn_context: Lanes  # eight counts, twice over
    context: Lanes


def _gather_flag(flag: int) -> Callable[[View, Surroundings], None]:
    for_pawns, for_pieces = (SETS[list(flags.values())[flag][0]] for flags in (_PAWN_FLAGS, _PIECE_FLAGS))

    @inline
    def gather(view: View, around: Surroundings) -> None:
        around.pawn_sets[flag], around.piece_sets[flag] = words(view)[for_pawns], words(view)[for_pieces]

    return gather


_gather_flags = in_turn([_gather_flag(flag) for flag in range(LANES)])


@inline
def gather_surroundings(view: View, around: Surroundings) -> None:
    us, them, targets, counted = view.us, view.them, around.targets, around.counted
    _gather_flags(view, around)
    targets[0], targets[1] = ~(us.men[ALL] | them.attacks[ALL]), ~OUR_HALF
    targets[2], targets[3], targets[4], targets[5] = them.king_zone, us.king_zone, them.men[PAWN], them.pieces
    targets[6], targets[7] = them.men[ALL] & ~them.attacks[ALL], us.men[ALL]
    counted[0], counted[1], counted[2], counted[3] = us.men[KNIGHT], us.men[BISHOP], us.men[ROOK], them.men[KNIGHT]
    counted[4], counted[5] = them.men[KING] & QUEENSIDE, us.men[KING] & QUEENSIDE
    counted[6], counted[7] = us.passed, them.passed
    popcounts(around.pawn_context, counted, -1)
    counted[0], counted[1], counted[2], counted[3] = 1, view.to_move, us.men[QUEEN], them.men[QUEEN]
    counted[4], counted[5], counted[6], counted[7] = us.men[PAWN], them.men[PAWN], them.minors, them.men[ROOK]
    popcounts(around.context, counted, -1)
