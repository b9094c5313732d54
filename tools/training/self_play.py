"""Quiet positions for training, from given boards or from quick self-play.

Whole games are played in the kernel, because Python would take longer over a move than the search does.
"""

import random
from dataclasses import dataclass
from typing import Annotated, Any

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
from ...cbr.native.primitives import clear, copy, multiply, popcount, reduce_to
from ...engine.kernel.alphabeta import search
from ...engine.kernel.hashtable import new_table
from ...engine.kernel.scores import INFINITE
from ...engine.kernel.signal import Signal
from ...engine.kernel.state import PAST_KEYS, ROOT, Worker
from ...engine.thread import SearchThread

_LONGEST_GAME = 240
_STALE_PLIES = 40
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
    found: int
    finds: Span[_Find]


@inline
def _roll(game: _Game, sides: int) -> int:
    game.chance = multiply(game.chance, 6364136223846793005) + 1442695040888963407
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
    worker.root_best = 0
    for step in range(2):
        worker.root_depth = depth if step else max(depth - 2, 1)
        search(worker, root, -INFINITE, INFINITE, worker.root_depth, False)
    return -worker.root_score if game.position.side else worker.root_score


@entry
def _play(worker: Worker, game: _Game, random_plies: int, depth: int) -> int:
    """Returns White's half-points."""
    position, moves, lead = game.position, worker.root_moves, 0
    position.fifty = 0
    for ply in range(_LONGEST_GAME):
        game.keys[ply], repeated = position.key, False
        for back in range(1, position.fifty + 1):
            repeated |= game.keys[ply - back] == position.key
        if list_legal_moves(position, moves) == 0:
            return 2 * position.side if position.checkers else _DRAWN
        if repeated or position.fifty >= _STALE_PLIES or popcount(position.men[ALL]) == 2:
            break
        move = moves.moves[_roll(game, moves.length)]
        if ply >= random_plies and _roll(game, _MOVES_A_BLUNDER):
            score = _think(worker, game, ply, depth)
            move = worker.root_best
            lead = lead + (1 if score > 0 else -1) if abs(score) > _DECIDED else 0
            if abs(lead) >= _DECIDED_FOR:
                return 2 * int(lead > 0)
            if game.lines:
                _keep_for_lines(game, move, abs(score) > _DETOUR_LIMIT)
            else:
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

    def play(
        self, start: chess.Board, random_plies: int, depth: int, seed: int, lines: int = 0
    ) -> tuple[Sampled, float]:
        """One game's positions, with some off to the side of it, and White's points."""
        set_position(self._game.position, start)
        self._game.chance, self._game.lines = seed, lines
        half_points = _play(self._thread.worker, self._game, random_plies, depth)
        return self._sampled(self._take()), half_points / 2
