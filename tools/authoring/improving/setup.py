"""What the three steps share: who judges, how many cores work, and how progress is shown."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import joblib

from ....engine.searcher import Searcher
from ....engine.tablebases import Tablebases, open_tablebases
from ...system.processes import find_command
from ...training.teacher import Teacher, running_teacher
from ..teaching.judges import Judge

T = TypeVar("T")
R = TypeVar("R")

Stage = Callable[[str, int | None], Callable[[int], None]]
"""Is given a step's title and size, and returns the function to call with each amount done."""


def _silent(_title: str, _total: int | None) -> Callable[[int], None]:
    return lambda _amount: None


@dataclass(frozen=True)
class Setup:
    teacher: Teacher | None = None
    syzygy: str | None = None
    jobs: int = 1
    seed: int = 1
    stage: Stage = _silent

    @staticmethod
    def of(teacher: str | None, syzygy: str | None, jobs: int | None = None, seed: int = 1) -> "Setup":
        """Check the teacher and the tables, so that a mistake in either is reported without a wait."""
        program = Teacher(find_command(teacher), "depth 1") if teacher else None
        if syzygy:
            open_tablebases(syzygy)
        with running_teacher(program):
            return Setup(program, syzygy, jobs or joblib.cpu_count(), seed)

    @property
    def tables(self) -> Tablebases | None:
        return open_tablebases(self.syzygy) if self.syzygy else None

    @property
    def has_judge(self) -> bool:
        return bool(self.teacher or self.syzygy)

    @property
    def judge_name(self) -> str:
        names = ["the teacher"] * bool(self.teacher) + ["the tablebases"] * bool(self.syzygy)
        return " and ".join(names) or "results and its own search"

    @contextlib.contextmanager
    def judge(self, searcher: Searcher, limit: str) -> Iterator[Judge]:
        """A judge for one thread, whose teacher searches to that limit."""
        with running_teacher(self.teacher and replace(self.teacher, limit=limit)) as running:
            yield Judge(searcher, running, self.tables)

    @contextlib.contextmanager
    def each(self, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[Iterator[R]]:
        """The results in order, so that they do not depend on the number of cores. Tasks are drawn as needed.

        Threads will do, since the time goes in the kernel and in the teacher, and neither holds Python's lock.
        """
        with ThreadPoolExecutor(self.jobs) as pool:

            def results() -> Iterator[R]:
                running = deque[Future[R]]()
                for task in tasks:
                    running.append(pool.submit(function, task))
                    if len(running) == self.jobs:
                        yield running.popleft().result()
                yield from (future.result() for future in running)

            yield results()
