"""Learned cases about one man: a tree for each kind on each square, each leaf a function of his own terms."""

import functools
import re
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board.samples import SAMPLE
from ..board.squares import KING, PAWN
from ..components.regions import OFFSET, REGIONS, region_masks
from ..errors import InputError
from .codes import COUNT
from .features import NOTHING, Feature, is_of_pawns, parse_feature
from .trees import LEAF, Trees

MAN_CASE = np.dtype(
    [
        ("worth", "<i2"),  # its mean in the positions that reached it, in centipawns
        ("support", "<u4"),  # about how many men of the training positions reached it
        ("us", "u1"),  # in its position
        ("position", SAMPLE),
    ]
)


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
    raise InputError(f"a tree about one man cannot ask {text[:100]!r}")


@dataclass(frozen=True, eq=False)
class ManForest(Trees):
    roots: NDArray[Any]  # by tree: `64 * kind + square`, on the board where he is White
    weights: NDArray[np.int16]  # by case, term and phase, in `MAN_UNIT`s

    @functools.cached_property
    def asked(self) -> list[ManQuestion]:
        return [parse_man_question(text) for text in self.questions]

    @functools.cached_property
    def case_roots(self) -> NDArray[np.intp]:
        return self.roots[self.lineage[0]].astype(np.intp)

    def mark(self, case: int) -> str:
        """What identifies a case for an author: its number, and a hash of its man and conditions."""
        facts = (
            int(self.case_roots[case]),
            [(self.questions[question], bool(yes)) for question, yes in self.steps(case)],
        )
        return f"{case}:{zlib.crc32(repr(facts).encode()):08x}"

    def find(self, mark: str) -> int | None:
        number = re.match(r"[0-9]{1,9}", mark)
        return (
            int(number[0])
            if number and int(number[0]) < len(self.cases) and self.mark(int(number[0])) == mark
            else None
        )

    def _fits(self) -> bool:
        roots = self.roots
        if len(np.unique(roots)) != self.trees or len(roots) != self.trees or len(self.weights) != len(self.cases):
            return False
        # The pawns' cases are cached under a key of the pawns alone.
        by_pawns = self.nodes["question"][(roots[self.node_trees] >> 6 == PAWN) & (self.nodes["question"] != LEAF)]
        on_board = roots.min() >= 64 * PAWN and roots.max() < 64 * (KING + 1)
        return bool(on_board) and all(is_of_pawns(self.asked[number].feature) for number in np.unique(by_pawns))
