"""Python's handle on the compiled evaluation."""

from dataclasses import dataclass
from typing import Any, Literal

import chess
import numpy as np
from numpy.typing import NDArray

from .board.convert import set_position
from .board.position import Position
from .cases import Base, Case
from .counting import measure_boards, measure_samples
from .evaluation import evaluate
from .features import PROFILE, parse_feature
from .native import I32, allocate, attach, zeros
from .native.memory import attached
from .retrieval.arrays import Casebook, Precedent
from .retrieval.assembly import assemble, wings_of
from .retrieval.forks import walk_trees
from .retrieval.state import BLEND_SLOTS, FUNCTION_SLOTS, MEMO_SLOTS, YIELD_SLOTS, Blend, Function, Judge, Memo, Yield
from .view import MAX_TREES

Retrieval = Literal["tree", "nearest"]
RETRIEVALS: tuple[Retrieval, ...] = ("tree", "nearest")
PROFILE_FEATURES = [parse_feature(name) for name in PROFILE]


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
        self.book = book or assemble(base, profile_scales(base), shelves_of(base) if retrieval == "nearest" else ())
        self._position = allocate(Position)
        self.judge = allocate(Judge)
        attach(self.judge, "book", self.book)
        for name in ("stack", "places", "undecided"):
            attach(self.judge, name, zeros(I32, 2 * len(self._wings) + 2))
        attach(self.judge, "memos", zeros(Memo, MEMO_SLOTS))
        attach(self.judge, "functions", zeros(Function, FUNCTION_SLOTS if base.cases else 0))
        attach(self.judge, "yields", zeros(Yield, 2 * YIELD_SLOTS if base.forest else 0))
        attach(self.judge, "blends", zeros(Blend, BLEND_SLOTS if base.forest and base.forest.themes is None else 0))

    def twin(self) -> "Evaluator":
        """An evaluator for another thread, sharing this one's arrays."""
        return Evaluator(self.base, self.retrieval, self.book)

    def score(self, board: chess.Board, own: chess.Color | None = None) -> int:
        """In centipawns, for the side to move. A style serves the side `own`, which is by default the same."""
        set_position(self._position, board)
        self.judge.own = not (board.turn if own is None else own)
        return evaluate(self.judge, self._position)

    def matches(self, board: chess.Board, own: chess.Color | None = None) -> list[Match]:
        """The authored cases retrieved, in the order they apply."""
        self.score(board, own)
        found = []
        for match in sorted(attached(self.judge, "stack")[: self.judge.stack_length].tolist()):
            number, mirrored = self._wings[match >> 1]
            found.append(Match(self.base.cases[number], not match & 1, mirrored))
        return found

    def learned_matches(self, board: chess.Board) -> list[tuple[int, chess.Color]]:
        """The number of each learned case retrieved, and the colour that is `us`."""
        forest = self.base.forest
        if forest is None:
            return []
        self.score(board)
        if not self.book.nearest:
            walk_trees(self.judge)  # a memo may have saved the walk
        leaves = [(self.judge.leaves[not us][tree], us) for us in (True, False) for tree in range(forest.trees)]
        return [(int(forest.nodes["next"][leaf]), us) for leaf, us in leaves]


def profile_scales(base: Base) -> dict[str, int]:
    """What one step of each feature adds to a distance, as the author has weighted it."""
    return {name: min(round(scale * base.induction.weight(name)), 255) for name, scale in PROFILE.items()}


def profiles(base: Base, values: NDArray[Any]) -> NDArray[np.uint8]:
    """From values of `PROFILE_FEATURES`."""
    return np.minimum(values * list(profile_scales(base).values()), 255).astype(np.uint8)


def _shelf(base: Base, values: NDArray[Any], cases: Any) -> NDArray[Any]:
    shelf = zeros(Precedent, len(values))
    shelf["profile"][:, : len(PROFILE)], shelf["case"] = profiles(base, values), cases
    return shelf


def shelves_of(base: Base) -> list[NDArray[Any]]:
    """The precedents of each learned tree, then those of the authored cases."""
    shelves = [zeros(Precedent, 0)] * MAX_TREES
    if forest := base.forest:
        values = measure_samples(forest.cases["position"], PROFILE_FEATURES)
        learned = _shelf(base, values[np.arange(len(values)), forest.cases["us"]], forest.leaves)
        shelves = [learned[forest.lineage[0] == tree] for tree in range(MAX_TREES)]
    positions, scopes = [], []
    for scope, (number, mirrored) in enumerate(wings_of(base)):
        case = base.cases[number]
        for board in case.positions:
            positions.append((board.transform(chess.flip_horizontal) if mirrored else board, case.side))
            scopes.append(scope)
    return [*shelves, _shelf(base, measure_boards(positions, PROFILE_FEATURES), scopes)]
