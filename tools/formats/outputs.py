"""A file that a command was asked to write. It replaces only what the same job wrote, unless it is told otherwise.

What was written where is noted in the cache. If that is lost, the file counts as the user's, which loses nothing.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from ...casebase.formats.files import write_bytes
from ...casebase.formats.locations import base_holding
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
    """Before long work whose result is to go there."""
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


class Output:
    """Made before the work, so that a refusal costs no time.

    `job` tells this work from other work, and each part narrows it. A wider job may replace a narrower one's file,
    as the review of all a file's games may replace that of one.
    """

    def __init__(
        self, path: Path, job: tuple[object, ...], overwrite: bool = False, inputs: Iterable[Path] = ()
    ) -> None:
        require_writable(path)
        self.path, self._real, self._job = path, real_path(path), job
        self._note = cache_root() / "written" / _key(str(self._real))
        self._replaceable = self._present()
        is_own = self._is_own(self._replaceable)
        for source in inputs:
            inside = not is_own and _same_file(source, self._real.parent)
            if inside or _same_file(source, path):
                raise InputError(f"{path}: is read by this command; its input and its output must be different files")
        if not (is_own or overwrite):
            raise InputError(
                f"{path}: already exists and would be overwritten, but is not as this command left it; "
                "choose another name, or add --overwrite"
            )

    def _present(self) -> str:
        """Empty if there is nothing to lose."""
        if not self._real.exists() or not self._real.stat().st_size:
            return ""
        with self._real.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _is_own(self, digest: str) -> bool:
        with contextlib.suppress(OSError):
            return not digest or _key(self._job, digest).encode() in self._note.read_bytes().split()
        return False

    def _take_note(self, digests: Iterable[str]) -> None:
        with contextlib.suppress(OSError):
            self._note.parent.mkdir(exist_ok=True)
            keys = (_key(self._job[: n + 1], digest) for digest in digests for n in range(len(self._job)))
            write_bytes(self._note, " ".join(keys).encode())
            if len(notes := list(self._note.parent.iterdir())) > 2 * _MOST_NOTED:
                for old in sorted(notes, key=lambda note: note.stat().st_mtime)[:-_MOST_NOTED]:
                    old.unlink()

    def write(self, content: bytes) -> None:
        present, digest = self._present(), hashlib.sha256(content).hexdigest()
        if present not in ("", self._replaceable):
            raise InputError(f"{self.path}: was changed by something else meanwhile, so it is left as it is")
        # The note comes first and covers both, so that the command can be run again whichever a crash leaves.
        self._take_note([present, digest] if self._is_own(present) else [digest])
        write_bytes(self._real, content)
        self._replaceable = digest
