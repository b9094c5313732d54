"""The public interface. It takes and returns python-chess's objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

import chess
import chess.engine

from ..casebase import DEFAULT_BASE, loading
from ..casebase.editing import editor as editing
from ..casebase.editing.drafting import Draft, position_text
from ..casebase.editing.history import Direction, take_step
from ..casebase.formats.locations import is_shipped_name
from ..cbr.cases.case import Base
from ..cbr.errors import InputError
from ..cbr.evaluator import Evaluator
from ..cbr.explain.explanation import explain
from ..engine.clock import Limits
from ..engine.searcher import Searcher


@dataclass(frozen=True)
class Explanation:
    score: chess.engine.PovScore
    cases: list[str]  # the names retrieved
    components: dict[str, float]  # centipawns for White, which add up to the score


def _limits(limit: chess.engine.Limit, board: chess.Board) -> Limits:
    clock, increment = (limit.white_clock, limit.white_inc) if board.turn else (limit.black_clock, limit.black_inc)
    if (limit.depth, limit.nodes, limit.mate, limit.time, clock) == (None,) * 5:
        raise InputError("the search needs a limit: time, depth, nodes, mate, or the mover's clock")
    fixed = limit.depth, limit.nodes, limit.mate, limit.time
    return Limits(*fixed, clock, increment or 0.0, limit.remaining_moves, move_number=board.fullmove_number)


class CaseBase:
    """A loaded base, with a search of its own. Use each from one thread at a time. `load_base` makes one."""

    def __init__(self, place: str, base: Base) -> None:
        self._place, self._searcher = place, Searcher(Evaluator(base))

    @property
    def name(self) -> str:
        return self._searcher.evaluator.base.name

    @property
    def case_count(self) -> int:
        return self._searcher.evaluator.base.case_count

    def evaluate(self, board: chess.Board) -> chess.engine.PovScore:
        """The score without any search."""
        return chess.engine.PovScore(chess.engine.Cp(self._searcher.evaluator.score(board)), board.turn)

    def explain(self, board: chess.Board) -> Explanation:
        found = explain(self._searcher.evaluator, board)
        return Explanation(self.evaluate(board), found.cases, {line.name: line.score for line in found.lines})

    def search(self, board: chess.Board, limit: chess.engine.Limit) -> chess.engine.PlayResult:
        """Find the best move. The result's `info` has `score`, `pv`, `depth`, `nodes` and `time`. Its `move` is None if
        there is no legal move."""
        result = self._searcher.search(board, _limits(limit, board))
        best = result.best
        score = chess.engine.Cp(best.score) if best.mate is None else chess.engine.Mate(best.mate)
        info: chess.engine.InfoDict = {"score": chess.engine.PovScore(score, board.turn), "pv": list(best.moves)}
        info.update({"depth": best.depth, "nodes": result.nodes, "time": result.seconds})
        return chess.engine.PlayResult(result.move, best.moves[1] if len(best.moves) > 1 else None, info)

    def add_case(
        self,
        name: str,
        positions: chess.Board | Sequence[chess.Board],
        *,
        side: chess.Color = chess.WHITE,
        when: Sequence[str] = (),
        settings: Mapping[str, str | float] | None = None,
        note: str = "",
        squares: Literal["board", "white"] = "board",
    ) -> None:
        """Write a case into the base's folder, as `precedent case add` does. It takes effect at once.

        Squares are those of the positions given, or with `squares="white"` those of a board on which we are White.
        """
        boards = [positions] if isinstance(positions, chess.Board) else positions
        values = {"note": note, "positions": list(map(position_text, boards)), "side": chess.COLOR_NAMES[side]}
        values["squares"] = "" if side else squares
        values["when"] = [when] if isinstance(when, str) else list(when)
        draft = Draft({k: v for k, v in values.items() if v}, {k: str(v) for k, v in (settings or {}).items()})
        with editing.editing(self._place) as editor:
            self._searcher.set_evaluator(Evaluator(editor.add({name: editor.text_for(draft)}, f"add {name}")))

    def _take_step(self, direction: Direction) -> str:
        description = take_step(editing.own_folder(self._place), direction)
        self._searcher.set_evaluator(Evaluator(loading.load_base(self._place)))
        return description

    def undo(self) -> str:
        """Undo the last edit of the base's folder, as `precedent case undo` does, and say which it was."""
        return self._take_step("undo")

    def redo(self) -> str:
        """Make again the edit that was last undone, and say which it was."""
        return self._take_step("redo")


def load_base(name: str | PathLike[str] = DEFAULT_BASE) -> CaseBase:
    """A shipped base by its name, or any base by the path of its folder or its pack."""
    text = name if isinstance(name, str) else fspath(Path(name).absolute())
    place = text if is_shipped_name(text) else fspath(Path(text).expanduser().absolute())
    return CaseBase(place, loading.load_base(text))


def create_base(folder: str | PathLike[str], extends: str | PathLike[str] | None = DEFAULT_BASE) -> CaseBase:
    """Make a new base, as `precedent init` does, and load it."""
    editing.create_base(Path(folder), fspath(extends) if extends else None)
    return load_base(Path(folder))
