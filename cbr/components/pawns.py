"""Pawn structure and passed pawns."""

from ..board.attacks import KING_ATTACKS, rook_attacks
from ..board.squares import (
    ALL,
    DISTANCE,
    FILE_A,
    KING,
    PAWN,
    QUEENSIDE,
    RANK_1,
    beside,
    east,
    fill_north,
    fill_south,
    from_edge,
    holds,
    north,
    south,
    whole_files,
)
from ..native.primitives import lowest, popcount, without_lowest
from .accumulator import Accumulator, count, settle
from .registry import Component
from .view import View, file_count, king_of

_RANKS = range(2, 8)

structure = Component("pawn_structure", "Pawns that protect each other, against isolated, doubled or backward ones.")
_WEAK = structure.part("weak_pawns", "isolated and backward pawns", slow=True)
_ISOLATED = structure.terms("isolated")
_ISOLATED_EXPOSED = structure.terms("isolated_on_open_file")
_BACKWARD = structure.terms("backward")
_BACKWARD_EXPOSED = structure.terms("backward_on_open_file")
_BROKEN = structure.part("broken", "doubled pawns and pawn islands", slow=True)
_DOUBLED = structure.terms("doubled")
_DOUBLED_ISOLATED = structure.terms("doubled_and_isolated")
_ISLANDS = structure.terms("island")
_MAJORITIES = structure.part("majorities", "pawn majorities", slow=True)
_CANDIDATE = structure.terms("candidate_rank_{}", range(2, 7)) - 1
structure.part("connected", "connected pawns", slow=True)
_SUPPORTED = structure.terms("supported_rank_{}", range(3, 8)) - 2
_ABREAST = structure.terms("abreast_rank_{}", _RANKS) - 1


@structure.counts_slowly
def _structure(view: View, acc: Accumulator) -> None:
    us, pawns, enemies = view.us, view.us.men[PAWN], view.them.men[PAWN]
    unopposed, files = ~fill_south(enemies), whole_files(pawns)
    count(acc, _ISOLATED, popcount(us.isolated & ~unopposed))
    count(acc, _ISOLATED_EXPOSED, popcount(us.isolated & unopposed))
    count(acc, _BACKWARD, popcount(us.backward & ~unopposed))
    count(acc, _BACKWARD_EXPOSED, popcount(us.backward & unopposed))
    settle(view, acc, _WEAK)
    count(acc, _DOUBLED, popcount(us.doubled & ~us.isolated))
    count(acc, _DOUBLED_ISOLATED, popcount(us.doubled & us.isolated))
    count(acc, _ISLANDS, file_count(files & ~east(files)))
    settle(view, acc, _BROKEN)
    hopefuls = pawns & unopposed & ~us.passed & ~fill_south(south(pawns))
    while hopefuls:
        rank, pawn = lowest(hopefuls) >> 3, 1 << lowest(hopefuls)
        hopefuls = without_lowest(hopefuls)
        helpers, sentries = pawns & fill_south(beside(pawn)), enemies & fill_north(north(beside(pawn)))
        count(acc, _CANDIDATE + rank, popcount(helpers) >= popcount(sentries))
    settle(view, acc, _MAJORITIES)
    for rank in range(2, 7):
        count(acc, _SUPPORTED + rank, popcount(pawns & us.attacks[PAWN] & (RANK_1 << (8 * rank))))
    for rank in range(1, 7):
        count(acc, _ABREAST + rank, popcount(pawns & beside(pawns) & (RANK_1 << (8 * rank))))


