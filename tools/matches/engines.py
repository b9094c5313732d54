"""Running engines: kept alive between games, warmed before their clocks start, and never waited on for ever."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

import chess
import chess.engine

from ...casebase.editing.bundles import Bundle
from ...casebase.formats.locations import unpacked_store
from ...cbr.errors import InputError
from ..system.identity import digest, program_digest
from ..system.processes import OWN_COMMAND
from .answers import read_answer
from .conversation import Conversation, NoAnswer
from .players import FAIR_OPTIONS, Allowance, Player

_GREETING_SECONDS = 20
_READY_SECONDS = 120
_STOP_SECONDS = 10
_MOST_KEPT = 8  # engines for each job
_USUAL = {name: str(value) for name, value in FAIR_OPTIONS.items()}
_USUAL |= dict.fromkeys(("Ponder", "UCI_AnalyseMode", "UCI_Chess960"), "false")


class Forfeit(Exception):
    """An engine has lost its right to go on. `termination` is the kind of fault."""

    def __init__(self, termination: str, reason: str) -> None:
        super().__init__(reason)
        self.termination = termination


@contextlib.contextmanager
def _or_forfeit(if_late: str) -> Iterator[None]:
    try:
        yield
    except NoAnswer as failure:
        termination, words = ("time forfeit", if_late) if failure.late else ("abandoned", "crashes")
        raise Forfeit(termination, f"{words} ({failure})") from None


def _limit_words(limit: chess.engine.Limit) -> str:
    """What follows `go`. Engines take a time of zero for no limit, so none is sent."""
    words = ""
    for name, seconds in (("wtime", limit.white_clock), ("btime", limit.black_clock), ("movetime", limit.time)):
        words += "" if seconds is None else f" {name} {max(round(1000 * seconds), 1)}"
    for name, seconds in (("winc", limit.white_inc), ("binc", limit.black_inc)):
        words += "" if seconds is None else f" {name} {round(1000 * seconds)}"
    for name, count in (("movestogo", limit.remaining_moves), ("depth", limit.depth), ("nodes", limit.nodes)):
        words += f" {name} {count}" if count else ""
    return words


def _legal_move(board: chess.Board, text: str) -> chess.Move | None:
    try:
        return board.parse_uci(text) or None
    except ValueError:
        return None


class Engine:
    """A player's program. Between one `new_game` and the next, each board must continue the one before.

    If it cannot be set up as the player asks, that is an `InputError` and no forfeit: it says nothing of strength.
    """

    def __init__(self, player: Player) -> None:
        source, options, self._player = player.source, player.options, player
        if isinstance(source, Bundle):
            source, options = OWN_COMMAND, (*options, ("CaseBase", str(source.unpack(unpacked_store()))))
        elif player.content != program_digest(source, options, player.folder):
            raise InputError(f"{player.name} is not the program that began: the files of {' '.join(source)} differ")
        self.program = Conversation(player.name, source, player.folder)
        self._chess960 = False
        self._start, self._moves = "", list[str]()  # of this game, as UCI writes them
        self._expected = ""  # the reply to its last move
        self._pondering: tuple[chess.Move, Future[tuple[bytes, bool]]] | None = None
        with self._no_forfeit():
            with _or_forfeit("does not answer `uci`"):
                self.program.greet(_GREETING_SECONDS)
            with _or_forfeit("does not answer `isready`"):
                self.program.configure(options, _USUAL, _READY_SECONDS)

    @contextlib.contextmanager
    def _no_forfeit(self, sequel: str = "") -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.program.close()
            if isinstance(error, Forfeit):
                raise InputError(f"{self._player.name} {error}{sequel}") from None
            raise

    def try_a_move(self, allowance: Allowance) -> None:
        """Some engines read what their options name only when they are asked to search."""
        with self._no_forfeit(" on its trial move at start-up, so nothing was played"):
            self.play(chess.Board(), chess.engine.Limit(time=0.1, depth=1), _READY_SECONDS)
            with _or_forfeit("hangs"):
                if allowance.nodes and not self.program.heeds_nodes(_READY_SECONDS):
                    raise InputError(f"{self._player.name} ignores a limit on nodes; give it a clock or a depth")

    def new_game(self) -> None:
        self._start, self._moves = "", []
        with _or_forfeit("does not answer `isready`"):
            reloaded = self.program.new_game(_READY_SECONDS)
        # A base that was named as the player is a copy, which no edit can reach.
        if reloaded and not isinstance(self._player.source, Bundle):
            raise InputError(f"the base of {self._player.name} was changed while it was playing")

    def _position(self, board: chess.Board) -> str:
        """The lines that set up the board. Only the moves that are new since the last call are spelled."""
        switch = ""
        if not self._start:
            fen = board.root().fen(shredder=board.chess960, en_passant="fen")
            self._start = "startpos" if fen == chess.STARTING_FEN else f"fen {fen}"
            if board.chess960 != self._chess960:
                self._chess960 = board.chess960
                switch = f"setoption name UCI_Chess960 value {str(board.chess960).lower()}\n"
        self._moves += [move.uci() for move in board.move_stack[len(self._moves) :]]
        return f"{switch}position {self._start}{' moves ' * bool(self._moves)}{' '.join(self._moves)}"

    def _search(self, board: chess.Board, limit: chess.engine.Limit, patience: float) -> bytes:
        pondering, self._pondering = self._pondering, None
        if pondering and pondering[0] == board.peek():
            return self.program.finish(pondering[1], "ponderhit", patience)
        if pondering:
            self.program.finish(pondering[1], "stop", patience)
        return self.program.ask(f"{self._position(board)}\ngo{_limit_words(limit)}", "bestmove", patience)

    def play(self, board: chess.Board, limit: chess.engine.Limit, patience: float) -> chess.engine.PlayResult:
        with _or_forfeit("hangs"):
            answer = read_answer(self._search(board, limit, patience))
        if not (move := _legal_move(board, answer.move)):
            self.program.close()
            raise Forfeit("illegal move", f"makes an illegal move ({answer.move[:20] or 'none'})")
        self._expected, info = answer.ponder, chess.engine.InfoDict(depth=answer.depth)
        if answer.score is not None:
            info["score"] = chess.engine.PovScore(answer.score, board.turn)
        if answer.seconds is not None:
            info["time"] = answer.seconds
        return chess.engine.PlayResult(move, None, info)

    def ponder(self, board: chess.Board, limit: chess.engine.Limit) -> None:
        """Think in the opponent's time about the reply that it expects. `board` has its own move on it."""
        if reply := _legal_move(board, self._expected):
            after = board.copy(stack=False)
            after.push(reply)
            if any(after.legal_moves):
                question = f"{self._position(board)} {reply.uci()}\ngo ponder{_limit_words(limit)}"
                self._pondering = reply, self.program.begin(question, _STOP_SECONDS)

    def stop_pondering(self) -> None:
        """For the end of a game. An engine that fails now has lost nothing, and is started again for the next."""
        pondering, self._pondering = self._pondering, None
        with contextlib.suppress(NoAnswer):
            if pondering:
                self.program.finish(pondering[1], "stop", _STOP_SECONDS)


