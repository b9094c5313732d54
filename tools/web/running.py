"""Work that outlasts a request. The page asks after it, and it ends soon after the page stops asking."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.results import Result
from ...engine.searcher import Searcher
from ..coach.reviews import HASH_MEGABYTES

OWN_FAULT = "That failed through a fault in Precedent. The terminal has the details."
_PATIENCE = 90  # seconds; a browser lets a hidden tab ask only once a minute


class StoppedError(Exception):
    """Raised inside a job that nobody wants any more."""


@dataclass
class Job:
    about: str = ""  # what it works on, such as a game's title or a draft's text
    found: dict[str, Any] = field(default_factory=dict)  # its findings so far, as an answer for the page
    outcome: Any = None  # what it has made for a later request to take
    done: int = 0
    total: int = 0  # none, if that cannot be known
    running: bool = True
    error: str = ""
    asked_at: float = field(default_factory=time.monotonic)
    stopped: bool = False
    doing: str = ""  # in words, for the person who waits

    def advance(self, amount: int = 0) -> None:
        self.done += amount
        self.stopped |= time.monotonic() - self.asked_at > _PATIENCE
        if self.stopped:
            raise StoppedError

    def begin(self, work: Callable[["Job"], None]) -> None:
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[["Job"], None]) -> None:
        try:
            work(self)
        except StoppedError:
            pass
        except (InputError, OSError) as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("a job failed")
            self.error = OWN_FAULT
        self.running = False


class JobSearcher(Searcher):
    """It looks before each search, so that its job stops within one."""

    def __init__(self, job: Job, evaluator: Evaluator) -> None:
        super().__init__(evaluator, HASH_MEGABYTES)
        self._job = job

    def search(self, *arguments: Any, **options: Any) -> Result:
        self._job.advance()
        return super().search(*arguments, **options)


class Jobs:
    """The jobs in progress. At most one runs under each key."""

    def __init__(self) -> None:
        self._jobs, self._lock = dict[str, Job](), threading.Lock()

    def get(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def replace(self, key: str, job: Job | None) -> None:
        with self._lock:
            if old := self._jobs.pop(key, None):
                old.stopped = True
            if job:
                self._jobs[key] = job

    def stop_all(self) -> None:
        for job in list(self._jobs.values()):
            job.stopped = True
