"""Results that are kept in the cache as JSON or as arrays. One that is missing or damaged is worked out again."""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...cbr.errors import InputError
from .files import write_bytes
from .zips import array_bytes, parse_array, read_zip, zip_bytes


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the file's name too, so that one result cannot pass for another."""
    return hashlib.sha256(path.name.encode() + content).hexdigest().encode()


def keep(path: Path, value: object) -> None:
    content = json.dumps(value).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(path, _checksum(path, content) + b"\n" + content)


def recall(path: Path) -> Any:
    """Return the value that was kept, or None if the file is not exactly as `keep` left it."""
    with contextlib.suppress(OSError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == _checksum(path, content):
            return json.loads(content)
    return None


def keep_arrays(path: Path, arrays: Mapping[str, NDArray[Any]], most: int) -> None:
    """Keep the arrays, and then remove the least recently used files of this kind until they take up `most` bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(path, zip_bytes({name: array_bytes(array) for name, array in arrays.items()}, compress=False))
    found = sorted(((each.stat(), each) for each in path.parent.glob(f"*{path.suffix}")), key=lambda x: -x[0].st_mtime)
    for status, each in found:
        if (most := most - status.st_size) < 0:
            each.unlink()


def recall_arrays(path: Path) -> dict[str, NDArray[Any]] | None:
    """A zip file has checksums of its own, so damage shows."""
    with contextlib.suppress(OSError, InputError, ValueError):
        arrays = {name: parse_array(content) for name, content in read_zip(path).items()}
        path.touch()
        return arrays
    return None
