"""Move generation. Generated moves answer any check, but each must still pass `is_legal`."""

from typing import Annotated

from ..native import I32, U16, Array, Span, Struct, entry, inline, kernel, struct
from ..native.primitives import ITEMS_AT_ONCE, lowest, without_lowest
from .attacks import KING_ATTACKS, KNIGHT_ATTACKS, PAWN_ATTACKS, bishop_attacks, rook_attacks
from .moves import CASTLING, EN_PASSANT, can_castle, encode, evasion_targets, is_legal, make_move
from .position import NO_SQUARE, Position, king_square
from .squares import ALL, BISHOP, KNIGHT, PAWN, QUEEN, RANK_1, RANK_3, RANK_6, RANK_8, ROOK, east, north, south, west

MAX_MOVES = 416  # fifteen queens with 27 moves each, and a king
_LAST_RANKS = RANK_1 | RANK_8


@struct
class MoveList(Struct):
    length: int
    moves: Annotated[Array[U16], MAX_MOVES]
    scores: Annotated[Array[I32], MAX_MOVES + ITEMS_AT_ONCE]


@inline
def _add(moves: MoveList, move: int) -> None:
    moves.moves[moves.length] = move
    moves.length += 1


@inline
def _add_from(moves: MoveList, origin: int, targets: int) -> None:
    length = moves.length
    while targets:
        moves.moves[length] = encode(origin, lowest(targets), 0)
        length += 1
        targets = without_lowest(targets)
    moves.length = length


@inline
def _add_pawn_moves(moves: MoveList, targets: int, step: int, first_special: int, last_special: int) -> None:
    while targets:
        target = lowest(targets)
        targets = without_lowest(targets)
        for special in range(first_special, last_special + 1):
            _add(moves, encode(target - step, target, special))


@inline
def _forward(squares: int, side: int) -> int:
    return south(squares) if side else north(squares)


@kernel
def _add_piece_moves(position: Position, moves: MoveList, wanted: int) -> None:
    men, ours = position.men, position.colours[position.side]
    targets = wanted & evasion_targets(position)
    pieces = men[KNIGHT] & ours
    while pieces:
        _add_from(moves, lowest(pieces), KNIGHT_ATTACKS[lowest(pieces)] & targets)
        pieces = without_lowest(pieces)
    pieces = (men[BISHOP] | men[QUEEN]) & ours
    while pieces:
        _add_from(moves, lowest(pieces), bishop_attacks(lowest(pieces), men[ALL]) & targets)
        pieces = without_lowest(pieces)
    pieces = (men[ROOK] | men[QUEEN]) & ours
    while pieces:
        _add_from(moves, lowest(pieces), rook_attacks(lowest(pieces), men[ALL]) & targets)
        pieces = without_lowest(pieces)
    king = king_square(position, position.side)
    _add_from(moves, king, KING_ATTACKS[king] & wanted)


@kernel
def add_noisy_moves(position: Position, moves: MoveList) -> None:
    """Captures, and promotions to a queen."""
    side, targets = position.side, evasion_targets(position)
    enemies, pawns, step = position.colours[side ^ 1], position.men[PAWN] & position.colours[side], 8 - 16 * side
    ahead = _forward(pawns, side)
    eastward, westward = east(ahead) & enemies & targets, west(ahead) & enemies & targets
    _add_pawn_moves(moves, eastward & ~_LAST_RANKS, step + 1, 0, 0)
    _add_pawn_moves(moves, westward & ~_LAST_RANKS, step - 1, 0, 0)
    if ahead & _LAST_RANKS:
        _add_pawn_moves(moves, eastward & _LAST_RANKS, step + 1, KNIGHT, QUEEN)
        _add_pawn_moves(moves, westward & _LAST_RANKS, step - 1, KNIGHT, QUEEN)
        _add_pawn_moves(moves, ahead & _LAST_RANKS & ~position.men[ALL] & targets, step, QUEEN, QUEEN)
    if position.en_passant != NO_SQUARE:
        captors = PAWN_ATTACKS[side ^ 1][position.en_passant] & pawns
        while captors:
            _add(moves, encode(lowest(captors), position.en_passant, EN_PASSANT))
            captors = without_lowest(captors)
    _add_piece_moves(position, moves, enemies)


@kernel
def add_quiet_moves(position: Position, moves: MoveList) -> None:
    """Every move that is not noisy."""
    side, targets, empty = position.side, evasion_targets(position), ~position.men[ALL]
    ours, step = position.colours[side], 8 - 16 * side
    single = _forward(position.men[PAWN] & ours, side) & empty
    double = _forward(single & (RANK_6 if side else RANK_3), side) & empty
    _add_pawn_moves(moves, single & targets & ~_LAST_RANKS, step, 0, 0)
    _add_pawn_moves(moves, double & targets, 2 * step, 0, 0)
    _add_pawn_moves(moves, single & targets & _LAST_RANKS, step, KNIGHT, ROOK)
    _add_piece_moves(position, moves, empty)
    rooks = 0 if position.checkers else position.castling & ours
    while rooks:
        king = king_square(position, side)
        if can_castle(position, king, lowest(rooks)):
            _add(moves, encode(king, lowest(rooks), CASTLING))
        rooks = without_lowest(rooks)


@entry
def list_legal_moves(position: Position, moves: MoveList) -> int:
    moves.length = 0
    add_noisy_moves(position, moves)
    add_quiet_moves(position, moves)
    kept = 0
    for index in range(moves.length):
        moves.moves[kept] = moves.moves[index]
        kept += is_legal(position, moves.moves[index])
    moves.length = kept
    return kept


@struct
class PerftPly(Struct):
    position: Position
    moves: MoveList


@struct
class PerftStack(Struct):
    plies: Span[PerftPly]


@entry
def count_leaves(stack: PerftStack, depth: int) -> int:
    """The number of lines `depth` plies long from `plies[depth]`."""
    if depth == 0:
        return 1
    here = stack.plies[depth]
    legal = list_legal_moves(here.position, here.moves)
    if depth == 1:
        return legal
    leaves = 0
    for index in range(legal):
        make_move(here.position, here.moves.moves[index], stack.plies[depth - 1].position)
        leaves += count_leaves(stack, depth - 1)
    return leaves


@entry
def mating_move(stack: PerftStack, moves: int) -> int:
    """A move that mates within so many from `plies[2 * moves]`, or zero if there is none. It tries everything."""
    here, after = stack.plies[2 * moves], stack.plies[2 * moves - 1]
    for index in range(list_legal_moves(here.position, here.moves)):
        make_move(here.position, here.moves.moves[index], after.position)
        if moves == 1 and not after.position.checkers:
            continue
        replies, tried = list_legal_moves(after.position, after.moves), 0
        while moves > 1 and tried < replies:
            make_move(after.position, after.moves.moves[tried], stack.plies[2 * moves - 2].position)
            if not mating_move(stack, moves - 1):
                break
            tried += 1
        if tried == replies and (replies != 0 or after.position.checkers != 0):
            return here.moves.moves[index]
    return 0
