"""A small search on python-chess, which answers while the kernel is being compiled. It knows no cases."""

import time
from collections.abc import Callable

import chess

from .clock import Clock
from .kernel.scores import INFINITE, MATE
from .results import Reporter, Result, Variation, game_over

MAX_DEPTH = 6
_VALUES = (0, 100, 320, 330, 500, 950, 0)
_WIDE_CENTRE = 0x00003C3C3C3C0000
_TIME_FACTOR = 0.6  # of the usual time, since each iteration takes several times as long as the last
_CAPTURES, _GLANCE_CAPTURES = 4, 2  # plies of captures at the end of a line


class _OutOfTime(Exception):
    pass


def _evaluate(board: chess.Board) -> int:
    """Material, with a little for standing near the centre and for bringing the minor pieces out."""
    score = 0
    for colour, sign in ((board.turn, 1), (not board.turn, -1)):
        men = board.occupied_co[colour] & ~board.kings & ~board.queens
        worth = sum(_VALUES[kind] * board.pieces_mask(kind, colour).bit_count() for kind in chess.PIECE_TYPES)
        worth += 8 * (men & _WIDE_CENTRE).bit_count() + 10 * (men & chess.BB_CENTER).bit_count()
        score += sign * (worth - 12 * (men & (board.knights | board.bishops) & chess.BB_BACKRANKS).bit_count())
    return score


class _Search:
    def __init__(self, board: chess.Board, must_stop: Callable[[], bool], captures: int) -> None:
        self.board, self.must_stop, self.captures, self.nodes = board.copy(stack=100), must_stop, captures, 0

    def ordered(self, moves: list[chess.Move]) -> list[chess.Move]:
        def promise(move: chess.Move) -> int:
            victim, mover = (self.board.piece_type_at(square) or 0 for square in (move.to_square, move.from_square))
            return (10 * victim - mover if victim else 0) + 10 * (move.promotion or 0)

        return sorted(moves, key=promise, reverse=True)

    def best(
        self, moves: list[chess.Move], alpha: int, beta: int, depth: int, ply: int
    ) -> tuple[int, list[chess.Move]]:
        line: list[chess.Move] = []
        for move in moves:
            self.board.push(move)
            score, rest = self.node(-beta, -alpha, depth - 1, ply + 1)
            self.board.pop()
            if -score > alpha:
                alpha, line = -score, [move, *rest]
                if alpha >= beta:
                    break
        return alpha, line

    def node(self, alpha: int, beta: int, depth: int, ply: int) -> tuple[int, list[chess.Move]]:
        board = self.board
        self.nodes += 1
        if self.must_stop():
            raise _OutOfTime
        if not any(board.generate_legal_moves()):
            return (ply - MATE if board.is_check() else 0), []
        if board.halfmove_clock >= 100 or (board.halfmove_clock >= 4 and board.is_repetition(2)):
            return 0, []
        if depth > 0:
            return self.best(self.ordered(list(board.legal_moves)), alpha, beta, depth, ply)
        alpha = max(alpha, _evaluate(board))
        captures = list(board.generate_legal_captures()) if alpha < beta and depth > -self.captures else []
        return self.best(self.ordered(captures), alpha, beta, depth, ply)


def fallback_search(
    board: chess.Board, clock: Clock, seconds: float, report: Reporter, relieved: Callable[[], bool]
) -> Result:
    """Search for at most `seconds`, within the clock's limits, and only until `relieved()`."""
    limits, deadline, legal = clock.limits, time.perf_counter() + seconds, list(board.legal_moves)
    if not legal:
        return game_over(board)

    def must_stop() -> bool:
        spent = limits.nodes is not None and search.nodes > limits.nodes
        return clock.stopped or spent or time.perf_counter() > deadline or relieved()

    search = _Search(board, must_stop, _CAPTURES)
    moves = search.ordered([move for move in legal if move in limits.root_moves] or legal)
    best = None
    for depth in range(1, min(max(limits.depth or MAX_DEPTH, 1), MAX_DEPTH) + 1):
        try:
            score, line = search.best(moves, -INFINITE, INFINITE, depth, 0)
        except _OutOfTime:
            break
        best = Variation(tuple(line), score, depth)
        moves.sort(key=lambda move, first=line[0]: move != first)
        report(Result((best,), search.nodes, clock.elapsed, depth))
        if best.mate or not clock.has_time_for_more(_TIME_FACTOR, len(moves) == 1):
            break
    if best is None:  # even with no time, a move that has not been looked at may give away the queen
        score, line = _Search(board, bool, _GLANCE_CAPTURES).best(moves, -INFINITE, INFINITE, 1, 0)
        best = Variation(tuple(line), score, 1)
    return Result((best,), search.nodes, clock.elapsed, best.depth)
