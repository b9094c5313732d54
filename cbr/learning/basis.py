"""Fitting the basis vectors together with a gate, which gives each view its coefficients. The package has the model.

Coefficients are held as rows of `WIDTH` numbers, `LANES` for each family. A lane that the basis leaves free holds the
bonus.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..components import COMPONENTS, FAMILY_OF_TERM, TERMS
from ..components.view import BASIS_SIZE, FAMILIES, LANES
from . import arithmetic
from .arithmetic import Array
from .examples import Advance, Examples
from .losses import huber_gradient
from .streaming import RUN

BATCH = 4096
_CONTRAST = 0.7
WIDTH = FAMILIES * LANES
BONUS_LANE, BONUS_SCALE = BASIS_SIZE, 10  # a coefficient of one there is worth that many centipawns
FREE = np.array([term.fixed is None and n not in COMPONENTS["drawishness"].span for n, term in enumerate(TERMS)])
_FAMILIES = np.array(FAMILY_OF_TERM, np.uint8)
_SAMPLE_VIEWS = 40_000
# In centipawns, for the weight of a term that counts once.
_START, _LEARNING_RATE, _L2_PENALTY = 2.0, 0.25, 0.1


class Gate(Protocol):
    """Gives coefficients: a view's are the sum of the rows at its places, in the table `sums @ parameters`."""

    parameters: Array
    learning_rates: Array  # by parameter
    penalties: Array
    sums: Any  # sparse, by place and parameter

    def places(self, first: int, stop: int) -> Array:
        """For those samples: a column for each view."""
        ...


def in_lanes(coefficients: Array) -> Array:
    return coefficients.reshape(-1, LANES)


def coefficients_at(places: Array, coefficients: Array) -> Array:
    """By view."""
    summed = np.zeros((places.shape[1], WIDTH), np.float32)
    arithmetic.gather_rows(places, in_lanes(coefficients), in_lanes(summed))
    return summed


def basis_scores(examples: Examples, weights: Array, first: int, stop: int) -> Array:
    """For each view of those samples: what a coefficient of one in each lane would add."""
    entries, starts, _ = examples.terms
    scores = np.zeros((2 * (stop - first), WIDTH), np.float32)
    arithmetic.basis_forward(entries, starts[2 * first : 2 * stop + 1], _FAMILIES, weights, in_lanes(scores))
    scores[:, BONUS_LANE] = BONUS_SCALE
    return scores


def for_white(scores: Array, coefficients: Array) -> Array:
    by_view = np.einsum("vl,vl->v", scores, coefficients)
    return by_view[::2] - by_view[1::2]


def _loss_gradient(errors: Array) -> Array:
    """An error that neighbouring positions share changes no choice between them, so most of the loss is on the
    differences within each run. That also smooths the steps at the borders between cases."""
    gradients, whole = huber_gradient(errors), len(errors) // RUN * RUN
    runs = errors[:whole].reshape(-1, RUN)
    contrasts = huber_gradient((runs[:, :, None] - runs[:, None, :]) / 2**0.5).sum(axis=2) * (2**0.5 / (RUN - 1))
    gradients[:whole] += _CONTRAST * (contrasts.ravel() - gradients[:whole])
    return gradients


@dataclass(frozen=True)
class Gradients:
    samples: Array  # with respect to each sample's score
    curvatures: Array  # by sample
    basis: Array
    table: Array


class BasisFit:
    def __init__(self, examples: Examples, seed: int) -> None:
        self._examples, terms = examples, examples.term_matrix(_SAMPLE_VIEWS)
        self._sizes = np.sqrt((np.square(terms).sum(axis=0) + 1) / ((terms != 0).sum(axis=0) + 1))  # of a count, if any
        self.weights = np.zeros((len(TERMS), LANES), np.float32)
        noise = np.random.default_rng(seed).normal(0, _START, (len(TERMS), BASIS_SIZE))
        self.weights[:, :BASIS_SIZE] = noise * (FREE / self._sizes)[:, None]

    def gradients(self, examples: Examples, first: int, places: Array, table: Array, others: Any = 0) -> Gradients:
        """For the samples from `first` whose views have these places. `others` is what other cases add to each."""
        (entries, starts, _), stop = examples.terms, first + places.shape[1] // 2
        scores, coefficients = basis_scores(examples, self.weights, first, stop), coefficients_at(places, table)
        errors, steepness = examples.errors(for_white(scores, coefficients) + others, first)
        by_sample = _loss_gradient(errors) * steepness
        by_view = np.outer(by_sample, np.array([1, -1], np.float32)).reshape(-1, 1)
        scores *= by_view
        coefficients *= by_view
        found = Gradients(by_sample, steepness * steepness, np.zeros_like(self.weights), np.zeros_like(table))
        own = starts[2 * first : 2 * stop + 1]
        arithmetic.basis_backward(entries, own, _FAMILIES, in_lanes(coefficients), found.basis)
        arithmetic.scatter_rows(places, in_lanes(scores), in_lanes(found.table))
        found.basis[:, BASIS_SIZE:] = 0
        return found

    def step(self, gradient: Array, moments: Array, rate: float, share: float, age: int) -> None:
        """`share` is the batch's share of the data."""
        rates, penalties = _LEARNING_RATE * FREE / self._sizes, share * _L2_PENALTY * self._sizes**2
        arithmetic.adam_step(self.weights, gradient, moments, rates, penalties, rate, age)

    def fit(self, gate: Gate, batches: range, rates: tuple[float, float], advance: Advance) -> None:
        """A step for each batch, counting round and round the examples, while the rate slides from one to the other."""
        examples, back = self._examples, gate.sums.T.tocsr()
        firsts, share = range(0, len(examples), BATCH), min(BATCH / len(examples), 1)
        own, theirs = (np.zeros((2, *each.shape), np.float32) for each in (self.weights, gate.parameters))
        for age, (batch, rate) in enumerate(zip(batches, np.linspace(*rates, len(batches)), strict=True), 1):
            first = firsts[batch % len(firsts)]
            places = gate.places(first, min(first + BATCH, len(examples)))
            found = self.gradients(examples, first, places, gate.sums @ gate.parameters)
            self.step(found.basis, own, rate, share, age)
            penalties = share * gate.penalties
            arithmetic.adam_step(gate.parameters, back @ found.table, theirs, gate.learning_rates, penalties, rate, age)
            advance(1)
