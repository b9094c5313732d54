"""Python's handle on the compiled evaluation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, cast

import chess
import numpy as np
from numpy.typing import NDArray

from .board.convert import set_position
from .board.position import Position
from .cases.case import Base, Case
from .cases.preferences import Preference
from .codes import TREES
from .components.view import FULL_PHASE
from .index.compile_base import Compiled, compile_base, wings_of
from .index.profiles import profile_scales, prototypes_of
from .kernel.arrays import RATIO_UNIT, Block
from .kernel.evaluation import GRAIN, evaluate, evaluate_afresh
from .kernel.state import (
    FUNCTION_SLOTS,
    PAWN_HASH_SLOTS,
    SHORTLIST_SLOTS,
    WALK_BITS,
    EvalState,
    PawnEntry,
    PieceTrace,
    Shortlist,
    StackedFunction,
    Walk,
)
from .native import I32, allocate, attach, zeros
from .native.memory import as_numpy, attach_within, attached, overwrite, sparse_zeros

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
    scope: int | None = None  # its number in the index, unless the case is about one piece


@dataclass(frozen=True)
class PieceMatch:
    """An authored case retrieved for one piece."""

    case: Case
    us: chess.Color
    kind: chess.PieceType
    square: chess.Square  # on the real board
    worth: float  # in centipawns, for its side


@dataclass(frozen=True)
class Weighing:
    """What an evaluation left behind. Each field but the taper has White's and then Black's."""

    parts: NDArray[np.float64]  # by lane, in centipawns: by the root function and the authored cases
    taper: float  # the middlegame's share
    deepest: list[list[int]]  # by tree: the node of the deepest learned case


class Evaluator:
    """Scores positions with a base. It holds caches, so each thread needs its own; see `twin`."""

    def __init__(self, base: Base, retrieval: Retrieval = "tree", shared: Compiled | None = None) -> None:
        self.base = base
        self.retrieval: Retrieval = retrieval
        self._wings = wings_of(base)
        self._shared = shared or compile_base(
            base, profile_scales(base), prototypes_of(base) if retrieval == "nearest" else None
        )
        self.compiled, self.index, self.piece_tree = self._shared.arrays, self._shared.index, self._shared.piece_tree
        self._position = allocate(Position)
        self.state = allocate(EvalState)
        attach(self.state, "compiled", self.compiled)
        attach(self.state, "stack", zeros(I32, 2 * len(attached(self.compiled, "scopes")) + 2))
        self._attach_sets()
        self._has_preferences = any(case.prefers for case in base.cases)
        self._about_pieces = [case for case in base.cases if case.man]
        attach(self.state, "pawn_hash", zeros(PawnEntry, PAWN_HASH_SLOTS))
        attach(self.state, "functions", sparse_zeros(StackedFunction, FUNCTION_SLOTS if base.cases else 0))
        attach(self.state, "shortlists", zeros(Shortlist, SHORTLIST_SLOTS if base.cases else 0))
        attach(self.state, "walks", zeros(Walk, TREES << WALK_BITS if base.learned else 0))
        plain = allocate(StackedFunction)
        plain.scale = plain.stated_scale = RATIO_UNIT
        for colour in range(2):
            overwrite(plain.ratios[colour], self.compiled.unchanged)
        attach(self.state, "plain", plain)

    def _attach_sets(self) -> None:
        blocks = 2 * self.compiled.set_blocks
        for kind, most in enumerate(_SET_SLOTS):
            slots = min(most, 1 << ((_SET_BLOCKS // blocks).bit_length() - 1)) if self.index.trees[kind] else 1
            attach_within(
                self.state, self.state.set_caches[kind], keys=zeros(int, slots), sets=zeros(Block, slots * blocks)
            )

    def twin(self) -> "Evaluator":
        """An evaluator for another thread, sharing this one's arrays."""
        return Evaluator(self.base, self.retrieval, self._shared)

    def _set_up(self, board: chess.Board, own: chess.Color | None, plays_on: bool = False) -> None:
        set_position(self._position, board)
        self.state.own, self.state.plays_on = not (board.turn if own is None else own), plays_on

    def score(self, board: chess.Board, own: chess.Color | None = None, plays_on: bool = False) -> int:
        """Score the position in centipawns, for the side to move. A style serves the side `own`, which is by default
        the same. With `plays_on`, the cases that call it drawn are set aside."""
        self._set_up(board, own, plays_on)
        return evaluate(self.state, self._position)

    def _afresh(self, board: chess.Board, own: chess.Color | None) -> None:
        self._set_up(board, own)
        evaluate_afresh(self.state, self._position)

    def weighing(self, board: chess.Board, own: chess.Color | None = None) -> Weighing:
        self._afresh(board, own)
        state = cast(Any, self.state)
        function, entry = (
            cast(Any, StackedFunction).from_address(state.function),
            cast(Any, PawnEntry).from_address(state.pawn_entry),
        )
        phase, views = state.views[0].phase, state.views
        packed = np.array([as_numpy(view.parts) for view in views])
        endgame = (packed + (1 << 31)) >> 32
        parts = ((packed - (endgame << 32)) * phase + endgame * (FULL_PHASE - phase)) / GRAIN
        ratios = np.array([np.frombuffer(each, np.float32) for each in function.ratios])
        deepest = [[*entry.cases[side], state.fast_cases[side]] if self.base.learned else [] for side in range(2)]
        return Weighing(parts * ratios, phase / FULL_PHASE, deepest)

    def matches(self, board: chess.Board, own: chess.Color | None = None) -> list[Match]:
        """The authored cases retrieved, in the order they apply, with those about one piece last."""
        self._afresh(board, own)
        found = []
        for match in attached(self.state, "stack")[: self.state.stack_length].tolist():
            if match >> 1 < len(self._wings):
                number, mirrored = self._wings[match >> 1]
                found.append(Match(self.base.cases[number], not match & 1, mirrored, match >> 1))
        by_piece = {(each.case.name, each.us): each.case for each in self.piece_matches(board, own)}
        return found + [Match(case, us, False) for (_, us), case in by_piece.items()]

    def _preferences(self, board: chess.Board) -> Iterator[tuple[Match, Preference]]:
        for match in self.matches(board) if self._has_preferences else ():
            if match.us == board.turn and match.case.prefers:
                yield match, match.case.prefers

    def preferred(self, board: chess.Board) -> dict[chess.Move, Case]:
        """The legal moves that the mover's cases prefer, each with the case that allows it to cost most."""
        found: dict[chess.Move, tuple[int, Case]] = {}
        for match, prefers in self._preferences(board):
            for move in prefers.legal_in(board, match.mirrored):
                if move not in found or found[move][0] <= prefers.margin:
                    found[move] = prefers.margin, match.case
        return {move: case for move, (_, case) in found.items()}

    def taught_here(self, board: chess.Board) -> dict[chess.Move, Case]:
        """The preferred moves of the cases that have this very position as their own, for either colour or wing."""
        found: dict[chess.Move, Case] = {}
        for match, prefers in self._preferences(board):
            seen = board if match.us == match.case.side else board.mirror()
            pieces = (seen.transform(chess.flip_horizontal) if match.mirrored else seen).board_fen()
            if any(epd.startswith(f"{pieces} ") for epd in match.case.epds):
                found |= dict.fromkeys(prefers.legal_in(board, match.mirrored), match.case)
        return found

    def piece_matches(self, board: chess.Board, own: chess.Color | None = None) -> list[PieceMatch]:
        """The authored cases about one piece, White's first."""
        if not self._about_pieces:
            return []
        traces, self.state.trace_length = zeros(PieceTrace, 32 * len(self._about_pieces)), 0
        attach(self.state, "traces", traces)
        self.score(board, own)
        attach(self.state, "traces", zeros(PieceTrace, 0))
        return [
            PieceMatch(self._about_pieces[case], not colour, piece >> 6, (piece & 63) ^ (56 * colour), worth / GRAIN)
            for colour, piece, case, worth in sorted(traces[: self.state.trace_length].tolist())
        ]
