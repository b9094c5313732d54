"""Regressing a base's errors on what some settings do to its scores.

Three things keep a lower error close to better play:
- An error that a whole group of siblings shares changes no move there, so it counts for less.
- Making every difference between siblings larger or smaller changes no move either, so no setting gets credit for that.
- A large error is mostly a tactic, so it is clipped, as in Huber's regression.

Positions from one game are much alike, so every standard error is clustered by game.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..learning.losses import expected_score
from .siblings import WON, Siblings

Floats = NDArray[Any]  # of single precision, where they are large

SHARED_ERROR = 0.2  # what a centipawn counts for, if all the siblings are out by it
CLEARLY_WON = 300  # centipawns; a base that gives this much to a known win has made no error
SURE = 4.0  # standard errors. Thousands of settings are tried, so the usual two would admit many by chance
_HUBER = 35.0  # centipawns
_CONTENDER = 80  # centipawns behind the best of its siblings, at which a position counts for 1/e
_REFITS = 4


def _summing(labels: NDArray[Any]) -> sparse.csr_array:
    """The matrix that sums the rows with each label, in the order of the labels."""
    kinds, places = np.unique(labels, return_inverse=True)
    ones = np.ones(len(labels), np.float32)
    return sparse.csr_array((ones, (places, np.arange(len(labels)))), shape=(len(kinds), len(labels)))


def targets_of(labels: NDArray[Any], scores: Floats) -> Floats:
    """The judge's centipawns. A known win has none, so any score that is clearly winning will do for it."""
    signs = np.sign(labels)
    return np.where(abs(labels) >= WON, signs * np.maximum(signs * scores, CLEARLY_WON), labels).astype(np.float32)


def _weights(siblings: Siblings, middles: Floats) -> Floats:
    """An error matters most where the game is in the balance, and in a move that might be the best.

    `middles` lie half way between the two scores. Going by either score alone would pick out the positions where that
    one is too small, and so invent a fault.
    """
    owners = siblings.owners
    chances = expected_score(np.bincount(owners, middles) / np.bincount(owners))[owners]
    for_mover = np.where(siblings.roots["side"][owners], -middles, middles)
    bests = np.full(len(siblings.roots), -np.inf)
    np.maximum.at(bests, owners, for_mover)
    return (4 * chances * (1 - chances) * np.exp((for_mover - bests[owners]) / (2 * _CONTENDER))).astype(np.float32)


@dataclass(frozen=True)
class Solution:
    changes: NDArray[np.float64]  # by column
    errors: NDArray[np.float64]  # their standard errors
    gain: float  # the loss that they remove
    left: Floats  # the residuals after them
    stretch: float  # how much more widely the judge spreads siblings than the base does, once they are made

    @property
    def in_base_units(self) -> NDArray[np.float64]:
        """The changes, which were fitted to the judge's scores, for a base that keeps the size of its own."""
        return self.changes / min(max(self.stretch, 0.5), 2)


