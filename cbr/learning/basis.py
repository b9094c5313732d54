"""Fitting the basis vectors together with a gate, which gives each view its coefficients. The package has the model.

Coefficients are held as rows of `WIDTH` numbers, `LANES` for each family. A lane that the basis leaves free holds the
bonus.
"""

from typing import Any, Protocol

import numpy as np

from ..components import COMPONENTS, FAMILY_OF_TERM, TERMS
from ..components.view import BASIS_SIZE, FAMILIES, LANES
from . import arithmetic
from .arithmetic import Array
from .examples import Advance, Examples
from .tuning import huber_gradient

BATCH = 4096
RUN = 8  # samples that stood together in the data, and so are mostly a move or two apart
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


def corrections_from(examples: Examples, weights: Array, gate: Gate) -> Array:
    coefficients, size = gate.sums @ gate.parameters, len(examples)
    spans = [(first, min(first + BATCH, size)) for first in range(0, size, BATCH)]
    parts = (
        for_white(basis_scores(examples, weights, *s), coefficients_at(gate.places(*s), coefficients)) for s in spans
    )
    return np.concatenate(list(parts))


def _loss_gradient(errors: Array) -> Array:
    """An error that neighbouring positions share changes no choice between them, so most of the loss is on the
    differences within each run. That also smooths the steps at the borders between cases."""
    gradients, whole = huber_gradient(errors), len(errors) // RUN * RUN
    runs = errors[:whole].reshape(-1, RUN)
    contrasts = huber_gradient((runs[:, :, None] - runs[:, None, :]) / 2**0.5).sum(axis=2) * (2**0.5 / (RUN - 1))
    gradients[:whole] += _CONTRAST * (contrasts.ravel() - gradients[:whole])
    return gradients


class BasisFit:
    def __init__(self, examples: Examples, seed: int) -> None:
        self._examples, terms = examples, examples.term_matrix(_SAMPLE_VIEWS)
        self._sizes = np.sqrt((np.square(terms).sum(axis=0) + 1) / ((terms != 0).sum(axis=0) + 1))  # of a count, if any
        self.weights = np.zeros((len(TERMS), LANES), np.float32)
        noise = np.random.default_rng(seed).normal(0, _START, (len(TERMS), BASIS_SIZE))
        self.weights[:, :BASIS_SIZE] = noise * (FREE / self._sizes)[:, None]

    def fit(self, gate: Gate, batches: range, rates: tuple[float, float], advance: Advance) -> None:
        """A step for each batch, counting round and round the examples, while the rate slides from one to the other."""
        examples, (entries, starts, _) = self._examples, self._examples.terms
        firsts, share = range(0, len(examples), BATCH), min(BATCH / len(examples), 1)
        own = (
            np.zeros((2, *self.weights.shape), np.float32),
            _LEARNING_RATE * FREE / self._sizes,
            share * _L2_PENALTY * self._sizes**2,
        )
        theirs = np.zeros((2, *gate.parameters.shape), np.float32), gate.learning_rates, share * gate.penalties
        back = gate.sums.T.tocsr()
        for age, (batch, rate) in enumerate(zip(batches, np.linspace(*rates, len(batches)), strict=True), 1):
            first = firsts[batch % len(firsts)]
            stop = min(first + BATCH, len(examples))
            places, table = gate.places(first, stop), gate.sums @ gate.parameters
            scores, coefficients = basis_scores(examples, self.weights, first, stop), coefficients_at(places, table)
            errors, steepness = examples.errors(for_white(scores, coefficients), first)
            gradients = np.outer(_loss_gradient(errors) * steepness, np.array([1, -1], np.float32)).reshape(-1, 1)
            scores *= gradients
            coefficients *= gradients
            basis_gradient, table_gradient = np.zeros_like(self.weights), np.zeros_like(table)
            arithmetic.basis_backward(
                entries, starts[2 * first : 2 * stop + 1], _FAMILIES, in_lanes(coefficients), basis_gradient
            )
            arithmetic.scatter_rows(places, in_lanes(scores), in_lanes(table_gradient))
            basis_gradient[:, BASIS_SIZE:] = 0
            arithmetic.adam_step(self.weights, basis_gradient, *own, rate, age)
            arithmetic.adam_step(gate.parameters, back @ table_gradient, *theirs, rate, age)
            advance(1)
