"""Attacking the enemy king, sheltering our own, and using it."""

from ..board.attacks import KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from ..board.squares import (
    ALL,
    BISHOP,
    DISTANCE,
    FILE_A,
    KING,
    KNIGHT,
    OUR_HALF,
    PAWN,
    QUEEN,
    RANK_1,
    RANK_4,
    ROOK,
    beside,
    from_edge,
    holds,
    south,
    whole_files,
)
from ..native import inline, table
from ..native.primitives import lowest, popcount
from .accumulator import Accumulator, count, settle
from .material import PIECE_NAMES
from .registry import Component
from .view import Army, View, file_count, king_of

_QUEEN_STATES = ("without_queen", "with_queen")
_DANGER_LEVELS = 20
_ATTACKER_DANGER = table("attacker_danger", [0, 0, 3, 2, 2, 2])

attack = Component("king_attack", "Pieces bearing on the enemy king. Two attackers are worth more than twice one.")
_ATTACKERS = attack.part("attackers", "pieces near the enemy king")
_ATTACKER = attack.terms("{}_attacker", PIECE_NAMES) - KNIGHT
_DISTANCE = attack.terms("{}_distance", PIECE_NAMES) - KNIGHT
_BLOWS = attack.part("hits", "attacks on the squares beside the enemy king")
_HITS = attack.terms("{}_hit_with_{}_attackers", _QUEEN_STATES, range(1, 5)) - 1
_PAWN_HITS = attack.terms("pawn_hit")
_SOFT_SPOTS = attack.part("weak_squares", "weak squares round the enemy king")
_WEAK = attack.terms("{}_weak_square", _QUEEN_STATES)
_CHECKS = attack.part("checks", "checks")
_SAFE_CHECK = attack.terms("{}_safe_{}_check", _QUEEN_STATES, PIECE_NAMES) - KNIGHT
_RISKY_CHECK = attack.terms("{}_risky_check", _QUEEN_STATES)
_PRESSURE = attack.part("flank", "pressure on the enemy king's wing")
_FLANK = attack.terms("{}_flank_pressure", _QUEEN_STATES)
_NET = attack.part("escapes", "the enemy king's lack of flight squares")
_ESCAPES = attack.terms("{}_escapes_{}", _QUEEN_STATES, range(4))
attack.part("danger", "a direct attack on the king")
_DANGER = attack.terms("{}_danger_{}", _QUEEN_STATES, range(_DANGER_LEVELS))


@attack.counts
def _attack(view: View, acc: Accumulator) -> None:
    us, them, king = view.us, view.them, king_of(view.them)
    queen = int(us.men[QUEEN] != 0)
    attackers = hits = danger = 0
    for index in range(view.piece_count):
        piece = view.pieces[index]
        attacking = int(piece.attacks & them.king_zone != 0)
        attackers += attacking
        hits += popcount(piece.attacks & them.attacks[KING])
        danger += attacking * _ATTACKER_DANGER[piece.kind]
        count(acc, _ATTACKER + piece.kind, attacking)
        count(acc, _DISTANCE + piece.kind, DISTANCE[king][piece.square] - 4)
    settle(view, acc, _ATTACKERS)

    weak = us.attacks[ALL] & ~them.attacks_twice & (~them.attacks[ALL] | them.attacks[KING] | them.attacks[QUEEN])
    safe = ~us.men[ALL] & (~them.attacks[ALL] | weak & us.attacks_twice)
    diagonal, straight = bishop_attacks(king, view.occupied), rook_attacks(king, view.occupied)
    knight_checks = KNIGHT_ATTACKS[king] & us.attacks[KNIGHT]
    bishop_checks = diagonal & us.attacks[BISHOP]
    rook_checks = straight & us.attacks[ROOK]
    queen_checks = (diagonal | straight) & us.attacks[QUEEN] & ~them.attacks[QUEEN]
    by_knight, by_bishop = min(popcount(knight_checks & safe), 2), min(popcount(bishop_checks & safe), 2)
    by_rook, by_queen = min(popcount(rook_checks & safe), 2), min(popcount(queen_checks & safe), 2)
    risky = popcount((knight_checks | bishop_checks | rook_checks) & ~safe & ~us.men[ALL])
    weak_squares = popcount(weak & them.king_zone)
    flank = whole_files(them.king_zone) & (~OUR_HALF | RANK_4)
    pressure = popcount(us.attacks[ALL] & flank) + popcount(us.attacks_twice & flank)
    pressure -= popcount(them.attacks[ALL] & flank)
    escapes = popcount(them.attacks[KING] & ~them.men[ALL] & ~us.attacks[ALL])
    bare_files = file_count((flank >> 32) & ~whole_files(them.men[PAWN] & (them.king_zone | south(them.king_zone))))

    count(acc, _HITS + 4 * queen + max(min(attackers, 4), 1), hits)
    count(acc, _PAWN_HITS, popcount(us.attacks[PAWN] & them.king_zone))
    settle(view, acc, _BLOWS)
    count(acc, _WEAK + queen, weak_squares)
    settle(view, acc, _SOFT_SPOTS)
    count(acc, _SAFE_CHECK + 4 * queen + KNIGHT, by_knight)
    count(acc, _SAFE_CHECK + 4 * queen + BISHOP, by_bishop)
    count(acc, _SAFE_CHECK + 4 * queen + ROOK, by_rook)
    count(acc, _SAFE_CHECK + 4 * queen + QUEEN, by_queen)
    count(acc, _RISKY_CHECK + queen, risky)
    settle(view, acc, _CHECKS)
    count(acc, _FLANK + queen, pressure)
    settle(view, acc, _PRESSURE)
    count(acc, _ESCAPES + 4 * queen + min(escapes, 3), us.majors != 0)
    settle(view, acc, _NET)
    # One rough sum of everything, bucketed, so that the weights can rise faster than the sum does.
    danger += hits + 3 * weak_squares + 4 * (by_knight + by_rook) + 3 * (by_bishop + by_queen) + risky
    danger += 2 * bare_files + (pressure >> 1) - popcount(them.minors & (them.king_zone | south(them.king_zone)))
    count(acc, _DANGER + _DANGER_LEVELS * queen + min(max(danger, 0) >> 1, _DANGER_LEVELS - 1), us.pieces != 0)


