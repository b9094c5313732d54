"""Running engines: kept alive between games, warmed before their clocks start, and never waited on for ever."""

import asyncio
import contextlib
import logging
import subprocess
import threading
from collections import deque
from collections.abc import Coroutine, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import chess
import chess.engine
import psutil

from ...casebase.editing.bundles import Bundle
from ...casebase.formats.locations import unpacked_store
from ...cbr.errors import InputError
from ..system.identity import digest, program_digest
from ..system.processes import OWN_COMMAND, dies_with_us
from .players import FAIR_OPTIONS, Allowance, Player
from .refusals import checked_value, complaint_in, first_error

T = TypeVar("T")

_GREETING_SECONDS = 20
_READY_SECONDS = 120
_MOST_KEPT = 8  # engines for each job
_MOST_LINES = 500  # that are kept of what an engine has said
_INFO = chess.engine.INFO_BASIC | chess.engine.INFO_SCORE

# An engine's oddities are dealt with here, and would otherwise be logged over the progress bar.
logging.getLogger("chess.engine").setLevel(logging.CRITICAL)


class Forfeit(Exception):
    """An engine has lost its right to go on. `termination` is PGN's word for why."""

    def __init__(self, termination: str, reason: str) -> None:
        super().__init__(reason)
        self.termination = termination


class _Protocol(chess.engine.UciProtocol):
    def __init__(self) -> None:
        super().__init__()
        self.said: deque[str] = deque(maxlen=_MOST_LINES)

    def line_received(self, line: str) -> None:
        self.said.append(line)


class Engine:
    """One that cannot be set up as the player asks is an `InputError` and no forfeit: it says nothing of strength."""

    def __init__(self, player: Player, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._name, self.alive = loop, player.name, False
        command = OWN_COMMAND if isinstance(player.source, Bundle) else player.source
        starting = _Protocol.popen(list(command), setpgrp=True, stderr=subprocess.DEVNULL, **dies_with_us())
        try:
            self._transport, self._protocol = loop.run_until_complete(starting)
        except OSError as error:
            raise InputError(f"{player.name} cannot be started: {command[0]}: {error.strerror}") from None
        self.alive = True
        with self._no_forfeit():
            self._set_up(player)

    @contextlib.contextmanager
    def _no_forfeit(self) -> Iterator[None]:
        try:
            yield
        except Forfeit as forfeit:
            self.close()
            cause = first_error(self._protocol.said)
            words = f"; it said: {cause}" if cause and cause not in str(forfeit) else ""
            raise InputError(f"{self._name} {forfeit}{words}") from None

    def _set_up(self, player: Player) -> None:
        source, said = player.source, self._protocol.said
        if not isinstance(source, Bundle) and player.content != program_digest(source, player.options):
            raise Forfeit("abandoned", f"is not the program that began: the files of {' '.join(source)} differ")
        self._await(self._protocol.initialize(), _GREETING_SECONDS, "does not answer `uci`")
        said.clear()
        self._await(self._configure(player), _READY_SECONDS, "hangs", "refuses an option")
        if isinstance(source, Bundle):
            # This waits for the compiled search, however long that takes, so the fallback never plays for a base.
            self._protocol.send_line("eval")
        self.new_game()
        if complaint := first_error(said) if isinstance(source, Bundle) else complaint_in(said, player.options):
            raise Forfeit("abandoned", f"refuses {'an option' if player.options else 'its base'} ({complaint})")

    async def _configure(self, player: Player) -> None:
        options = chess.engine.UciOptionMap[Any](pair for pair in FAIR_OPTIONS.items() if self._accepts(*pair))
        options.update({name: checked_value(self._protocol.options.get(name), text) for name, text in player.options})
        if isinstance(player.source, Bundle):
            options["CaseBase"] = player.source.unpack(unpacked_store())
        await self._protocol.configure(options)

    def try_a_move(self) -> None:
        """Some engines read what their options name only when they are asked to search."""
        with self._no_forfeit():
            self.play(chess.Board(), chess.engine.Limit(time=0.1, depth=1), _READY_SECONDS)

    @property
    def title(self) -> str:
        """What it calls itself."""
        return self._protocol.id.get("name", "")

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


def require_working(players: list[Player], chess960: bool = False) -> dict[str, str]:
    """Start each program once, so that one which is no engine, or refuses an option, is refused before any game.

    Returns each player's identity. It includes what a program calls itself, since a launcher's files say little.
    """
    identities = {player.name: player.content for player in players}
    try:
        with engine_pool():
            for player in players:
                if player.options or not isinstance(player.source, Bundle):
                    engine = engine_for(player)
                    if chess960 and not engine.plays_chess960:
                        raise InputError(f"{player.name} has no UCI_Chess960 option, and some positions are Chess960")
                    if not isinstance(player.source, Bundle):
                        engine.try_a_move()
                        identities[player.name] = digest((player.content, engine.title))
    finally:
        close_engines()
    return identities
