"""Progress on stderr: a live bar at a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_LINES = 10


class Meter:
    def __init__(self) -> None:
        self.note = ""
        self._console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(16),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False),
            console=self._console,
            disable=not self._console.is_terminal,
            transient=True,
            refresh_per_second=2,
        )
        self._last_line = time.monotonic()

    def __enter__(self) -> "Meter":
        if self._console.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def stage(self, title: str, total: int | None, done: int = 0) -> Callable[[int], None]:
        """Returns the function to call with each amount done."""
        task = self._bar.add_task(title, total=total, completed=done, note=self.note)

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            self._bar.update(task, completed=done, note=self.note)
            if not self._console.is_terminal and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                print(f"{title}: {done:,}{f' of {total:,}' if total else ''} {self.note}".rstrip(), file=sys.stderr)

        return advance
