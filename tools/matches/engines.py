"""Running engines: kept alive between games, warmed before their clocks start, and never waited on for ever."""

import asyncio
import contextlib
import logging
import subprocess
import threading
from collections.abc import Coroutine, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import chess
import chess.engine
import psutil

from ...casebase.editing.bundles import Bundle
from ...casebase.formats.locations import unpacked_store
from ...cbr.errors import InputError
from ..processes import OWN_COMMAND, dies_with_us
from .players import FAIR_OPTIONS, Allowance, Player

T = TypeVar("T")

_GREETING_SECONDS = 20
_READY_SECONDS = 120
_MOST_KEPT = 8  # engines for each job
_INFO = chess.engine.INFO_BASIC | chess.engine.INFO_SCORE

# An engine's oddities are dealt with here, and would otherwise be logged over the progress bar.
logging.getLogger("chess.engine").setLevel(logging.CRITICAL)


class Forfeit(Exception):
    """An engine has lost its right to go on. `termination` is PGN's word for why."""

    def __init__(self, termination: str, reason: str) -> None:
        super().__init__(reason)
        self.termination = termination


class Engine:
    def __init__(self, player: Player, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self.alive = loop, False
        options: dict[str, Any] = dict(player.options)
        if isinstance(player.source, Bundle):
            command = list(OWN_COMMAND)
            options["CaseBase"] = player.source.unpack(unpacked_store())
        else:
            command = list(player.source)
        starting = chess.engine.UciProtocol.popen(command, setpgrp=True, stderr=subprocess.DEVNULL, **dies_with_us())
        try:
            self._transport, self._protocol = loop.run_until_complete(starting)
        except OSError as error:
            raise Forfeit("abandoned", f"cannot be started: {error.strerror}") from None
        self.alive = True
        self._await(self._protocol.initialize(), _GREETING_SECONDS, "does not answer `uci`")
        fair = {name: value for name, value in FAIR_OPTIONS.items() if self._accepts(name, value)}
        for name, value in (fair | options).items():
            self._await(self._protocol.configure({name: value}), _READY_SECONDS, "hangs", "refuses an option")
        if isinstance(player.source, Bundle):
            # This waits for the compiled search, however long that takes, so the fallback never plays for a base.
            self._protocol.send_line("eval")
        self.new_game()

    @property
    def plays_chess960(self) -> bool:
        return "UCI_Chess960" in self._protocol.options

    def _accepts(self, name: str, value: Any) -> bool:
        with contextlib.suppress(KeyError, chess.engine.EngineError):
            return self._protocol.options[name].parse(value) == value
        return False

    def _await(self, work: Coroutine[Any, Any, T], seconds: float, if_late: str, if_wrong: str = "misbehaves") -> T:
        try:
            return self._loop.run_until_complete(asyncio.wait_for(work, seconds))
        except TimeoutError:
            forfeit = Forfeit("time forfeit", f"{if_late} (no answer in {seconds:.1f} s)")
        except (chess.engine.EngineTerminatedError, OSError) as error:
            forfeit = Forfeit("abandoned", f"crashes ({error})")
        except chess.engine.EngineError as error:
            forfeit = Forfeit("illegal move", f"{if_wrong} ({error})")
        self.close()
        raise forfeit

    def new_game(self) -> None:
        async def clear() -> None:
            if self._protocol.returncode.done():
                raise chess.engine.EngineTerminatedError("it has exited")
            self._protocol.send_line("ucinewgame")
            self._protocol.first_game = False  # or python-chess would send another, on the first move's clock
            await self._protocol.ping()

        self._await(clear(), _READY_SECONDS, "does not answer `isready`")

    def play(self, board: chess.Board, limit: chess.engine.Limit, patience: float) -> chess.engine.PlayResult:
        answer = self._await(self._protocol.play(board, limit, info=_INFO), patience, "hangs", "makes an illegal move")
        if not answer.move or not board.is_legal(answer.move):
            raise Forfeit("illegal move", f"makes an illegal move ({answer.move})")
        return answer

    def close(self) -> None:
        if not self.alive:
            return
        self.alive = False
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self._transport.get_pid()).children(recursive=True):  # of a launcher script
                child.kill()
        self._transport.close()
        self._loop.run_until_complete(asyncio.wait([self._protocol.returncode], timeout=2))


class _EnginePool:
    """One thread's engines, the most recently used last."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.loop.set_exception_handler(lambda *_: None)  # what matters reaches `_await`
        self.engines: dict[Player, Engine] = {}
        self.busy = threading.Lock()


_pools: dict[int, _EnginePool] = {}


@contextlib.contextmanager
def engine_pool() -> Iterator[None]:
    """Hold while using `engine_for`, so that `close_engines` waits for the game in hand."""
    if threading.get_ident() not in _pools:
        _pools[threading.get_ident()] = _EnginePool()
    with _pools[threading.get_ident()].busy:
        yield


def engine_for(player: Player) -> Engine:
    """This thread's engine for the player, ready for a new game."""
    own, key = _pools[threading.get_ident()], replace(player, allowance=Allowance())
    engine = own.engines.pop(key, None)
    if engine and engine.alive:
        # If it has died since its last game, that is no reason to lose this one.
        with contextlib.suppress(Forfeit):
            engine.new_game()
    if not engine or not engine.alive:
        engine = Engine(player, own.loop)
    own.engines[key] = engine
    if len(own.engines) > _MOST_KEPT:
        own.engines.pop(next(iter(own.engines))).close()
    return engine


def close_engines() -> None:
    def close(own: _EnginePool) -> None:
        with own.busy:
            while own.engines:
                own.engines.popitem()[1].close()

    # In threads of their own, because Dask calls this from inside its event loop.
    for own in list(_pools.values()):
        closer = threading.Thread(target=close, args=(own,))
        closer.start()
        closer.join()


def require_working(players: list[Player], chess960: bool = False) -> None:
    """Start each program once, so that one which is no engine, or lacks an option, is refused before any game."""
    try:
        with engine_pool():
            for player in players:
                if player.options or not isinstance(player.source, Bundle):
                    try:
                        engine = engine_for(player)
                    except Forfeit as forfeit:
                        raise InputError(f"{player.name} {forfeit}") from None
                    if chess960 and not engine.plays_chess960:
                        raise InputError(f"{player.name} has no UCI_Chess960 option, and some positions are Chess960")
    finally:
        close_engines()
