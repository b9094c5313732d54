"""The user's puzzles, in `puzzles.json` beside the games. One that is missed comes back on later days."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta

import chess

from ...casebase.formats.files import write_text
from ...casebase.formats.text import read_text
from ...cbr.board.legality import read_fen, read_move
from ...cbr.errors import InputError
from ..formats.trees import Tree, tree_along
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

    @property
    def key(self) -> str:
        return hashlib.sha256(" ".join(self.fen.split()[:4]).encode()).hexdigest()[:12]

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


class Practice:
    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.folder / _FILE

    def all(self) -> dict[str, Exercise]:
        if not self._path.exists():
            return {}
        try:
            stored = json.loads(read_text(self._path, _MOST_BYTES))
            if stored["format"] != FORMAT:
                raise InputError(
                    f"{self._path}: format {stored['format']!r:.20} cannot be read; this one reads {FORMAT}"
                )
            found = [Exercise(**each) for each in stored["puzzles"]]
            if not all(2 * len(each.also) == len(each.moves) + 1 and each.due <= "~" for each in found):
                raise ValueError
            return {each.key: each for each in found}
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{self._path}: is damaged; delete it, and make the report again") from None

    def get(self, key: str) -> Exercise:
        if key not in (known := self.all()):
            raise InputError("that puzzle is no longer there")
        return known[key]

    def due(self) -> list[Exercise]:
        """Those that were missed come first."""
        waiting = [each for each in self.all().values() if not each.is_learned and each.due <= str(date.today())]
        return sorted(waiting, key=lambda each: not each.due)

    def _write(self, exercises: Iterable[Exercise]) -> None:
        write_text(self._path, json.dumps({"format": FORMAT, "puzzles": list(map(asdict, exercises))}, indent=1))

    def add(self, exercises: Iterable[Exercise]) -> None:
        with self._library.locked():
            known = self.all()
            self._write([*known.values(), *(each for each in exercises if each.key not in known)])

    def note(self, key: str, is_solved: bool) -> None:
        """Only the day's first try counts."""
        with self._library.locked():
            old = self.get(key)
            if old.due <= str(date.today()) and not old.is_learned:
                solved = old.solved + 1 if is_solved else 0
                is_learned = is_solved and (old.solved < 0 or solved == len(_DAYS))
                due = date.today() + timedelta(_DAYS[min(solved, len(_DAYS) - 1)])
                self._write(
                    (self.all() | {key: replace(old, due=str(due), solved=solved, is_learned=is_learned)}).values()
                )
