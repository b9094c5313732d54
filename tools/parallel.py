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

from ..cbr.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10


@functools.cache
def _follow(parent: int) -> None:
    """In a local worker: leave Ctrl-C to the parent, and end with it even if it is killed outright."""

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


def _call(function: Callable[[T], R], task: T, parent: int | None) -> R:
    if parent not in (None, os.getpid()):
        _follow(parent)
    return function(task)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs Dask; install this project with its extra, as in pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler with a worker answers at {address}: {error}") from None
    return client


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
            if self.cluster:
                client = stack.enter_context(_connect(self.cluster))
                stack.callback(client.run, tidy)
                stack.enter_context(joblib.parallel_config(backend="dask"))
            elif self.jobs > 1:
                stack.callback(lambda: cast(Any, get_reusable_executor)(reuse=True).shutdown(kill_workers=True))
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # stopping early is deliberate
            options: dict[str, Any] = {"return_as": "generator_unordered", "batch_size": 1}
            parallel = joblib.Parallel(-1 if self.cluster else self.jobs, **options)
            parent = None if self.cluster else os.getpid()
            results: Any = parallel(joblib.delayed(_call)(function, task, parent) for task in tasks)
            yield stack.enter_context(contextlib.closing(results))
