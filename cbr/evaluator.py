"""Python's handle on the compiled evaluation."""

from dataclasses import dataclass
from typing import Any, Literal, cast

import chess

from .board.convert import set_position
from .board.position import Position
from .components import COMPONENTS
from .index.compile_base import compile_base, wings_of
from .index.profiles import profile_scales, prototypes_of
from .kernel.arrays import Block, CompiledBase
from .kernel.evaluation import GRAIN, evaluate, taper, weigh_components
from .kernel.man_traces import ManTrace, ManTraces, trace_men
from .kernel.state import (
    FUNCTION_SLOTS,
    PAWN_CASE_BITS,
    PAWN_HASH_SLOTS,
    ROW_SUM_SLOTS,
    SUM_SLOTS,
    CachedSum,
    EvalState,
    Function,
    PawnCases,
    PawnEntry,
    RowSum,
)
from .kernel.trees import walk_trees
from .model.cases import Base, Case
from .native import I32, allocate, attach, zeros
from .native.memory import attach_within, attached

Retrieval = Literal["tree", "nearest"]
_SET_SLOTS = (4096, 512, 512)  # for the pawns, the material and the kings
_SET_BLOCKS = 1 << 18  # at most, in one cache
RETRIEVALS: tuple[Retrieval, ...] = ("tree", "nearest")


@dataclass(frozen=True)
class Match:
    """A retrieved case, and the way in which it holds."""

    case: Case
    us: chess.Color
    mirrored: bool


@dataclass(frozen=True)
class ManMatch:
    """A case retrieved for one man."""

    case: Case | int  # an authored case, or a learned one's place in `Base.men`
    us: chess.Color
    kind: chess.PieceType
    square: chess.Square  # on the real board
    worth: float  # in centipawns, for his side


class Evaluator:
    """Scores positions with a base. It holds caches, so each thread needs its own; see `twin`."""

    def __init__(self, base: Base, retrieval: Retrieval = "tree", compiled: CompiledBase | None = None) -> None:
        self.base = base
        self.retrieval: Retrieval = retrieval
        self._wings = wings_of(base)
        self.compiled = compiled or compile_base(
            base, profile_scales(base), prototypes_of(base) if retrieval == "nearest" else ()
        )
        self._position = allocate(Position)
        self.state = allocate(EvalState)
        attach(self.state, "compiled", self.compiled)
        attach(self.state, "stack", zeros(I32, 2 * len(self._wings) + 2))
        self._attach_sets()
        self._about_men = [case for case in base.cases if case.man]
        attach(self.state, "pawn_hash", zeros(PawnEntry, PAWN_HASH_SLOTS))
        attach(self.state, "functions", zeros(Function, FUNCTION_SLOTS if base.cases else 0))
        attach(self.state, "pawn_case_hash", zeros(PawnCases, 1 << PAWN_CASE_BITS if base.men else 0))
        attach(self.state, "cached_sums", zeros(CachedSum, 2 * SUM_SLOTS if base.forest else 0))
        attach(self.state, "row_sums", zeros(RowSum, ROW_SUM_SLOTS if cast(Any, self.compiled.full_rows).length else 0))

    def _attach_sets(self) -> None:
        blocks = 2 * len(attached(self.compiled, "every_scope"))
        for kind, most in enumerate(_SET_SLOTS):
            used = cast(Any, self.compiled.filters[kind].columns).length
            slots = min(most, 1 << ((_SET_BLOCKS // blocks).bit_length() - 1)) if used else 1
            attach_within(
                self.state, self.state.set_caches[kind], keys=zeros(int, slots), sets=zeros(Block, slots * blocks)
            )

    def twin(self) -> "Evaluator":
        """An evaluator for another thread, sharing this one's arrays."""
        return Evaluator(self.base, self.retrieval, self.compiled)

    def score(self, board: chess.Board, own: chess.Color | None = None) -> int:
        """In centipawns, for the side to move. A style serves the side `own`, which is by default the same."""
        set_position(self._position, board)
        self.state.own = not (board.turn if own is None else own)
        return evaluate(self.state, self._position)

    def components(self, board: chess.Board, own: chess.Color | None = None) -> tuple[int, list[list[int]]]:
        """In grains and without the learned cases: White's total, and each component's share by colour."""
        self.score(board, own)
        total, views = weigh_components(self.state, self._position), self.state.views
        return total, [[taper(views[c].parts[n], views[c].phase) for n in range(len(COMPONENTS))] for c in range(2)]

    def matches(self, board: chess.Board, own: chess.Color | None = None) -> list[Match]:
        """The authored cases retrieved, in the order they apply, with those about one man last."""
        self.score(board, own)
        weigh_components(self.state, self._position)
        found = []
        for match in attached(self.state, "stack")[: self.state.stack_length].tolist():
            number, mirrored = self._wings[match >> 1]
            found.append(Match(self.base.cases[number], not match & 1, mirrored))
        by_man = (
            {(m.case.name, m.us): m.case for m in self.men(board) if isinstance(m.case, Case)}
            if self._about_men
            else {}
        )
        return found + [Match(case, us, False) for (_, us), case in by_man.items()]

    def men(self, board: chess.Board) -> list[ManMatch]:
        """The cases about one man, learned and authored, White's first."""
        self.score(board)
        traces, found = allocate(ManTraces), zeros(ManTrace, 32 * (1 + len(self._about_men)))
        attach(traces, "found", found)
        trace_men(self.state, traces)
        return [
            ManMatch(
                self._about_men[case] if authored else case,
                not colour,
                root >> 6,
                (root & 63) ^ (56 * colour),
                worth / GRAIN,
            )
            for _, colour, root, authored, case, worth in found[: traces.length].tolist()
        ]

    def learned_matches(self, board: chess.Board) -> list[tuple[int, chess.Color]]:
        """The number of each learned case retrieved, and the colour that is `us`."""
        forest = self.base.forest
        if forest is None:
            return []
        self.score(board)
        if not self.compiled.nearest:
            walk_trees(self.state)  # the pawn hash may have saved the walk
        leaves = [(self.state.leaves[not us][tree], us) for us in (True, False) for tree in range(forest.trees)]
        return [(int(forest.nodes["next"][leaf]), us) for leaf, us in leaves]
