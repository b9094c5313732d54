"""Telling programs apart by their content, since two builds can have one name and one version number.

This imports nothing of Precedent, because it is sent whole to workers that may have any version, or none.
"""

import functools
import hashlib
import importlib.util
import itertools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_PARTS = ("casebase", "cbr", "engine", "tools")
_SUFFIXES = (".py", ".toml", ".npz", ".epd")
_TABLE_END = 1 << 18  # bytes
_OUTPUT = re.compile(r"\blog|log\b|debug|learn|experience|hash", re.IGNORECASE)


def digest(values: object) -> str:
    """`values` holds only literals, so that a stored digest does not change when a class does."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:20]


@functools.cache
def _content(path: Path, *_stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digest(path: Path) -> str:
    status = path.stat()
    return _content(path.absolute(), status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)


def program_digest(command: Sequence[str], options: Iterable[tuple[str, str]], folder: str | None = None) -> str:
    """Digest the program, and the files that its arguments and options name, such as a script or a network.

    Files that an engine writes, such as its log, change without making it another engine. `folder` is where it runs.
    """
    # An option's file is looked for in the current folder first.
    named = [
        ("", command[0]),
        *((name, Path(text).absolute() if os.access(text, os.F_OK) else text) for name, text in options),
    ]
    for before, word in itertools.pairwise(command):
        flag, _, value = word.partition("=")
        named.append((flag, value) if value and flag[:1] == "-" else (before if before[:1] == "-" else "", word))
    paths = (Path(folder or "", text) for name, text in named if not _OUTPUT.search(name))
    read = (path for path in paths if not path.name.endswith((".log", ".txt")))
    return digest([file_digest(path) for path in read if os.access(path, os.R_OK) and path.is_file()])


def tables_digest(folders: str) -> str:
    """Digest the Syzygy tables in some folders, which are separated as in PATH.

    A set can fill a disk, so only the two ends of a large table are read. Its end holds a checksum of all the rest.
    """
    tables = set()
    for folder in filter(None, folders.split(os.pathsep)):
        for path in filter(Path.is_file, Path(folder).glob("K*vK*.rtb[wz]")):
            with path.open("rb") as file:
                start, size = file.read(_TABLE_END), path.stat().st_size
                file.seek(max(size - _TABLE_END, len(start)))
                tables.add((path.name, size, hashlib.sha256(start + file.read()).hexdigest()))
    return digest(sorted(tables))


def own_digest(parts: Iterable[str] = _PARTS, without: Sequence[str] = ()) -> str:
    """Digest the installed code and bases, wherever they lie and whatever their line ends."""
    files = []
    for part in parts:
        spec = importlib.util.find_spec(f"precedent.{part}")
        if not spec or not spec.origin:
            raise ModuleNotFoundError(f"precedent.{part}")
        top = Path(spec.origin).parent
        for path in top.rglob("[!.]*"):
            name = f"{part}/{path.relative_to(top).as_posix()}"
            if path.suffix in _SUFFIXES and not name.startswith(tuple(without)):
                files.append((name, hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()))
    return digest(sorted(files))


def loaded_digest() -> str:
    """`own_digest` as it was when this process was first asked. One that outlives an upgrade keeps its old code."""
    kept = vars(importlib.import_module("precedent"))
    if "_digest" not in kept:
        kept["_digest"] = own_digest()
    return kept["_digest"]
