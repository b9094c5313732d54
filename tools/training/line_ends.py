"""Playing a teacher's lines to their ends, so that each line's score can label the position there.

At depth 1 a line ends where the teacher's quiescence search stood pat, and the score is its static one. But a line
may have been cut short by the teacher's hash table, so an end at which our own quiescence search captures is dropped.
"""

import functools
from typing import Annotated, Any

import chess
import numpy as np
from numpy.typing import NDArray

from ...cbr.board.generation import MoveList, list_legal_moves
from ...cbr.board.moves import CASTLING, EN_PASSANT, make_move, origin_of, special_of, target_of
from ...cbr.board.position import Position
from ...cbr.evaluator import Evaluator
from ...cbr.native import U8, Array, Span, Struct, allocate, attach, entry, inline, kernel, struct, zeros
from ...cbr.native.primitives import copy
from ...engine.kernel.alphabeta import search
from ...engine.kernel.hashtable import new_table
from ...engine.kernel.scores import INFINITE
from ...engine.kernel.signal import Signal
from ...engine.kernel.state import ROOT, Worker
from ...engine.thread import SearchThread

_LINE_BYTES = 64  # a longer line is passed over
_A, _ONE, _SPACE, _KNIGHT, _BISHOP, _ROOK, _QUEEN = b"a1 nbrq"


@struct
class _Line(Struct):
    position: Position  # its start, and then its end
    text: Annotated[Array[U8], _LINE_BYTES]  # moves as UCI writes them, then zeros
    plies: int  # 0 if the line cannot be played, or its end is not quiet
    first_move: int
    evaluation: int  # of the end, for the side to move there


@struct
class _Lines(Struct):
    spare: Position
    moves: MoveList
    lines: Span[_Line]


@functools.cache
def move_text(move: int) -> str:
    """Write the move as UCI does in ordinary chess."""
    origin, target, special = origin_of(move), target_of(move), special_of(move)
    if special == CASTLING:
        target = origin + (2 if target > origin else -2)
    return chess.SQUARE_NAMES[origin] + chess.SQUARE_NAMES[target] + ("", "", "n", "b", "r", "q", "")[special]


@inline
def _square_at(line: _Line, place: int) -> int:
    return line.text[place] - _A + 8 * (line.text[place + 1] - _ONE)


@kernel
def _move_at(batch: _Lines, line: _Line, place: int) -> int:
    """The legal move that is written there, or 0."""
    origin, target, letter = _square_at(line, place), _square_at(line, place + 2), line.text[place + 4]
    promotion = 2 * (letter == _KNIGHT) + 3 * (letter == _BISHOP) + 4 * (letter == _ROOK) + 5 * (letter == _QUEEN)
    for index in range(list_legal_moves(line.position, batch.moves)):
        move = batch.moves.moves[index]
        if origin_of(move) != origin:
            continue
        special = special_of(move)
        if special == CASTLING:
            if target == origin + (2 if target_of(move) > origin else -2):
                return move
        elif target_of(move) == target and promotion == (special if special > EN_PASSANT else 0):
            return move
    return 0


@entry
def _play_lines(worker: Worker, batch: _Lines) -> None:
    root = worker.frames[ROOT]
    for index in range(len(batch.lines)):
        line, place, move = batch.lines[index], 0, 0
        while place + 6 <= _LINE_BYTES and line.text[place] > _SPACE:
            move = _move_at(batch, line, place)
            if move == 0:
                break
            make_move(line.position, move, batch.spare)
            copy(line.position, batch.spare)
            line.first_move, line.plies = line.first_move if line.plies else move, line.plies + 1
            place += 6 if line.text[place + 4] > _SPACE else 5
        if move == 0 or line.position.checkers or (place < _LINE_BYTES and line.text[place] > _SPACE):
            line.plies = 0
            continue
        line.position.fifty = 0
        copy(root.position, line.position)
        worker.eval_state.own = line.position.side
        search(worker, root, -INFINITE, INFINITE, 0, False)
        line.evaluation = root.tt.evaluation
        line.plies = 0 if root.line_length else line.plies


class LinePlayer:
    def __init__(self, evaluator: Evaluator) -> None:
        self._batch, self._thread = allocate(_Lines), SearchThread(evaluator)
        self._thread.begin(self._batch.spare, [0], False, new_table(0.1), Signal())

    def play(self, starts: NDArray[Any], texts: list[bytes]) -> NDArray[Any]:
        """Play each text from the position beside it. The result has the fields of `_Line`."""
        lines = zeros(_Line, len(texts))
        lines["position"] = starts
        lines["text"] = np.array(texts, f"S{_LINE_BYTES}").view(np.uint8).reshape(-1, _LINE_BYTES)
        attach(self._batch, "lines", lines)
        _play_lines(self._thread.worker, self._batch)
        return lines
