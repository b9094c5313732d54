"""The record of a match in progress: a line for each finished game, from which the PGN is written.

Running the same command again finds the journal and plays only the games that it lacks.
"""

import hashlib
import json
import os
import re
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from ...casebase.formats.files import append_text, write_text
from ...casebase.formats.records import Versioned, parse, parse_record, reading
from ...cbr.errors import NOTICES, InputError
from ...cbr.native.cache import cache_root
from ..system.identity import digest
from .games import MatchGame
from .identities import match_digest
from .notation import to_pgn
from .players import Player

FORMAT = 3  # format 1 did not say which programs played, and format 2 did not say which tables and bases they read
# Tags that the PGN beside a journal of those formats may have, where today's has others.
_FORMER_TAGS = {'[Termination "illegal move"]', *(f'[{side}TimeControl "-"]' for side in ("", "White", "Black"))}


class _Header(Versioned):
    match: str
    programs: dict[str, str] | None = None
    inputs: dict[str, str] | None = None


def read_game(line: bytes) -> MatchGame:
    return parse(line, MatchGame)


def _in_cache(match: str, programs: dict[str, str]) -> Path:
    """Format 1 is named for the match alone, and may lie a folder down, among the compiled code."""
    older = (path for pattern in (f"{match}.journal", f"*/{match}.journal") for path in cache_root().glob(pattern))
    return next(older, cache_root() / f"{match}-{digest(programs)}.journal")


def _is_ours(pgn: Path, text: str) -> bool:
    """The journal is written first, so our own PGN can only be a beginning of its text. Older versions set out the
    same games a little differently, so the order of tags and the spaces do not count."""

    def essence(content: str) -> str:
        return re.sub(r"(?m)^\[.*|\s", "", content)

    if pgn.stat().st_size > 2 * len(text.encode()):
        return False
    found = pgn.read_bytes().decode(errors="replace")
    *whole, last = [line.strip() for line in found.splitlines()] or [""]
    known = set(text.splitlines()) | _FORMER_TAGS
    # Only the last line can have been cut short, perhaps inside a letter.
    tags_known = all(line in known for line in whole if line[:1] == "[")
    tags_known &= last[:1] != "[" or any(line.startswith(last.rstrip("\ufffd")) for line in known)
    return tags_known and essence(text).startswith(essence(found))


class Journal:
    """It lies beside the PGN. With no PGN it lies in the cache, and is removed when the match is over."""

    def __init__(
        self,
        settings: object,
        players: list[Player],
        programs: dict[str, str],
        pgn: Path | None,
        inputs: dict[str, str] | None = None,
    ) -> None:
        """`programs` holds each player's identity by name, and `inputs` that of all else that decides the games."""
        self._match, self._programs, self._inputs = match_digest(settings, players), programs, inputs or {}
        self._players, self._pgn = {player.name: player for player in players}, pgn
        self._left_as: tuple[int, int] | None = None
        self.path = pgn.with_name(f"{pgn.name}.journal") if pgn else _in_cache(self._match, programs)
        place = hashlib.sha256(os.fsencode(self.path.resolve())).hexdigest()[:20]
        self._lock = FileLock(cache_root() / f"{place}.lock", timeout=0)
        self.games: list[MatchGame] = []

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

    def __exit__(self, kind: type | None, *_: object) -> None:
        if not self.games or (kind is None and not self._pgn):
            self.path.unlink(missing_ok=True)
        self._lock.release()

    def _open(self) -> None:
        lines = self._read() if self.path.exists() else []
        self._write_pgn()
        header = json.dumps(msgspec.to_builtins(_Header(FORMAT, self._match, self._programs, self._inputs)))
        write_text(self.path, b"\n".join([header.encode(), *lines]).decode() + "\n")

    def _read(self) -> list[bytes]:
        """Read the games, and return their lines."""
        remedy = "it may be no journal, so move it away to start the match again"
        first, *lines = self.path.read_bytes().split(b"\n")
        self._check(parse_record(self.path, first, dict.fromkeys((1, 2, FORMAT), _Header), remedy))
        del lines[-1:]  # what follows the last newline was cut short
        for number, line in enumerate(lines, 2):
            with reading(f"{self.path}, line {number}", remedy):
                self.games.append(read_game(line))
        return lines

    def _check(self, header: _Header) -> None:
        place = self._pgn or self.path
        remedy = f"choose another name, or delete it and {self.path.name}" if self._pgn else "delete it to start again"
        if header.match != self._match:
            raise InputError(f"{place}: belongs to a match with other players or settings; {remedy}")
        if header.programs is None:
            NOTICES.warning(f"{self.path} does not say which builds played its games; they are taken to be today's")
        elif changed := [name for name, identity in self._programs.items() if header.programs.get(name) != identity]:
            raise InputError(f"{place}: its games were played by another version of {' and '.join(changed)}; {remedy}")
        begun = self._inputs if header.inputs is None else header.inputs
        if changed := [name for name, identity in self._inputs.items() if begun.get(name) != identity]:
            raise InputError(f"{place}: {' and '.join(changed)} changed after its games were played; {remedy}")

    def _pgn_stamp(self) -> tuple[int, int] | None:
        return (self._pgn.stat().st_size, self._pgn.stat().st_mtime_ns) if self._pgn and self._pgn.exists() else None

    def _write_pgn(self) -> None:
        if not self._pgn:
            return
        text = "".join(to_pgn(game, self._players) for game in self.games)
        if self._pgn.exists() and not _is_ours(self._pgn, text):
            remedy = "move it away, and the same command resumes" if self.games else "choose another name"
            raise InputError(
                f"{self._pgn}: already exists, and holds something that this match's journal does not; {remedy}"
            )
        if text:
            write_text(self._pgn.resolve(), text)
        self._left_as = self._pgn_stamp()

    def add(self, game: MatchGame) -> None:
        append_text(self.path, json.dumps(msgspec.to_builtins(game)) + "\n")
        self.games.append(game)
        # Something else may have been saved under that name since the last game.
        if self._pgn and self._pgn_stamp() == self._left_as:
            append_text(self._pgn, to_pgn(game, self._players))
            self._left_as = self._pgn_stamp()
        else:
            self._write_pgn()
