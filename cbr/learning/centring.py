"""Taking the constants out of components, so that a percentage scales what is good or bad and nothing else.

A fit cannot tell a constant in every mobility weight of a knight from a dearer knight. Left there, it would make
`mobility = "150%"` change what a knight is worth. Moving it changes no score.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components import COMPONENTS, TERM_NUMBERS, TERMS
from ..components.view import FULL_PHASE
from ..index.measuring import BATCH, count_terms, split_entries

_PIECES = ("knight", "bishop", "rook", "queen")

# By component: terms that between them count once for each piece, or for each side, and the term that counts the same
# thing. There is none where both sides always count alike.
_TERM_SETS: dict[str, dict[str, str | None]] = {
    "placement": {f"{kind}_..": f"material.{kind}" for kind in ("pawn", *_PIECES)} | {"king_..": None},
    "mobility": {rf"{kind}_\d+": f"material.{kind}" for kind in _PIECES},
    "development": {r"minors_at_home_\d": None},
    "good_bishops": {r"own_pawns_on_colour_\d": "material.bishop"},
    "king_attack": {
        r"with_queen_danger_\d+": "imbalance.has_queen",
        r".*_danger_\d+": "imbalance.only_side_with_pieces",
    },
    "king_shelter": {r".*_from_edge_.*": None},
    "pawn_storms": {r".*": None},
}


def centred(weights: NDArray[np.float64], samples: NDArray[Any]) -> NDArray[np.float64]:
    """Equivalent weights, by which each side's share of those components is about zero in the samples."""
    counted, weights = next(count_terms(samples[:: len(samples) // BATCH + 1])), weights.copy()
    counts, views = np.zeros((len(counted.starts) - 1, len(TERMS))), np.arange(len(counted.starts) - 1)
    terms, times = split_entries(counted.entries)
    np.add.at(counts, (views.repeat(np.diff(counted.starts)), terms), times)
    middlegame = counted.phases.repeat(2) / FULL_PHASE
    for name, families in _TERM_SETS.items():
        span = list(COMPONENTS[name].span)
        members = [[t for t in span if re.fullmatch(rf"{name}\.{pattern}", TERMS[t].name)] for pattern in families]
        sizes = np.stack([counts[:, family].sum(axis=1) for family in members], axis=1)
        for phase, shares in enumerate((middlegame, 1 - middlegame)):
            scores = counts[:, span] @ weights[span, phase]
            constants = np.linalg.lstsq(sizes * shares[:, None], scores * shares)[0].round(1)
            for family, sink, constant in zip(members, families.values(), constants, strict=True):
                weights[family, phase] -= constant
                if sink:
                    weights[TERM_NUMBERS[sink], phase] += constant
    return weights
