"""One thread's search: the root position, aspiration windows, and one iteration at a time."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import chess

from ..cbr.board.convert import from_move, set_position, to_board, to_move
from ..cbr.board.moves import make_move
from ..cbr.board.position import Position
from ..cbr.evaluator import Evaluator
from ..cbr.native import allocate, attach
from ..cbr.native.memory import as_numpy, clear, overwrite
from .kernel.alphabeta import search
from .kernel.hashtable import HashTable
from .kernel.probing import UNKNOWN
from .kernel.scores import INFINITE, MATE, MATE_BOUND, NO_SCORE
from .kernel.signal import Signal
from .kernel.state import PAST_KEYS, ROOT, Worker
from .margin_values import margins_with
from .results import CurrentMove, Lines, Variation

UNLIMITED = 1 << 62
_WINDOWS_FROM = 4
_GLANCE_NODES = 2000  # about a millisecond, and enough for one ply in any ordinary position
_FIFTY_MOVES = 100
_BLACKS_SALT, _PLAYING_ON_SALT = 0x5DEECE66D1997C0F, 0x2C1B3C6D9E3779B1
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)

Probe = Callable[[chess.Board], int | None]
"""Gives 1, 0 or -1 for the side to move, or None if the tablebases cannot say."""
OnBound = Callable[[Variation], None]
"""Is told when a score falls outside its aspiration window, before the wider search."""


def past_keys(board: chess.Board) -> list[int]:
    """The keys of the positions that could still be repeated, oldest first, ending with the board's own."""
    replay, moves = board.copy(stack=min(board.halfmove_clock, _FIFTY_MOVES)), []
    while replay.move_stack and replay.peek():
        moves.append(replay.pop())
    position, child = Position(), Position()
    set_position(position, replay)
    keys = [position.key]
    for move in reversed(moves):
        make_move(position, from_move(replay, move), child)
        replay.push(move)
        position, child = child, position
        keys.append(position.key)
    return keys


