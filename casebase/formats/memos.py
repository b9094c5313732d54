"""What was found when a large base was last read, so that its unchanged files need not be parsed and checked again.

A memo is a cache, keyed on the files' bytes. One that is missing or damaged only costs time.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...cbr.native.cache import cache_folder
from .cached import keep, recall

LEAST_CASES = 200  # below which reading afresh is quick enough


@functools.cache
def _readers_stamp() -> int:
    """Changes with the code that reads and checks, since a memo holds its verdicts."""
    top = Path(__file__).parents[2]
    readers = ("casebase/formats", "cbr/scopes", "cbr/cases")
    return sum(path.stat().st_mtime_ns for part in readers for path in (top / part).glob("*.py"))


def key_of(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()


class Memo:
    def __init__(self, folder: Path, topic: str, cases: int) -> None:
        self._path, self._old, self._new = None, dict[str, Any](), dict[str, Any]()
        if cases >= LEAST_CASES:
            self._path = cache_folder() / "memos" / f"{key_of(bytes(folder.resolve()))}-{topic}.json"
            self._old = (recall(self._path) or {}).get(str(_readers_stamp()), {})

    def get(self, key: str) -> Any:
        if key in self._old:
            self._new[key] = self._old[key]
        return self._new.get(key)

    def put(self, key: str, value: Callable[[], Any]) -> None:
        if self._path:
            self._new[key] = value()

    def save(self) -> None:
        """Only what has been asked for or put is kept."""
        if self._path and self._new.keys() - self._old.keys():
            with contextlib.suppress(OSError):
                keep(self._path, {_readers_stamp(): self._new})
