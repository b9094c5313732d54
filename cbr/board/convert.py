"""Between python-chess's boards and moves and the kernel's."""

import functools
from typing import Any, cast

import chess

from ..native import allocate, attach, zeros
from ..native.memory import as_numpy
from ..native.primitives import signed
from .generation import MoveList, PerftPly, PerftStack, count_leaves, list_legal_moves, mating_move
from .legality import require_playable
from .moves import CASTLING, EN_PASSANT, castled_squares, encode, origin_of, special_of, target_of
from .position import NO_SQUARE, Position, man, refresh
from .squares import BLACK, WHITE


def set_position(position: Position, board: chess.Board) -> None:
    require_playable(board)
    codes = bytearray(64)
    for colour, side in ((chess.WHITE, WHITE), (chess.BLACK, BLACK)):
        for kind in chess.PIECE_TYPES:
            code = man(side, kind)
            for square in chess.scan_forward(board.pieces_mask(kind, colour)):
                codes[square] = code
    as_numpy(position.board)[:] = memoryview(codes)
    position.side = WHITE if board.turn else BLACK
    position.fifty = min(board.halfmove_clock, 255)
    usable = board.ep_square is not None and not board.status() & chess.STATUS_INVALID_EP_SQUARE
    refresh(position, signed(board.clean_castling_rights()), cast(int, board.ep_square) if usable else NO_SQUARE)


def to_position(board: chess.Board) -> Position:
    position = allocate(Position)
    set_position(position, board)
    return position


def to_board(position: Position) -> chess.Board:
    """Convert a position, without its castling rights or its counters."""
    board, kinds = chess.Board(None), [bits & chess.BB_ALL for bits in as_numpy(position.men).tolist()]
    board.occupied, board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = kinds
    for colour, side in ((chess.WHITE, WHITE), (chess.BLACK, BLACK)):
        board.occupied_co[colour] = position.colours[side] & chess.BB_ALL
    board.turn = position.side == WHITE
    board.ep_square = None if position.en_passant == NO_SQUARE else position.en_passant
    return board


@functools.cache
def to_move(move: int, chess960: bool) -> chess.Move:
    origin, target, special = origin_of(move), target_of(move), special_of(move)
    if special == CASTLING:
        return chess.Move(origin, target if chess960 else castled_squares(origin, target)[0])
    return chess.Move(origin, target, special if special > EN_PASSANT else None)


def from_move(board: chess.Board, move: chess.Move) -> int:
    """The kernel's number for a move that is legal on `board`."""
    origin, target = move.from_square, move.to_square
    if board.is_castling(move):
        return encode(origin, target if board.chess960 else origin & 56 | (7 if target > origin else 0), CASTLING)
    return encode(origin, target, EN_PASSANT if board.is_en_passant(move) else move.promotion or 0)


def legal_moves(position: Position) -> list[int]:
    moves = MoveList()
    return as_numpy(moves.moves)[: list_legal_moves(position, moves)].tolist()


def _stack_from(board: chess.Board, depth: int) -> PerftStack:
    stack, plies = allocate(PerftStack), zeros(PerftPly, depth + 1)
    attach(stack, "plies", plies)
    set_position(cast(Any, PerftPly).from_buffer(plies[depth:]).position, board)
    return stack


def mate_within_two(board: chess.Board) -> tuple[int, chess.Move] | None:
    """How many moves the side to move needs, and the first. It tries everything, so no budget can hide a mate."""
    found = ((moves, mating_move(_stack_from(board, 2 * moves), moves)) for moves in (1, 2))
    return next(((moves, to_move(move, board.chess960)) for moves, move in found if move), None)


def perft(board: chess.Board, depth: int) -> int:
    """The number of legal lines of `depth` plies."""
    return count_leaves(_stack_from(board, depth), depth)
