"""A file that a command was asked to write. It replaces only what the same job wrote, unless it is told otherwise.

What was written where is noted in the cache. If that is lost, the file counts as the user's, which loses nothing.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...casebase.formats.files import write_bytes
from ...casebase.formats.locations import base_holding
from ...casebase.games.pgn import Game
from ...casebase.games.recording import standard_notes, standard_tags, tags_of
from ...cbr.errors import InputError
from ...cbr.native.cache import cache_root

_MOST_NOTED = 1000


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def real_path(path: Path) -> Path:
    """Unlike `resolve`, it does not fail on links that go in a circle."""
    return Path(os.path.realpath(path))


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def require_writable(path: Path | None) -> None:
    """Refuse a path that cannot be written, before any long work whose result is to go there."""
    if path is None:
        return
    real = real_path(path)
    if os.path.lexists(real) and not real.is_file():
        raise InputError(f"{path}: {'is a folder' if real.is_dir() else 'is not a plain file'}")
    if not real.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
    if not os.access(real.parent, os.W_OK):
        raise InputError(f"{path}: its folder may not be written to")
    if base := base_holding(real_path(path.parent) / path.name) or base_holding(real):
        raise InputError(f"{path}: is a file of the base {base}, and would be overwritten; choose another name")


@dataclass(frozen=True)
class Source:
    """The games from which an output is made. It may be the last copy of them, once their file has changed."""

    path: Path
    digest: str  # of the file's bytes, which are the same games in whichever encoding they are read
    facts: frozenset[str]


def source_of(path: Path, games: Iterable[Game], with_notes: bool) -> Source:
    """Each move, tag and note is a fact of its own, so a game that has only gained some still has all the old ones."""
    facts = set[str]()
    for game in games:
        lines = [_key(game.board.root().fen(), game.tags.get("White", "?"), game.tags.get("Black", "?"))]
        for move in game.board.move_stack:
            lines.append(_key(lines[-1], move.uci()))
        facts.update(lines)
        if with_notes:
            # These are compared in standard form, since the input may by now be a copy of our own output.
            tags, notes = standard_tags(game.board, tags_of(game)), standard_notes(game.board, game.notes)
            facts.update(_key(lines[0], *tag) for tag in tags.items() if tag[1].strip("?.* "))
            facts.update(_key(lines[ply], token) for ply, tokens in notes.items() for token in tokens)
    # A pipe cannot be read again, so it is known by its games alone.
    digest = _digest(path) if path.is_file() else _key(sorted(facts))
    return Source(path, digest, frozenset(fact[:12] for fact in facts))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Output:
    """Made before the work, so that a refusal costs no time.

    `job` tells this work from other work, and each part narrows it. A wider job may replace a narrower one's file,
    as the review of all a file's games may replace that of one.
    """

    def __init__(
        self,
        path: Path,
        job: tuple[object, ...],
        overwrite: bool = False,
        inputs: Iterable[Path] = (),
        source: Source | None = None,
    ) -> None:
        require_writable(path)
        self.path, self._real, self._job, self._source = path, real_path(path), job, source
        self._note = cache_root() / "written" / _key(str(self._real))
        self._replaceable = self._present()
        objection = self._objection(self._replaceable)
        is_own = not self._replaceable or _key(job) in self._noted().get(self._replaceable, ())
        for each in inputs:
            inside = not is_own and _same_file(each, self._real.parent)
            if inside or _same_file(each, path):
                raise InputError(f"{path}: is read by this command; its input and its output must be different files")
        if objection and not overwrite:
            raise InputError(
                f"{path}: already exists and would be overwritten, but {objection}; "
                "choose another name, or add --overwrite"
            )

    def _present(self) -> str:
        """Return the digest of the file, or an empty text if there is nothing to lose."""
        if not self._real.exists() or not self._real.stat().st_size:
            return ""
        return _digest(self._real)

    def _noted(self) -> dict[str, list[str]]:
        """Read the notes of what was written here: by each content's digest, the keys of its job and what its source
        held."""
        with contextlib.suppress(OSError, ValueError):
            return {
                words[0]: words[1:] for line in self._note.read_text("ascii").splitlines() if (words := line.split())
            }
        return {}

    def _objection(self, digest: str) -> str:
        """Why that content may not be replaced, if it may not."""
        if not digest:
            return ""
        if not (noted := self._noted().get(digest)):
            return "is not as this command left it"
        if _key(self._job) not in noted:
            return "came from a different job (another command, input, base or choice of games)"
        source, facts = self._source, {word[1:] for word in noted if word[0] == "+"}
        if source and source.digest not in noted and not facts <= source.facts:
            return f"came from a different job, with games or notes that {source.path} no longer has"
        return ""

    def _take_note(self, present: str, digest: str) -> None:
        words = [_key(self._job[: n + 1]) for n in range(len(self._job))]
        words += [self._source.digest, *(f"+{fact}" for fact in self._source.facts)] if self._source else []
        noted = {old: its for old, its in self._noted().items() if old == present} | {digest: words}
        with contextlib.suppress(OSError):
            self._note.parent.mkdir(exist_ok=True)
            write_bytes(self._note, "".join(f"{each} {' '.join(its)}\n" for each, its in noted.items()).encode())
            if len(notes := list(self._note.parent.iterdir())) > 2 * _MOST_NOTED:
                for old in sorted(notes, key=lambda note: note.stat().st_mtime)[:-_MOST_NOTED]:
                    old.unlink()

    def write(self, content: bytes) -> None:
        present, digest = self._present(), hashlib.sha256(content).hexdigest()
        if present not in ("", self._replaceable):
            raise InputError(f"{self.path}: was changed by something else meanwhile, so it is left as it is")
        # The note comes first and covers both, so that the command can be run again whichever a crash leaves.
        self._take_note(present, digest)
        write_bytes(self._real, content)
        self._replaceable = digest
