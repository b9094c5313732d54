"""The user's games: a folder of plain PGN files, one game in each, which outlives any tab or server."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

import filelock

from ...casebase.formats.files import write_bytes
from ...casebase.games import pgn
from ...casebase.games.streams import reading_as
from ...casebase.games.trees import Tree, tree_of
from ...cbr.errors import InputError

DELETED = "deleted"
_PATIENCE = 10  # seconds


@dataclass(frozen=True)
class ListedGame:
    name: str
    title: str
    about: str
    changed: float


def title_of(tags: Mapping[str, str]) -> str:
    players = [tags.get(side, "").strip("? ") for side in ("White", "Black")]
    if any(players):
        return " - ".join(player or "?" for player in players)
    return tags.get("ChapterName") or tags.get("Event", "").strip("? ") or "Analysis"


@functools.lru_cache(maxsize=20_000)
def _entry(path: Path, changed: float, _size: int) -> ListedGame:
    with contextlib.suppress(InputError, OSError), reading_as("") as assumed:
        for text in pgn.split_games(path):
            facts = [text.tags.get(name, "").strip("?.* ") for name in ("Event", "Date", "Result")]
            about = ", ".join(filter(None, [*facts, " ".join(text.words[:6]), *assumed]))
            return ListedGame(path.stem, title_of(text.tags), about, changed)
    return ListedGame(path.stem, path.name, "This file cannot be read", changed)


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        if not name or name[0] == "." or re.search(r"[/\\:\0]", name):
            raise InputError("there is no such game")
        return self.folder / f"{name}.pgn"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Two tabs, or two servers, take turns."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.folder / ".lock", _PATIENCE):
                yield
        except filelock.Timeout:
            raise InputError("another board is busy with your games; try again") from None

    def new_name(self) -> str:
        return f"{datetime.now():%Y-%m-%d-%H%M}-{os.urandom(3).hex()}"

    def content(self, name: str) -> bytes | None:
        return path.read_bytes() if (path := self.path(name)).exists() else None

    def read(self, name: str) -> Tree:
        if not (path := self.path(name)).exists():
            raise InputError("that game has been deleted")
        if pgn.count_games(path, 2) > 1:
            raise InputError(f"{path.name} holds several games; bring them in with Open a file")
        return tree_of(pgn.read_game(path, 1))

    def _discard(self, path: Path) -> None:
        """Move the file to the folder of deleted games, under a name that none there has."""
        (folder := self.folder / DELETED).mkdir(exist_ok=True)
        places = (folder / (f"{path.stem}-{n}.pgn" if n > 1 else path.name) for n in count(1))
        path.rename(next(place for place in places if not os.path.lexists(place)))

    def write(self, contents: Mapping[str, bytes | None]) -> None:
        """Save these games, and delete those without content. If one fails, as on a full disk, none is added."""
        with contextlib.ExitStack() as on_failure:
            for name, content in contents.items():
                path = self.path(name)
                if content is None:
                    self._discard(path)
                    continue
                is_new = not path.exists()
                write_bytes(path, content)
                if is_new:
                    on_failure.callback(path.unlink)
            on_failure.pop_all()

    def entries(self) -> list[ListedGame]:
        """The last changed first."""
        found = []
        for path in self.folder.glob("[!.]*.pgn"):
            with contextlib.suppress(OSError):
                found.append(_entry(path, (facts := path.stat()).st_mtime, facts.st_size))
        return sorted(found, key=lambda entry: (-entry.changed, entry.name))
