"""The foot of each tree. Here a case has too few positions to fit gains, so it adds a bonus to its ancestor's row."""

import numpy as np

from . import arithmetic
from .arithmetic import Array
from .examples import Examples
from .saplings import BITS, Sapling, shares
from .tuning import CENTIPAWNS_PER_LOGIT

_VIEWS_A_LEAF = 12_000
_LEAST_SHARE = 0.15
_DOUBT = 400.0  # the curvature, that of about 13,000 positions, at which half of a leaf's mean error is believed


def bonuses_for(sapling: Sapling) -> Array:
    """For White, by sample."""
    by_view = sapling.nodes["bonus"].copy()[sapling.places]
    return by_view[::2] - by_view[1::2]


def grow_bonuses(examples: Examples, sapling: Sapling, count: int, corrections: Array) -> int:
    """Split up to `count` leaves by where their errors differ, and bring `corrections` up to date."""
    facts = examples.facts(corrections)

    def rating(views: Array) -> Array:
        totals = arithmetic.totals_by_answer(views, examples.answers, BITS, facts)
        share, allowed = shares(totals[2], _LEAST_SHARE)
        one, other = totals[:2] - totals[:2, -1:] * share
        return one * other / ((totals[2, -1] * share * (1 - share) + _DOUBT / 2) * max(len(views), 1)) + allowed

    old = len(sapling.nodes)
    corrections -= bonuses_for(sapling)
    added = sapling.split(count, len(examples), _VIEWS_A_LEAF, rating)
    white, black, size = sapling.places[::2], sapling.places[1::2], len(sapling.nodes)
    slopes = np.bincount(white, facts[0], size) - np.bincount(black, facts[0], size)
    curvatures = np.bincount(white, facts[1], size) + np.bincount(black, facts[1], size)
    sapling.nodes["bonus"][old:] -= (CENTIPAWNS_PER_LOGIT * slopes / (curvatures + _DOUBT))[old:]
    corrections += bonuses_for(sapling)
    return added
