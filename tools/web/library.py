"""The user's games: a folder of plain PGN files, one game in each, which outlives any tab or server."""

import contextlib
import os
import re
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

import filelock

from ...casebase.formats.cached import keep, recall
from ...casebase.formats.files import write_bytes
from ...casebase.games import pgn
from ...casebase.games.streams import reading_as
from ...casebase.games.trees import Tree, tree_of
from ...cbr.errors import InputError
from ...cbr.native.cache import cache_root
from ..system.identity import digest

DELETED = "deleted"
_PATIENCE = 10  # seconds
_VERSION = 2  # of what is cached
_WORTH_KEEPING = 200  # titles that are not in the cache yet
_TITLES_AT_ONCE = 1000

_File = tuple[str, int, int]  # a game's name, when its file was changed, and its size


@dataclass(frozen=True)
class ListedGame:
    name: str
    title: str
    about: str


@dataclass(frozen=True)
class Listing:
    games: list[ListedGame]
    total: int  # of the games that match
    unread: int  # games that have yet to be looked at


def kept_path(*key: object) -> Path:
    """Where the board keeps something that it could work out again."""
    return cache_root() / "board" / f"{digest((_VERSION, key))}.json"


def title_of(tags: Mapping[str, str]) -> str:
    players = [tags.get(side, "").strip("? ") for side in ("White", "Black")]
    if any(players):
        return " - ".join(player or "?" for player in players)
    return tags.get("ChapterName") or tags.get("Event", "").strip("? ") or "Analysis"


def _entry(path: Path) -> ListedGame:
    with contextlib.suppress(InputError, OSError), reading_as("") as assumed:
        for text in pgn.split_games(path):
            facts = [text.tags.get(name, "").strip("?.* ") for name in ("Event", "Date", "Result")]
            start = " ".join(text.words[:6]) or text.tags.get("FEN", "")
            return ListedGame(path.stem, title_of(text.tags), ", ".join(filter(None, [*facts, start, *assumed])))
    return ListedGame(path.stem, path.name, "This file cannot be read")


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder, self._reading, self._unkept = folder, threading.Lock(), 0
        self._entries = {tuple(file): ListedGame(*entry) for file, entry in recall(kept_path("list", folder)) or ()}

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

    def _files(self) -> list[_File]:
        """The last changed first."""
        found = []
        with contextlib.suppress(FileNotFoundError), os.scandir(self.folder) as entries:
            for entry in (each for each in entries if each.name.endswith(".pgn") and each.name[0] != "."):
                with contextlib.suppress(OSError):
                    found.append((entry.name[:-4], (facts := entry.stat()).st_mtime_ns, facts.st_size))
        return sorted(found, key=lambda file: (-file[1], file[0]))

    def names_of(self, contents: Collection[bytes]) -> dict[bytes | None, str]:
        """The names of the games that may have those contents, by content."""
        sizes = set(map(len, contents))
        return {self.content(name): name for name, _, size in self._files() if size in sizes}

    def _read_titles(self, wanted: Sequence[_File], files: Sequence[_File]) -> None:
        """Reading thousands of titles takes many seconds, so they are kept in the cache once all have been read."""
        fresh = {file: _entry(self.folder / f"{file[0]}.pgn") for file in wanted}
        known = self._entries | fresh
        self._entries = {file: known[file] for file in files if file in known}
        self._unkept += len(fresh)
        if self._unkept >= _WORTH_KEEPING and len(self._entries) == len(files):
            self._unkept = 0
            with contextlib.suppress(OSError):
                keep(kept_path("list", self.folder), [(file, astuple(each)) for file, each in self._entries.items()])

    def listed(self, words: Sequence[str], count: int) -> Listing:
        """List the latest `count` games that have all the words.

        Only a search needs every game's title. One call reads only so many, and none while another call is reading,
        so that a first search of many games holds up nothing else.
        """
        files = self._files()
        needed = files if words else files[:count]
        if self._reading.acquire(blocking=False):
            try:
                self._read_titles([file for file in needed if file not in self._entries][:_TITLES_AT_ONCE], files)
            finally:
                self._reading.release()
        entries = list(filter(None, map(self._entries.get, needed)))
        found = [each for each in entries if all(word in f"{each.title} {each.about}".casefold() for word in words)]
        return Listing(found[:count], len(found if words else files), len(needed) - len(entries))
