"""Python's handle on the compiled evaluation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import chess
import numpy as np
from numpy.typing import NDArray

from .board.convert import set_position
from .board.position import Position
from .cases import Base, Case
from .components import TERMS
from .evaluation import evaluate
from .features import PROFILE, Feature, parse_feature
from .native import I16, I32, allocate, attach, zeros
from .native.memory import attached
from .retrieval.arrays import PROFILE_LENGTH, Casebook
from .retrieval.assembly import assemble, measurements, wings_of
from .retrieval.questions import Ruler, measure_all
from .retrieval.state import FUNCTION_SLOTS, MEMO_SLOTS, Function, Judge, Memo

Retrieval = Literal["tree", "nearest"]
RETRIEVALS: tuple[Retrieval, ...] = ("tree", "nearest")


@dataclass(frozen=True)
class Match:
    """A retrieved case, and the way in which it holds."""

    case: Case
    us: chess.Color
    mirrored: bool


class Evaluator:
    """Scores positions with a base. It holds caches, so each thread needs its own; see `twin`."""

    def __init__(self, base: Base, retrieval: Retrieval = "tree", book: Casebook | None = None) -> None:
        self.base = base
        self.retrieval: Retrieval = retrieval
        self._wings = wings_of(base)
        self._book = book or assemble(base, PROFILE, _precedents(base) if retrieval == "nearest" else ())
        self._position = allocate(Position)
        self.judge = allocate(Judge)
        attach(self.judge, "book", self._book)
        for name in ("stack", "places", "undecided"):
            attach(self.judge, name, zeros(I32, 2 * len(self._wings)))
        attach(self.judge, "memos", zeros(Memo, MEMO_SLOTS))
        attach(self.judge, "functions", zeros(Function, FUNCTION_SLOTS if base.cases else 0))

    def twin(self) -> "Evaluator":
        """An evaluator for another thread, sharing this one's arrays."""
        return Evaluator(self.base, self.retrieval, self._book)

    def score(self, board: chess.Board) -> int:
        """In centipawns, for the side to move."""
        set_position(self._position, board)
        return evaluate(self.judge, self._position)

    def matches(self, board: chess.Board) -> list[Match]:
        """The authored cases retrieved, in the order they apply."""
        self.score(board)
        found = []
        for match in sorted(attached(self.judge, "stack")[: self.judge.stack_length].tolist()):
            number, mirrored = self._wings[match >> 1]
            found.append(Match(self.base.cases[number], not match & 1, mirrored))
        return found


def measure(positions: Iterable[tuple[chess.Board, chess.Color]], features: Sequence[Feature]) -> NDArray[np.int16]:
    """A row of feature values for each board, with the colour beside it as `us`."""
    surveyor = Evaluator(Base("", np.zeros((len(TERMS), 2))))
    ruler, values, rows = allocate(Ruler), zeros(I16, len(features)), []
    attach(ruler, "features", measurements(features))
    attach(ruler, "values", values)
    for board, us in positions:
        surveyor.score(board)
        measure_all(surveyor.judge.views[not us], ruler)
        rows.append(values.copy())
    return np.array(rows, np.int16).reshape(len(rows), len(features))


def _precedents(base: Base) -> list[tuple[Any, int]]:
    positions, scopes = [], []
    for scope, (number, mirrored) in enumerate(wings_of(base)):
        case = base.cases[number]
        for board in case.positions:
            positions.append((board.transform(chess.flip_horizontal) if mirrored else board, case.side))
            scopes.append(scope)
    profiles = measure(positions, [parse_feature(name) for name in PROFILE]) * list(PROFILE.values())
    return list(zip(np.pad(profiles, ((0, 0), (0, PROFILE_LENGTH - len(PROFILE)))), scopes, strict=True))
