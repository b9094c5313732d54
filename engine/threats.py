"""The squares that the opponent attacks, for ordering quiet moves and for telling them apart in the history."""

from typing import Annotated

from ..cbr.board.attacks import KING_ATTACKS, KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from ..cbr.board.moves import origin_of, target_of
from ..cbr.board.position import Position, king_square
from ..cbr.board.squares import ALL, BISHOP, KNIGHT, PAWN, QUEEN, ROOK, beside, holds, north, south
from ..cbr.native import Array, Struct, inline, kernel, struct
from ..cbr.native.primitives import lowest, without_lowest


@struct
class Threats(Struct):
    # By our man's kind: where a cheaper man attacks, which is nowhere for a pawn or the king. `ALL` is every attack.
    to: Annotated[Array[int], 7]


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
    threats.to[ALL] = attacked | KING_ATTACKS[king_square(position, enemy)]


@inline
def relief(position: Position, threats: Threats, move: int) -> int:
    """1 if the move takes a piece out of a cheaper man's attack, -1 if it puts one there, and otherwise 0."""
    danger = threats.to[position.board[origin_of(move)] & 7]
    return holds(danger, origin_of(move)) - holds(danger, target_of(move))
