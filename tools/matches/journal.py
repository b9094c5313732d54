"""The record of a match in progress: a line for each finished game, from which the PGN is written.

Running the same command again finds the journal and plays only the games that it lacks.
"""

import hashlib
import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from types import TracebackType

from filelock import FileLock, Timeout

from ...casebase.formats.files import write_text
from ...cbr.errors import InputError
from ...cbr.native.cache import cache_root
from .games import Game, Opening
from .notation import to_pgn
from .players import Player

FORMAT = 1


def _append(path: Path, text: str) -> None:
    with path.open("ab") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())


def read_game(line: bytes) -> Game:
    fields = json.loads(line)
    opening = fields.pop("opening")
    return Game(opening=Opening(opening["fen"], tuple(opening["moves"]), opening["chess960"]), **fields)


def _in_cache(name: str) -> Path:
    """Older versions kept it among their compiled code, a folder down."""
    return next(cache_root().glob(f"*/{name}"), cache_root() / name)


def _is_ours(pgn: Path, text: str) -> bool:
    """The journal is written first, so our own PGN can only be a beginning of its text. Older versions set out the
    same games a little differently, so the order of tags and the spaces do not count."""

    def essence(content: str) -> str:
        return re.sub(r"(?m)^\[.*|\s", "", content)

    if pgn.stat().st_size > 2 * len(text.encode()):
        return False
    found = pgn.read_bytes().decode(errors="ignore")
    return set(re.findall(r"(?m)^\[.*\]$", found)) <= set(text.splitlines()) and essence(text).startswith(
        essence(found)
    )


class Journal:
    """It lies beside the PGN. With no PGN it lies in the cache, and is removed when the match is over."""

    def __init__(self, settings: object, players: list[Player], pgn: Path | None) -> None:
        self._digest = hashlib.sha256(repr((settings, players)).encode()).hexdigest()[:20]
        self._players, self._pgn = {player.name: player for player in players}, pgn
        self.path = pgn.with_name(f"{pgn.name}.journal") if pgn else _in_cache(f"{self._digest}.journal")
        place = hashlib.sha256(os.fsencode(self.path.resolve())).hexdigest()[:20]
        self._lock = FileLock(cache_root() / f"{place}.lock", timeout=0)
        self.games: list[Game] = []

    def __enter__(self) -> "Journal":
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"{self._pgn or 'this match'} is being played by another process") from None
        try:
            self._open()
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if not self.games or (kind is None and not self._pgn):
            self.path.unlink(missing_ok=True)
        self._lock.release()

    def _open(self) -> None:
        lines = self._read() if self.path.exists() else [json.dumps({"format": FORMAT, "match": self._digest}).encode()]
        if self._pgn:
            text = "".join(to_pgn(game, self._players) for game in self.games)
            if self._pgn.exists() and not _is_ours(self._pgn, text):
                raise InputError(f"{self._pgn}: already exists and would be overwritten; choose another name")
            if text:
                write_text(self._pgn, text)
        write_text(self.path, b"\n".join(lines).decode() + "\n")

    def _read(self) -> list[bytes]:
        lines = self.path.read_bytes().split(b"\n")[:-1]  # what follows the last newline was cut short
        try:
            header = json.loads(lines[0])
            if header["format"] != FORMAT:
                raise InputError(f"{self.path}: format {header['format']} cannot be read; this reads format {FORMAT}")
            if header["match"] != self._digest:
                raise InputError(
                    f"{self._pgn}: belongs to a match with other players or settings; choose another name, "
                    f"or delete it and {self.path.name}"
                )
            self.games = [read_game(line) for line in lines[1:]]
        except (json.JSONDecodeError, UnicodeDecodeError, LookupError, TypeError, AttributeError):
            raise InputError(f"{self.path}: damaged; delete it to start the match again") from None
        return lines

    def add(self, game: Game) -> None:
        _append(self.path, json.dumps(asdict(game)) + "\n")
        self.games.append(game)
        if self._pgn:
            _append(self._pgn, to_pgn(game, self._players))
