"""The deepest cases. Each has too few positions to fit coefficients, so it adds a bonus to its ancestor's row."""

import numpy as np

from . import arithmetic
from .arithmetic import Array
from .examples import Examples
from .tree_builder import BITS, TreeBuilder, shares
from .tuning import CENTIPAWNS_PER_LOGIT

_VIEWS_A_LEAF = 12_000
_LEAST_SHARE = 0.15
_DOUBT = 400.0  # the curvature, that of about 13,000 positions, at which half of a leaf's mean error is believed


def bonuses_for(builder: TreeBuilder) -> Array:
    """For White, by sample."""
    by_view = builder.nodes["bonus"].copy()[builder.places]
    return by_view[::2] - by_view[1::2]


def grow_bonuses(examples: Examples, builder: TreeBuilder, count: int, corrections: Array) -> int:
    """Split up to `count` leaves by where their errors differ, and bring `corrections` up to date."""
    derivatives = examples.derivatives(corrections)

    def rating(views: Array) -> Array:
        totals = arithmetic.totals_by_answer(views, examples.answers, BITS, derivatives)
        share, allowed = shares(totals[2], _LEAST_SHARE)
        one, other = totals[:2] - totals[:2, -1:] * share
        return one * other / ((totals[2, -1] * share * (1 - share) + _DOUBT / 2) * max(len(views), 1)) + allowed

    old = len(builder.nodes)
    corrections -= bonuses_for(builder)
    added = builder.split(count, len(examples), _VIEWS_A_LEAF, rating)
    white, black, size = builder.places[::2], builder.places[1::2], len(builder.nodes)
    gradients = np.bincount(white, derivatives[0], size) - np.bincount(black, derivatives[0], size)
    curvatures = np.bincount(white, derivatives[1], size) + np.bincount(black, derivatives[1], size)
    builder.nodes["bonus"][old:] -= (CENTIPAWNS_PER_LOGIT * gradients / (curvatures + _DOUBT))[old:]
    corrections += bonuses_for(builder)
    return added
