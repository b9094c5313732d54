"""Playing the moves that cases prefer. Each iteration searches them apart, so their price is known at every depth."""

from collections import defaultdict

import chess

from ..cbr.board.convert import from_move
from .results import Choice, Lines, Variation
from .thread import SearchThread

_FAR = 150  # centipawns past the margin, at which a move is looked at again only now and then
_NOW_AND_THEN = 3  # iterations


class Lessons:
    """The preferred moves of one search's root."""

    def __init__(self, thread: SearchThread, board: chess.Board, moves: list[int]) -> None:
        self._thread, self._moves = thread, defaultdict[tuple[str, int], list[int]](list)
        for move, case in thread.evaluator.preferred(board).items():
            if case.prefers and (code := from_move(board, move)) in moves and len(moves) > 1:
                self._moves[case.name, case.prefers.margin].append(code)
        self._own = {from_move(board, move) for move in thread.evaluator.taught_here(board)} if self._moves else set()
        self._lines: dict[tuple[str, int], tuple[int, Variation]] = {}

    def __bool__(self) -> bool:
        return bool(self._moves)

    def deepen(self, depth: int, lines: Lines) -> None:
        """This comes before the search of all the moves, so that no preferred move is played on a stale score."""
        for (name, margin), moves in self._moves.items():
            former = [self._lines[name, margin]] if (name, margin) in self._lines else []
            far = former and lines and lines[0][1].score - former[0][1].score > margin + _FAR
            if not (far and depth % _NOW_AND_THEN) and (found := self._thread.iterate(depth, moves, 1, former)):
                self._lines[name, margin] = found[0]

    def choose(self, lines: Lines) -> tuple[Lines, Choice | None]:
        """The lines with a preferred move first, if one is cheap enough. No lesson comes before a mate, and one that
        was taught in this very position comes before those that only reach it."""
        move, best = lines[0]
        if best.mate is not None or move in self._own:
            return lines, None
        cheap = [
            (line, name)
            for (name, margin), line in self._lines.items()
            if line[1].depth >= best.depth and best.score - line[1].score <= margin
        ]
        own = [(line, name) for line, name in cheap if line[0] in self._own]
        if not own and (not cheap or any(move in moves for moves in self._moves.values())):
            return lines, None
        line, name = max(own or cheap, key=lambda each: each[0][1].score)
        rest = [other for other in lines if other[0] != line[0]]
        return [line, *rest][: len(lines)], Choice(name, best, max(best.score - line[1].score, 0))
