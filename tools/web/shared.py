"""What all the tabs share: the base as it now is, one analysing search, the archive, the games and the long jobs."""

import contextlib
import functools
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import chess

from ...casebase.editing.editor import create_base, own_folder
from ...casebase.formats.folders import SCOPES_FILE, Layer, read_layer, stamp, with_cases
from ...casebase.formats.locations import find_base
from ...casebase.games.archive.finding import Archive
from ...casebase.loading import complete
from ...cbr.cases.case import Base, Induction
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.clock import Clock, Limits
from ...engine.lines import Line
from ...engine.results import Result
from ...engine.searcher import Searcher
from ...engine.table_searcher import TableSearcher
from ..authoring.improving.setup import Setup
from ..coach.routes import Adviser
from ..system.warming import COMPILING, compile_elsewhere, is_warm, warm_up
from .library import Library
from .notices import noticed
from .practice import Practice
from .running import Jobs
from .state import Tab

_LINES = 3
_HASH = 32  # megabytes
_UNANALYSED = 100_000  # nodes, for advice on a position whose analysis has not come yet
_MOST_TABS = 50
BASES = "bases"  # the folder, beside the games, for the bases that the board makes


def _is_of_cases(text: str, layer: Layer) -> bool:
    """Whether this path, or the path that begins this notice, is that of the layer's own cases or their scopes."""
    return text.startswith((str(layer.folder / "cases"), str(layer.folder / SCOPES_FILE)))


class Shared:
    def __init__(self, name: str, archive: Callable[[], Archive], games: Path, setup: Setup | None = None) -> None:
        self._lock, self.setup = threading.RLock(), setup or Setup()
        self.tables = self.setup.tables
        self._evaluator: Evaluator | None = None
        self.notices: list[str] = []
        self._read(name)
        self.waiting_for = "Loading the engine." if is_warm() else COMPILING
        self.library, self.jobs = Library(games), Jobs()
        self.practice = Practice(self.library)
        self.tab: Callable[[str], Tab] = functools.lru_cache(_MOST_TABS)(Tab)
        self._open_archive = archive
        self.on_visit: Callable[[], None] = lambda: None  # called whenever the page is opened
        self._searching, self._clock, self._searcher = threading.Lock(), Clock(Limits()), None
        self._advising = threading.Lock()
        self._adviser: Adviser | None = None
        self._scratch = tempfile.TemporaryDirectory(prefix="precedent-draft-")

    def start(self) -> None:
        try:
            if not is_warm():
                compile_elsewhere(outlive=False)
            warm_up()
            self.waiting_for = "Reading the archive's games."
            self.archive.find(chess.Board(), 1)
            self.waiting_for = ""
        except (InputError, OSError) as error:
            self.waiting_for = f"The engine could not start: {error}"

    @functools.cached_property
    def archive(self) -> Archive:
        return self._open_archive()

    @property
    def is_editable(self) -> bool:
        try:
            return bool(own_folder(self.name))
        except InputError:
            return False

    @property
    def drafting_folder(self) -> Path:
        """Where a case is tried: the base's own folder, or if it cannot be edited, an empty base on top of it."""
        if self.is_editable:
            return own_folder(self.name)
        with self._lock:
            if not (folder := Path(self._scratch.name) / "draft").exists():
                create_base(folder, self.name)
        return folder

    @property
    def drafting_layer(self) -> Layer:
        """That folder as it now is."""
        with self._lock:
            self._load()
            if self.is_editable:
                return self.layer
            empty = {"cases": [], "style": None, "induction": Induction(), "built_on": ""}
            return replace(self.layer, folder=self.drafting_folder, parent=self.layer, **empty)

    def own_bases(self) -> list[str]:
        return sorted(path.parent.name for path in self.library.folder.glob(f"{BASES}/*/base.toml"))

    def _read(self, name: str, has_only_new_cases: bool = False) -> None:
        with noticed() as notices:
            layer = with_cases(self.layer, {}) if has_only_new_cases else read_layer(find_base(name))
        kept = (
            [each for each in self.notices if not _is_of_cases(each, layer)] if has_only_new_cases else layer.notices()
        )
        self.name, self.layer, self.notices, self._evaluator = name, layer, list(dict.fromkeys(notices + kept)), None
        self._stamp = self._sound_stamp = stamp(layer)  # as last looked at, and as last read without a fault
        self._fault = ""

    def use(self, folder: Path) -> None:
        with self._lock:
            self._read(str(folder))

    def refresh(self) -> str:
        """Read the base again if one of its files has changed. Returns what is wrong with it, if anything is."""
        with self._lock:
            if (now := stamp(self.layer)) != self._stamp:
                try:
                    changed = {*now} ^ {*self._sound_stamp}
                    self._read(self.name, all(_is_of_cases(path, self.layer) for path, *_ in changed))
                    self._stamp = self._sound_stamp = now  # so that a file which changed meanwhile is read again
                except InputError as error:
                    self._stamp, self._fault = now, str(error)
            return self._fault

    def _load(self) -> Evaluator:
        with self._lock:
            if fault := self.waiting_for or self.refresh():
                raise InputError(fault)
            self._evaluator = self._evaluator or Evaluator(complete(self.layer))
            return self._evaluator

    @property
    def base(self) -> Base:
        """Read again whenever one of its files has changed."""
        return self._load().base

    def evaluator(self) -> Evaluator:
        """Return an evaluator for one thread's use."""
        return self._load().twin()

    def analyse(self, board: chess.Board, seconds: float) -> Result:
        """A new request stops the search before it. The hash table carries each on from the last."""
        base = self.base
        self.stop_analysing()
        with self._searching:
            self._searcher = self._searcher or TableSearcher(self.evaluator(), self.tables, _HASH)
            if self._searcher.evaluator.base is not base:
                self._searcher.set_evaluator(self.evaluator())
            self._clock = Clock(Limits(move_time=seconds), overhead=0)
            return self._searcher.search(board, self._clock, _LINES)

    @contextlib.contextmanager
    def advising(self, board: chess.Board, result: Result | None = None) -> Iterator[Adviser]:
        """Lend out the adviser for a position. It is kept until a newer `result` comes, so that the squares' colours
        are those of the advice that the page shows."""
        with self._advising:
            kept = self._adviser
            if result or not kept or kept.line.start != board or kept.evaluator.base is not self.base:
                evaluator = self.evaluator()
                result = result or Searcher(evaluator, 2).search(board, Limits(nodes=_UNANALYSED))
                kept = self._adviser = Adviser(evaluator, Line(board, result.best, result.choice), result.nodes)
            yield kept

    def stop_analysing(self) -> None:
        self._clock.stop()

    def close(self) -> None:
        self.stop_analysing()
        self.jobs.stop_all()
        self._scratch.cleanup()