@dataclass
class _EnginePool:
    """One thread's engines, the most recently used last."""

    engines: dict[Player, Engine] = field(default_factory=dict)
    busy: threading.Lock = field(default_factory=threading.Lock)


_pools = defaultdict[int, _EnginePool](_EnginePool)


@contextlib.contextmanager
def engine_pool() -> Iterator[None]:
    """Hold while using `engine_for`, so that `close_engines` waits for the game in hand."""
    with _pools[threading.get_ident()].busy:
        yield


def engine_for(player: Player) -> Engine:
    """This thread's engine for the player, ready for a new game."""
    engines, key = _pools[threading.get_ident()].engines, replace(player, allowance=Allowance())
    if engine := engines.pop(key, None):
        engines[key] = engine
        # If it has died since its last game, that is no reason to lose this one.
        with contextlib.suppress(Forfeit):
            engine.new_game()
    if not engine or not engine.program.alive:
        engines[key] = engine = Engine(player)
    if len(engines) > _MOST_KEPT:
        engines.pop(next(iter(engines))).program.close()
    return engine


def close_engines() -> None:
    for own in list(_pools.values()):
        with own.busy:
            while own.engines:
                own.engines.popitem()[1].program.close()


def require_working(players: list[Player], chess960: bool = False) -> tuple[dict[str, str], dict[str, str]]:
    """Start each program once, so that one which is no engine, or refuses an option, is refused before any game.

    Returns each player's identity, which includes what a program calls itself, since a launcher's files say little.
    Also returns the identity of everything else that the programs read, by its description.
    The engines are left running for the first games, until `close_engines`.
    """
    identities, inputs = {player.name: player.content for player in players}, {}
    try:
        with engine_pool():
            for player in players:
                if player.options or not isinstance(player.source, Bundle):
                    engine = engine_for(player)
                    if chess960 and "uci_chess960" not in engine.program.declared:
                        raise InputError(f"{player.name} has no UCI_Chess960 option, and some positions are Chess960")
                    inputs |= {f"the {kind} of {player.name}": mark for kind, mark in engine.program.inputs().items()}
                    if not isinstance(player.source, Bundle):
                        engine.try_a_move(player.allowance)
                        identities[player.name] = digest((player.content, engine.program.title))
                        inputs[f"the working folder of {player.name}"] = player.folder or ""
    except BaseException:
        close_engines()
        raise
    return identities, inputs
