"""Pieces under attack, pieces defended, and pins."""

from ..board.attacks import BETWEEN, DIAGONALS, KNIGHT_ATTACKS, STRAIGHTS, bishop_attacks, rook_attacks
from ..board.squares import (
    ALL,
    BISHOP,
    DISTANCE,
    KIND_NAMES,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    RANK_3,
    ROOK,
    beside,
    holds,
    north,
)
from ..native import inline
from ..native.primitives import lowest, popcount, without_lowest
from .accumulator import Accumulator, count, settle
from .registry import Component
from .view import View, kind_on, king_of

attacks = Component(
    "piece_attacks", "Enemy pieces that we attack, or can attack next move, and how well they are held."
)
_THREATS = attacks.part("threats", "attacks on pieces and pawns")
_THREAT = attacks.terms(
    "{}_on_{}_{}", KIND_NAMES[PAWN:], ("held", "loose"), KIND_NAMES[PAWN:KING]
) - 10 * PAWN - PAWN  # fmt: skip
_EN_PRISE = attacks.part("en_prise", "threats to win a piece")
_WAITING = attacks.terms("piece_must_be_saved")
_TWO_THREATS = attacks.terms("two_pieces_must_be_saved")
_CAN_TAKE = attacks.terms("piece_can_be_won")
_KICKS = attacks.part("pawn_pushes", "pawn pushes that hit a piece")
_PAWN_PUSH = attacks.terms("pawn_push_hits_piece")
attacks.part("on_queen", "chances to harass the queen")
_KNIGHT_NEXT = attacks.terms("knight_can_hit_queen")
_SLIDER_NEXT = attacks.terms("slider_can_hit_queen")
_FORK_NEXT = attacks.terms("knight_can_fork")


