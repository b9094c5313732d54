"""Between a base's settings and the floating-point model that is fitted."""

from collections.abc import Iterator

import numpy as np

from ..cases.learned import (
    FIRST_SQUARE,
    LEAST_RATIO,
    MOST_CENTIPAWNS,
    MOST_RATIO,
    PER_MILLE,
    SCALE,
    SETTING,
    LearnedCases,
    PatternTrees,
)
from ..cases.patterns import are_symmetrical
from ..components import PARTS, PLACEMENT, TERMS
from ..components.view import FULL_PHASE
from ..index.measuring import count_terms
from ..kernel.arrays import CompiledBase
from .descent import VALUE, WIDTH, Minibatch, Model, new_work, scores_by
from .losses import Array, targets
from .streaming import Samples

# Ratios are rounded to whole percentages, except where one of those is worth several centipawns.
_ROUNDING = np.full(FIRST_SQUARE, PER_MILLE // 100)
_ROUNDING[[part.lane for part in PARTS if part.name.startswith(("material", "imbalance"))]] = 1


def _sides(trees: PatternTrees, cases: Array, changed: Array) -> Array:
    """How many times the model applies each setting where play applies it once."""
    return 1 + ((changed == SCALE) & are_symmetrical(trees.nodes["key"], trees.depths)[cases])


def new_model(trees: PatternTrees, root: Array) -> Model:
    """One in which no case changes anything."""
    shapes = (len(TERMS), 2, 2), (len(trees.nodes), 2, WIDTH), (len(trees.nodes), len(PLACEMENT), 2, 2)
    model = Model(trees.nodes["parent"].copy(), *(np.zeros(shape, np.float32) for shape in shapes))
    model.root[:, VALUE] = root
    return model


def adopt(model: Model, learned: LearnedCases, nodes: Array) -> None:
    """Give the model those cases' settings. `nodes` says where each case is in it."""
    cases, changed, amounts = (learned.settings[name] for name in ("case", "target", "amounts"))
    wide, squares = changed < FIRST_SQUARE, changed >= FIRST_SQUARE
    logarithms = np.log(np.maximum(amounts[:, 0], 1) / PER_MILLE) / _sides(learned, cases, changed)
    model.wide[nodes[cases[wide]], VALUE, changed[wide]] = np.where(changed <= SCALE, logarithms, amounts[:, 0])[wide]
    model.squares[nodes[cases[squares]], changed[squares] - FIRST_SQUARE, VALUE] = amounts[squares]


def model_of(learned: LearnedCases, root: Array) -> Model:
    model = new_model(learned, root)
    adopt(model, learned, np.arange(len(learned.nodes)))
    return model


def settings_of(model: Model, trees: PatternTrees, chosen: Array) -> Array:
    """List the chosen settings that come to something once rounded."""
    cases, changed = np.nonzero(chosen)
    wide, settings = np.minimum(changed, FIRST_SQUARE - 1), np.zeros(len(cases), SETTING)
    values, is_ratio = model.wide[cases, VALUE, wide], changed <= SCALE
    ratios = np.exp(values * is_ratio * _sides(trees, cases, changed)) * PER_MILLE
    ratios = (np.rint(ratios / _ROUNDING[wide]) * _ROUNDING[wide]).clip(LEAST_RATIO, MOST_RATIO)
    squares = model.squares[cases, np.maximum(changed - FIRST_SQUARE, 0), VALUE]
    centipawns = np.rint(np.where(changed[:, None] < FIRST_SQUARE, values[:, None], squares))
    amounts = np.where(is_ratio[:, None], ratios[:, None], centipawns.clip(-MOST_CENTIPAWNS, MOST_CENTIPAWNS))
    settings["case"], settings["target"], settings["amounts"] = cases, changed, amounts
    return settings[(amounts != PER_MILLE * is_ratio[:, None]).any(axis=1)]


def batches_of(samples: Samples, trees: CompiledBase, result_share: float) -> Iterator[tuple[Samples, Minibatch]]:
    done = 0
    for counted in count_terms(samples, trees):
        own, tapers = samples[done : done + len(counted.phases)], (counted.phases / FULL_PHASE).astype(np.float32)
        yield own, Minibatch(counted.entries, counted.starts, tapers, counted.cases, targets(own, result_share))
        done += len(own)


def scores_of(model: Model, trees: CompiledBase, samples: Samples) -> Array:
    """White's, in centipawns."""
    work = new_work(len(model.parents))
    return np.concatenate([scores_by(model, work, batch) for _, batch in batches_of(samples, trees, 0)])
