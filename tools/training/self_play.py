"""Quiet positions for training, from given boards or from quick self-play.

Whole games are played in the kernel, because Python would take longer over a move than the search does. The same code
plays duels between two bases, thousands in a minute.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, cast

import chess
import numpy as np
from numpy.typing import NDArray

from ...cbr.board.convert import from_move, set_position
from ...cbr.board.exchange import see_at_least
from ...cbr.board.generation import MoveList, list_legal_moves
from ...cbr.board.moves import make_move
from ...cbr.board.position import Position
from ...cbr.board.squares import ALL
from ...cbr.evaluator import Evaluator
from ...cbr.kernel.evaluation import evaluate
from ...cbr.native import U16, Array, Span, Struct, allocate, attach, entry, inline, kernel, struct, zeros
from ...cbr.native.memory import overwrite
from ...cbr.native.primitives import clear, copy, popcount, reduce_to
from ...engine.kernel.alphabeta import search
from ...engine.kernel.chance import next_chance
from ...engine.kernel.hashtable import new_table, wipe
from ...engine.kernel.scores import INFINITE, MAX_DEPTH
from ...engine.kernel.signal import Signal
from ...engine.kernel.state import PAST_KEYS, ROOT, Worker
from ...engine.thread import UNLIMITED, SearchThread

_LONGEST_GAME = 240
_STALE_PLIES, _FIFTY_MOVES = 40, 100
_DECIDED = 900  # centipawns
_DECIDED_FOR = 6  # plies
_MOVES_A_BLUNDER = 64
_DETOURS = 2
_LONGEST_DETOUR = 4  # plies, before the lines that a teacher is asked about
_DETOUR_LIMIT = 500  # centipawns
_DRAWN = 1  # half-points
MAX_LINES = 32


@struct
class _Find(Struct):
    position: Position
    on_game_line: int
    evaluation: int
    moves: Annotated[Array[U16], MAX_LINES]  # those to ask a teacher about, then zeros


@struct
class _Game(Struct):
    position: Position
    aside: Position
    spare: Position
    keys: Annotated[Array[int], _LONGEST_GAME + 1]
    replies: MoveList
    chance: int
    lines: int  # how many moves to choose in each position; 0 to keep quiet positions instead
    nodes: int  # for each move of a duel, which has no blunders and keeps no positions; 0 in self-play
    first_move: int  # to be played without a search, unless it is 0
    found: int
    finds: Span[_Find]


@inline
def _roll(game: _Game, sides: int) -> int:
    game.chance = next_chance(game.chance)
    return reduce_to(game.chance, sides)


@kernel
def _advance(game: _Game, position: Position, move: int) -> None:
    make_move(position, move, game.spare)
    copy(position, game.spare)


@entry
def _keep_quiet(worker: Worker, game: _Game, limit: int, on_game_line: bool) -> None:
    """Keep `aside` once its captures have been played out, unless it is lopsided or ends in check."""
    root, position, find = worker.frames[ROOT], game.aside, game.finds[game.found]
    position.fifty = 0
    copy(root.position, position)
    worker.keys[PAST_KEYS] = position.key
    score = search(worker, root, -INFINITE, INFINITE, 0, False)
    for index in range(root.line_length):
        _advance(game, position, root.line[index])
    if position.checkers == 0 and abs(score) <= limit:
        copy(find.position, position)
        find.on_game_line = on_game_line and root.line_length == 0
        find.evaluation = evaluate(worker.eval_state, position)
        game.found += 1


@kernel
def _take_detours(worker: Worker, game: _Game) -> None:
    """A search spends most of its time after moves that nobody would play, so the data must too."""
    for length in range(1, _DETOURS + 1):
        copy(game.aside, game.position)
        for _ in range(length):
            if list_legal_moves(game.aside, game.replies):
                _advance(game, game.aside, game.replies.moves[_roll(game, game.replies.length)])
        _keep_quiet(worker, game, _DETOUR_LIMIT, False)


@kernel
def _keep_with_moves(game: _Game, played: int, wanted: int) -> None:
    """Keep `aside` with the move `played`, if there is one, and then some at random that give away no material."""
    find, replies = game.finds[game.found], game.replies
    if list_legal_moves(game.aside, replies) == 0:
        return
    copy(find.position, game.aside)
    clear(find.moves)
    find.on_game_line, find.moves[0], count = played != 0, played, int(played != 0)
    while count < wanted and replies.length:
        drawn = _roll(game, replies.length)
        if replies.moves[drawn] != played and see_at_least(game.aside, replies.moves[drawn], 0):
            find.moves[count] = replies.moves[drawn]
            count += 1
        replies.length -= 1
        replies.moves[drawn] = replies.moves[replies.length]
    game.found += count > 0


@entry
def _keep_for_lines(game: _Game, played: int, lopsided: bool) -> None:
    """Keep the game's own position and, unless that is lopsided, one that is a few random moves away from it."""
    replies, sound = game.replies, True
    copy(game.aside, game.position)
    _keep_with_moves(game, played, 1 if lopsided else game.lines)
    if lopsided:
        return
    for _ in range(1 + _roll(game, _LONGEST_DETOUR)):
        if sound and list_legal_moves(game.aside, replies):
            move = replies.moves[_roll(game, replies.length)]
            if not see_at_least(game.aside, move, 0):
                move = replies.moves[_roll(game, replies.length)]
            sound = see_at_least(game.aside, move, 0)
            _advance(game, game.aside, move)
    # After a move that gives material away, most replies would leave it hanging, and not be quiet.
    _keep_with_moves(game, 0, game.lines if sound else 2)


