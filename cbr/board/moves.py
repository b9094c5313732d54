"""Moves as 16-bit numbers: making them, and judging whether they are legal.

Castling is written as the king capturing its own rook, which serves Chess960 too.
"""

from ..native import entry, inline, kernel
from ..native.primitives import copy, lowest, without_lowest
from .attacks import BETWEEN, LINE, PAWN_ATTACKS, piece_attacks
from .position import (
    EN_PASSANT_KEYS,
    NO_SQUARE,
    SIDE_KEY,
    Position,
    attackers,
    en_passant_is_safe,
    king_square,
    lift,
    man,
    note_checks,
    offer_en_passant,
    put,
    toggle_castling,
)
from .squares import ALL, KING, KNIGHT, PAWN, QUEEN, RANK_1, RANK_8, ROOK, holds

NO_MOVE = 0
# A move's `special` is 0, one of these two, or the kind that a pawn promotes to.
EN_PASSANT, CASTLING = PAWN, KING


@inline
def encode(origin: int, target: int, special: int) -> int:
    return origin | (target << 6) | (special << 12)


@inline
def origin_of(move: int) -> int:
    return move & 63


@inline
def target_of(move: int) -> int:
    return (move >> 6) & 63


@inline
def special_of(move: int) -> int:
    return move >> 12


@inline
def victim_of(position: Position, move: int) -> int:
    """The kind of piece captured, or 0."""
    special = special_of(move)
    return PAWN if special == EN_PASSANT else 0 if special == CASTLING else position.board[target_of(move)] & 7


@inline
def is_noisy(position: Position, move: int) -> bool:
    """A capture, or a promotion to a queen."""
    return (victim_of(position, move) != 0) | (special_of(move) == QUEEN)


@inline
def castled_squares(king: int, rook: int) -> tuple[int, int]:
    """Where the king and the rook land."""
    rank = king & 56
    return (rank + 6, rank + 5) if rook > king else (rank + 2, rank + 3)


@inline
def _hand_over(position: Position, child: Position) -> None:
    copy(child, position)
    child.side = position.side ^ 1
    child.key = position.key ^ SIDE_KEY ^ EN_PASSANT_KEYS[position.en_passant]
    child.en_passant = NO_SQUARE


@kernel
def make_null_move(position: Position, child: Position) -> None:
    _hand_over(position, child)
    note_checks(child)


@entry
def make_move(position: Position, move: int, child: Position) -> None:
    """Write into `child` the position after a legal move."""
    _hand_over(position, child)
    side, origin, target, special = position.side, origin_of(move), target_of(move), special_of(move)
    mover, captured = position.board[origin], position.board[target]
    kind = mover & 7
    child.fifty = min(position.fifty + 1, 255)
    lift(child, origin)
    if captured:
        lift(child, target)
    if special == CASTLING:
        king, rook = castled_squares(origin, target)
        put(child, mover, king)
        put(child, man(side, ROOK), rook)
    else:
        put(child, man(side, special) if special > EN_PASSANT else mover, target)
        child.fifty = 0 if (captured != 0) | (kind == PAWN) else child.fifty
        if special == EN_PASSANT:
            lift(child, target ^ 8)
        elif (kind == PAWN) & (origin ^ target == 16):
            offer_en_passant(child, target ^ 8)
    disturbed = (1 << origin) | (1 << target) | (RANK_1 << (56 * side) if kind == KING else 0)
    toggle_castling(child, position.castling & disturbed)
    note_checks(child)


@kernel
def can_castle(position: Position, king: int, rook: int) -> bool:
    """Tell whether the way is clear, given that the rook has the right and the king is not in check."""
    king_to, rook_to = castled_squares(king, rook)
    others = position.men[ALL] ^ (1 << king) ^ (1 << rook)
    walk = BETWEEN[king][king_to] | (1 << king_to)
    if others & (walk | BETWEEN[rook][rook_to] | (1 << rook_to)):
        return False
    while walk:
        if attackers(position, lowest(walk), others) & position.colours[position.side ^ 1]:
            return False
        walk = without_lowest(walk)
    return True


@inline
def evasion_targets(position: Position) -> int:
    """Where a piece other than the king may land, as far as checks go."""
    checkers = position.checkers
    if checkers == 0:
        return -1
    if without_lowest(checkers):
        return 0
    return checkers | BETWEEN[king_square(position, position.side)][lowest(checkers)]


@inline
def is_legal(position: Position, move: int) -> bool:
    """Tell whether a move that was generated, or that `is_possible`, leaves its own king safe."""
    origin, target, side = origin_of(move), target_of(move), position.side
    if holds(position.men[KING], origin):
        threats = attackers(position, target, position.men[ALL] ^ (1 << origin)) & position.colours[side ^ 1]
        return special_of(move) == CASTLING or threats == 0
    if special_of(move) == EN_PASSANT:
        return en_passant_is_safe(position, origin, target)
    return holds(position.pinned, origin) == 0 or holds(LINE[origin][target], king_square(position, side)) != 0


@kernel
def is_possible(position: Position, move: int) -> bool:
    """Whether the generator would produce this number, which may come from another position or a hash collision."""
    origin, target, special, side = origin_of(move), target_of(move), special_of(move), position.side
    ours, occupied, kind = position.colours[side], position.men[ALL], position.board[origin] & 7
    if not holds(ours, origin):
        return False
    if special == CASTLING:
        allowed = kind == KING and holds(position.castling & ours, target) != 0 and position.checkers == 0
        return allowed and can_castle(position, origin, target)
    targets = ~ours if kind == KING else ~ours & evasion_targets(position)
    if kind != PAWN:
        return special == 0 and holds(piece_attacks(kind, origin, occupied) & targets, target) != 0
    if special == EN_PASSANT:
        return target == position.en_passant and holds(PAWN_ATTACKS[side][origin], target) != 0
    if not (KNIGHT <= special <= QUEEN if holds(RANK_1 | RANK_8, target) else special == 0):
        return False
    step = 8 - 16 * side
    reach = PAWN_ATTACKS[side][origin] & occupied
    if not holds(occupied, origin + step):
        reach |= 1 << (origin + step)
        if origin >> 3 == 1 + 5 * side:
            reach |= (1 << (origin + 2 * step)) & ~occupied
    return holds(reach & targets, target) != 0
