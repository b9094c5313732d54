"""Short mates, found by trying everything."""

from typing import Any

import chess

from ...cbr.board.convert import legal_moves, to_move, to_position
from ...cbr.board.moves import make_move
from ...cbr.board.position import Position
from ...cbr.native import allocate


def _mating_move(positions: list[Any], ply: int, moves: int) -> int:
    """Return a move that mates, or zero if there is none."""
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