@kernel
def _think(worker: Worker, game: _Game, ply: int, depth: int) -> int:
    """Leaves the best move in `worker`, and returns White's score."""
    root = worker.frames[ROOT]
    copy(root.position, game.position)
    for back in range(ply + 1):
        worker.keys[PAST_KEYS - back] = game.keys[ply - back]
    worker.table.age += 1
    worker.eval_state.own = game.position.side
    worker.root_best = worker.nodes = worker.stopped = 0
    worker.node_limit = UNLIMITED
    for step in range(MAX_DEPTH if game.nodes else 2):
        worker.root_depth = step + 1 if game.nodes else depth if step else max(depth - 2, 1)
        search(worker, root, -INFINITE, INFINITE, worker.root_depth, False)
        if worker.stopped:
            break
        # Only now, so that the first iteration always gives a move.
        worker.node_limit = game.nodes if game.nodes else UNLIMITED
    return -worker.root_score if game.position.side else worker.root_score


@entry
def _play(white: Worker, black: Worker, game: _Game, random_plies: int, depth: int, plies: int) -> int:
    """Returns White's half-points. A game that is still going after `plies` is drawn."""
    position, lead = game.position, 0
    position.fifty = 0
    # Self-play stops as soon as it finds nothing new. A duel keeps to the rules, since its result is what counts.
    draws_at, stale_at = 2 if game.nodes else 1, _FIFTY_MOVES if game.nodes else _STALE_PLIES
    for ply in range(plies):
        worker = black if position.side else white
        moves, game.keys[ply], repeats = worker.root_moves, position.key, 0
        for back in range(1, position.fifty + 1):
            repeats += game.keys[ply - back] == position.key
        if list_legal_moves(position, moves) == 0:
            return 2 * position.side if position.checkers else _DRAWN
        if repeats >= draws_at or position.fifty >= stale_at or popcount(position.men[ALL]) == 2:
            break
        move = moves.moves[_roll(game, moves.length)]
        if ply == 0 and game.first_move:
            move = game.first_move
        elif game.nodes or (ply >= random_plies and _roll(game, _MOVES_A_BLUNDER)):
            score = _think(worker, game, ply, depth)
            move = worker.root_best
            lead = lead + (1 if score > 0 else -1) if abs(score) > _DECIDED else 0
            if abs(lead) >= _DECIDED_FOR:
                return 2 * int(lead > 0)
            if game.lines:
                _keep_for_lines(game, move, abs(score) > _DETOUR_LIMIT)
            elif game.nodes == 0:
                copy(game.aside, position)
                _keep_quiet(worker, game, INFINITE, True)
                _take_detours(worker, game)
        _advance(game, position, move)
    return _DRAWN


@dataclass(frozen=True)
class Sampled:
    """Quiet positions, or else positions with the moves whose lines a teacher is to follow."""

    positions: NDArray[Any]  # of `Position`
    on_game_line: NDArray[np.bool_]  # where it is not, the game's result says nothing
    evaluations: NDArray[np.int64]  # the base's own, for the side to move
    moves: NDArray[np.uint16]  # by position

    def thinned(self, most: int, chance: random.Random) -> "Sampled":
        """Keep that many of the game's own positions, each with those that were found off to the side of it."""
        owners = self.on_game_line.cumsum()
        found = np.unique(owners).tolist()
        kept = np.isin(owners, chance.sample(found, min(most, len(found))))
        return Sampled(self.positions[kept], self.on_game_line[kept], self.evaluations[kept], self.moves[kept])


