"""Fitting one function to labelled positions, by L-BFGS: first to as many as memory holds, and then to all."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize

from ..components import TERM_NUMBERS, TERMS
from ..errors import InputError
from .centring import centred
from .losses import Array, Block, Weights, blocks_of, curvature, loss_and_gradient, squared_error
from .streaming import Advance, Progress, Samples, Shards, held_out

MIN_SAMPLES = 1000
_PRIOR_PAWNS = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9}
_L2_PENALTY = 2e-5  # the loss that one squared centipawn of weight costs, summed over positions
# A teacher's search credits the mover with its best move, which our search will find for itself. The fitted tempo
# soaks that up, and is then replaced by this, which plays better.
_TEMPO = 22.0
_STEPS_FOR_A_STREAMED_STEP = 5

_Loss = Callable[[Weights], tuple[float, Weights]]
"""Gives the loss and its gradient."""


@dataclass(frozen=True)
class Fit:
    weights: Weights
    loss: float
    held_out_loss: float | None


def _prior() -> tuple[Weights, Weights]:
    """Where the weights start, and how firmly each is pulled back there.

    Many terms overlap: a knight always stands somewhere and has some mobility. Leaving material almost free while
    the others are pulled toward zero gives the shared part to material, so each component means what it says.
    """
    weights = np.array([term.fixed or (0.0, 0.0) for term in TERMS], np.float64)
    penalties = np.full_like(weights, _L2_PENALTY)
    for name, pawns in _PRIOR_PAWNS.items():
        weights[TERM_NUMBERS[f"material.{name}"]] = 100 * pawns
        penalties[TERM_NUMBERS[f"material.{name}"]] /= 1000
    return weights, penalties


def _improve(loss_of: _Loss, hessian: Array, start: Weights, steps: int, advance: Advance) -> Weights:
    """Minimise the loss, in coordinates in which it is nearly round."""
    prior, penalties = _prior()
    free = np.repeat([term.fixed is None for term in TERMS], 2)
    factor = linalg.cholesky((hessian + np.diag(2 * penalties.ravel()))[np.ix_(free, free)])

    def weights_at(point: NDArray[np.float64]) -> Weights:
        weights = start.flatten()
        weights[free] += linalg.solve_triangular(factor, point)
        return weights.reshape(start.shape)

    def objective(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = weights_at(point)
        loss, gradient = loss_of(weights)
        penalty = penalties * (weights - prior)
        gradient = linalg.solve_triangular(factor, (gradient + 2 * penalty).ravel()[free], trans=1)
        return loss + float((penalty * (weights - prior)).sum()), gradient

    found = optimize.minimize(
        objective,
        np.zeros(free.sum()),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": steps},
        callback=lambda _: advance(1),
    )
    return weights_at(found.x)


@dataclass
class Tuner:
    """`samples` are the part of `shards` to hold in memory. One game in twenty is held out."""

    shards: Shards
    samples: Samples
    result_share: float
    progress: Progress

    def _counted(self, samples: Samples, advance: Advance) -> Iterator[Block]:
        for block in blocks_of(samples, self.result_share):
            advance(len(block.wanted))
            yield block

    def _parts(self, title: str) -> Iterator[tuple[Samples, Samples]]:
        """Each shard's samples to learn from, and those held out."""
        advance = self.progress(title, sum(self.shards.sizes))
        for samples in map(self.shards.read, range(len(self.shards.sizes))):
            yield samples[~held_out(samples)], samples[held_out(samples)]
            advance(len(samples))

    def _in_memory(self, steps: int) -> tuple[Weights, Array]:
        """The weights, and the curvature there."""
        training = self.samples[~held_out(self.samples)]
        if len(training) < MIN_SAMPLES:
            raise InputError(
                f"{len(self.samples):,} positions are too few to tune {len(TERMS)} terms; "
                f"label at least {2 * MIN_SAMPLES:,}"
            )
        blocks = list(self._counted(training, self.progress("Counting terms", len(training))))
        weights, advance = _prior()[0], self.progress("Fitting", steps)
        # The curvature changes as the fit moves away from bare material, so it is estimated again.
        for some, count in ((blocks[:: max(len(blocks) // 16, 1)], steps // 3), (blocks, steps - steps // 3)):
            hessian = curvature(some, weights)
            weights = _improve(partial(loss_and_gradient, some), hessian, weights, max(count, 1), advance)
        return weights, curvature(blocks, weights).astype(np.float32)

    def _streamed(self, state: dict[str, Array], steps: int, save: Callable[[dict[str, Array]], None]) -> Weights:
        """Each loss takes a pass over the data. The optimiser is deterministic, so replaying saved ones resumes it."""
        passes = 0

        def loss_of(weights: Weights) -> tuple[float, Weights]:
            nonlocal passes
            passes += 1
            name = f"pass_{passes}."
            if name + "weights" not in state or not np.allclose(state[name + "weights"], weights):
                parts = (training for training, _ in self._parts(f"Pass {passes} over all the data"))
                blocks = (block for part in parts for block in blocks_of(part, self.result_share))
                loss, gradient = loss_and_gradient(blocks, weights)
                state.update({name + "weights": weights, name + "loss": np.array(loss), name + "gradient": gradient})
                save(state)
            return float(state[name + "loss"]), state[name + "gradient"]

        hessian = state["curvature"] * (sum(self.shards.sizes) / len(self.samples))
        return _improve(loss_of, hessian, state["start"], steps, lambda _: None)

    def _errors(self, weights: Weights) -> tuple[float, float | None]:
        squares, counts = np.zeros(2), np.zeros(2)
        for parts in self._parts("Measuring"):
            squares += [squared_error(blocks_of(part, self.result_share), weights) for part in parts]
            counts += [len(part) for part in parts]
        return float(squares[0] / counts[0]), float(squares[1] / counts[1]) if counts[1] else None

    def fit(self, steps: int, saved: Mapping[str, Array], save: Callable[[dict[str, Array]], None]) -> Fit:
        """`saved` is what `save` was last given in an earlier run, if anything."""
        state = dict(saved) or dict(zip(("start", "curvature"), self._in_memory(steps), strict=True))
        weights = state["start"]
        if len(self.samples) < sum(self.shards.sizes):
            save(state)
            weights = self._streamed(state, max(steps // _STEPS_FOR_A_STREAMED_STEP, 1), save)
        errors = self._errors(weights)
        weights[TERM_NUMBERS["tempo.to_move"]] = _TEMPO
        return Fit(centred(weights, self.samples), *errors)
