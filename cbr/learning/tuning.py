"""Fitting one function to labelled positions.

The model is the playing evaluation in floating point: tapered weights times terms, less the leader's drawishness.
The fit minimises Huber's loss on the expected score, and reports the squared error.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, sparse, special

from ..board.samples import NO_LABEL, NO_RESULT
from ..components import COMPONENTS, TERM_NUMBERS, TERMS
from ..components.view import FULL_PHASE
from ..errors import InputError
from ..index.measuring import count_terms, split_entries
from .centring import centred
from .streaming import held_out

CENTIPAWNS_PER_LOGIT = 190.0
MIN_SAMPLES = 1000
_PRIOR_PAWNS = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9}
_L2_PENALTY = 2e-5  # the loss that one squared centipawn of weight costs, summed over positions
# A teacher's search credits the mover with its best move, which our search will find for itself. The fitted tempo
# soaks that up, and is then replaced by this, which plays better.
_TEMPO = 22.0
_HUBER_ERROR, _HUBER_FACTOR = 0.05, 1.8
_CURVATURE_SAMPLES = 50_000
_DRAWISH = slice(COMPONENTS["drawishness"].span.start, COMPONENTS["drawishness"].span.stop)

Weights = NDArray[np.float64]


def expected_score(centipawns: Any) -> Any:
    return special.expit(centipawns / CENTIPAWNS_PER_LOGIT)


def huber_gradient(errors: Any) -> Any:
    """A large error is mostly a tactic that no weight could foresee, so its gradient is no greater than a moderate
    one's. The factor keeps the curvature near that of the squared error."""
    return _HUBER_FACTOR * errors.clip(-_HUBER_ERROR, _HUBER_ERROR)


def targets(samples: NDArray[Any], result_share: float) -> NDArray[np.float32]:
    """White's expected score by the teacher and by the game's result, mixed where a sample has both."""
    share = np.where(samples["score"] == NO_LABEL, 1.0, np.where(samples["result"] == NO_RESULT, 0.0, result_share))
    return (share * samples["result"] / 2 + (1 - share) * expected_score(samples["score"])).astype(np.float32)


@dataclass
class _Block:
    """Some samples, ready for arithmetic."""

    terms: Any  # White's less Black's, sparse, without drawishness
    drawish: NDArray[np.int8]  # by sample, colour and term
    tapers: NDArray[np.float32]  # the middlegame's share and the endgame's
    wanted: NDArray[np.float32]

    def gradients(self, weights: Weights) -> tuple[Any, Any, Any, Any]:
        """The errors, their gradients along the undamped score and along drawishness, and the leader's drawishness."""
        narrow = weights.astype(np.float32)
        # SciPy multiplies by one vector twice far faster than by two at once.
        linear: Any = sum(self.terms @ narrow[:, phase].copy() * self.tapers[:, phase] for phase in range(2))
        drawish = self.drawish[np.arange(len(linear)), (linear < 0).astype(np.intp)].astype(np.float32)
        taken = np.einsum("ij,ij->i", drawish @ narrow[_DRAWISH], self.tapers) / 100
        kept = 1 - taken.clip(0, 1)
        guess = expected_score(linear * kept)
        steepness = guess * (1 - guess) / CENTIPAWNS_PER_LOGIT
        return guess - self.wanted, steepness * kept, steepness * -linear / 100 * ((taken >= 0) & (taken < 1)), drawish


def _blocks(samples: NDArray[Any], result_share: float, advance: Callable[[int], None]) -> list[_Block]:
    blocks, wanted, done = [], targets(samples, result_share), 0
    for counted in count_terms(samples):
        size, (terms, times) = len(counted.phases), split_entries(counted.entries)
        views = np.repeat(np.arange(2 * size, dtype=np.int32), np.diff(counted.starts))
        is_drawish = terms >= _DRAWISH.start
        drawish = np.zeros((2 * size, _DRAWISH.stop - _DRAWISH.start), np.int8)
        np.add.at(drawish, (views[is_drawish], terms[is_drawish] - _DRAWISH.start), times[is_drawish])
        signed = (times * (1 - 2 * (views & 1)) * ~is_drawish).astype(np.float32)
        parts = signed, terms.astype(np.int32), counted.starts[::2].astype(np.int32)
        difference = sparse.csr_array(parts, (size, len(TERMS)))
        difference.sum_duplicates()
        difference.eliminate_zeros()
        middlegame = (counted.phases / FULL_PHASE).astype(np.float32)
        tapers = np.stack([middlegame, 1 - middlegame], axis=1)
        blocks.append(_Block(difference.copy(), drawish.reshape(size, 2, -1), tapers, wanted[done : done + size]))
        done += size
        advance(size)
    return blocks


