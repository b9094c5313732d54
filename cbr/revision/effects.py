"""What each setting would do to a base's score, in each labelled position."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..board.samples import unpack_boards
from ..evaluator import Evaluator
from ..index.measuring import BATCH, passing
from ..scopes.grammar import Formula
from .menu import ATOMS, BONUS, FIRST_SQUARE, SCALE, WHOSE, Lever, atom_matrix, menu
from .regression import SHARED_ERROR, Floats, Residuals, targets_of
from .scoring import break_down, static_scores
from .siblings import Siblings

_LOPSIDED = 600  # centipawns; beyond this a score no longer says how the game will end
_UNDERSTATED = 0.5  # clipped errors call for less of a change than the whole fit will make
_SHORTLIST = 40
_MOST_ALIKE = 3  # settings in a shortlist that act on one atom
_UPSIDE_DOWN = np.arange(64) ^ 56


def _atoms(evaluator: Evaluator, samples: NDArray[Any]) -> list[sparse.csr_array]:
    """For each colour, by sample and atom: how much White's score rises for each unit of a setting on that atom."""
    found, boards, matrices = break_down(evaluator, samples), unpack_boards(samples), []
    counts = (found.scales * found.undamped)[:, None]
    for colour, sign in enumerate((1, -1)):
        own = (boards[:, _UPSIDE_DOWN] if colour else boards).astype(np.int16) - 8 * colour
        rows, squares = np.nonzero((own > 0) & (own < 8))
        atoms = np.zeros((len(samples), ATOMS), np.float32)
        atoms[:, :FIRST_SQUARE] = sign * counts * found.parts[:, colour]
        atoms[rows, FIRST_SQUARE + 64 * (own[rows, squares] - 1) + squares] = sign * counts[rows, 0]
        atoms[:, BONUS], atoms[:, SCALE] = sign * found.scales, found.scores / 2
        rows, columns = np.nonzero(atoms != 0)
        starts = np.searchsorted(rows, np.arange(len(samples) + 1)).astype(np.int32)
        matrices.append(sparse.csr_array((atoms[rows, columns], columns.astype(np.int32), starts), shape=atoms.shape))
    return matrices


def _by_group(summing: sparse.csr_array, by_colour: list[Any]) -> Floats:
    return np.stack([sparse.csr_array(summing @ atoms).toarray() for atoms in by_colour], axis=1)


def _applies(held: NDArray[np.bool_]) -> dict[str, NDArray[np.bool_]]:
    """Given where a scope holds with each colour as `us`, tell for which colours each side's settings apply."""
    return {"us": held, "them": held[:, ::-1], "both": held | held[:, ::-1]}


def _for_side(ours: Floats, lever: Lever) -> Floats:
    """Given values for each colour's own atoms, give those that the lever acts on with each colour as `us`."""
    return {"us": ours, "them": ours[:, ::-1], "both": ours + ours[:, ::-1]}[lever.whose]


def by_lever(values: Floats, held: NDArray[np.bool_]) -> Floats:
    """Sum gradients or curvatures by scope and by lever of the menu. `held` is by group, colour and scope.

    It is a group's root that is tested, and a lever's atoms are taken to vary apart. That is quick, and nearly right.
    """
    sums = np.zeros((len(WHOSE) * held.shape[2], ATOMS), np.float32)
    for first in range(0, len(held), BATCH):
        applies = np.concatenate(list(_applies(held[first : first + BATCH]).values()), axis=2)
        sums += applies.reshape(-1, len(sums)).T.astype(np.float32) @ values[first : first + BATCH].reshape(-1, ATOMS)
    by_side = (sums @ atom_matrix(menu())).reshape(len(WHOSE), held.shape[2], -1)
    return by_side[[WHOSE.index(lever.whose) for lever in menu()], :, np.arange(len(menu()))].T


def rough_gains(gradients: Floats, curvatures: Floats) -> Floats:
    """The loss that each lever of the menu would remove alone, given the sums that `by_lever` makes."""
    plainness, least = np.array([(lever.plainness, lever.least_change) for lever in menu()], np.float32).T
    changes = gradients / (curvatures + 1e-3)
    return gradients * changes * plainness * (abs(changes) >= _UNDERSTATED * least)


