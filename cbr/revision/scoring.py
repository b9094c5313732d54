"""Scoring many positions at once, with what each part of the function was worth in each."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from ..board.position import NO_SQUARE, Position, refresh
from ..board.samples import unpack_boards
from ..components.accumulator import taper
from ..components.view import LANES
from ..evaluator import Evaluator
from ..kernel.arrays import RATIO_UNIT, Ratios
from ..kernel.evaluation import GRAIN, evaluate, evaluate_afresh
from ..kernel.learned import apply_fast_patterns, apply_slow_patterns
from ..kernel.state import EvalState
from ..native import I32, Array, Span, Struct, allocate, attach, entry, struct, zeros
from ..native.primitives import copy


@struct
class _Trace(Struct):
    ratios: Annotated[Array[Ratios], 2]  # by colour
    parts: Annotated[Array[Array[I32]], 2, LANES]  # in grains, before the ratios
    total: int
    damping: int
    scale: int


@struct
class _Scoring(Struct):
    positions: Span[Position]
    scores: Span[int]
    traces: Span[_Trace]  # empty if only the scores are wanted


@entry
def _refresh_all(batch: _Scoring) -> None:
    for index in range(len(batch.positions)):
        refresh(batch.positions[index], batch.positions[index].castling, NO_SQUARE)


@entry
def _score_all(state: EvalState, batch: _Scoring) -> None:
    for index in range(len(batch.positions)):
        position = batch.positions[index]
        state.own = position.side
        if len(batch.traces) == 0:
            batch.scores[index] = evaluate(state, position)
            continue
        batch.scores[index], trace = evaluate_afresh(state, position), batch.traces[index]
        trace.total, trace.damping, trace.scale = state.total, state.damping, state.scale
        for colour in range(2):
            view, ratios = state.views[colour], trace.ratios[colour]
            copy(ratios, state.function.ratios[colour])
            if len(state.compiled.pattern_functions):
                apply_fast_patterns(state, view, colour, ratios.fast)
                apply_slow_patterns(state, view, colour, ratios.slow)
            for lane in range(LANES):
                trace.parts[colour][lane] = taper(view.parts[lane], view.phase)


def to_positions(samples: NDArray[Any]) -> NDArray[Any]:
    """The kernel's positions for these samples."""
    positions, rooks, batch = zeros(Position, len(samples)), samples["castling"].astype(np.int64), allocate(_Scoring)
    positions["board"], positions["side"] = unpack_boards(samples), samples["side"]
    positions["castling"] = rooks[:, 0] | (rooks[:, 1] << 56)
    attach(batch, "positions", positions)
    _refresh_all(batch)
    return positions


def _score(evaluator: Evaluator, samples: NDArray[Any], traces: NDArray[Any]) -> NDArray[np.float32]:
    batch, scores = allocate(_Scoring), zeros(int, len(samples))
    attach(batch, "positions", to_positions(samples))
    attach(batch, "scores", scores)
    attach(batch, "traces", traces)
    _score_all(evaluator.state, batch)
    return np.where(samples["side"], -scores, scores).astype(np.float32)


def static_scores(evaluator: Evaluator, samples: NDArray[Any]) -> NDArray[np.float32]:
    """In centipawns, for White."""
    return _score(evaluator, samples, zeros(_Trace, 0))


@dataclass(frozen=True)
class ScoreParts:
    scores: NDArray[np.float32]  # for White
    parts: NDArray[np.float32]  # by sample, colour and lane: centipawns for that colour, as every case weighs them
    scales: NDArray[np.float32]  # what the whole score was multiplied by
    undamped: NDArray[np.float32]  # the share of the parts that drawishness left


def break_down(evaluator: Evaluator, samples: NDArray[Any]) -> ScoreParts:
    traces = zeros(_Trace, len(samples))
    scores = _score(evaluator, samples, traces)
    ratios = np.concatenate([traces["ratios"]["fast"], traces["ratios"]["slow"]], axis=2)
    undamped = 1 + traces["damping"] / np.where(traces["total"], traces["total"], 1)
    return ScoreParts(
        scores,
        (traces["parts"] * ratios / GRAIN).astype(np.float32),
        (traces["scale"] / RATIO_UNIT).astype(np.float32),
        undamped.astype(np.float32),
    )
