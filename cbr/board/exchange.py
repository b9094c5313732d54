"""Static exchange evaluation: what a move wins or loses if both sides keep capturing on its square."""

from ..native import kernel, table
from ..native.primitives import lowest
from .attacks import bishop_attacks, rook_attacks
from .moves import CASTLING, EN_PASSANT, origin_of, special_of, target_of, victim_of
from .position import Position, attackers
from .squares import ALL, BISHOP, KING, PAWN, QUEEN, ROOK

EXCHANGE_VALUES = table("exchange_values", [0, 100, 320, 320, 500, 950, 0])


@kernel
def see_at_least(position: Position, move: int, threshold: int) -> bool:
    """Whether the move gains at least `threshold`. Castling counts as level, and only the first move may promote."""
    origin, target, special, men = origin_of(move), target_of(move), special_of(move), position.men
    if special == CASTLING:
        return threshold <= 0
    mover = position.board[origin] & 7
    at_stake = special if special > EN_PASSANT else mover
    surplus = (
        EXCHANGE_VALUES[victim_of(position, move)] + EXCHANGE_VALUES[at_stake] - EXCHANGE_VALUES[mover] - threshold
    )
    if surplus < 0:
        return False
    surplus -= EXCHANGE_VALUES[at_stake]
    if surplus >= 0:
        return True
    occupied = men[ALL] ^ (1 << origin) ^ (1 << (target ^ 8) if special == EN_PASSANT else 0)
    bearing = attackers(position, target, occupied)
    # The side on turn is the one that must capture or lose the argument.
    side = position.side ^ 1
    while True:
        bearing &= occupied
        ours = bearing & position.colours[side]
        if ours == 0:
            break
        kind = PAWN
        while ours & men[kind] == 0:
            kind += 1
        if kind == KING and bearing & position.colours[side ^ 1]:
            break
        side ^= 1
        surplus = -surplus - 1 - EXCHANGE_VALUES[kind]
        if surplus >= 0:
            break
        occupied ^= 1 << lowest(ours & men[kind])
        bearing |= bishop_attacks(target, occupied) & (men[BISHOP] | men[QUEEN])
        bearing |= rook_attacks(target, occupied) & (men[ROOK] | men[QUEEN])
    return side != position.side