def in_balance(siblings: Siblings, scores: Floats) -> NDArray[np.bool_]:
    return abs(targets_of(siblings.ends["score"], scores) + scores) < 2 * _LOPSIDED


@dataclass(frozen=True)
class Effects:
    siblings: Siblings
    residuals: Residuals
    atoms: list[sparse.csr_array]  # see `_atoms`

    @staticmethod
    def of(evaluator: Evaluator, siblings: Siblings) -> "Effects":
        scores = static_scores(evaluator, siblings.ends)
        kept = in_balance(siblings, scores)
        siblings = siblings.keeping(kept)
        batches = [_atoms(evaluator, siblings.ends[n : n + BATCH]) for n in range(0, max(kept.sum(), 1), BATCH)]
        atoms = [sparse.csr_array(sparse.vstack(each, "csr")) for each in zip(*batches, strict=True)]
        return Effects(siblings, Residuals.of(siblings, scores[kept]), atoms)

    def with_residuals(self, residuals: Residuals) -> "Effects":
        changed = replace(self, residuals=residuals)
        vars(changed).update({name: vars(self)[name] for name in {"curvatures"} & vars(self).keys()})
        return changed

    @cached_property
    def curvatures(self) -> Floats:
        """By group, colour and atom: the sum of the squares of the atom's weighed values."""
        residuals = self.residuals
        summing = residuals.by_group.multiply(residuals.weights**2).tocsr()
        squares = _by_group(summing, [atoms.power(2) for atoms in self.atoms])
        sums = _by_group(summing, self.atoms)
        sums *= sums
        sums *= (1 - SHARED_ERROR**2) / residuals.masses[:, None, None]
        squares -= sums
        return squares

    @cached_property
    def gradients(self) -> Floats:
        """By group, colour and atom: how much the errors call for more of the atom."""
        residuals = self.residuals
        pulls = residuals.weights * residuals.centred(residuals.clipped)
        return _by_group(residuals.by_group.multiply(pulls).tocsr(), self.atoms)

    def by_view(self, lever: Lever) -> tuple[Floats, Floats]:
        """The lever's gradient and curvature in each group, with each colour in turn as `us`."""
        atoms = sorted(lever.atoms)
        gradients, curvatures = (values[:, :, atoms].sum(axis=2) for values in (self.gradients, self.curvatures))
        return _for_side(gradients, lever).ravel(), _for_side(curvatures, lever).ravel()

    def shortlist(self, scope: Formula) -> list[Lever]:
        """The levers that promise most in a scope."""
        held = passing(scope, self.siblings.roots)[:, :, None]
        gains = rough_gains(by_lever(self.gradients, held), by_lever(self.curvatures, held))[0]
        levers, uses = list[Lever](), np.zeros(ATOMS, int)
        for lever in (menu()[number] for number in np.argsort(-gains, kind="stable")):
            if len(levers) == _SHORTLIST:
                break
            if uses[list(lever.atoms)].mean() < _MOST_ALIKE:
                levers.append(lever)
                uses[list(lever.atoms)] += 1
        return levers

    def shifts(self, part: Residuals, held: NDArray[np.bool_], lever: Lever) -> Floats:
        """By row of `part`, and with each colour in turn as `us`: what a unit of the lever adds to White's score."""
        ours = np.hstack([atoms[part.rows] @ atom_matrix([lever]).toarray() for atoms in self.atoms])
        return _for_side(ours, lever) * held[part.rows]

    def columns(self, part: Residuals, held: NDArray[np.bool_], levers: list[Lever]) -> Floats:
        """By row of `part` and lever, and weighed. `held` is by end and colour."""
        applies, matrix = _applies(held[part.rows]), atom_matrix(levers).toarray()
        total = np.zeros((len(part.rows), len(levers)), np.float32)
        for colour, atoms in enumerate(self.atoms):
            total += (atoms[part.rows] @ matrix) * np.stack([applies[x.whose][:, colour] for x in levers], axis=1)
        return part.weighed(total)