@dataclass(frozen=True)
class Residuals:
    """Whole groups of siblings, with a row for each position."""

    rows: NDArray[np.int64]  # their numbers among all the ends
    owners: NDArray[np.int64]  # by row: its group, counted from 0 among these
    games: NDArray[Any]  # by row
    weights: Floats  # by row
    scores: Floats  # the base's, for White
    values: Floats  # the judge's scores less the base's, weighted as `weighed` does
    stretch: float = 1.0  # what the base's scores within a group were multiplied by, before they were taken away

    @staticmethod
    def of(siblings: Siblings, scores: Floats) -> "Residuals":
        targets, owners = targets_of(siblings.ends["score"], scores), siblings.owners
        weights = _weights(siblings, (targets + scores) / 2)
        plain = Residuals(np.arange(len(owners)), owners, siblings.roots["game"][owners], weights, scores, targets)
        return replace(plain, values=plain.weighed(targets - scores))

    @cached_property
    def by_group(self) -> sparse.csr_array:
        return _summing(self.owners)

    @cached_property
    def by_game(self) -> sparse.csr_array:
        return _summing(self.games)

    @cached_property
    def masses(self) -> Floats:
        """By group: the sum of its squared weights."""
        return self.by_group @ self.weights**2

    @property
    def clipped(self) -> Floats:
        return self.values.clip(-_HUBER, _HUBER)

    @cached_property
    def loss(self) -> float:
        return _loss(self.values)

    def weighed(self, columns: Floats, shared: float = SHARED_ERROR) -> Floats:
        """Weight each row, and keep only `shared` of what it has in common with its group."""
        return self.centred((columns.T * self.weights).T, shared)

    def centred(self, weighted: Floats, shared: float = SHARED_ERROR) -> Floats:
        """The second half of `weighed`."""
        means = (self.by_group.multiply(self.weights).tocsr() @ weighted).T / self.masses
        return weighted - (1 - shared) * (means[..., self.owners] * self.weights).T

    def savings(self, column: Floats) -> Floats:
        """By group: the loss that a change would remove, which has been weighed."""
        return self.by_group @ (_losses(self.values) - _losses(self.values - column))

    def in_groups(self, wanted: NDArray[np.bool_]) -> "Residuals":
        """Keep the groups that have any of the wanted rows."""
        kept = (np.bincount(self.owners, wanted) > 0)[self.owners]
        owners = np.unique(self.owners[kept], return_inverse=True)[1]
        columns = {name: getattr(self, name)[kept] for name in ("rows", "games", "weights", "scores", "values")}
        return replace(self, owners=owners, **columns)

    def after(self, part: "Residuals", solution: Solution) -> "Residuals":
        """What is left once a solution for some of the groups has been applied."""
        values = self.values.copy()
        values[np.searchsorted(self.rows, part.rows)] = solution.left
        return replace(self, values=values)

    @cached_property
    def _spread(self) -> Floats:
        """How the base's scores differ within each group."""
        return self.weighed(self.scores, 0)

    @property
    def excess(self) -> float:
        """The share by which the judge's scores are larger than the base's."""
        return float(self.solve(self.weighed(self.scores)[:, None]).changes[0]) if len(self.rows) else 0.0

    def rescaled(self, excess: float) -> "Residuals":
        """Leave out an `excess` that holds in all positions. It is a matter of units, and no fault of any kind."""
        values = self.values - np.float32(excess) * self.weighed(self.scores)
        slope, values, _ = _robust_fit(self._spread[:, None], values)
        return replace(self, values=values, stretch=self.stretch + excess + slope[0])

    def solve(self, columns: Floats) -> Solution:
        """Fit the columns, which have been weighed."""
        slope, left, _ = _robust_fit(self._spread[:, None], self.values)
        design, before = np.column_stack([columns, self._spread]), _loss(left)
        changes, left, inverse = _robust_fit(design, left)
        pulls = self.by_game @ (design * left.clip(-_HUBER, _HUBER)[:, None])
        errors = np.linalg.norm(pulls @ inverse, axis=0)
        return Solution(changes[:-1], errors[:-1], before - _loss(left), left, self.stretch + slope[0] + changes[-1])

    def select(self, columns: Floats, most: int, merit: Callable[[list[int]], NDArray[Any]]) -> list[int]:
        """Choose up to `most` of the columns by forward selection.

        A column's gain is multiplied by its `merit`, which is given the numbers of those chosen so far.
        """
        free, left, chosen = columns.copy(order="F"), self.values.copy(), list[int]()
        wholes = np.einsum("rc,rc->c", free, free)

        def take_out(column: Floats) -> None:
            if (length := float(np.linalg.norm(column))) > 0:
                unit = column / length
                free[:] -= np.outer(free.T @ unit, unit).T
                left[:] = _robust_fit(unit[:, None], left)[1]

        take_out(self._spread)
        while len(chosen) < most:
            pulls = self.by_game.multiply(left.clip(-_HUBER, _HUBER)).tocsr() @ free
            curvatures = np.einsum("rc,rc->c", free, free)
            gains = (pulls.sum(axis=0) ** 2 - SURE**2 * (pulls**2).sum(axis=0)) / (curvatures + 1e-9)
            # A column that the others all but make up would need a huge value, which would mean nothing.
            gains *= merit(chosen) * (curvatures > 0.05 * wholes)
            if not (gains > 0).any():
                break
            chosen.append(int(gains.argmax()))
            take_out(free[:, chosen[-1]])
        return chosen


def _losses(values: Floats) -> Floats:
    clipped = values.clip(-_HUBER, _HUBER)
    return clipped * (2 * values - clipped)


def _loss(values: Floats) -> float:
    return float(_losses(values).sum(dtype=np.float64))


def _robust_fit(design: Floats, values: Floats) -> tuple[NDArray[np.float64], Floats, NDArray[np.float64]]:
    """Huber's regression, by reweighted least squares. Returns the coefficients, the residuals, and the inverse of the
    loss's curvature."""
    changes, left, inverse = np.zeros(design.shape[1]), values, np.eye(design.shape[1])
    for _ in range(_REFITS):
        weighted = design.T * (_HUBER / np.maximum(abs(left), _HUBER))
        curvature = (weighted @ design).astype(np.float64)
        # Percentages and centipawns differ greatly in size, so they are evened out before the matrix is inverted.
        units = np.sqrt(np.outer(curvature.diagonal(), curvature.diagonal())) + 1e-30
        inverse = np.linalg.pinv(curvature / units, 1e-5) / units
        changes = changes + inverse @ (weighted @ left)
        left = values - design @ changes.astype(np.float32)
    return changes, left, inverse