@inline
def _nearest_rank(army: Army, file: int, king: int) -> int:
    """Return the rank of the army's first pawn on a file that is not behind our king, or 0."""
    pawns = army.men[PAWN] & (FILE_A << file) & (-1 << (king & 56))
    return lowest(pawns) >> 3 if pawns else 0


@inline
def _first_file(king: int) -> int:
    """The leftmost of the three files that shelter a king."""
    return min(max(king & 7, 1), 6) - 1


_PAWN_RANKS = ("none", *(f"rank_{rank}" for rank in range(2, 8)))

shelter = Component("king_shelter", "The pawns in front of our king, and the open lines where they are missing.")
shelter.part("pawns", "the king's pawn cover", slow=True)
_COVER = shelter.terms("{}_file_{}_from_edge_pawn_{}", ("next", "king"), range(4), _PAWN_RANKS[:5])
_FILE_OPEN = shelter.terms("open_file_per_enemy_heavy_piece")
shelter.part("open_lines", "open lines to the king")
_OPEN_LINES = shelter.terms("open_line_against_queen")


@shelter.counts_slowly
def _shelter(view: View, acc: Accumulator) -> None:
    king = king_of(view.us)
    for file in range(_first_file(king), _first_file(king) + 3):
        column = 4 * (file == king & 7) + from_edge(file)
        count(acc, _COVER + 5 * column + min(_nearest_rank(view.us, file, king), 4), 1)
    count(acc, _FILE_OPEN, holds(view.open_files | view.us.half_open_files, king) * popcount(view.them.majors))


@shelter.counts
def _open_lines(view: View, acc: Accumulator) -> None:
    us, them = view.us, view.them
    king, cover = king_of(us), us.men[ALL] | them.men[PAWN]
    lines = (bishop_attacks(king, cover) | rook_attacks(king, cover)) & ~cover & ~RANK_1
    count(acc, _OPEN_LINES, popcount(lines) * (them.men[QUEEN] != 0))


storms = Component("pawn_storms", "Enemy pawns marching on our king to break open its shelter.")
storms.part("", "the enemy's pawn storm", slow=True)
_STORM = storms.terms("file_{}_from_edge_pawn_{}", range(4), _PAWN_RANKS[:6])
_STORM_BLOCKED = storms.terms("blocked_pawn_rank_{}", range(3, 7)) - 2


@storms.counts_slowly
def _storms(view: View, acc: Accumulator) -> None:
    king = king_of(view.us)
    for file in range(_first_file(king), _first_file(king) + 3):
        rank = _nearest_rank(view.them, file, king)
        blocked = holds(view.them.locked, 8 * rank + file)
        count(acc, (_STORM_BLOCKED if blocked else _STORM + 6 * from_edge(file)) + min(rank, 5), 1)


activity = Component("king_activity", "In an ending, a king that is near the pawns and free to move.")
activity.part("near_pawns", "the king's nearness to the pawns", slow=True)
_TO_OWN_PAWN = activity.terms("nearest_own_pawn_{}", range(1, 6)) - 1
_TO_ENEMY_PAWN = activity.terms("nearest_unguarded_enemy_pawn_{}", range(1, 6)) - 1
_PAWNLESS_WING = activity.terms("on_pawnless_wing")
activity.part("opposition", "the opposition")
_OPPOSITION = activity.terms("opposition")
_RINGS = table("rings", [[sum(1 << b for b in range(8, 56) if row[b] <= n) for n in range(5)] for row in DISTANCE])


@inline
def _steps_to(king: int, pawns: int) -> int:
    """Count the king's steps to the nearest of these pawns, where 5 stands for anything further."""
    rings = _RINGS[king]
    return 1 + (pawns & rings[1] == 0) + (pawns & rings[2] == 0) + (pawns & rings[3] == 0) + (pawns & rings[4] == 0)


@activity.counts_slowly
def _activity(view: View, acc: Accumulator) -> None:
    us, them, king = view.us, view.them, king_of(view.us)
    targets = them.men[PAWN] & ~them.attacks[PAWN]
    count(acc, _TO_OWN_PAWN + _steps_to(king, us.men[PAWN]), us.men[PAWN] != 0)
    count(acc, _TO_ENEMY_PAWN + _steps_to(king, targets), targets != 0)
    wing = whole_files(us.king_zone)
    count(acc, _PAWNLESS_WING, (wing | beside(wing)) & (us.men[PAWN] | them.men[PAWN]) == 0)


@activity.counts
def _opposition(view: View, acc: Accumulator) -> None:
    if view.phase == 0:
        count(acc, _OPPOSITION, (view.to_move == 0) & (king_of(view.them) == king_of(view.us) + 16))
