"""The questions that a case about one piece can ask."""

import functools
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..board.squares import KING
from ..components.regions import OFFSET, REGIONS, region_masks
from ..errors import InputError
from .codes import COUNT
from .features import NOTHING, Feature, parse_feature


@dataclass(frozen=True)
class ManQuestion:
    """Has a feature at least `threshold` squares in a region round him? With no region, anywhere."""

    feature: Feature
    region: str
    threshold: int

    @functools.cached_property
    def masks(self) -> NDArray[np.int64]:
        """By root, which is `64 * kind + square`."""
        return (region_masks(self.region).ravel() if self.region else np.full(64 * (KING + 1), -1)) & self.feature.mask


@functools.lru_cache(maxsize=1024)
def parse_man_question(text: str) -> ManQuestion:
    """As in `them.pawns@front >= 1`, `us.pawns@(1,-1) >= 1` or `them.king@a-c >= 1`."""
    match = re.fullmatch(r"(.{1,100}) >= ([0-9]{1,2})", text)
    if match:
        name, _, region = match[1].rpartition("@")
        if not (region in REGIONS or OFFSET.fullmatch(region)):
            name, region = match[1], ""
        feature = parse_feature(name)
        if feature.method == COUNT and feature.region == NOTHING.region and not feature.both_sides:
            return ManQuestion(feature, region, int(match[2]))
    raise InputError(f"a case about one piece cannot ask {text[:100]!r}")
