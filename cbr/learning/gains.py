"""Estimating how much loss a question would save at a node.

Each setting's gradient is summed by answer, separately in two halves of the games, less what the node could do alone.
The gain is the product of the two halves' sums over the curvature, so noise counts for nothing on average. It is
divided by the fourth root of the number of children, since each child takes the place of a case elsewhere. Both no
penalty and the square root gave a higher loss.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..cases.learned import BONUS, FIRST_SQUARE, MAY_SET, TARGETS
from ..components import PLACEMENT
from ..index.measuring import split_entries
from ..native import numeric
from .descent import Minibatch
from .losses import Array
from .parameters import parts_in

_STEPS = 16  # to a setting's usual size, in the bytes that hold how much it would move a score
_PRIOR = 200 * _STEPS**2  # curvature that every setting starts with: as much as 200 views give
_MOST_PIECES = 8  # of a view whose squares are looked at


class Gradients(NamedTuple):
    """A setting's gradient in a view is the sample's slope times how far that setting moves the score."""

    wide: Array  # by view: that distance for each ratio and for the bonus
    squares: Array  # by view: the targets of its pieces' squares, and then zeros
    halves: Array  # by sample
    slopes: Array  # likewise


def gradients_in(batches: Sequence[Minibatch], root: Array, units: Array, halves: Array) -> Gradients:
    """The slopes are left at zero."""
    wide, squares = [], []
    for batch in batches:
        sizes = (parts_in(batch, root) / units)[:, :FIRST_SQUARE] * MAY_SET[0, :FIRST_SQUARE]
        sizes[:, BONUS] = 1
        wide.append(np.rint(sizes * _STEPS).clip(-127, 127).astype(np.int8))
        terms = split_entries(batch.entries)[0]
        places = np.flatnonzero((terms >= PLACEMENT.start) & (terms < PLACEMENT.stop))
        views = np.searchsorted(batch.starts, places, "right") - 1
        columns = np.minimum(np.arange(len(views)) - np.searchsorted(views, views), _MOST_PIECES - 1)
        squares.append(np.zeros((len(sizes), _MOST_PIECES), np.int16))
        squares[-1][views, columns] = terms[places] - PLACEMENT.start + FIRST_SQUARE
    return Gradients(np.concatenate(wide), np.concatenate(squares), halves, np.zeros(len(halves), np.float32))


@numeric
def _add_up(gradients: Gradients, views: Array, with_squares: bool, sums: Array, curvatures: Array) -> None:
    """Both results are by half and by setting."""
    sums[:], curvatures[:] = 0, 0
    for view in views:
        half, slope = gradients.halves[view >> 1], gradients.slopes[view >> 1] * np.float32(1 - 2 * (view & 1))
        own_sums, own_curvatures, sizes = sums[half], curvatures[half], gradients.wide[view]
        for target in range(FIRST_SQUARE):
            size = np.float32(sizes[target])
            own_sums[target] += slope * size
            own_curvatures[target] += size * size
        for piece in range(_MOST_PIECES if with_squares else 0):
            if gradients.squares[view, piece]:
                own_sums[gradients.squares[view, piece]] += slope * _STEPS
                own_curvatures[gradients.squares[view, piece]] += _STEPS * _STEPS


@numeric
def gains_of(
    gradients: Gradients, answers: Array, questions: Array, views: Array, least: float, with_squares: bool
) -> Array:
    """Estimate each question's gain at the node that these views reach. An answer with too few of them has no child."""
    sums, curvatures = np.empty((2, TARGETS), np.float32), np.empty((2, TARGETS), np.float32)
    _add_up(gradients, views, with_squares, sums, curvatures)
    alone, gains = sums / np.maximum(curvatures, np.float32(1)), np.zeros(len(questions))
    for place, question in enumerate(questions):
        keys = np.sort((answers[question][views].astype(np.int64) << 32) | views)
        first = children = 0
        for stop in range(1, len(keys) + 1):
            if stop < len(keys) and keys[stop] >> 32 == keys[first] >> 32:
                continue
            if stop - first >= least:
                _add_up(gradients, keys[first:stop] & 0xFFFFFFFF, with_squares, sums, curvatures)
                for target in range(TARGETS):
                    one = sums[0, target] - curvatures[0, target] * alone[0, target]
                    other = sums[1, target] - curvatures[1, target] * alone[1, target]
                    gains[place] += one * other / (curvatures[0, target] + curvatures[1, target] + _PRIOR)
                children += 1
            first = stop
        gains[place] /= max(children, 1) ** 0.25
    return gains
