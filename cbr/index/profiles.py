"""Profiles: the vectors of features by which `--retrieval nearest` compares a position with the cases' own."""

from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..cases.case import Base
from ..kernel.arrays import Prototype
from ..native import zeros
from ..scopes.features import PROFILE, parse_feature
from .compile_base import wings_of
from .measuring import measure_boards

PROFILE_FEATURES = [parse_feature(name) for name in PROFILE]


def profile_scales(base: Base) -> dict[str, int]:
    """What one step of each feature adds to a distance, as the author has weighted it."""
    return {name: min(round(scale * base.induction.weight(name)), 255) for name, scale in PROFILE.items()}


def profiles(base: Base, values: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale the values of `PROFILE_FEATURES` into profiles."""
    return np.minimum(values * list(profile_scales(base).values()), 255).astype(np.uint8)


def prototypes_of(base: Base) -> NDArray[Any]:
    positions, scopes = [], []
    for scope, (number, mirrored) in enumerate(wings_of(base)):
        case = base.cases[number]
        for board in case.positions if case.has_prototypes else ():
            positions.append((board.transform(chess.flip_horizontal) if mirrored else board, case.side))
            scopes.append(scope)
    prototypes = zeros(Prototype, len(scopes))
    prototypes["profile"][:, : len(PROFILE)] = profiles(base, measure_boards(positions, PROFILE_FEATURES))
    prototypes["scope"] = scopes
    return prototypes
