"""What all the tabs share: the base as it now is, one analysing search, the archive, and the long jobs."""

import functools
import logging
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import chess

from ...casebase.formats.folders import Layer, read_layer, stamp
from ...casebase.formats.locations import find_base
from ...casebase.loading import complete
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.model.cases import Base
from ...engine.clock import Clock, Limits
from ...engine.results import Result
from ...engine.searcher import Searcher
from ..archive.finding import Archive
from ..warming import COMPILING, compile_elsewhere, is_warm, warm_up

_MOST_JOBS = 20
_LINES = 3
_PATIENCE = 90  # seconds; a browser lets a hidden tab ask only once a minute


class StoppedError(Exception):
    """Raised inside a job that nobody wants any more."""


@dataclass
class Job:
    """Work that outlasts a request. The page asks after it, and it ends soon after the page stops asking."""

    html: str = ""  # its findings so far
    done: int = 0
    total: int = 0
    running: bool = True
    error: str = ""
    asked_at: float = field(default_factory=time.monotonic)
    stopped: bool = False

    def stop(self) -> None:
        self.stopped = True

    def advance(self, amount: int) -> None:
        self.done += amount
        if self.stopped or time.monotonic() - self.asked_at > _PATIENCE:
            raise StoppedError


class Shared:
    def __init__(self, name: str, archive: Callable[[], Archive]) -> None:
        self.name, self.waiting_for, self.jobs = (
            name,
            "Loading the engine." if is_warm() else COMPILING,
            dict[str, Job](),
        )
        self.layer: Layer = read_layer(find_base(name))
        self._open_archive, self._lock, self._stamp = archive, threading.RLock(), None
        self._searching, self._clock, self._searcher = threading.Lock(), Clock(Limits()), None

    def start(self) -> None:
        try:
            if not is_warm():
                compile_elsewhere(outlive=False)
            warm_up()
            self.waiting_for = "Indexing the archive's games. This happens once."
            self.archive.find(chess.Board(), 1)
            self.waiting_for = ""
        except (InputError, OSError) as error:
            self.waiting_for = f"The engine could not start: {error}"

    @functools.cached_property
    def archive(self) -> Archive:
        return self._open_archive()

    def _load(self) -> Base:
        with self._lock:
            if (now := stamp(self.layer)) != self._stamp:
                self.layer = read_layer(find_base(self.name))
                self._base, self._stamp = complete(self.layer), now
            return self._base

    @property
    def base(self) -> Base:
        """Read again whenever one of its files has changed."""
        if self.waiting_for:
            raise InputError(self.waiting_for)
        return self._load()

    def analyse(self, board: chess.Board, seconds: float) -> Result:
        """A new request stops the search before it. The hash table carries each on from the last."""
        base = self.base
        self._clock.stop()
        with self._searching:
            if self._searcher is None or self._searcher.evaluator.base is not base:
                self._searcher = Searcher(Evaluator(base), 32)
            self._clock = Clock(Limits(move_time=seconds), overhead=0)
            return self._searcher.search(board, self._clock, _LINES)

    def begin(self, work: Callable[[Job], None]) -> str:
        key, job = secrets.token_hex(8), Job()

        def run() -> None:
            try:
                work(job)
            except StoppedError:
                pass
            except (InputError, OSError) as error:
                job.error = str(error)
            except Exception:
                logging.getLogger(__name__).exception("a job failed")
                job.error = "It failed; the terminal has the details."
            job.running = False

        for old in list(self.jobs)[:-_MOST_JOBS]:
            self.jobs.pop(old).stop()
        self.jobs[key] = job
        threading.Thread(target=run, daemon=True).start()
        return key

    def close(self) -> None:
        self._clock.stop()
        for job in self.jobs.values():
            job.stop()
