"""What a finished forest makes of many examples."""

import numpy as np

from ..components.view import ROW_UNIT
from ..model.forest import Forest
from . import arithmetic
from .arithmetic import Array
from .examples import Examples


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


def loss_of(forest: Forest | None, examples: Examples) -> float:
    """The mean squared error of the expected score, with whatever tempo suits the teacher best."""
    corrections, mover = corrections_by(forest, examples), 1 - 2 * examples.samples["side"].astype(np.float32)
    losses = (np.square(examples.errors(corrections + tempo * mover)[0]).mean() for tempo in range(0, 48, 4))
    return float(min(losses))
