"""What a line of play wins or loses by force."""

from collections.abc import Sequence
from typing import Any

import chess

from ..board.convert import legal_moves, to_move, to_position
from ..board.moves import make_move
from ..board.position import Position
from ..native import allocate
from .material_words import Men, army_words, men_of, surplus, worth

_PLIES = 10  # beyond which a gain is not a tactic
_PIECE = 3  # pawns


def spoils(board: chess.Board, moves: Sequence[chess.Move]) -> tuple[Men, Men, int]:
    """What the side to move wins and loses along a line, up to its last quiet point, and the plies that this takes."""
    replay, mover, found = board.copy(stack=False), board.turn, (Men(), Men(), 0)
    ours, theirs = men_of(board, mover), men_of(board, not mover)
    for ply, move in enumerate(moves[:_PLIES], 1):
        noisy = replay.is_capture(move)
        replay.push(move)
        retaken = (
            replay.is_capture(moves[ply])
            if ply < len(moves)
            else noisy and replay.is_attacked_by(replay.turn, move.to_square)
        )
        balance = surplus(theirs + men_of(replay, mover), ours + men_of(replay, not mover))
        gain, so_far = worth(balance[0]) - worth(balance[1]), worth(found[0]) - worth(found[1])
        # A pawn that changes hands well after a piece has is no part of the tactic.
        incidental = abs(so_far) >= _PIECE and abs(gain - so_far) <= 1 and ply > found[2] + 2
        if not retaken and not incidental and not replay.is_check() and balance != found[:2]:
            found = (*balance, ply)
    return found


def trade_words(more: Men, less: Men) -> str:
    """As in `a rook for a pawn`."""
    if list(more.elements()) == [chess.ROOK] and less.total() == 1 and worth(less) == 3:
        return "the exchange"
    return army_words(more, "a ") + (f" for {army_words(less, 'a ')}" if less else "")


def _mating_move(positions: list[Any], ply: int, moves: int) -> int:
    """Zero if there is none."""
    here, after, replied = positions[ply : ply + 3]

    def still_mates(reply: int) -> bool:
        make_move(after, reply, replied)
        return bool(_mating_move(positions, ply + 2, moves - 1))

    for move in legal_moves(here):
        make_move(here, move, after)
        if moves > 1 or after.checkers:
            replies = legal_moves(after)
            if (moves > 1 and all(map(still_mates, replies))) if replies else after.checkers:
                return move
    return 0


def mate_within_two(board: chess.Board) -> tuple[int, chess.Move] | None:
    """How many moves the side to move needs, and the first. It tries everything, so no budget can hide a mate."""
    positions = [to_position(board), *(allocate(Position) for _ in range(4))]
    found = ((moves, _mating_move(positions, 0, moves)) for moves in (1, 2))
    return next(((moves, to_move(move, board.chess960)) for moves, move in found if move), None)
