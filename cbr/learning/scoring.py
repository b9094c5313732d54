"""What a finished forest makes of many examples."""

import numpy as np

from ..components.men import MAN_TERMS, MAN_UNIT
from ..components.view import ROW_UNIT
from ..index.compile_base import compile_base
from ..index.measuring import Reached, Recorder
from ..model.cases import Base
from ..model.forest import Forest
from ..model.men import ManForest
from . import arithmetic
from .arithmetic import Array
from .examples import Examples

_BATCH = 20_000


def cases_reached(forest: Forest, examples: Examples) -> Array:
    """By tree and view. The examples must have answered the forest's own questions."""
    places = np.arange(forest.trees, dtype=np.uint32)[:, None].repeat(2 * len(examples), axis=1)
    for own in places:
        arithmetic.descend(own, forest.nodes["question"].copy(), forest.nodes["next"].copy(), examples.answers)
    return forest.nodes["next"][places]


def correction_by(forest: Forest, examples: Examples, cases: Array) -> Array:
    """For White, given one case for each view."""
    rows, places = np.unique(forest.cases["row"][cases], return_inverse=True)
    scores = arithmetic.weigh_by_rows(examples.terms, places, forest.weights(rows))
    scores += forest.cases["bonus"][cases] / np.float32(ROW_UNIT)
    return scores[::2] - scores[1::2]


def corrections_by(forest: Forest | None, examples: Examples) -> Array:
    """For White."""
    if forest is None:
        return np.zeros(len(examples), np.float32)
    parts = [correction_by(forest, examples, cases) for cases in cases_reached(forest, examples)]
    return np.sum(parts, axis=0)


def function_table(weights: Array) -> Array:
    """The weights of the cases about one man in centipawns, by the kernel's numbers for their functions."""
    table = np.append(0 * weights[:1], weights, axis=0).transpose(0, 2, 1)
    return table.reshape(len(table), -1) / np.float32(MAN_UNIT)


def worths_of(reached: Reached, table: Array) -> Array:
    """By man, for his side."""
    terms, men = reached.terms[:, :MAN_TERMS].astype(np.float32), reached.men
    return arithmetic.men_forward(terms, men["function"].copy(), reached.tapers[men["sample"]], table)


def corrections_by_men(men: ManForest | None, root: Array, samples: Array) -> Array:
    """For White."""
    if men is None:
        return np.zeros(len(samples), np.float32)
    recorder, table, parts = (
        Recorder(compile_base(Base("", root, men=men), {}), 0, _BATCH),
        function_table(men.weights),
        [],
    )
    for first in range(0, len(samples), _BATCH):
        reached = recorder.record(samples[first : first + _BATCH])
        parts.append(np.bincount(reached.men["sample"], worths_of(reached, table) * (1 - 2 * reached.men["view"])))
    return np.concatenate(parts).astype(np.float32)


def loss_of(forest: Forest | None, examples: Examples, by_men: Array | float = 0) -> float:
    """The mean squared error of the expected score, with whatever tempo suits the teacher best."""
    corrections = corrections_by(forest, examples) + by_men
    mover = 1 - 2 * examples.samples["side"].astype(np.float32)
    losses = (np.square(examples.errors(corrections + tempo * mover)[0]).mean() for tempo in range(-24, 48, 4))
    return float(min(losses))
