"""Fitting the themes, together with the gains that say how much of each applies where.

A view's correction is the sum, over the themes, of its terms weighed by the theme times its gain for the theme.
Gains are held as rows of `WIDTH` numbers: `LANES` for each family. One lane that no theme uses holds the bonus.
"""

from typing import Any, Protocol

import numpy as np

from ..components import COMPONENTS, FAMILY_OF_TERM, TERMS
from ..view import FAMILIES, LANES, THEMES
from . import arithmetic
from .arithmetic import Array
from .examples import Advance, Examples
from .tuning import softened

BATCH = 4096
RUN = 8  # samples that stood together in the data, and so are mostly a move or two apart
_CONTRAST = 0.7
WIDTH = FAMILIES * LANES
BONUS_LANE, BONUS_SCALE = THEMES, 10  # a gain of one there is worth that many centipawns
FREE = np.array([term.fixed is None and n not in COMPONENTS["drawishness"].span for n, term in enumerate(TERMS)])
_FAMILIES = np.array(FAMILY_OF_TERM, np.uint8)
_SURVEY_VIEWS = 40_000
_START, _STRIDE, _PULL = 2.0, 0.25, 0.1  # for the weight of a term that counts once: in centipawns


class Gating(Protocol):
    """Where gains come from. Each view has some places; each place has gains, which are a sum of parameters."""

    parameters: Array
    strides: Array  # by parameter
    pulls: Array
    sums: Any  # sparse, by place and parameter

    def places(self, first: int, stop: int) -> Array:
        """For those samples: a column for each view."""
        ...


def in_lanes(gains: Array) -> Array:
    return gains.reshape(-1, LANES)


def gains_at(places: Array, gains: Array) -> Array:
    """By view."""
    summed = np.zeros((places.shape[1], WIDTH), np.float32)
    arithmetic.sum_gains(places, in_lanes(gains), in_lanes(summed))
    return summed


def themed_scores(examples: Examples, weights: Array, first: int, stop: int) -> Array:
    """For each view of those samples: what a gain of one in each lane would add."""
    entries, starts, _ = examples.terms
    scores = np.zeros((2 * (stop - first), WIDTH), np.float32)
    arithmetic.weigh_by_themes(entries, starts[2 * first : 2 * stop + 1], _FAMILIES, weights, in_lanes(scores))
    scores[:, BONUS_LANE] = BONUS_SCALE
    return scores


def for_white(scores: Array, gains: Array) -> Array:
    by_view = np.einsum("vl,vl->v", scores, gains)
    return by_view[::2] - by_view[1::2]


def corrections_from(examples: Examples, weights: Array, gating: Gating) -> Array:
    gains, size = gating.sums @ gating.parameters, len(examples)
    spans = [(first, min(first + BATCH, size)) for first in range(0, size, BATCH)]
    parts = (for_white(themed_scores(examples, weights, *s), gains_at(gating.places(*s), gains)) for s in spans)
    return np.concatenate(list(parts))


def _blame(errors: Array) -> Array:
    """The slope of the loss. An error that neighbouring positions share changes no choice between them, so most of
    the loss is on the differences within each run. That also smooths the seams between cases."""
    slopes, whole = softened(errors), len(errors) // RUN * RUN
    runs = errors[:whole].reshape(-1, RUN)
    contrasts = softened((runs[:, :, None] - runs[:, None, :]) / 2**0.5).sum(axis=2) * (2**0.5 / (RUN - 1))
    slopes[:whole] += _CONTRAST * (contrasts.ravel() - slopes[:whole])
    return slopes


class Themes:
    def __init__(self, examples: Examples, seed: int) -> None:
        self._examples, terms = examples, examples.term_matrix(_SURVEY_VIEWS)
        self._sizes = np.sqrt((np.square(terms).sum(axis=0) + 1) / ((terms != 0).sum(axis=0) + 1))  # of a count, if any
        self.weights = np.zeros((len(TERMS), LANES), np.float32)
        noise = np.random.default_rng(seed).normal(0, _START, (len(TERMS), THEMES))
        self.weights[:, :THEMES] = noise * (FREE / self._sizes)[:, None]

    def fit(self, gating: Gating, batches: range, rates: tuple[float, float], advance: Advance) -> None:
        """A step for each batch, counting round and round the examples, while the rate slides from one to the other."""
        examples, (entries, starts, _) = self._examples, self._examples.terms
        firsts, share = range(0, len(examples), BATCH), min(BATCH / len(examples), 1)
        own = (
            np.zeros((2, *self.weights.shape), np.float32),
            _STRIDE * FREE / self._sizes,
            share * _PULL * self._sizes**2,
        )
        theirs = np.zeros((2, *gating.parameters.shape), np.float32), gating.strides, share * gating.pulls
        back = gating.sums.T.tocsr()
        for age, (batch, rate) in enumerate(zip(batches, np.linspace(*rates, len(batches)), strict=True), 1):
            first = firsts[batch % len(firsts)]
            stop = min(first + BATCH, len(examples))
            places, table = gating.places(first, stop), gating.sums @ gating.parameters
            scores, gains = themed_scores(examples, self.weights, first, stop), gains_at(places, table)
            errors, steepness = examples.errors(for_white(scores, gains), first)
            slopes = np.outer(_blame(errors) * steepness, np.array([1, -1], np.float32)).reshape(-1, 1)
            scores *= slopes
            gains *= slopes
            along_weights, along_table = np.zeros_like(self.weights), np.zeros_like(table)
            arithmetic.blame_themes(
                entries, starts[2 * first : 2 * stop + 1], _FAMILIES, in_lanes(gains), along_weights
            )
            arithmetic.blame_gains(places, in_lanes(scores), in_lanes(along_table))
            along_weights[:, THEMES:] = 0
            arithmetic.improve(self.weights, along_weights, *own, rate, age)
            arithmetic.improve(gating.parameters, back @ along_table, *theirs, rate, age)
            advance(1)
