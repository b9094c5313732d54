"""The loss of one function on labelled positions, with its gradient and curvature.

The model is the playing evaluation in floating point: tapered weights times terms, less the leader's drawishness.
Fits minimise Huber's loss on the expected score, and report the squared error.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from ..board.samples import NO_LABEL, NO_RESULT
from ..components import COMPONENTS, TERMS
from ..components.view import FULL_PHASE
from ..index.measuring import count_terms, split_entries

CENTIPAWNS_PER_LOGIT = 190.0
HUBER_ERROR, _HUBER_FACTOR = 0.05, 1.8
_CURVATURE_SAMPLES = 50_000
_DRAWISH = slice(COMPONENTS["drawishness"].span.start, COMPONENTS["drawishness"].span.stop)

Array = NDArray[Any]
Weights = NDArray[np.float64]


def expected_score(centipawns: Any) -> Any:
    return special.expit(centipawns / CENTIPAWNS_PER_LOGIT)


def huber_gradient(errors: Any) -> Any:
    """A large error is mostly a tactic that no weight could foresee, so its gradient is no greater than a moderate
    one's. The factor keeps the curvature near that of the squared error."""
    return _HUBER_FACTOR * errors.clip(-HUBER_ERROR, HUBER_ERROR)


def targets(samples: NDArray[Any], result_share: float) -> NDArray[np.float32]:
    """White's expected score by the teacher and by the game's result, mixed where a sample has both."""
    share = np.where(samples["score"] == NO_LABEL, 1.0, np.where(samples["result"] == NO_RESULT, 0.0, result_share))
    return (share * samples["result"] / 2 + (1 - share) * expected_score(samples["score"])).astype(np.float32)


@dataclass
class Block:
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


def blocks_of(samples: NDArray[Any], result_share: float) -> Iterator[Block]:
    wanted, done = targets(samples, result_share), 0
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
        yield Block(difference.copy(), drawish.reshape(size, 2, -1), tapers, wanted[done : done + size])
        done += size


def loss_and_gradient(blocks: Iterable[Block], weights: Weights) -> tuple[float, Weights]:
    loss, gradient = 0.0, np.zeros_like(weights)
    for block in blocks:
        errors, by_score, by_drawishness, drawish = block.gradients(weights)
        soft = huber_gradient(errors)
        loss += float((soft * (2 * errors - soft / _HUBER_FACTOR)).sum(dtype=np.float64))
        for phase in range(2):
            gradient[:, phase] += block.terms.T @ (2 * soft * by_score * block.tapers[:, phase]).astype(np.float32)
        gradient[_DRAWISH] += drawish.T @ (block.tapers * (2 * soft * by_drawishness)[:, None])
    return loss, gradient


def squared_error(blocks: Iterable[Block], weights: Weights) -> float:
    return sum(float(np.square(block.gradients(weights)[0]).sum(dtype=np.float64)) for block in blocks)


def curvature(blocks: list[Block], weights: Weights) -> NDArray[np.float64]:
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
    # The ridge covers rare terms that the estimate missed, and its rounding errors.
    matrix *= 2 * total / seen
    return matrix + np.diag(1e-4 * matrix.diagonal() + 1e-5 * len(blocks))
