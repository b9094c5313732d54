"""The top of each tree, where every node has its own change to every weight, shrunk toward its parent's.

A leaf is split by the question whose two sides most want different weights: the slope of the loss along every term
is summed for each answer, and whitened. The gain is the product of that slope in one half of the games with the same
in the other, so noise gains nothing on average.
"""

import numpy as np
from scipy import sparse

from ..components import COMPONENTS, TERM_NUMBERS, TERMS
from ..counting import BATCH, split_entries
from . import arithmetic
from .arithmetic import Array
from .examples import Advance, Examples
from .saplings import BITS, Sapling, shares
from .tuning import softened

TEMPO = TERM_NUMBERS["tempo.to_move"]
FREE = np.array([term.fixed is None and n not in COMPONENTS["drawishness"].span for n, term in enumerate(TERMS)])
_SURVEY_VIEWS = 60_000
_VIEWS_A_LEAF = 80_000
_SAMPLES_A_LEAF = 30_000
_LEAST_SAMPLES = 400_000
_LEAST_SHARE = 0.08
_DEPARTURES, _ROWS, _SLOPES, _MEANS, _SQUARES = range(5)


def term_matrix(examples: Examples, views: int) -> Array:
    """The first views' terms, dense."""
    entries, starts, _ = examples.terms
    starts = starts[: views + 1]
    terms, times = split_entries(entries[: starts[-1]])
    return sparse.csr_array((times.astype(np.float32), terms, starts), (len(starts) - 1, len(TERMS))).toarray()


class Rows:
    def __init__(self, examples: Examples, saplings: list[Sapling], shrinkage: float) -> None:
        self.examples, self.saplings = examples, saplings
        self._states = [np.zeros((5, 1, 2 * len(TERMS)), np.float32) for _ in saplings]
        terms = term_matrix(examples, _SURVEY_VIEWS)
        sizes = np.sqrt((np.square(terms).sum(axis=0) + 1) / ((terms != 0).sum(axis=0) + 1))  # of a count, if any
        self._strides = (FREE / sizes).repeat(2).astype(np.float32)
        self._pulls = (shrinkage * sizes**2 * min(BATCH / len(examples), 1)).repeat(2).astype(np.float32)
        telling = FREE & (np.arange(len(TERMS)) != TEMPO)
        terms *= telling
        moments = (terms.T @ terms).astype(np.float64) / len(terms) + np.diag(0.02 * sizes**2)
        self._whitener = (np.linalg.inv(moments) * np.outer(telling, telling)).astype(np.float32)

    @property
    def departures(self) -> list[Array]:
        return [state[_DEPARTURES] for state in self._states]

    @property
    def weights(self) -> list[Array]:
        """For each tree: by node, term and phase, in centipawns."""
        return [state[_ROWS].reshape(-1, len(TERMS), 2) for state in self._states]

    def adopt(self, tree: int, departures: Array, nodes: int) -> None:
        """Nodes beyond those in `departures` start as their parents."""
        state = self._states[tree] = np.zeros((5, nodes, departures.shape[1]), np.float32)
        state[_DEPARTURES, : len(departures)] = departures
        self._improve(tree, 0.0, 1)

    def _improve(self, tree: int, rate: float, age: int) -> None:
        state = self._states[tree]
        parents = self.saplings[tree].nodes["parent"][: state.shape[1]].copy()
        arithmetic.improve(state, parents, self._strides, self._pulls, rate, age)

    def _correct(self, first: int, stop: int) -> tuple[Array, list[Array]]:
        corrections, orders = np.zeros(stop - first, np.float32), []
        for sapling, weights in zip(self.saplings, self.weights, strict=True):
            orders.append(sapling.groups(first, stop)[0])
            arithmetic.weigh(self.examples.terms, orders[-1], sapling.places, weights, corrections, first)
        return corrections, orders

    def corrections(self, samples: int) -> Array:
        return np.concatenate([self._correct(n, min(n + BATCH, samples))[0] for n in range(0, samples, BATCH)])

    def fit(self, batches: range, rates: tuple[float, float], advance: Advance = lambda _: None) -> None:
        """A step for each batch, counting round and round the examples, while the rate slides from one to the other."""
        firsts = range(0, len(self.examples), BATCH)
        for state in self._states:
            state[_MEANS:] = 0
        for age, (batch, rate) in enumerate(zip(batches, np.linspace(*rates, len(batches)), strict=True), 1):
            first = firsts[batch % len(firsts)]
            corrections, orders = self._correct(first, min(first + BATCH, len(self.examples)))
            errors, steepness = self.examples.errors(corrections, first)
            slopes = softened(errors) * steepness
            for tree, (sapling, order) in enumerate(zip(self.saplings, orders, strict=True)):
                into = self._states[tree][_SLOPES].reshape(-1, len(TERMS), 2)
                arithmetic.blame(self.examples.terms, order, sapling.places, into, slopes, first)
                self._improve(tree, float(rate), age)
            advance(1)

    def grow(self, tree: int, count: int) -> int:
        """Split up to `count` of a tree's leaves. Returns how many."""
        examples, sapling = self.examples, self.saplings[tree]
        samples = min(len(examples), _LEAST_SAMPLES + _SAMPLES_A_LEAF * len(sapling.leaves))
        facts = examples.facts(self.corrections(samples))

        def rating(views: Array) -> Array:
            totals = arithmetic.totals_by_answer(views, examples.answers, BITS, facts)
            share, allowed = shares(totals, _LEAST_SHARE)
            slopes = np.zeros((2, len(TERMS), len(share)), np.float32)
            for half, out in enumerate(slopes):
                some = views[examples.halves[views >> 1] == half]
                arithmetic.slopes_by_answer(examples.terms, some, examples.answers, facts[0], out)
            slopes -= slopes[:, :, -1:] * share
            spread = totals[2, -1] * (share * (1 - share) + 0.03) * len(views) + 1e-30
            return (slopes[0] * (self._whitener @ slopes[1])).sum(axis=0) / spread + allowed

        added = sapling.split(count, samples, _VIEWS_A_LEAF, rating)
        sapling.nodes["row"] = np.arange(len(sapling.nodes))
        self.adopt(tree, self.departures[tree], len(sapling.nodes))
        return added