@attacks.counts
def _attacks(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    loose = ~them.attacks[ALL] | us.attacks_twice & ~them.attacks_twice & ~them.attacks[PAWN]
    victims = (them.pieces | them.men[PAWN] & ~them.attacks[PAWN]) & us.attacks[ALL]
    by_minor = us.attacks[PAWN] | us.attacks[KNIGHT] | us.attacks[BISHOP]
    # The three bits of the kind of the least attacker of each square.
    by_heavy = by_minor | us.attacks[ROOK] | us.attacks[QUEEN]
    odd = us.attacks[PAWN] | us.attacks[BISHOP] & ~us.attacks[KNIGHT] | by_heavy & ~by_minor & ~us.attacks[ROOK]
    middle = by_minor & ~us.attacks[PAWN] | ~by_heavy
    while victims:
        square = lowest(victims)
        victims = without_lowest(victims)
        least = holds(odd, square) | (holds(middle, square) << 1) | (holds(~by_minor, square) << 2)
        count(acc, _THREAT + 10 * least + 5 * holds(loose, square) + kind_on(view, square), 1)
    settle(view, acc, _THREATS)
    in_danger = them.pieces & (us.attacks[PAWN] | us.attacks[ALL] & ~them.attacks[ALL])
    in_danger |= them.majors & by_minor | them.men[QUEEN] & us.attacks[ROOK]
    count(acc, _CAN_TAKE if view.to_move else _WAITING, in_danger != 0)
    count(acc, _TWO_THREATS, without_lowest(in_danger) != 0)
    settle(view, acc, _EN_PRISE)

    safe = ~them.attacks[PAWN] & (us.attacks[ALL] | ~them.attacks[ALL])
    pushes = north(us.men[PAWN]) & ~view.occupied
    pushes |= north(pushes & RANK_3) & ~view.occupied
    count(acc, _PAWN_PUSH, popcount(beside(north(pushes & safe)) & them.pieces))
    settle(view, acc, _KICKS)
    if them.men[QUEEN]:
        queen = lowest(them.men[QUEEN])
        landing = ~us.men[ALL] & ~them.attacks[PAWN] & ~(them.attacks_twice & ~us.attacks_twice)
        jumps = KNIGHT_ATTACKS[queen] & us.attacks[KNIGHT] & landing
        slides = bishop_attacks(queen, view.occupied) & us.attacks[BISHOP]
        slides |= rook_attacks(queen, view.occupied) & us.attacks[ROOK]
        count(acc, _KNIGHT_NEXT, popcount(jumps))
        count(acc, _SLIDER_NEXT, popcount(slides & landing & us.attacks_twice))
        count(acc, _FORK_NEXT, jumps & KNIGHT_ATTACKS[king_of(them)] != 0)


defence = Component("piece_defence", "Our pieces guarding one another, and minor pieces staying near the king.")
_GUARDED = defence.part("guards", "pieces that guard one another")
_LOOSE_PAWN = defence.terms("loose_pawn")
_LOOSE_MINOR = defence.terms("loose_minor")
_LOOSE_ROOK = defence.terms("loose_rook")
_MINOR_ON_PAWN = defence.terms("minor_guarded_by_pawn")
_TIED_DOWN = defence.terms("attacked_man_with_one_guard")
defence.part("near_king", "minor pieces near their own king")
_MINOR_DISTANCE = defence.terms("{}_distance_from_king", ("knight", "bishop")) - KNIGHT


@defence.counts
def _defence(view: View, acc: Accumulator) -> None:
    us = view.us
    count(acc, _LOOSE_PAWN, popcount(us.men[PAWN] & ~us.attacks[ALL]))
    count(acc, _LOOSE_MINOR, popcount(us.minors & ~us.attacks[ALL]))
    count(acc, _LOOSE_ROOK, popcount(us.men[ROOK] & ~us.attacks[ALL]))
    count(acc, _MINOR_ON_PAWN, popcount(us.minors & us.attacks[PAWN]))
    one_guard = us.attacks[ALL] & ~us.attacks_twice & ~us.attacks[PAWN]
    count(acc, _TIED_DOWN, popcount(us.men[ALL] & one_guard & view.them.attacks[ALL]))
    settle(view, acc, _GUARDED)
    for index in range(popcount(us.minors)):
        piece = view.pieces[index]
        count(acc, _MINOR_DISTANCE + piece.kind, DISTANCE[king_of(us)][piece.square] - 3)


pins = Component("pins", "Pins, discovered attacks, and veiled attacks through two pieces, on the king or the queen.")
_TARGETS = ("king", "queen")
pins.part("", "pins")
_SCREEN = pins.terms("{}_behind_{}_{}", _TARGETS, ("enemy", "own"), ("pawn", "minor", "heavy_piece"))
_PINNED_AND_HIT = pins.terms("{}_pin_attacked_by_pawn", _TARGETS)
_VEILED = pins.terms("{}_veiled", _TARGETS)


@inline
def _count_lines(view: View, acc: Accumulator, target: int, which: int, queens: int) -> None:
    us = view.us
    sliders = DIAGONALS[target] & (us.men[BISHOP] | queens) | STRAIGHTS[target] & (us.men[ROOK] | queens)
    while sliders:
        screen = BETWEEN[target][lowest(sliders)] & view.occupied
        sliders = without_lowest(sliders)
        if popcount(screen) == 1:
            weight = min(kind_on(view, lowest(screen)) >> 1, 2)
            count(acc, _SCREEN + 6 * which + 3 * (screen & us.men[ALL] != 0) + weight, 1)
            count(acc, _PINNED_AND_HIT + which, screen & view.them.pieces & us.attacks[PAWN] != 0)
        count(acc, _VEILED + which, popcount(screen) == 2)


@pins.counts
def _pins(view: View, acc: Accumulator) -> None:
    _count_lines(view, acc, king_of(view.them), 0, view.us.men[QUEEN])
    if view.them.men[QUEEN]:
        _count_lines(view, acc, lowest(view.them.men[QUEEN]), 1, 0)
