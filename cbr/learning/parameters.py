"""Between a base's settings and the floating-point model that is fitted."""

from collections.abc import Iterator

import numpy as np

from ..cases.learned import (
    BONUS,
    FIRST_SQUARE,
    LEAST_RATIO,
    MOST_CENTIPAWNS,
    MOST_RATIO,
    PER_MILLE,
    SCALE,
    SETTING,
    TARGETS,
    LearnedCases,
    PatternTrees,
)
from ..components import COMPONENTS, LANE_OF_TERM, PARTS, PLACEMENT, TERMS
from ..components.view import FULL_PHASE
from ..index.measuring import BATCH, count_terms, split_entries
from ..kernel.arrays import CompiledBase
from .descent import FROZEN, SQUARED, VALUE, WIDTH, Minibatch, Model, Steps, new_work, scores_by
from .losses import Array, targets
from .streaming import Samples

# Adagrad's steps, in centipawns. They hold for half of a fit, and then slide to nothing.
_ROOT_STEP, _WIDE_STEP, _SQUARE_STEP = 4.0, 0.6, 4.0
PRIOR = 5e5  # squared gradients that a setting starts with, so that a few positions cannot move it far
_ROOT_PRIOR = 10 * PRIOR
_FORGIVEN = 0.7
_LEAST_SPREAD, _USUAL_SCORE = 15, 100  # centipawns
_GAMES_TOGETHER = 8  # in one half, so that few runs straddle the two
# Ratios are rounded to whole percentages, except where one of those is worth several centipawns.
_ROUNDING = np.full(FIRST_SQUARE, PER_MILLE // 100)
_ROUNDING[[part.lane for part in PARTS if part.name.startswith(("material", "imbalance"))]] = 1


def _sides(trees: PatternTrees, cases: Array, changed: Array) -> Array:
    """How many times the model applies each setting where play applies it once."""
    return 1 + ((changed == SCALE) & trees.symmetrical[cases])


def new_model(parents: Array, root: Array) -> Model:
    """One in which no case changes anything."""
    shapes = (len(TERMS), 2, 2), (len(parents), 2, WIDTH), (len(parents), len(PLACEMENT), 2, 2)
    model = Model(parents.copy(), *(np.zeros(shape, np.float32) for shape in shapes))
    model.root[:, VALUE] = root
    return model


def free(model: Model, chosen: Array, units: Array) -> None:
    """Start Adagrad afresh, with only the chosen settings able to move."""
    model.root[:, SQUARED] = [[_ROOT_PRIOR if term.fixed is None else FROZEN] for term in TERMS]
    # If it were free, drawishness would come to damp every middlegame, and every author's bonus with it.
    model.root[COMPONENTS["drawishness"].span, SQUARED] = FROZEN
    model.wide[:, SQUARED] = FROZEN
    priors = PRIOR * units[:FIRST_SQUARE] ** 2
    model.wide[:, SQUARED, :FIRST_SQUARE] = np.where(chosen[:, :FIRST_SQUARE], priors, np.float32(FROZEN))
    model.squares[:, :, SQUARED] = np.where(chosen[:, FIRST_SQUARE:, None], np.float32(PRIOR), np.float32(FROZEN))


def steps_at(done: float, units: Array) -> Steps:
    """Give the steps for when this share of a fit has been done."""
    pace = min(1.0, 2.0 * (1 - done))
    return Steps(_ROOT_STEP * pace, _WIDE_STEP * pace / units, _SQUARE_STEP * pace, _FORGIVEN)


def halves_of(samples: Samples) -> Array:
    return samples["game"] // _GAMES_TOGETHER % 2


def parts_in(batch: Minibatch, root: Array) -> Array:
    """Give the centipawns of each view's parts, by the root function."""
    (terms, times), count = split_entries(batch.entries), len(batch.starts) - 1
    views = np.arange(count).repeat(np.diff(batch.starts))
    early = batch.tapers[views >> 1]
    worths = times * (root[terms, 0] * early + root[terms, 1] * (1 - early))
    return np.bincount(views * WIDTH + np.take(LANE_OF_TERM, terms), worths, count * WIDTH).reshape(count, WIDTH)


def units_of(samples: Samples, root: Array) -> Array:
    """Estimate the centipawns that a change of 1 in each target is worth, so that each can take steps of one size."""
    _, batch = next(batches_of(samples[:: len(samples) // BATCH + 1], None, 0))
    units = np.maximum(np.sqrt(np.square(parts_in(batch, root)).mean(axis=0)), _LEAST_SPREAD)
    units[SCALE], units[BONUS] = _USUAL_SCORE, 1
    return units.astype(np.float32)


def adopt(model: Model, learned: LearnedCases, nodes: Array) -> None:
    """Give the model those cases' settings. `nodes` says where each case is in it."""
    cases, changed, amounts = (learned.settings[name] for name in ("case", "target", "amounts"))
    wide, squares = changed < FIRST_SQUARE, changed >= FIRST_SQUARE
    logarithms = np.log(np.maximum(amounts[:, 0], 1) / PER_MILLE) / _sides(learned, cases, changed)
    model.wide[nodes[cases[wide]], VALUE, changed[wide]] = np.where(changed <= SCALE, logarithms, amounts[:, 0])[wide]
    model.squares[nodes[cases[squares]], changed[squares] - FIRST_SQUARE, VALUE] = amounts[squares]


def model_of(learned: LearnedCases, root: Array) -> Model:
    model = new_model(learned.nodes["parent"], root)
    adopt(model, learned, np.arange(len(learned.nodes)))
    return model


def _hold_squares_in_bytes(settings: Array, trees: PatternTrees) -> None:
    """Trim the squares' amounts, so that their sum down each tree fits in a byte. A single larger sum would make every
    leaf of a search look up a second table, which costs nearly a tenth of its speed."""
    sums, byte = np.zeros((len(trees.nodes), TARGETS, 2), np.int8), np.iinfo(np.int8)
    depths = np.where(settings["target"] >= FIRST_SQUARE, trees.depths[settings["case"]], -1)
    for depth, level in enumerate(trees.levels):
        sums[level] = sums[trees.nodes["parent"][level]]
        rows = np.flatnonzero(depths == depth)
        places = settings["case"][rows], settings["target"][rows]
        above = sums[places]
        sums[places] = held = (settings["amounts"][rows] + above).clip(byte.min, byte.max)
        settings["amounts"][rows] = held - above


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
    _hold_squares_in_bytes(settings, trees)
    return settings[(settings["amounts"] != PER_MILLE * is_ratio[:, None]).any(axis=1)]


def batches_of(
    samples: Samples, trees: CompiledBase | None, result_share: float
) -> Iterator[tuple[Samples, Minibatch]]:
    done = 0
    for counted in count_terms(samples, trees):
        own, tapers = samples[done : done + len(counted.phases)], (counted.phases / FULL_PHASE).astype(np.float32)
        yield own, Minibatch(counted.entries, counted.starts, tapers, counted.cases, targets(own, result_share))
        done += len(own)


def scores_of(model: Model, trees: CompiledBase | None, samples: Samples) -> Array:
    """White's, in centipawns."""
    work = new_work(len(model.parents))
    return np.concatenate([scores_by(model, work, batch) for _, batch in batches_of(samples, trees, 0)])
