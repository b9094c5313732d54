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


def program_digest(command: Sequence[str], options: Iterable[tuple[str, str]]) -> str:
    """Digest the program, and the files that its arguments and options name, such as a script or a network.

    Files that an engine writes, such as its log, change without making it another engine.
    """
    named = [("", command[0]), *options]
    for before, word in itertools.pairwise(command):
        flag, _, value = word.partition("=")
        named.append((flag, value) if value and flag[:1] == "-" else (before if before[:1] == "-" else "", word))
    read = (path for name, path in named if not _OUTPUT.search(name) and not path.endswith((".log", ".txt")))
    return digest([file_digest(Path(path)) for path in read if os.access(path, os.R_OK) and Path(path).is_file()])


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
