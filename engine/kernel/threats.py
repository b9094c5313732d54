"""The squares that the opponent attacks, and those from which we would check: for ordering, history and pruning."""

from typing import Annotated

from ...cbr.board.attacks import KING_ATTACKS, KNIGHT_ATTACKS, PAWN_ATTACKS, bishop_attacks, rook_attacks
from ...cbr.board.exchange import EXCHANGE_VALUES, see_at_least
from ...cbr.board.moves import origin_of, special_of, target_of, victim_of
from ...cbr.board.position import Position, king_square
from ...cbr.board.squares import ALL, BISHOP, KNIGHT, PAWN, QUEEN, ROOK, beside, holds, north, south
from ...cbr.native import Array, Struct, inline, kernel, struct
from ...cbr.native.primitives import lowest, without_lowest


@struct
class Threats(Struct):
    # By our kind: where a cheaper piece attacks, which is nowhere for a pawn or the king. `ALL` is every attack.
    to: Annotated[Array[int], 7]
    checks: Annotated[Array[int], 7]  # by our piece's kind


@kernel
def find_threats(position: Position, threats: Threats) -> None:
    men, enemy = position.men, position.side ^ 1
    theirs = position.colours[enemy]
    attacked = beside(south(men[PAWN] & theirs) if enemy else north(men[PAWN] & theirs))
    threats.to[KNIGHT] = threats.to[BISHOP] = attacked
    pieces = men[KNIGHT] & theirs
    while pieces:
        attacked |= KNIGHT_ATTACKS[lowest(pieces)]
        pieces = without_lowest(pieces)
    pieces = men[BISHOP] & theirs
    while pieces:
        attacked |= bishop_attacks(lowest(pieces), men[ALL])
        pieces = without_lowest(pieces)
    threats.to[ROOK] = attacked
    pieces = men[ROOK] & theirs
    while pieces:
        attacked |= rook_attacks(lowest(pieces), men[ALL])
        pieces = without_lowest(pieces)
    threats.to[QUEEN] = attacked
    pieces = men[QUEEN] & theirs
    while pieces:
        attacked |= bishop_attacks(lowest(pieces), men[ALL]) | rook_attacks(lowest(pieces), men[ALL])
        pieces = without_lowest(pieces)
    king = king_square(position, enemy)
    threats.to[ALL] = attacked | KING_ATTACKS[king]
    diagonal, straight = bishop_attacks(king, men[ALL]), rook_attacks(king, men[ALL])
    threats.checks[PAWN], threats.checks[KNIGHT] = PAWN_ATTACKS[enemy][king], KNIGHT_ATTACKS[king]
    threats.checks[BISHOP], threats.checks[ROOK], threats.checks[QUEEN] = diagonal, straight, diagonal | straight


@inline
def relief(position: Position, threats: Threats, move: int) -> int:
    """1 if the move takes a piece out of a cheaper piece's attack, -1 if it puts one there, and otherwise 0."""
    danger = threats.to[position.board[origin_of(move)] & 7]
    return holds(danger, origin_of(move)) - holds(danger, target_of(move))


@inline
def checks_directly(position: Position, threats: Threats, move: int) -> int:
    """1 if the piece that moves attacks the enemy king from its new square."""
    return holds(threats.checks[position.board[origin_of(move)] & 7], target_of(move))


@inline
def gains_at_least(position: Position, threats: Threats, move: int, threshold: int) -> bool:
    """Static exchange. Nothing can take back if neither square is attacked, not even through the piece that moves."""
    if holds(threats.to[ALL], origin_of(move)) | holds(threats.to[ALL], target_of(move)) | special_of(move):
        return see_at_least(position, move, threshold)
    return EXCHANGE_VALUES[victim_of(position, move)] >= threshold
