"""The last stage of learning, on all the data: whole-board cases are refined while those about one man grow."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from ..components import FAMILY_OF_TERM
from ..components.view import BASIS_SIZE, BASIS_UNIT, FAMILIES, LANES, ROW_UNIT
from ..errors import InputError
from ..index.compile_base import compile_base
from ..index.compile_men import compile_men
from ..index.measuring import Recorder
from ..model.cases import Base
from ..model.forest import Forest
from ..model.men import ManForest
from ..native import attach
from .arithmetic import Array
from .basis import BONUS_LANE, BONUS_SCALE, WIDTH, BasisFit, basis_scores
from .examples import Examples, Progress
from .export import with_weights
from .hierarchy import Hierarchy
from .man_trees import ManTreeBuilder
from .scoring import function_table, worths_of
from .streaming import Samples, Stream

_ROUNDS = 24  # each ends with a checkpoint
_GROWING_ROUNDS = 12
_MOST_OBSERVED = 3_000_000  # samples in a round from which its splits are chosen
_LEAST_BATCHES = 5  # in a round
_BASIS_RATE, _COEFFICIENT_RATE, _COEFFICIENT_PENALTY = 0.4, 0.002, 100.0
_DESCRIBED_FROM = 1 << 22  # samples, in whole batches, and more if a case has not yet been met
_MOST_MEN_SAMPLED = 100_000  # samples


class JointFit:
    def __init__(self, stream: Stream, sample: Samples, base: Base, man_cases: int, result_share: float) -> None:
        """`base` has the whole-board cases to start from, and `sample` is a shuffled part of the training data."""
        assert base.forest and base.forest.basis is not None
        self._stream, self._root, self._forest = stream, base.root, base.forest
        self._wanted, self._result_share, self._round = man_cases, result_share, 0
        self._few = Examples(sample[:_MOST_MEN_SAMPLED], base.root, (), result_share, lambda _: None)
        self._compiled = compile_base(replace(base, men=None), {})
        self._recorder = Recorder(self._compiled, self._forest.trees, stream.size)
        sampled = Recorder(self._compiled, 0, len(self._few)).record(self._few.samples)
        self._men = ManTreeBuilder(sampled, man_cases) if man_cases else None
        self._basis, self._coefficients = BasisFit(self._few, 0), Hierarchy(self._forest.parents, WIDTH)
        self._start = self._unpack(self._forest, base.forest.basis)
        self._basis_moments = np.zeros((2, *self._basis.weights.shape), np.float32)

    def _unpack(self, forest: Forest, basis: Array) -> Array:
        """Set the basis, scaled so that a coefficient of one is about ten centipawns, and return the coefficients."""
        self._basis.weights[:, :BASIS_SIZE] = basis
        spread = basis_scores(self._few, self._basis.weights, 0, len(self._few)).std(axis=0)
        scales = 10 / np.maximum(spread.reshape(FAMILIES, LANES)[:, :BASIS_SIZE], 1)
        self._basis.weights[:, :BASIS_SIZE] *= scales[FAMILY_OF_TERM]
        start = np.zeros((len(forest.nodes), FAMILIES, LANES), np.float32)
        start[forest.leaves, :, :BASIS_SIZE] = forest.rows[forest.cases["row"]] / scales / BASIS_UNIT
        start[forest.leaves, 0, BONUS_LANE] = forest.cases["bonus"] / ROW_UNIT / BONUS_SCALE
        return start.reshape(-1, WIDTH)

    def checkpoint(self) -> dict[str, Array]:
        arrays = {"round": np.array([self._round]), "basis": self._basis.weights, "basis_moments": self._basis_moments}
        return arrays | {"coefficients": self._coefficients.state} | (self._men.checkpoint() if self._men else {})

    def resume(self, arrays: Mapping[str, Array]) -> None:
        self._round, self._basis.weights[:] = int(arrays["round"][0]), arrays["basis"]
        self._basis_moments[:], self._coefficients.state[:] = arrays["basis_moments"], arrays["coefficients"]
        if self._men:
            self._men.resume(arrays)

    def _step(self, samples: Samples, rate: float, age: int, observing: bool) -> None:
        men, share = self._men, len(samples) / self._stream.training
        examples = Examples(samples, self._root, (), self._result_share, lambda _: None)
        reached = self._recorder.record(samples, men.question_nodes if men and observing else None)
        forward = men.forward(reached, examples.terms[2]) if men else None
        by_men = np.bincount(forward.samples, forward.worths * forward.signs).astype(np.float32) if forward else 0
        places, table = np.ascontiguousarray(reached.leaves.T).view(np.uint32), self._start + self._coefficients.table()
        found = self._basis.gradients(examples, 0, places, table, by_men)
        self._basis.step(found.basis, self._basis_moments, rate * _BASIS_RATE, share, age)
        self._coefficients.step(found.table, rate * _COEFFICIENT_RATE, share * _COEFFICIENT_PENALTY, age)
        if men and forward:
            men.step(forward, found.samples, rate, share, age)
            if observing:
                men.observe(reached, forward, (found.samples, found.curvatures, examples.halves))

    def steps(self, passes: int, progress: Progress) -> Iterator[None]:
        """Learn, pausing wherever a checkpoint can be taken. The learning rate slides to zero."""
        men, each = self._men, max(-(-passes * self._stream.batches_an_epoch // _ROUNDS), _LEAST_BATCHES)
        advance, batches = progress("Fitting all the cases", each * _ROUNDS), self._stream.batches(each * self._round)
        advance(each * self._round)
        while self._round < _ROUNDS:
            growing = men is not None and len(men) < self._wanted
            attach(self._compiled, "men", compile_men(men.shape if men else None))
            for number, samples in enumerate(islice(batches, each)):
                done = each * self._round + number
                observing = growing and (each - number) * self._stream.size <= _MOST_OBSERVED
                self._step(samples, 1 - done / (each * _ROUNDS), done + 1, observing)
                advance(1)
            if men and growing:
                factor = (self._wanted / len(men)) ** (1 / max(_GROWING_ROUNDS - self._round, 1))
                men.split(min(round(len(men) * factor), self._wanted) - len(men))
            self._round += 1
            yield
        if men and len(men) < self._wanted:
            most = len(men) + len(self._forest.cases)
            raise InputError(f"the positions are too alike to make more than {most:,} cases; ask for fewer")

    def forest(self) -> Forest:
        table = (self._start + self._coefficients.table())[self._forest.leaves]
        return with_weights(self._forest, self._few, table, self._basis.weights, self._root)

    def men(self, progress: Progress) -> ManForest | None:
        """With each case's support, its mean worth, and a nearly level position where it is worth about that."""
        if self._men is None:
            return None
        forest, weights, size = self._men.shape, self._men.weights(), len(self._men)
        attach(self._compiled, "men", compile_men(forest))
        table, cases, seen = function_table(weights), forest.cases.copy(), 0
        counts, totals, oddest = np.zeros(size + 1), np.zeros(size + 1), np.full(size + 1, np.inf)
        advance = progress("Describing the cases", min(_DESCRIBED_FROM, self._stream.training))
        for samples in islice(self._stream.batches(), self._stream.batches_an_epoch):
            reached, seen = self._recorder.record(samples), seen + len(samples)
            numbers, owners = reached.men["function"].copy(), reached.men["sample"]
            worths = worths_of(reached, table)
            counts += np.bincount(numbers, None, size + 1)
            totals += np.bincount(numbers, worths, size + 1)
            oddness = (
                abs(worths - totals[numbers] / counts[numbers]) + np.abs(samples["score"][owners], dtype=float) / 20
            )
            # An early choice was judged against a poor mean, so it ages.
            oddest *= 1.02
            np.minimum.at(oddest, numbers, oddness)
            best = np.flatnonzero((oddness == oddest[numbers]) & (numbers > 0))
            cases["position"][numbers[best] - 1] = samples[owners[best]]
            cases["us"][numbers[best] - 1] = reached.men["view"][best]
            advance(len(samples))
            if seen >= _DESCRIBED_FROM and counts[1:].all():
                break
            if seen - len(samples) < _DESCRIBED_FROM <= seen:
                advance = progress("Looking for the rarest cases", self._stream.training - seen)
        cases["support"] = np.ceil(counts[1:] * self._stream.training / seen)
        cases["worth"] = np.rint(totals[1:] / counts[1:])
        return replace(forest, cases=cases, weights=weights)