def _position_at(positions: NDArray[Any], number: int) -> Position:
    return cast(Any, Position).from_buffer(positions[number:])


class Sampler:
    def __init__(self, evaluator: Evaluator) -> None:
        self._game, self._thread = allocate(_Game), SearchThread(evaluator)
        self._finds = zeros(_Find, _LONGEST_GAME * (1 + _DETOURS))
        attach(self._game, "finds", self._finds)
        self._thread.begin(self._game.position, [0], False, new_table(1), Signal())

    def _take(self) -> NDArray[Any]:
        finds, self._game.found = self._finds[: self._game.found].copy(), 0
        return finds

    @staticmethod
    def _sampled(finds: NDArray[Any]) -> Sampled:
        return Sampled(finds["position"], finds["on_game_line"] != 0, finds["evaluation"], finds["moves"])

    def quieten(self, boards: list[chess.Board]) -> Sampled:
        finds = [self._take()]
        for board in boards:
            set_position(self._game.aside, board)
            _keep_quiet(self._thread.worker, self._game, INFINITE, True)
            finds.append(self._take())
        return self._sampled(np.concatenate(finds))

    def branch(self, played: list[tuple[chess.Board, chess.Move]], seed: int, lines: int) -> Sampled:
        """Positions of a real game, and some off to the side of it, each with the moves to ask a teacher about."""
        finds = [self._take()]
        self._game.chance, self._game.lines = seed, lines
        for board, move in played:
            set_position(self._game.position, board)
            _keep_for_lines(self._game, from_move(board, move), False)
            finds.append(self._take())
        return self._sampled(np.concatenate(finds))

    def branch_off(self, positions: NDArray[Any], seed: int, lines: int) -> tuple[Sampled, NDArray[np.int64]]:
        """Do as `branch` does, where no move is known. Also returns which of the positions each one comes from."""
        finds = [self._take()]
        self._game.chance, self._game.lines = seed, lines
        for number in range(len(positions)):
            overwrite(self._game.position, _position_at(positions, number))
            _keep_for_lines(self._game, 0, False)
            finds.append(self._take())
        return self._sampled(np.concatenate(finds)), np.repeat(np.arange(len(positions)), list(map(len, finds[1:])))

    def play(
        self, start: chess.Board, random_plies: int, depth: int, seed: int, lines: int = 0
    ) -> tuple[Sampled, float]:
        """One game's positions, with some off to the side of it, and White's points."""
        set_position(self._game.position, start)
        self._game.chance, self._game.lines = seed, lines
        half_points = _play(self._thread.worker, self._thread.worker, self._game, random_plies, depth, _LONGEST_GAME)
        return self._sampled(self._take()), half_points / 2


class Duel:
    """Two players that search so many nodes for each move. They are numbered 0 and 1."""

    def __init__(self, evaluators: Sequence[Evaluator], nodes: int) -> None:
        self._game, self._threads = allocate(_Game), [SearchThread(evaluator) for evaluator in evaluators]
        self._tables, self._game.nodes = [new_table(0.1) for _ in evaluators], nodes
        for thread, table in zip(self._threads, self._tables, strict=True):
            thread.begin(self._game.position, [0], False, table, Signal())

    def _run(self, positions: NDArray[Any], number: int, first: int, move: int, plies: int) -> float:
        game = self._game
        overwrite(game.position, _position_at(positions, number))
        game.first_move, side = move, game.position.side
        white, black = self._threads[first ^ side].worker, self._threads[first ^ side ^ 1].worker
        half_points = _play(white, black, game, 0, 0, plies)
        return 1 - half_points / 2 if side else half_points / 2

    def forget(self) -> None:
        for thread, table in zip(self._threads, self._tables, strict=True):
            thread.forget()
            wipe(table)

    def choose(self, positions: NDArray[Any], number: int, player: int) -> tuple[int, int]:
        """The player's move in one of the positions, or 0 if the game is over, and its score for the mover."""
        worker = self._threads[player].worker
        worker.root_best = 0
        self._run(positions, number, player, 0, 1)
        return worker.root_best, worker.root_score

    def play(self, positions: NDArray[Any], number: int, player: int, move: int = 0) -> float:
        """Let the player begin, with that move if one is given, and play on against the other. Returns its points."""
        self.forget()
        return self._run(positions, number, player, move, _LONGEST_GAME)
