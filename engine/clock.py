"""The limits of one search, and when to stop it."""

import math
import threading
import time
from dataclasses import dataclass

import chess

from . import DEFAULT_OVERHEAD
from .signal import Signal

_MOVES_AHEAD = 20


@dataclass(frozen=True)
class Limits:
    """Whichever is reached first ends the search. Times are in seconds."""

    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None  # in moves
    move_time: float | None = None
    remaining: float | None = None  # on the mover's clock
    increment: float = 0.0
    moves_to_go: int | None = None
    root_moves: tuple[chess.Move, ...] = ()


def _allowances(limits: Limits, overhead: float) -> tuple[float, float]:
    """The time to aim for, and the time never to pass."""
    target = most = math.inf
    if limits.remaining is not None:
        usable = max(limits.remaining - overhead, 0.0)
        moves = min(limits.moves_to_go or _MOVES_AHEAD, 40)
        share = usable / moves + min(0.8 * max(limits.increment, 0.0), usable / 8)
        most = min(3.5 * share, usable * (0.85 if moves == 1 else 0.6 if moves < 4 else 0.4))
        target = min(0.75 * share, most)
    if limits.move_time is not None:
        most = min(most, max(limits.move_time - min(overhead, limits.move_time / 10), 0.0))
    return target, most


class Clock:
    """Made when the order to search arrives. Any thread may call `stop` or `run`."""

    def __init__(self, limits: Limits, overhead: float = DEFAULT_OVERHEAD, pondering: bool = False) -> None:
        self.limits = limits
        self.signal = Signal()
        self._target, self._most = _allowances(limits, overhead)
        self._created = time.perf_counter()
        self._started = math.inf
        self._alarm: threading.Timer | None = None
        if not pondering:
            self.run()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._created

    @property
    def left(self) -> float:
        """Until the time never to pass."""
        return self._most - max(time.perf_counter() - self._started, 0.0)

    @property
    def stopped(self) -> bool:
        return bool(self.signal.stop)

    def run(self) -> None:
        """Start counting: at once, or when the move pondered on has been played."""
        self._started = time.perf_counter()
        if self._most < threading.TIMEOUT_MAX and not self.stopped:
            self._alarm = threading.Timer(self._most, self.stop)
            self._alarm.daemon = True
            self._alarm.start()

    def stop(self) -> None:
        self.signal.stop = 1
        if self._alarm:
            self._alarm.cancel()

    def has_time_for_more(self, stable_for: int, best_share: float, score_drop: int, forced: bool) -> bool:
        """Spend more where the best move keeps changing, has rivals that are hard to refute, or is getting worse."""
        if self._started == math.inf or self._target == math.inf:
            return True
        instability = (1.9, 1.35, 1.1, 0.95, 0.85, 0.8)[min(stable_for, 5)]
        rivalry = 1.9 - 1.3 * best_share
        worry = 1 + min(max(score_drop, -10), 50) / 100
        return not forced and self.elapsed < self._target * instability * rivalry * worry
