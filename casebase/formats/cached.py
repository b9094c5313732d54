"""Results that are kept in the cache as JSON, under a checksum. One that is missing or damaged is worked out again."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Any

from .files import write_bytes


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
