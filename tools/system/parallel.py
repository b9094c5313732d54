"""Running tasks on joblib, on this machine or on a Dask cluster."""

import contextlib
import functools
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import joblib
import psutil
from joblib.externals.loky import get_reusable_executor

from .cluster import open_cluster

T = TypeVar("T")
R = TypeVar("R")


@functools.cache
def _follow(parent: int) -> None:
    """Make a local worker leave Ctrl-C to its parent, and end with it even if that is killed outright."""

    def watch() -> None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                with contextlib.suppress(psutil.TimeoutExpired):
                    process.wait(0.5)
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                child.kill()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _call(function: Callable[[T], R], task: T, parent: int) -> R:
    if parent != os.getpid():
        _follow(parent)
    return function(task)


def _running(jobs: int, calls: Iterable[Any]) -> contextlib.AbstractContextManager[Any]:
    options: dict[str, Any] = {"return_as": "generator_unordered", "batch_size": 1}
    return contextlib.closing(cast(Any, joblib.Parallel(jobs, **options)(calls)))


@dataclass(frozen=True)
class Pool:
    jobs: int = 1
    cluster: str | None = None

    @contextlib.contextmanager
    def run(
        self, function: Callable[[T], R], tasks: Iterable[T], tidy: Callable[[], None] = lambda: None
    ) -> Iterator[Iterator[R]]:
        """Results as they finish. Tasks are drawn only as they are needed, and `tidy` runs wherever they ran."""
        with contextlib.ExitStack() as stack:
            stack.callback(tidy)
            if self.cluster or self.jobs > 1:
                tidy()  # no task will run in this process, so what was made ready here is of no use
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # stopping early is deliberate
            if self.cluster:
                cluster = stack.enter_context(open_cluster(self.cluster))
                stack.callback(cluster.everywhere, tidy)
                stack.enter_context(joblib.parallel_config(backend="dask"))
                calls = (joblib.delayed(cluster.sealed(functools.partial(function, task)))() for task in tasks)
                yield map(cluster.opened, stack.enter_context(_running(-1, calls)))
                return
            if self.jobs > 1:
                stack.callback(lambda: cast(Any, get_reusable_executor)(reuse=True).shutdown(kill_workers=True))
            calls = (joblib.delayed(_call)(function, task, os.getpid()) for task in tasks)
            yield stack.enter_context(_running(self.jobs, calls))
