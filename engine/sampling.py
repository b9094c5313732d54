"""Quiet positions for training, from given boards or from quick self-play.

Games are played on the kernel's own positions, because python-chess would take longer over a move than the search.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import chess

from ..cbr.board.convert import legal_moves, to_fen, to_position
from ..cbr.board.moves import make_move
from ..cbr.board.position import Position
from ..cbr.board.squares import ALL
from ..cbr.evaluator import Evaluator
from ..cbr.native.memory import as_numpy
from ..cbr.native.primitives import popcount
from ..cbr.samples import pack_position
from .alphabeta import search
from .clock import Signal
from .deepening import Deepener
from .hashtable import new_table
from .scores import INFINITE

_LONGEST_GAME = 240
_DECIDED = 900  # centipawns
_DECIDED_FOR = 6  # plies
_BLUNDER_RATE = 0.015
_DETOUR_LIMIT = 500  # centipawns


@dataclass(frozen=True)
class Quiet:
    fields: tuple[Any, ...]  # the position, as a sample holds it
    fen: str
    on_game_line: bool  # if not, the game's result says nothing about it


def _after(position: Position, move: int) -> Position:
    child = Position()
    make_move(position, move, child)
    return child


class Sampler:
    def __init__(self, evaluator: Evaluator) -> None:
        self._thread, self._table, self._signal = Deepener(evaluator), new_table(1), Signal()

    def _quieten(self, position: Position, limit: int) -> Quiet | None:
        """The position after its captures have been played out, unless it is lopsided or ends in check."""
        root = self._thread.root
        self._thread.begin(position, [position.key], False, self._table, self._signal)
        score = search(self._thread.worker, root, -INFINITE, INFINITE, 0, False)
        line = as_numpy(root.line)[: root.line_length].tolist()
        for move in line:
            position = _after(position, move)
        if position.checkers or abs(score) > limit:
            return None
        return Quiet(pack_position(position), to_fen(position), not line)

    def quieten(self, board: chess.Board) -> Quiet | None:
        return self._quieten(to_position(board), INFINITE)

    def _detour(self, position: Position, moves: list[int], chance: random.Random) -> Iterator[Quiet]:
        """A search spends most of its time after moves that nobody would play, so the data must too."""
        position = _after(position, chance.choice(moves))
        if chance.random() < 0.5 and (replies := legal_moves(position)):
            position = _after(position, chance.choice(replies))
        if quiet := self._quieten(position, _DETOUR_LIMIT):
            yield Quiet(quiet.fields, quiet.fen, False)

    def play(
        self, start: chess.Board, random_plies: int, depth: int, chance: random.Random
    ) -> tuple[list[Quiet], float]:
        """One game's quiet positions, with some off to the side of it, and White's points."""
        position, found, lead = to_position(start), [], 0
        keys = [position.key]
        for ply in range(_LONGEST_GAME):
            moves = legal_moves(position)
            if not moves:
                return found, float(position.side) if position.checkers else 0.5
            if position.fifty >= 40 or keys.count(position.key) > 1 or popcount(position.men[ALL]) == 2:
                break
            if ply < random_plies or chance.random() < _BLUNDER_RATE:
                move = chance.choice(moves)
            else:
                self._table.age += 1
                self._thread.begin(position, keys, False, self._table, self._signal)
                lines = self._thread.iterate(max(depth - 2, 1), moves, 1, [])
                move, variation = self._thread.iterate(depth, moves, 1, lines)[0]
                white_score = -variation.score if position.side else variation.score
                lead = lead + (1 if white_score > 0 else -1) if abs(white_score) > _DECIDED else 0
                if abs(lead) >= _DECIDED_FOR:
                    return found, float(lead > 0)
                quiet = self._quieten(position, INFINITE)
                found += [quiet] if quiet and quiet.on_game_line else []
                found += self._detour(position, moves, chance)
            position = _after(position, move)
            keys = [*keys, position.key] if position.fifty else [position.key]
        return found, 0.5
