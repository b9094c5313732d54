"""The blunders that a person sees by checking a move before playing it.

A short search is not enough to find them. It prunes some quiet mates, and once a position is bad, a base may score the
loss of the queen as little worse than the loss of a knight.
"""

import chess

from ..cbr.explain.exchanges import after, best_capture, value_at

_HEAVY_LOSS = 4  # in pawns: a rook for a pawn, or the queen for a rook


def allows_mate(board: chess.Board, move: chess.Move) -> bool:
    """Whether the opponent can answer this move with mate."""
    board = after(board, [move])
    for reply in list(board.legal_moves):
        board.push(reply)
        if board.is_checkmate():
            return True
        board.pop()
    return False


def is_oversight(board: chess.Board, move: chess.Move) -> bool:
    """Whether the move allows mate, or a capture that wins far more than the move took. So does many a sacrifice."""
    taken = value_at(board, move.to_square) if board.is_capture(move) else 0
    return best_capture(after(board, [move])) - taken >= _HEAVY_LOSS or allows_mate(board, move)
