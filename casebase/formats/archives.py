"""An archive of games: a folder of numbered zip files, each holding the facts and the moves of some games."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...cbr.errors import InputError
from .files import write_bytes
from .zips import read_zip, zip_bytes

FORMAT = 1
SHIPPED_ARCHIVE = Path(__file__).parents[1] / "archive"
GAMES_A_PART = 5000
MOST_PLIES = 1000  # of one game
MOST_LETTERS = 120  # of one fact
CASTLING = 7  # in the place of a promotion; the king's target is then the rook
_FACTS, _MOVES = "games.json", "moves"


@dataclass(frozen=True)
class Record:
    white: str
    black: str
    event: str
    date: str
    result: str
    fen: str  # empty for the usual start
    moves: bytes  # two bytes each, low first: origin, target << 6, promotion << 12


def part_paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9][0-9][0-9][0-9][0-9][0-9].games"))


def write_part(folder: Path, number: int, records: Sequence[Record]) -> Path:
    games = [[*list(vars(record).values())[:-1], len(record.moves) // 2] for record in records]
    files = {_FACTS: json.dumps({"format": FORMAT, "games": games}).encode()}
    write_bytes(path := folder / f"{number:06d}.games", zip_bytes(files | {_MOVES: b"".join(r.moves for r in records)}))
    return path


class Part(Sequence[Record]):
    """A part's games. A record is made only when it is wanted, since a query wants few."""

    def __init__(self, path: Path) -> None:
        files = read_zip(path)
        try:
            about, self._moves = json.loads(files[_FACTS]), files[_MOVES]
            if about["format"] != FORMAT:
                raise InputError(
                    f"{path}: format {about['format']!r:.20} cannot be read; this Precedent reads format {FORMAT}"
                )
            self._games = games = about["games"]
            *facts, lengths = zip(*games, strict=True)
            sound = [{*map(type, column)} for column in (*facts, lengths)] == [{str}] * 6 + [{int}]
            if not sound or not 0 <= min(lengths) <= max(lengths) <= MOST_PLIES or len(games) > GAMES_A_PART:
                raise ValueError
            self._ends = (2 * np.cumsum([0, *lengths])).tolist()
            if self._ends[-1] != len(self._moves):
                raise ValueError
        except InputError:
            raise
        except (KeyError, ValueError, TypeError, IndexError, RecursionError):
            raise InputError(f"{path}: is damaged; delete it, and add its games again") from None

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, number: Any) -> Any:
        return Record(*[*self._games[number][:6], self._moves[self._ends[number] : self._ends[number + 1]]])


def read_part(path: Path) -> list[Record]:
    return list(Part(path))
