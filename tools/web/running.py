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

_PATIENCE = 90  # seconds; a browser lets a hidden tab ask only once a minute


class StoppedError(Exception):
    """Raised inside a job that nobody wants any more."""


@dataclass
class Job:
    found: dict[str, Any] = field(default_factory=dict)  # its findings so far, as an answer for the page
    done: int = 0
    total: int = 0  # none, if that cannot be known
    running: bool = True
    error: str = ""
    asked_at: float = field(default_factory=time.monotonic)
    stopped: bool = False

    def advance(self, amount: int = 0) -> None:
        self.done += amount
        self.stopped |= time.monotonic() - self.asked_at > _PATIENCE
        if self.stopped:
            raise StoppedError

    def run(self, work: Callable[["Job"], None]) -> None:
        try:
            work(self)
        except StoppedError:
            pass
        except (InputError, OSError) as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("a job failed")
            self.error = "That failed through a fault in Precedent. The terminal has the details."
        self.running = False


class JobSearcher(Searcher):
    """It looks before each search, so that its job stops within one."""

    def __init__(self, job: Job, evaluator: Evaluator) -> None:
        super().__init__(evaluator, 4)
        self._job = job

    def search(self, *arguments: Any, **options: Any) -> Result:
        self._job.advance()
        return super().search(*arguments, **options)


class Jobs:
    """The jobs in progress. At most one runs under each key, however often it is asked for."""

    def __init__(self) -> None:
        self._jobs, self._lock = dict[str, Job](), threading.Lock()

    def get(self, key: str) -> Job | None:
        return self._jobs.get(key)

    def begin(self, key: str, work: Callable[[Job], None]) -> None:
        with self._lock:
            if not (old := self._jobs.get(key)) or not old.running or old.stopped:
                job = self._jobs[key] = Job()
                threading.Thread(target=job.run, args=(work,), daemon=True).start()

    def stop_all(self) -> None:
        for job in list(self._jobs.values()):
            job.stopped = True
