"""A conversation with one client.

The reading thread never waits for the engine. It deals with `stop`, `ponderhit` and `isready` during a search itself,
and queues everything else, in order, for the thread that owns the `UciPlayer`.
"""

import logging
import queue
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import chess

from ...cbr.errors import NOTICES, InputError
from ...engine.clock import Clock
from .options import find_option
from .output import complain, greet, is_unheard, say, tell
from .player import UciPlayer
from .protocol import GameTracker, Go, best_move_line, parse_go, recent_copy


@dataclass
class _Order:
    """One `go`. It has its own clock, so an old `stop` cannot end a new search."""

    go: Go
    clock: Clock
    released: threading.Event = field(default_factory=threading.Event)  # `bestmove` may be sent
    answered: bool = False

    def stop(self) -> None:
        self.clock.stop()
        self.released.set()


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


class Session:
    def __init__(self) -> None:
        NOTICES.handlers = [_Notices()]
        self._player = UciPlayer()
        self._game = GameTracker()
        self._chess960, self._overhead = False, self._player.options["Move Overhead"]
        self._orders: list[_Order] = []
        self._tasks: queue.Queue[Callable[[], object]] = queue.Queue()
        self._commands: dict[str, Callable[[str], object]] = {
            "uci": lambda _: greet(),
            "isready": self._is_ready,
            "setoption": self._set_option,
            "ucinewgame": lambda _: self._tasks.put(self._player.new_game),
            "position": lambda rest: self._game.set(rest.split(), self._chess960),
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._ponder_hit,
            "eval": lambda _: self._tasks.put(partial(self._player.evaluate, self._board())),
            "debug": lambda _: None,
            "register": lambda _: None,
        }
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while True:
            task = self._tasks.get()
            try:
                task()
            except Exception as error:  # whatever it is, the next command must still be answered
                complain(error)

    def hear(self, line: str) -> bool:
        """Act on a line. False means quit. As UCI asks, words before the first command are passed over."""
        for word in re.finditer(r"\S+", line):
            if word[0] == "quit":
                self._stop("")
                # What was asked before is answered, unless that would hold up a client that wants us gone.
                self._when_idle().wait(3)
                return False
            if word[0] in self._commands:
                try:
                    self._commands[word[0]](line[word.end() :])
                except Exception as error:
                    complain(error)
                    if word[0] == "go":
                        self._tasks.put(partial(say, "bestmove (none)"))
                return True
        if line:
            tell(f"error: unknown command {line.split()[0][:50]!r}")
        return True

    def finish(self) -> None:
        """At the end of input, let a search with a limit run, as a script that pipes in commands would want."""
        self._stop_held()
        done = self._when_idle()
        while not done.wait(0.2) and not is_unheard():
            pass

    def _when_idle(self) -> threading.Event:
        done = threading.Event()
        self._tasks.put(done.set)
        return done

    def _board(self) -> chess.Board:
        if self._game.board is None:
            raise InputError("there is no position, because the last one was refused")
        return self._game.board

    def _searching(self) -> list[_Order]:
        self._orders = [order for order in self._orders if not order.answered]
        return self._orders

    def _is_ready(self, _rest: str) -> None:
        if self._searching():
            say("readyok")
        else:
            self._tasks.put(self._player.get_ready)
            self._tasks.put(partial(say, "readyok"))

    def _set_option(self, rest: str) -> None:
        match = re.fullmatch(r"\s*name\s(.*?)(?:\svalue(?:\s(.*))?)?", rest, re.IGNORECASE | re.DOTALL)
        if not match:
            raise InputError("setoption takes `name NAME value VALUE`")
        option = find_option(match[1].strip())
        value = option.parse((match[2] or "").strip())
        # These two govern how later lines are read, so they cannot wait in the queue.
        if option.name == "UCI_Chess960":
            self._chess960 = bool(value)
        elif option.name == "Move Overhead":
            self._overhead = int(value)
        self._tasks.put(partial(self._player.set_option, option, value))

    def _go(self, rest: str) -> None:
        self._stop_held()
        if self._game.board is None:
            raise InputError("there is no position to search, because the last one was refused")
        go = parse_go(rest.split(), self._game.board)
        for complaint in go.complaints:
            tell(complaint)
        order = _Order(go, Clock(go.limits, self._overhead / 1000, go.ponder))
        if not (go.infinite or go.ponder):
            order.released.set()
        self._orders.append(order)
        self._tasks.put(partial(self._answer, recent_copy(self._game.board), order))

    def _answer(self, board: chess.Board, order: _Order) -> None:
        # Even if the search fails, the client must get a legal move.
        answer = f"bestmove {next(iter(order.go.limits.root_moves or board.legal_moves), '(none)')}"
        try:
            answer = best_move_line(self._player.choose(board, order.go, order.clock))
        except Exception as error:
            complain(error)
        finally:
            order.released.wait()
            order.stop()
            order.answered = True
            say(answer)

    def _stop(self, _rest: str) -> None:
        for order in self._searching():
            order.stop()

    def _stop_held(self) -> None:
        for order in self._searching():
            if not order.released.is_set():
                order.stop()

    def _ponder_hit(self, _rest: str) -> None:
        for order in self._searching():
            if order.go.ponder and not order.go.infinite and not order.released.is_set():
                order.clock.run()
                order.released.set()
