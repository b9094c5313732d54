"""Profiles: the vectors of features by which `--retrieval nearest` compares a position with the cases' own."""

from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..components.view import MAX_TREES
from ..kernel.arrays import MAN_ROOTS, Prototype
from ..model.cases import Base
from ..model.features import PROFILE, parse_feature
from ..model.trees import Trees
from ..native import zeros
from .compile_base import wings_of
from .measuring import measure_boards, measure_samples

PROFILE_FEATURES = [parse_feature(name) for name in PROFILE]


def profile_scales(base: Base) -> dict[str, int]:
    """What one step of each feature adds to a distance, as the author has weighted it."""
    return {name: min(round(scale * base.induction.weight(name)), 255) for name, scale in PROFILE.items()}


def profiles(base: Base, values: NDArray[Any]) -> NDArray[np.uint8]:
    """From values of `PROFILE_FEATURES`."""
    return np.minimum(values * list(profile_scales(base).values()), 255).astype(np.uint8)


def _prototypes(base: Base, values: NDArray[Any], cases: Any) -> NDArray[Any]:
    prototypes = zeros(Prototype, len(values))
    prototypes["profile"][:, : len(PROFILE)], prototypes["case"] = profiles(base, values), cases
    return prototypes


def learned_values(forest: Trees) -> NDArray[Any]:
    """The values of `PROFILE_FEATURES` in each case's own position."""
    values = measure_samples(forest.cases["position"], PROFILE_FEATURES)
    return values[np.arange(len(values)), forest.cases["us"]]


def _in_sets(prototypes: NDArray[Any], sets: NDArray[Any], count: int) -> list[NDArray[Any]]:
    return np.split(prototypes[sets.argsort(kind="stable")], np.bincount(sets, minlength=count).cumsum()[:-1])


def prototypes_of(base: Base) -> list[NDArray[Any]]:
    """In the sets that `kernel/arrays.py` describes."""
    whole_board, by_man = [zeros(Prototype, 0)] * MAX_TREES, []
    if forest := base.forest:
        whole_board = _in_sets(_prototypes(base, learned_values(forest), forest.leaves), forest.lineage[0], MAX_TREES)
    if men := base.men:
        by_man = _in_sets(_prototypes(base, learned_values(men), range(len(men.cases))), men.case_roots, MAN_ROOTS)
    positions, scopes = [], []
    for scope, (number, mirrored) in enumerate(wings_of(base)):
        case = base.cases[number]
        for board in case.positions:
            positions.append((board.transform(chess.flip_horizontal) if mirrored else board, case.side))
            scopes.append(scope)
    return [*whole_board, _prototypes(base, measure_boards(positions, PROFILE_FEATURES), scopes), *by_man]
