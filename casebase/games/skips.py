"""Telling the user about the parts of a file that could not be read."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...cbr.errors import InputError
from .streams import encoding_hint

_MOST_SHOWN = 20


class Skips:
    """Reports each unreadable item on stderr and counts it, so that the rest of the file can still be used."""

    def __init__(self, path: Path, noun: str) -> None:
        self.path, self.noun = path, noun
        self._met = self.skipped = 0
        self._first = ""

    @contextmanager
    def item(self, place: str) -> Iterator[None]:
        """An item counts as read until it fails, so a generator may yield it from inside and never be resumed."""
        self._met += 1
        try:
            yield
        except InputError as error:
            self.skipped += 1
            self._first = self._first or f"; {place}: {error}"
            if self.skipped <= _MOST_SHOWN:
                print(f"{self.path}, {place}: skipped: {error}", file=sys.stderr)

    def finish(self) -> None:
        if self.skipped == self._met:
            raise InputError(f"{self.path}: holds no readable {self.noun}{encoding_hint()}{self._first}")
        if self.skipped:
            print(f"{self.path}: skipped {self.skipped} of {self._met} {self.noun}", file=sys.stderr)
