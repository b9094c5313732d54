"""The user's puzzles, in `puzzles.json` beside the games. One that is missed comes back on later days."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta

import chess

from ...casebase.formats.files import write_text
from ...casebase.formats.records import Versioned, parse_record
from ...casebase.formats.text import read_text
from ...casebase.games.trees import Tree, tree_along
from ...cbr.board.legality import read_fen, read_move
from ...cbr.errors import InputError
from .library import Library

FORMAT = 1
_FILE, _MOST_BYTES = "puzzles.json", 20_000_000
_DAYS = (1, 3, 7)  # until a missed puzzle comes back, and then after each time that it is solved


@dataclass(frozen=True)
class Exercise:
    fen: str
    moves: list[str]  # the solver's first and last
    also: list[list[str]]  # for each of the solver's turns, the other moves that are as good
    played: str  # in the game
    reason: str
    source: str
    due: str = ""  # the day from which it is offered. A new one has none
    solved: int = -1  # times in a row since it was last missed, or -1 if it never was
    is_learned: bool = False

    def __post_init__(self) -> None:
        if 2 * len(self.also) != len(self.moves) + 1:
            raise ValueError("a puzzle's answers do not go with its moves")

    @property
    def key(self) -> str:
        return hashlib.sha256(" ".join(self.fen.split()[:4]).encode()).hexdigest()[:12]

    @property
    def return_words(self) -> str:
        """Say when it comes back, if it does."""
        if self.is_learned or not self.due:
            return ""
        is_tomorrow = self.due == str(date.today() + timedelta(1))
        return f"This puzzle comes back {'tomorrow' if is_tomorrow else f'on {self.due}'}."

    def answers(self, ply: int) -> list[str]:
        return [self.moves[ply], *self.also[ply // 2]]

    def is_solved_by(self, path: Sequence[str]) -> bool:
        """Another answer that is as good ends it too."""
        return list(path) == self.moves or list(path) != self.moves[: len(path)]

    def tree(self, path: Sequence[str]) -> Tree:
        """Only as far as the solver has got."""
        board = read_fen(self.fen)
        for move in path:
            board.push(read_move(board, move))
        return tree_along(board, {"Event": f"Puzzle from {self.source}"})

    @property
    def side(self) -> chess.Color:
        return self.fen.split()[1] == "w"


def _among(known: dict[str, Exercise], key: str) -> Exercise:
    if key not in known:
        raise InputError("that puzzle is no longer there")
    return known[key]


class _Puzzles(Versioned):
    puzzles: list[Exercise]


class Practice:
    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.folder / _FILE

    def all(self) -> dict[str, Exercise]:
        if not self._path.exists():
            return {}
        text, remedy = read_text(self._path, _MOST_BYTES), "delete it, and make the report again"
        return {each.key: each for each in parse_record(self._path, text, {FORMAT: _Puzzles}, remedy).puzzles}

    def get(self, key: str) -> Exercise:
        return _among(self.all(), key)

    def due(self) -> list[Exercise]:
        """List the puzzles to offer today, with those that were missed first."""
        waiting = [each for each in self.all().values() if not each.is_learned and each.due <= str(date.today())]
        return sorted(waiting, key=lambda each: not each.due)

    def _write(self, exercises: Iterable[Exercise]) -> None:
        write_text(self._path, json.dumps({"format": FORMAT, "puzzles": list(map(asdict, exercises))}, indent=1))

    def add(self, exercises: Iterable[Exercise]) -> None:
        with self._library.locked():
            known = self.all()
            self._write([*known.values(), *(each for each in exercises if each.key not in known)])

    def note(self, key: str, is_solved: bool) -> Exercise:
        """Only the day's first try counts. Returns the puzzle as it then is."""
        with self._library.locked():
            known = self.all()
            old = _among(known, key)
            if old.due <= str(date.today()) and not old.is_learned:
                solved = old.solved + 1 if is_solved else 0
                is_learned = is_solved and (old.solved < 0 or solved == len(_DAYS))
                due = date.today() + timedelta(_DAYS[min(solved, len(_DAYS) - 1)])
                known[key] = replace(old, due=str(due), solved=solved, is_learned=is_learned)
                self._write(known.values())
            return known[key]
