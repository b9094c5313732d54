"""The limits of one search, and when to stop it."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import chess

from . import DEFAULT_OVERHEAD
from .kernel.signal import Signal

_LAG = 0.004  # seconds that any move may take, however little it is searched
_MOVES_AHEAD = 60  # for which that is kept in hand
_FIRST_SHARE, _LAST_SHARE = 0.022, 0.056  # of the clock, for one move early in the game and late in it
_SUDDEN_DEATH_SHARE = 0.032
_OVERRUN = 6  # times what a move deserves; in a dead draw, one iteration can outlast any clock
# A forced move is searched only for its score, on which bots resign and referees adjudicate.
_FORCED_SHARE, _FORCED_SECONDS = 0.2, 0.1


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
    move_number: int = 1


@dataclass(frozen=True)
class Doubt:
    """How settled a search is, after an iteration."""

    same_move_for: int  # iterations
    same_score_for: int
    best_share: float  # of the nodes, spent on the best move
    score_drop: int  # in centipawns

    @property
    def time_factor(self) -> float:
        """Spend more where the best move keeps changing, has rivals that are hard to refute, or is getting worse."""
        instability = (1.6, 1.3, 1.15, 1.05, 1.0, 0.95, 0.9, 0.85)[min(self.same_move_for, 7)]
        unsteadiness = 1.12 - 0.04 * min(self.same_score_for, 6)
        worry = 1 + min(max(self.score_drop, -10), 50) / 100
        return instability * unsteadiness * (2.05 - 1.45 * self.best_share) * worry


def _share_of_clock(limits: Limits, remaining: float, overhead: float) -> tuple[float, float]:
    increment, spare = max(limits.increment, 0.0), max(remaining - overhead, 0.0)
    in_hand = max(_LAG - increment, 0.0) * min(limits.moves_to_go or _MOVES_AHEAD, _MOVES_AHEAD)
    usable = max(spare - in_hand, spare / 7)
    if limits.moves_to_go:
        share = 0.75 / min(limits.moves_to_go, 40)
        most = usable * min(8 * share, 0.85 if limits.moves_to_go == 1 else 0.6)
    else:
        # The further the game has gone, the fewer moves are left to share the clock.
        share = _LAST_SHARE - (_LAST_SHARE - _FIRST_SHARE) * 0.955 ** min(max(limits.move_number, 1), 200)
        share, most = (share, usable * 2 / 3) if increment > _LAG else (min(share, _SUDDEN_DEATH_SHARE), usable / 4)
    return min(share * usable + 0.7 * min(increment, usable / 4), most), most


def _allowances(limits: Limits, overhead: float) -> tuple[float, float]:
    """The time to aim for, and the time never to pass."""
    target = most = math.inf
    if limits.remaining is not None:
        target, most = _share_of_clock(limits, limits.remaining, overhead)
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
        self._cut_off = self._most
        self._ended = threading.Event()
        if not pondering:
            self.run()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._created

    @property
    def left(self) -> float:
        """Until the search is stopped, even in the middle of an iteration."""
        return self._cut_off - max(time.perf_counter() - self._started, 0.0)

    @property
    def stopped(self) -> bool:
        return bool(self.signal.stop)

    def narrow(self, moves: Sequence[chess.Move] = (), nodes: int | None = None) -> None:
        """Before the search begins, hold it to these first moves, or to no more than so many nodes."""
        most = min((count for count in (nodes, self.limits.nodes) if count is not None), default=None)
        self.limits = replace(self.limits, root_moves=tuple(moves) or self.limits.root_moves, nodes=most)

    def run(self) -> None:
        """Start counting: at once, or when the move pondered on has been played."""
        self._started = time.perf_counter()
        if self._most < threading.TIMEOUT_MAX and not self.stopped:
            threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        """Each iteration moves the cut-off, so this looks again from time to time."""
        while (left := self.left) > 0 and not self._ended.wait(min(left, self._target)):
            pass
        self.stop()

    def stop(self) -> None:
        self.signal.stop = 1
        self._ended.set()

    def has_used(self, share: float) -> bool:
        """Whether this share of the move's usual time has gone."""
        return self.stopped or time.perf_counter() - self._started > share * min(self._target, self._most)

    def has_time_for_more(self, factor: float, forced: bool) -> bool:
        """Whether to begin another iteration, where the move deserves `factor` times the usual time."""
        if self._target == math.inf:
            return True
        deserved = min(_FORCED_SHARE * self._target, _FORCED_SECONDS) if forced else self._target * factor
        self._cut_off = min(_OVERRUN * deserved, self._most)
        return self._started == math.inf or self.elapsed < deserved
