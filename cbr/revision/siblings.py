"""Labelled positions in groups. The members of a group are the quiet ends of different moves from one root."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

WON = 3000
"""The label of a position that is known to be won. It does not say by how many centipawns."""


@dataclass(frozen=True)
class Siblings:
    roots: NDArray[Any]  # samples; `game` tells which of them are too alike to count as separate evidence
    played: NDArray[np.bool_]  # by root: a game reached it. The others are a few random moves from such a position
    ends: NDArray[Any]  # samples, each with the judge's score
    owners: NDArray[np.int64]  # by end: the number of its root. They never decrease

    def keeping(self, kept: NDArray[np.bool_]) -> "Siblings":
        """Keep those ends, and the roots that still have any."""
        used, owners = np.unique(self.owners[kept], return_inverse=True)
        return Siblings(self.roots[used], self.played[used], self.ends[kept], owners)

    @property
    def games(self) -> int:
        return len(np.unique(self.roots["game"]))


def joined(parts: Sequence[Siblings]) -> Siblings:
    firsts = np.cumsum([0, *(len(part.roots) for part in parts)])
    return Siblings(
        np.concatenate([part.roots for part in parts]),
        np.concatenate([part.played for part in parts]),
        np.concatenate([part.ends for part in parts]),
        np.concatenate([part.owners + first for part, first in zip(parts, firsts, strict=False)]),
    )