passed = Component("passed_pawns", "Pawns that no enemy pawn can stop: how far they are, and who helps or hinders.")
_ADVANCE = passed.part("advance", "passed pawns", slow=True)
_PASSED = passed.terms("rank_{}", _RANKS) - 1
_FROM_EDGE = passed.terms("files_from_edge_{}", range(4))
_CONNECTED = passed.terms("connected_rank_{}", _RANKS) - 1
_BOTH_WINGS = passed.terms("on_both_wings")
_QUEENING_COLOUR = passed.terms("bishop_covers_queening_square")
_KING_SUPPORT = passed.part("own_king", "the king's support of a passed pawn", slow=True)
_OWN_KING = passed.terms("rank_{}_own_king_at_{}", _RANKS, range(6)) - 6
_KEY_SQUARE = passed.terms("king_on_key_square")
_KING_DEFENCE = passed.part("enemy_king", "the enemy king's distance from a passed pawn", slow=True)
_ENEMY_KING = passed.terms("rank_{}_enemy_king_at_{}", _RANKS, range(6)) - 6
_PATH = passed.part("path", "a clear path for a passed pawn")
_BLOCKED = passed.terms("blocked_rank_{}", _RANKS) - 1
_SAFE_STEP = passed.terms("safe_step_rank_{}", _RANKS) - 1
_SAFE_PATH = passed.terms("safe_path_rank_{}", _RANKS) - 1
_SUPPORT = passed.part("support", "the pieces' support of a passed pawn")
_ESCORTED = passed.terms("step_defended_rank_{}", _RANKS) - 1
_OWN_ROOK_BEHIND = passed.terms("own_rook_behind")
_ENEMY_ROOK_BEHIND = passed.terms("enemy_rook_behind")
_RACE = passed.part("race", "a pawn that outruns the king")
_UNSTOPPABLE = passed.terms("outruns_king")


@passed.counts_slowly
def _passed_and_kings(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    pawns = us.passed
    count(acc, _BOTH_WINGS, (pawns & QUEENSIDE != 0) & (pawns & ~QUEENSIDE != 0))
    while pawns:
        square = lowest(pawns)
        pawns = without_lowest(pawns)
        rank, file, step = square >> 3, square & 7, square + 8
        count(acc, _PASSED + rank, 1)
        count(acc, _FROM_EDGE + from_edge(file), 1)
        count(acc, _CONNECTED + rank, holds(us.attacks[PAWN] | beside(us.men[PAWN]), square))
        count(acc, _QUEENING_COLOUR, holds(us.bishop_colour & ~them.bishop_colour, 56 + file))
        settle(view, acc, _ADVANCE)
        count(acc, _ENEMY_KING + 6 * rank + min(DISTANCE[king_of(them)][step], 5), 1)
        settle(view, acc, _KING_DEFENCE)
        count(acc, _OWN_KING + 6 * rank + min(DISTANCE[king_of(us)][step], 5), 1)
        if them.pieces == 0:
            key = min(step + 8, 56 + file)
            key_squares = (KING_ATTACKS[key] | (1 << key)) & (RANK_1 << (key & 56))
            key_squares |= south(key_squares) if rank > 3 else 0
            count(acc, _KEY_SQUARE, (us.men[KING] & key_squares != 0) & (from_edge(file) > 0))
        settle(view, acc, _KING_SUPPORT)


@passed.counts
def _passed_and_pieces(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    pawns = us.passed
    while pawns:
        square = lowest(pawns)
        pawns = without_lowest(pawns)
        rank, file, step = square >> 3, square & 7, square + 8
        path = FILE_A << step
        behind = rook_attacks(square, view.occupied) & (FILE_A << file) & ~path
        watched = them.attacks[ALL] | them.men[ALL] | (path if behind & them.majors else 0)
        count(acc, _BLOCKED + rank, holds(view.occupied, step))
        count(acc, _SAFE_STEP + rank, holds(~(watched | view.occupied), step))
        count(acc, _SAFE_PATH + rank, path & watched == 0)
        settle(view, acc, _PATH)
        count(acc, _ESCORTED + rank, holds(us.attacks[ALL], step))
        count(acc, _OWN_ROOK_BEHIND, behind & us.majors != 0)
        count(acc, _ENEMY_ROOK_BEHIND, behind & them.majors != 0)
        settle(view, acc, _SUPPORT)
        if them.pieces == 0:
            outruns = min(7 - rank, 5) < DISTANCE[king_of(them)][56 + file] - 1 + view.to_move
            count(acc, _UNSTOPPABLE, outruns & (path & view.occupied == 0))
            settle(view, acc, _RACE)
