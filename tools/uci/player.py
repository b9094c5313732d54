"""The engine behind the protocol: its options, its base, and how it chooses a move."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import chess
import chess.polyglot
import psutil

from ...casebase import DEFAULT_BASE, ShippedName
from ...casebase.formats.folders import Layer, read_layer, stamp
from ...casebase.formats.locations import HANDCRAFTED, find_base
from ...casebase.games.positions import open_book
from ...casebase.loading import complete
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.explain.explanation import explain
from ...engine.clock import Clock, Limits
from ...engine.fallback import fallback_search
from ...engine.habits import book_move
from ...engine.levels import dice, search_at
from ...engine.results import Result
from ...engine.searcher import LONG_SEARCH, Searcher
from ...engine.table_searcher import by_the_tables
from ...engine.tablebases import Tablebases
from ..reports.explanations import choice_words, explanation_text
from ..system.warming import compile_elsewhere, is_warm, warm_up
from .options import BY_CASE_BASE, FIRST_BASE, OPTIONS, Option, find_option
from .output import complain, say, tell
from .protocol import Go, current_move_line, info_lines

_LOAD_SECONDS = 8  # the longest wait for a compiled kernel to load
_FALLBACK_SECONDS = 2
_REHEARSAL_DEPTH = 4
_BOOK_NODES = 20_000  # for the score of a book move
_TABLES_SHARE = 0.5  # of a move's time, for looking up distances
_NAMING_SECONDS = 0.5
_QUIET_SECONDS = 0.02  # iterations that end sooner than this are not worth a line each, on a clock


@contextmanager
def _naming_moves(searcher: Searcher, clock: Clock) -> Iterator[None]:
    """An iteration of a long search takes many seconds, so meanwhile another thread says which move it is on."""
    if clock.left <= LONG_SEARCH:  # starting a thread costs a very quick move a percent of its time
        yield
        return
    ended = threading.Event()

    def name_moves() -> None:
        pause = LONG_SEARCH
        while not ended.wait(pause):
            if (current := searcher.current_move()).move:
                say(current_move_line(current, searcher.nodes, clock.elapsed))
            pause = _NAMING_SECONDS

    namer = threading.Thread(target=name_moves, daemon=True)
    namer.start()
    try:
        yield
    finally:
        ended.set()
        namer.join()  # no line may follow `bestmove`


@dataclass(frozen=True)
class _Reading:
    """A base as its files stood when they were read."""

    name: str
    layer: Layer
    stamp: object

    @classmethod
    def of(cls, name: str) -> "_Reading":
        began = time.time_ns()
        layer = read_layer(find_base(name))
        files, ended = stamp(layer), time.time_ns()
        # A file that was written meanwhile may have been read as it was before.
        return cls(name, layer, None if any(began <= written <= ended for _, written, _ in files) else files)

    def is_current(self, name: str) -> bool:
        return find_base(name) == self.layer.folder and self.stamp == stamp(self.layer)


class UciPlayer:
    """One thread calls these methods. Another loads the kernel, and only sets `_loaded` and `_broken`."""

    def __init__(self) -> None:
        self.options: dict[str, Any] = {option.name: option.default for option in OPTIONS}
        self._searcher: Searcher | None = None
        self._waiting: list[_Reading] = []  # bases that have been read, but need the kernel to be checked
        self._fallbacks = list(dict.fromkeys((FIRST_BASE, DEFAULT_BASE, HANDCRAFTED)))
        self._in_use: _Reading | None = None
        self._book: chess.polyglot.MemoryMappedReader | None = None
        self._tablebases: Tablebases | None = None
        self._loaded, self._broken = threading.Event(), False
        threading.Thread(target=self._load_kernel, daemon=True).start()

    def _load_kernel(self) -> None:
        # Until then another thread is busy in Python, and a clock must not wait long for the GIL.
        sys.setswitchinterval(0.001)
        try:
            if not is_warm():
                compile_elsewhere()
            warm_up()
        except Exception as error:
            self._broken = True
            tell(f"error: the compiled search cannot be loaded: {error!r}"[:1000])
        finally:
            self._loaded.set()

    def get_ready(self, patience: float = _LOAD_SECONDS) -> Searcher | None:
        """The compiled searcher with the base in place, unless the kernel is not to be had yet."""
        if self._searcher or not (self._loaded.is_set() or (is_warm() and self._loaded.wait(patience))):
            return self._searcher
        while self._searcher is None and not self._broken and (self._waiting or self._fallbacks):
            try:
                self._use(self._waiting.pop() if self._waiting else _Reading.of(self._fallbacks.pop(0)))
            except Exception as error:
                tell(f"error: {error}; the former base stays in place")
        self._waiting.clear()
        try:
            self.new_game()  # the base may have been edited while it waited for the kernel
        except (InputError, OSError) as error:
            complain(error)
        return self._searcher

    def _use(self, reading: _Reading) -> None:
        layer = reading.layer
        evaluator = Evaluator(complete(layer), self.options["Retrieval"])
        if self._searcher:
            self._searcher.set_evaluator(evaluator)
        else:
            self._searcher = Searcher(evaluator)
            for option in map(find_option, ("Hash", "Threads")):
                wanted, self.options[option.name] = self.options[option.name], option.default
                try:
                    self.set_option(option, wanted)
                except InputError as error:
                    complain(error)
        # The first search takes the page faults of every table, which a short clock cannot afford.
        self._searcher.search(chess.Board(), Limits(depth=_REHEARSAL_DEPTH))
        self._searcher.new_game()
        self._in_use = reading
        tell(f"loaded the base {layer.name}, which has {evaluator.base.case_count} cases")

    def _set_base(self, name: str) -> None:
        try:
            if self._in_use and self._in_use.is_current(name):
                return
            reading = _Reading.of(name)
            if self._searcher:
                self._use(reading)
                return
            self._waiting.append(reading)
            if not self.get_ready() and not self._loaded.is_set():
                layer = reading.layer
                tell(f"read the base {layer.name}, which has {layer.case_count} cases; it plays once compiling ends")
        except InputError as error:
            raise InputError(f"{error}; the former base stays in place") from None

    def _choose_base(self, options: dict[str, Any]) -> None:
        """A GUI may send both options in either order, so a changed CaseBase always wins over the list."""
        typed, listed = options["CaseBase"], options["Shipped Base"]
        if typed != FIRST_BASE and listed not in (BY_CASE_BASE, typed):
            tell(f"CaseBase is {typed}, so the shipped base {listed} is not used; empty CaseBase to use it")
        self._set_base(ShippedName(listed) if typed == FIRST_BASE and listed != BY_CASE_BASE else typed)
        self.options |= options

    def set_option(self, option: Option, value: Any) -> None:
        name, searcher = option.name, self._searcher
        if name in ("CaseBase", "Shipped Base"):
            self._choose_base(self.options | {name: value})
            return
        if name == "Clear Hash" and searcher:
            searcher.new_game()
        if value == self.options[name]:
            return
        if name == "SyzygyPath":
            try:
                self._tablebases = Tablebases(str(value)) if value else None
            except InputError as error:
                raise InputError(f"{error}; SyzygyPath stays {self.options[name] or 'empty'}") from None
            if self._tablebases:
                tell(f"found tablebases for up to {self._tablebases.most_men} pieces")
        elif name == "BookFile":
            self._book = open_book(Path(str(value))) if value else None
        try:
            if name == "Hash" and int(value) << 20 > psutil.virtual_memory().available:
                raise MemoryError
            if searcher and name == "Hash":
                searcher.set_hash(value)
            elif searcher and name == "Threads":
                searcher.set_threads(value)
            elif searcher and name == "Retrieval":
                searcher.set_evaluator(Evaluator(searcher.evaluator.base, value))
        except MemoryError:
            raise InputError(
                f"there is not enough memory free for {value}; {name} stays at {self.options[name]}"
            ) from None
        self.options[name] = value

    def new_game(self) -> None:
        """A base whose files have been edited is loaded again."""
        if self._searcher and self._in_use:
            self._searcher.new_game()
            self._set_base(self._in_use.name)

    def evaluate(self, board: chess.Board) -> None:
        if not self.get_ready():
            tell("eval must wait until the search has been compiled")
            self._loaded.wait()
        searcher = self.get_ready()
        if searcher is None:
            raise InputError("no base could be loaded")
        for line in explanation_text(explain(searcher.evaluator, board)).splitlines():
            tell(line)

    @property
    def _plays_at_a_level(self) -> bool:
        """A GUI keeps the level of the last game when it turns to analysis, where nobody wants a weak answer."""
        return self.options["UCI_LimitStrength"] and not self.options["UCI_AnalyseMode"]

    def _book_move(self, board: chess.Board, go: Go) -> chess.Move | None:
        analysing = go.infinite or go.limits.root_moves or self.options["UCI_AnalyseMode"]
        if not self._book or not self.options["OwnBook"] or analysing:
            return None
        return book_move(self._book, board, dice(self.options["Seed"], board))

    def choose(self, board: chess.Board, go: Go, clock: Clock) -> Result:
        """The move to play. Its line has been reported."""
        options, tables = self.options, None if self._plays_at_a_level else self._tablebases
        verdict = tables.verdict(board, partial(clock.has_used, _TABLES_SHARE)) if tables else None
        if from_book := self._book_move(board, go):
            tell("book move")
            clock.narrow(moves=[from_book], nodes=_BOOK_NODES)
        elif verdict and not go.limits.root_moves and options["MultiPV"] == 1:
            clock.narrow(moves=verdict.safe)

        def report(result: Result) -> Result:
            searcher = self._searcher
            extra = f" hashfull {searcher.hash_permille}" if searcher and result.seconds > LONG_SEARCH else ""
            result = by_the_tables(result, verdict) if verdict else result
            shown = replace(result, variations=result.variations[: options["MultiPV"]])
            say(*info_lines(shown, board, options["UCI_ShowWDL"], extra))
            return result

        def progress(result: Result) -> None:
            if go.limits.remaining is None or result.seconds > _QUIET_SECONDS:
                report(result)

        # Once the position is in the tables, every line would score alike, and the search could make no progress.
        return report(self._search(board, go, clock, progress, None if verdict else tables))

    def _search(
        self, board: chess.Board, go: Go, clock: Clock, progress: Callable[[Result], None], tables: Tablebases | None
    ) -> Result:
        searcher = self.get_ready(min(clock.left / 2, _LOAD_SECONDS))
        if searcher is None:
            failed = self._loaded.is_set()
            cause = "no base could be loaded" if failed else "the search is still being compiled or loaded"
            tell(f"{cause}, so a small Python search that knows no cases answers")
            held = (go.infinite or go.ponder) and not failed
            result = fallback_search(board, clock, _FALLBACK_SECONDS, progress, self._loaded.is_set if held else bool)
            while go.infinite and not clock.stopped and not self._loaded.wait(0.01):
                pass
            if not held or clock.stopped or not (searcher := self.get_ready(0)):
                return result
        options = self.options
        searcher.set_contempt(0 if options["UCI_AnalyseMode"] else options["Contempt"])
        searcher.set_tablebases(tables.outcome if tables else None, tables.most_men if tables else 0)
        if self._plays_at_a_level:
            if go.infinite:
                tell(f"this is the choice of level {options['UCI_Elo']}; turn off UCI_LimitStrength to analyse")
            result = search_at(board, searcher, clock, options["UCI_Elo"], options["Seed"], options["MultiPV"])
        else:
            with _naming_moves(searcher, clock):
                result = searcher.search(board, clock, options["MultiPV"], progress)
        if result.move and result.choice:
            tell(choice_words(board, result.move, result.choice))
        return result
