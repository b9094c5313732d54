"""An archive of games: a folder of numbered zip files, each holding the facts and the moves of some games."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from .files import write_bytes
from .records import Versioned, parse_record, reading
from .safe_text import plain_apostrophes
from .zips import read_zip, zip_bytes

FORMAT = 1
SHIPPED_ARCHIVE = Path(__file__).parents[1] / "archive"
GAMES_A_PART = 5000
MOST_PLIES = 1000  # of one game
MOST_LETTERS = 120  # of one fact
CASTLING = 7  # in the place of a promotion; the king's target is then the rook
_FACTS, _MOVES = "games.json", "moves"
_REMEDY = "delete it, and add its games again"
_Plies = Annotated[int, Meta(ge=0, le=MOST_PLIES)]
_Game = tuple[str, str, str, str, str, str, _Plies]  # a record's facts, and its length


class _Facts(Versioned):
    games: Annotated[list[_Game], Meta(min_length=1, max_length=GAMES_A_PART)]


@dataclass(frozen=True)
class ArchivedGame:
    white: str
    black: str
    event: str
    date: str
    result: str
    fen: str  # empty for the usual start
    moves: bytes  # two bytes each, low first: origin, target << 6, promotion << 12


def part_paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9][0-9][0-9][0-9][0-9][0-9].games"))


def write_part(folder: Path, number: int, records: Sequence[ArchivedGame]) -> Path:
    games = [[*list(vars(record).values())[:-1], len(record.moves) // 2] for record in records]
    files = {_FACTS: json.dumps({"format": FORMAT, "games": games}).encode()}
    write_bytes(path := folder / f"{number:06d}.games", zip_bytes(files | {_MOVES: b"".join(r.moves for r in records)}))
    return path


class ArchivePart(Sequence[ArchivedGame]):
    """A part's games. A record is made only when it is wanted, since a query wants few."""

    def __init__(self, path: Path) -> None:
        files = read_zip(path)
        with reading(path, _REMEDY):
            self._games, self._moves = parse_record(path, files[_FACTS], {FORMAT: _Facts}, _REMEDY).games, files[_MOVES]
            self._ends = (2 * np.cumsum([0, *(game[-1] for game in self._games)])).tolist()
            if self._ends[-1] != len(self._moves):
                raise ValueError("its games and its moves differ in length")

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, number: Any) -> Any:
        facts = map(plain_apostrophes, self._games[number][:-1])
        return ArchivedGame(*[*facts, self._moves[self._ends[number] : self._ends[number + 1]]])

    def play_of(self, number: int, plies: int) -> tuple[str, str, bytes]:
        """Return a game's result, its start and its first plies. This is much quicker than making its record."""
        game, first = self._games[number], self._ends[number]
        return game[4], game[5], self._moves[first : first + 2 * min(plies, game[6])]


def read_part(path: Path) -> list[ArchivedGame]:
    return list(ArchivePart(path))


def read_archive(folder: Path = SHIPPED_ARCHIVE) -> list[ArchivedGame]:
    return [record for path in part_paths(folder) for record in ArchivePart(path)]
