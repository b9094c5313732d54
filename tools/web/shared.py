"""What all the tabs share: the base as it now is, one analysing search, the archive, the games and the long jobs."""

import functools
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import chess

from ...casebase.editing.editor import create_base, own_folder
from ...casebase.formats.folders import Layer, read_layer, stamp
from ...casebase.formats.locations import find_base
from ...casebase.games.archive.finding import Archive
from ...casebase.loading import complete
from ...cbr.cases.case import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.clock import Clock, Limits
from ...engine.results import Result
from ...engine.searcher import Searcher
from ..system.warming import COMPILING, compile_elsewhere, is_warm, warm_up
from .library import Library
from .running import Jobs
from .state import Tab

_LINES = 3
_MOST_TABS = 50
BASES = "bases"  # the folder, beside the games, for the bases that the board makes


class Shared:
    def __init__(self, name: str, archive: Callable[[], Archive], games: Path) -> None:
        self.name, self.layer = name, read_layer(find_base(name))
        self.waiting_for = "Loading the engine." if is_warm() else COMPILING
        self.library, self.jobs = Library(games), Jobs()
        self.tab: Callable[[str], Tab] = functools.lru_cache(_MOST_TABS)(lambda _key: Tab())
        self._open_archive, self._lock, self._stamp = archive, threading.RLock(), None
        self._searching, self._clock, self._searcher = threading.Lock(), Clock(Limits()), None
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

    def own_bases(self) -> list[str]:
        return sorted(path.parent.name for path in self.library.folder.glob(f"{BASES}/*/base.toml"))

    def use(self, folder: Path) -> None:
        with self._lock:
            self.name, self.layer, self._stamp = str(folder), read_layer(folder), None

    def _load(self) -> Evaluator:
        if self.waiting_for:
            raise InputError(self.waiting_for)
        with self._lock:
            if (now := stamp(self.layer)) != self._stamp:
                self.layer: Layer = read_layer(find_base(self.name))
                self._evaluator, self._stamp = Evaluator(complete(self.layer)), now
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
            if self._searcher is None or self._searcher.evaluator.base is not base:
                self._searcher = Searcher(self.evaluator(), 64)
            self._clock = Clock(Limits(move_time=seconds), overhead=0)
            return self._searcher.search(board, self._clock, _LINES)

    def stop_analysing(self) -> None:
        self._clock.stop()

    def close(self) -> None:
        self.stop_analysing()
        self.jobs.stop_all()
        self._scratch.cleanup()