class SearchThread:
    def __init__(self, evaluator: Evaluator) -> None:
        self.worker = allocate(Worker)
        self.root = self.worker.frames[ROOT]
        # Making a view costs as much as a hundred nodes, so those that every iteration needs are made once.
        self._root_moves, self._line = as_numpy(self.worker.root_moves.moves), as_numpy(self.root.line)
        self._keys = as_numpy(self.worker.keys)[: PAST_KEYS + 1]
        self._chess960 = False
        for index in range(len(self.worker.frames)):
            self.worker.frames[index].ply = index - ROOT
            self.worker.frames[index].evaluation = NO_SCORE
        self.root.reversible = PAST_KEYS
        self.use(evaluator)
        overwrite(self.worker.margins, margins_with({}))

    def use(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        attach(self.worker, "eval_state", evaluator.state)

    def probe_with(self, probe: Probe | None, most_pieces: int) -> None:
        def outcome_at(address: int) -> int:
            outcome = probe(to_board(cast(Any, Position).from_address(address))) if probe else None
            return UNKNOWN if outcome is None else outcome

        self.worker.tablebase_pieces = most_pieces if probe else 0
        if probe:
            self._callback = _CALLBACK(outcome_at)  # it must outlive the search
            self.worker.tablebase_probe = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def current_move(self) -> CurrentMove:
        """Another thread may ask this while the search runs."""
        return CurrentMove(to_move(self.root.move, self._chess960), self.root.move_count, self.worker.root_depth)

    def forget(self) -> None:
        clear(self.worker.history)

    def begin(
        self, root: Position, keys: list[int], chess960: bool, table: HashTable, signal: Signal, plays_on: bool = False
    ) -> None:
        worker, self._chess960 = self.worker, chess960
        overwrite(self.root.position, root)
        self.evaluator.state.own, self.evaluator.state.plays_on = root.side, plays_on
        # What the table holds from playing one side must not serve the other, if a style tells them apart.
        salt = _BLACKS_SALT if root.side and self.evaluator.compiled.takes_sides else 0
        salt ^= _PLAYING_ON_SALT if plays_on else 0
        self.root.position.key ^= salt
        attach(worker, "table", table)
        attach(worker, "signal", signal)
        self._keys[: -len(keys)], self._keys[-len(keys) :] = 0, [key ^ salt for key in keys]
        clear(worker.effort)
        worker.nodes = worker.stopped = worker.deepest = worker.root_best = self.root.killer = self.root.move = 0
        worker.frames[ROOT + 1].cutoffs = worker.probes = worker.tablebase_hits = 0
        worker.node_limit = UNLIMITED

    def _start(self, depth: int, moves: list[int], first: int) -> None:
        worker = self.worker
        worker.root_moves.length = len(moves)
        self._root_moves[: len(moves)] = moves
        worker.root_depth, worker.root_best = depth, first

    def _variation(self, beta: int) -> Variation | None:
        """Return the last search's line, if a move raised alpha."""
        worker, line = self.worker, self._line[: self.root.line_length].tolist()
        played = tuple(to_move(move, self._chess960) for move in line)
        return Variation(played, worker.root_score, worker.root_depth, worker.root_score >= beta) if played else None

    def find_mate(self, depth: int, moves: list[int], within: int) -> Lines:
        """A mate in at most so many moves. With alpha so high the defender may not pass, so zugzwang hides nothing."""
        self._start(depth, moves, 0)
        search(self.worker, self.root, max(MATE - 2 * within, MATE_BOUND), INFINITE, depth, False)
        return [(self.worker.root_best, found)] if (found := self._variation(INFINITE)) else []

    def _search_line(
        self, depth: int, moves: list[int], former: tuple[int, Variation] | None, on_bound: OnBound | None
    ) -> Variation | None:
        """The best of `moves`, searched in a window round the former score that widens until it holds."""
        worker, found = self.worker, None
        self._start(depth, moves, former[0] if former else 0)
        alpha, beta, window, failures_high = -INFINITE, INFINITE, worker.margins.window, 0
        if former and depth >= _WINDOWS_FROM:
            window += former[1].score ** 2 // 16_000
            alpha, beta = max(former[1].score - window, -INFINITE), min(former[1].score + window, INFINITE)
        while True:
            score = search(worker, self.root, alpha, beta, max(depth - failures_high, 1), False)
            found = self._variation(beta) or found
            if worker.stopped and found and found.score <= -MATE_BOUND:
                return None  # a move not yet searched may hold out longer
            if worker.stopped or alpha < score < beta:
                return found
            if on_bound and former and (line := found or former[1]):
                on_bound(replace(line, score=score, depth=depth, at_least=score >= beta, at_most=score <= alpha))
            if score <= alpha:
                alpha, beta, failures_high, found = max(score - window, -INFINITE), (alpha + beta) // 2 + 1, 0, None
            else:
                beta, failures_high = min(score + window, INFINITE), min(failures_high + (score < MATE_BOUND), 3)
            window += window // 2

    def iterate(
        self, depth: int, moves: list[int], width: int, former: Lines, on_bound: OnBound | None = None
    ) -> Lines:
        """The `width` best first moves with their variations, or as many as were found before the search stopped."""
        found: Lines = []
        remaining = list(moves)
        while remaining and len(found) < width and not self.worker.stopped:
            guide = next((line for line in former if line[0] in remaining), None)
            if variation := self._search_line(depth, remaining, guide, on_bound):
                found.append((self.worker.root_best, variation))
                remaining.remove(self.worker.root_best)
        return sorted(found, key=lambda line: -line[1].score)

    def glance(self, moves: list[int], width: int) -> Lines:
        """Search one ply although the order to stop has come, since a move not looked at may give away the queen."""
        worker = self.worker
        attach(worker, "signal", Signal())
        worker.stopped, worker.node_limit = 0, worker.nodes + _GLANCE_NODES
        found = self.iterate(1, moves, width, [])
        worker.stopped = 1
        return found