def _loss_and_gradient(blocks: list[_Block], weights: Weights) -> tuple[float, Weights]:
    loss, gradient = 0.0, np.zeros_like(weights)
    for block in blocks:
        errors, by_score, by_drawishness, drawish = block.gradients(weights)
        soft = huber_gradient(errors)
        loss += float((soft * (2 * errors - soft / _HUBER_FACTOR)).sum(dtype=np.float64))
        for phase in range(2):
            gradient[:, phase] += block.terms.T @ (2 * soft * by_score * block.tapers[:, phase]).astype(np.float32)
        gradient[_DRAWISH] += drawish.T @ (block.tapers * (2 * soft * by_drawishness)[:, None])
    return loss, gradient


def _mean_square(blocks: list[_Block], weights: Weights) -> float:
    return float(np.square(np.concatenate([block.gradients(weights)[0] for block in blocks])).mean())


def _curvature(blocks: list[_Block], weights: Weights) -> NDArray[np.float64]:
    """The Gauss-Newton matrix, estimated from a spread of the samples."""
    total = sum(len(block.wanted) for block in blocks)
    matrix, seen = np.zeros((weights.size, weights.size)), 0
    for block in blocks[:: max(total // _CURVATURE_SAMPLES, 1)]:
        _, by_score, by_drawishness, drawish = block.gradients(weights)
        by_term = block.terms.toarray() * by_score[:, None].astype(np.float32)
        by_term[:, _DRAWISH] = drawish * by_drawishness[:, None]
        jacobian = (by_term[:, :, None] * block.tapers[:, None, :]).reshape(len(by_term), -1)
        matrix += jacobian.T @ jacobian
        seen += len(jacobian)
    return 2 * matrix * total / seen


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


def _improve(blocks: list[_Block], start: Weights, steps: int, advance: Callable[[int], None]) -> Weights:
    """L-BFGS, in coordinates in which the loss is nearly round."""
    prior, penalties = _prior()
    free = np.repeat([term.fixed is None for term in TERMS], 2)
    curvature = (_curvature(blocks, start) + np.diag(2 * penalties.ravel()))[np.ix_(free, free)]
    # The ridge covers rare terms that the estimate missed, and its rounding errors.
    factor = linalg.cholesky(curvature + np.diag(1e-4 * curvature.diagonal() + 1e-5 * len(blocks)))

    def weights_at(point: NDArray[np.float64]) -> Weights:
        weights = start.flatten()
        weights[free] += linalg.solve_triangular(factor, point)
        return weights.reshape(start.shape)

    def objective(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = weights_at(point)
        loss, gradient = _loss_and_gradient(blocks, weights)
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


@dataclass(frozen=True)
class Fit:
    weights: Weights
    loss: float
    held_out_loss: float | None


def tune(
    samples: NDArray[Any], result_share: float, steps: int, progress: Callable[[str, int], Callable[[int], None]]
) -> Fit:
    """`progress(title, total)` returns a function to call with each amount done. One game in twenty is held out."""
    held = held_out(samples)
    if (~held).sum() < MIN_SAMPLES:
        raise InputError(
            f"{len(samples):,} positions are too few to tune {len(TERMS)} terms; label at least {2 * MIN_SAMPLES:,}"
        )
    advance = progress("Counting terms", len(samples))
    training, testing = (_blocks(samples[part], result_share, advance) for part in (~held, held))
    weights, advance = _prior()[0], progress("Fitting", steps)
    # The curvature changes as the fit moves away from bare material, so it is estimated twice.
    weights = _improve(training[:: max(len(training) // 16, 1)], weights, max(steps // 3, 1), advance)
    weights = _improve(training, weights, max(steps - steps // 3, 1), advance)
    loss, held_out_loss = _mean_square(training, weights), _mean_square(testing, weights) if testing else None
    weights[TERM_NUMBERS["tempo.to_move"]] = _TEMPO
    return Fit(centred(weights, samples), loss, held_out_loss)
