"""Every stored file is written here, so that a crash leaves the old content or the new."""

import contextlib
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...cbr.errors import InputError
from .records import parse, reading
from .text import encode

_UNFINISHED = ".unfinished"


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def failure_at(path: Path, error: OSError) -> OSError:
    """The same error, naming the user's file and not a draft of it."""
    return OSError(error.errno, error.strerror or str(error), str(path))


def inherit_access(draft: Path, old: Path) -> None:
    """Give a draft the mode of the file that it is to replace, and as far as we may, its group and owner."""
    if old.exists():
        status = old.stat()
        with contextlib.suppress(OSError):
            if os.name == "posix":
                os.chown(draft, -1, status.st_gid)
                os.chown(draft, status.st_uid, -1)
        with contextlib.suppress(OSError):  # some disks have no modes
            draft.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it has been wholly written. A link stays, and its target changes."""
    target = path.resolve() if path.is_file() else path
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            inherit_access(draft, target)
            yield file
            _sync(file)
        draft.replace(target)
    except OSError as error:
        raise failure_at(path, error) from None
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, encode(text))


def append_text(path: Path, text: str) -> None:
    """Add to a record whose reader expects that a crash may have cut its last entry short."""
    with path.open("ab") as file:
        file.write(text.encode())
        _sync(file)


def write_drafts(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files that nothing reads until they are renamed. Syncing many is much quicker once all are written."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in files:
        with (folder / name).open("ab") as file:
            _sync(file)


def _take_back_unfinished(folder: Path) -> None:
    """Remove what an interrupted `write_folder` had put in place, except any file that has been changed since."""
    if not (note := folder / _UNFINISHED).is_file():
        return
    try:
        with reading(note):
            digests = {folder / name: digest for name, digest in parse(note.read_bytes(), dict[str, str]).items()}
    except InputError:
        return
    if not all(path.exists() for path in digests):
        for path, digest in digests.items():
            with contextlib.suppress(OSError):
                if folder.resolve() in path.resolve().parents:
                    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == digest:
                        path.unlink()
                    if path.parent != folder:
                        path.parent.rmdir()
    note.unlink()


def require_new(folder: Path) -> None:
    """Hidden files, such as a checkpoint or a repository, may be there already."""
    _take_back_unfinished(folder)
    if folder.exists() and (not folder.is_dir() or any(path.name[0] != "." for path in folder.iterdir())):
        raise InputError(f"{folder}: already exists; choose a new folder")
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{folder}: cannot be made, because {nearest} is not a folder that may be written to")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """A new folder, whole or not at all. The file that marks it as whole should come last.

    One that is there already, with only hidden files, may be the current folder and cannot be exchanged for another.
    Its files are renamed into it one by one, under a note by which they are taken back if the last never arrives.
    """
    require_new(folder)
    place = folder.resolve()
    draft = (place if place.exists() else place.parent) / f".{os.urandom(4).hex()}.tmp"
    try:
        write_drafts(draft, files)
        if draft.parent != place:
            draft.replace(place)
            return
        write_text(place / _UNFINISHED, json.dumps({n: hashlib.sha256(each).hexdigest() for n, each in files.items()}))
        for name in files:
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(place / name)
    except OSError as error:
        raise failure_at(folder, error) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        _take_back_unfinished(place)
