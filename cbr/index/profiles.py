"""Profiles: the vectors of features by which `--retrieval nearest` compares a position with the cases' own."""

from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..components.view import MAX_TREES
from ..kernel.arrays import Prototype
from ..model.cases import Base
from ..model.features import PROFILE, parse_feature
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


def prototypes_of(base: Base) -> list[NDArray[Any]]:
    """The prototypes of each learned tree, then those of the authored cases."""
    sets = [zeros(Prototype, 0)] * MAX_TREES
    if forest := base.forest:
        values = measure_samples(forest.cases["position"], PROFILE_FEATURES)
        learned = _prototypes(base, values[np.arange(len(values)), forest.cases["us"]], forest.leaves)
        sets = [learned[forest.lineage[0] == tree] for tree in range(MAX_TREES)]
    positions, scopes = [], []
    for scope, (number, mirrored) in enumerate(wings_of(base)):
        case = base.cases[number]
        for board in case.positions:
            positions.append((board.transform(chess.flip_horizontal) if mirrored else board, case.side))
            scopes.append(scope)
    return [*sets, _prototypes(base, measure_boards(positions, PROFILE_FEATURES), scopes)]
