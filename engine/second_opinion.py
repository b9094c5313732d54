"""Keeping a taught draw from costing a win.

A drawn case may be wrong somewhere in its scope, and to a search that believes it every move then looks alike. So in
the ending that such a case is about, the stronger side also searches as if it had never been taught.
"""

from dataclasses import replace

import chess

from ..cbr.board.position import Position
from ..cbr.evaluator import Evaluator
from ..cbr.model.codes import DRAWN
from .hashtable import new_table, wipe
from .results import Lines
from .signal import Signal
from .thread import SearchThread
from .verdicts import DECISIVE, DECISIVE_GAIN

_LEVEL = 50  # centipawns, up to which the taught search has found nothing to play for
_HASH_MEGABYTES = 4


def _material(board: chess.Board, us: chess.Color) -> tuple[int, ...]:
    return tuple(len(board.pieces(kind, colour)) for colour in (us, not us) for kind in chess.PIECE_TYPES)


class SecondOpinion:
    """The search without the drawn cases. Its scores differ, so it has a hash table of its own."""

    def __init__(self, taught: Evaluator) -> None:
        base, self._taught = taught.base, taught
        self._endings = {
            _material(board, case.side) for case in base.cases if case.hints & DRAWN for board in case.positions
        }
        others = tuple(case for case in base.cases if not case.hints & DRAWN)
        self.thread = SearchThread(Evaluator(replace(base, cases=others), taught.retrieval))
        self._table = new_table(_HASH_MEGABYTES)
        self._lines: Lines = []
        self._decisive, self._used = DECISIVE, False

    @classmethod
    def needed_by(cls, evaluator: Evaluator) -> "SecondOpinion | None":
        return cls(evaluator) if any(case.hints & DRAWN for case in evaluator.base.cases) else None

    def concerns(self, board: chess.Board) -> bool:
        """Tell whether the side to move is the stronger one in a taught ending. Before that ending, and for the
        defender, the lesson alone decides."""
        return _material(board, board.turn) in self._endings or any(
            match.us == board.turn and match.case.hints & DRAWN for match in self._taught.matches(board)
        )

    def forget(self) -> None:
        if self._used:
            wipe(self._table)
            self.thread.forget()
            self._used = False

    def begin(self, board: chess.Board, root: Position, keys: list[int], signal: Signal) -> None:
        self._lines, self._decisive = [], max(self.thread.evaluator.score(board) + DECISIVE_GAIN, DECISIVE)
        self._table.age += 1
        self._used = True
        self.thread.begin(root, keys, board.chess960, self._table, signal)

    def deepen(self, depth: int, moves: list[int], main: SearchThread) -> None:
        """This comes before the taught iteration, so that its move is never stale. It spends that search's nodes."""
        own, shared = self.thread.worker, main.worker
        before = own.nodes
        own.node_limit = before + shared.node_limit - shared.nodes
        self._lines = self.thread.iterate(depth, moves, 1, self._lines) or self._lines
        shared.node_limit -= own.nodes - before

    def choose(self, lines: Lines) -> Lines:
        """Put the untaught move first if it gains decisively, or if the taught search has nothing better than a draw.
        In that event the score stays the lesson's."""
        taught = lines[0][1].score
        if not self._lines or (untaught := self._lines[0][1]).score <= taught or taught >= self._decisive:
            return lines
        if untaught.score < self._decisive:
            if abs(taught) > _LEVEL:
                return lines
            untaught = replace(untaught, score=taught, at_least=False)
        move = self._lines[0][0]
        return [(move, untaught), *(line for line in lines if line[0] != move)][: len(lines)]
