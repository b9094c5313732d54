"""Learned cases: trees of patterns, and each case's function as a short list of settings."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board.samples import SAMPLE, are_playable
from ..codes import ADD, MULTIPLY
from ..components import DRAWISHNESS_LANE, PARTS, PLACEMENT
from ..components.pattern_keys import MASKS, MATERIAL, MAX_LEVELS, SQUARE_TREES, TREES, TURN
from ..components.view import FAST_LANES, LANES
from ..errors import InputError
from .functions import Function, Setting
from .patterns import PREFIXES, Pattern

# What a setting changes: the lane of a part, or else one of these. Squares go by kind, from the knight to the king.
SCALE, BONUS, FIRST_SQUARE = LANES, LANES + 1, LANES + 2
TARGETS = FIRST_SQUARE + len(PLACEMENT)
PER_MILLE = 1000  # stands for 100% in a setting
LEAST_RATIO, MOST_RATIO = 100, 4000
MOST_CENTIPAWNS = 1000  # so that a square's amounts down one tree add up within 16 bits
NO_SOURCE = -1
_BLOCK = 1 << 14
PART_IN_LANE = {part.lane: part for part in PARTS}

NODE = np.dtype([("parent", "<i4"), ("key", "<i8")])
SETTING = np.dtype([("case", "<i4"), ("target", "<i2"), ("amounts", "<i2", 2)])  # only a square's two amounts differ
FACTS = np.dtype(
    [
        ("support", "<u4"),  # about how many times the training positions reached it
        ("games", "<u4"),  # how many of an archive's games did
        ("source", "<i4"),  # the game of its position, or NO_SOURCE
        ("usual", "<i8", 5),  # for each kind from the knight up: where ours often stands in those games
        ("us", "u1"),  # in its position
        ("position", SAMPLE),
    ]
)


def in_blocks(rows: NDArray[Any], overlap: int = 0) -> Iterator[NDArray[Any]]:
    """A base has millions of settings. Taken a block at a time, they need no large temporary arrays."""
    return (rows[start : start + _BLOCK + overlap] for start in range(0, len(rows), _BLOCK))


def _may_set() -> NDArray[np.bool_]:
    allowed = np.zeros((TREES, TARGETS), bool)
    allowed[:, [part.lane for part in PARTS if not part.name.startswith(("placement", "lone_king"))]] = True
    allowed[:, DRAWISHNESS_LANE] = allowed[TURN, FAST_LANES:] = False
    allowed[MATERIAL, SCALE] = allowed[:TURN, BONUS] = allowed[:SQUARE_TREES, FIRST_SQUARE:] = True
    return allowed


MAY_SET = _may_set()
"""By tree and target. Squares take the place of a percentage on `placement`, and `scale` of one on `drawishness`. A
lone king is mated whatever the labels say. The pawn hash serves either side to move, so the turn changes nothing slow.
"""


@dataclass(frozen=True, eq=False)
class PatternTrees:
    """The roots come first, one for each tree. The rest are cases, ordered by parent and then by key."""

    nodes: NDArray[Any]

    @functools.cached_property
    def levels(self) -> list[slice]:
        """The cases at each level of all the trees."""
        levels, stop = [], TREES
        for _ in range(MAX_LEVELS):
            levels.append(slice(stop, stop := int(np.searchsorted(self.nodes["parent"], stop))))
        return levels

    @functools.cached_property
    def trees(self) -> NDArray[np.intp]:
        """Give each node's tree."""
        trees = np.arange(len(self.nodes))
        for level in self.levels:
            trees[level] = trees[self.nodes["parent"][level]]
        return trees

    @functools.cached_property
    def depths(self) -> NDArray[np.intp]:
        """Give each node's level, or -1 for a root."""
        return np.repeat(np.arange(-1, MAX_LEVELS), [TREES, *(level.stop - level.start for level in self.levels)])

    def children(self, node: Any) -> tuple[Any, Any]:
        """The first, and the one after the last."""
        return np.searchsorted(self.nodes["parent"], node), np.searchsorted(self.nodes["parent"], node, "right")

    def path(self, node: int) -> list[int]:
        """The cases that hold wherever this one does, from the most general down to itself."""
        return [*self.path(int(self.nodes["parent"][node])), node] if node >= TREES else []

    def find(self, tree: int, level: int, key: int) -> int | None:
        node = tree
        for mask in MASKS[tree][: level + 1]:
            first, stop = self.children(node)
            node = int(first + np.searchsorted(self.nodes["key"][first:stop], key & mask))
            if node == stop or self.nodes["key"][node] != key & mask:
                return None
        return node

    def pattern(self, node: int) -> Pattern:
        return Pattern(int(self.trees[node]), int(self.depths[node]), int(self.nodes["key"][node]))

    @functools.cached_property
    def _names(self) -> dict[str, dict[str, int]]:
        """Hold the names found so far, by how they start. Naming every case takes a while, so each level of each tree
        is named when it is needed."""
        return {}

    def named(self, name: str) -> int | None:
        prefix = name.partition("_")[0]
        for tree, prefixes in enumerate(PREFIXES):
            if prefix in prefixes and prefix not in self._names:
                nodes = np.flatnonzero((self.trees == tree) & (self.depths == prefixes.index(prefix))).tolist()
                self._names[prefix] = {self.pattern(node).name: node for node in nodes}
        return self._names.get(prefix, {}).get(name)

    def summed_up(self, values: NDArray[Any], combine: np.ufunc = np.add) -> NDArray[Any]:
        """Combine each node's own value with those of all beneath it."""
        values = values.copy()
        for level in reversed(self.levels):
            combine.at(values, self.nodes["parent"][level], values[level].copy())
        return values

    def nodes_kept(self, kept: NDArray[np.bool_]) -> NDArray[Any]:
        """A node that is kept must have its parent kept."""
        nodes = self.nodes[kept]
        nodes["parent"][TREES:] = (np.cumsum(kept) - 1)[nodes["parent"][TREES:]]
        return nodes

    def are_sound(self) -> bool:
        parents, keys = self.nodes["parent"].astype(np.int64), self.nodes["key"]
        if len(parents) < TREES or (parents[:TREES] != -1).any() or keys[:TREES].any() or (parents[TREES:] < 0).any():
            return False
        ordered = (parents[1:] > parents[:-1]) | (parents[1:] == parents[:-1]) & (keys[1:] > keys[:-1])
        if not ordered[TREES:].all() or self.levels[-1].stop != len(parents):
            return False
        masks = np.append(MASKS.values, np.zeros((TREES, 1), np.int64), axis=1)[self.trees, self.depths]
        own, above = slice(TREES, None), parents[TREES:]
        return bool(masks[own].all() and not (keys & ~masks).any() and (keys[own] & masks[above] == keys[above]).all())


@dataclass(frozen=True, eq=False)
class LearnedCases(PatternTrees):
    """Each holds what it changes in the function of those above it."""

    settings: NDArray[Any]  # ordered by case and then by target
    facts: NDArray[Any]  # by case, which is its node less `TREES`
    sources: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.nodes) - TREES

    @functools.cached_property
    def _starts(self) -> NDArray[np.intp]:
        return np.searchsorted(self.settings["case"], np.arange(len(self.nodes) + 1, dtype=np.int32))

    def settings_of(self, node: int, stop: int | None = None) -> NDArray[Any]:
        """Those of one node, or of all from it up to `stop`."""
        return self.settings[self._starts[node] : self._starts[stop or node + 1]]

    def function(self, node: int) -> Function:
        """Return a node's function as an author's file would give it."""
        settings, whole = list[Setting](), {SCALE: PER_MILLE, BONUS: 0}
        for _, target, amounts in self.settings_of(node).tolist():
            early, late = amounts.tolist()
            if target in whole:
                whole[target] = early
            elif target < LANES:
                settings.append(
                    Setting("us", MULTIPLY, PART_IN_LANE[target].span, (early / PER_MILLE, late / PER_MILLE))
                )
            else:
                term = PLACEMENT[target - FIRST_SQUARE]
                settings.append(Setting("us", ADD, range(term, term + 1), (early, late)))
        return Function(tuple(settings), scale=whole[SCALE] / PER_MILLE, bonus=whole[BONUS])

    def only(self, kept: NDArray[np.bool_]) -> "LearnedCases":
        settings = self.settings[kept[self.settings["case"]]]
        settings["case"] = (np.cumsum(kept) - 1)[settings["case"]]
        return replace(self, nodes=self.nodes_kept(kept), settings=settings, facts=self.facts[kept[TREES:]])

    def check(self) -> None:
        """The kernel trusts its arrays, so they must be shown to be in order and within their limits."""
        if not self._is_sound:
            raise InputError("the learned cases are damaged")

    def _are_allowed(self, settings: NDArray[Any]) -> bool:
        cases, targets, amounts = (settings[name].astype(np.int64) for name in ("case", "target", "amounts"))
        is_ratio = targets <= SCALE
        return bool(
            ((cases >= TREES) & (cases < len(self.nodes)) & (targets >= 0) & (targets < TARGETS)).all()
            and (np.diff(cases * TARGETS + targets) > 0).all()
            and MAY_SET[self.trees[cases], targets].all()
            and ((amounts[:, 0] == amounts[:, 1]) | (targets >= FIRST_SQUARE)).all()
            and ((amounts[is_ratio] >= LEAST_RATIO) & (amounts[is_ratio] <= MOST_RATIO)).all()
            and (abs(amounts[~is_ratio]) <= MOST_CENTIPAWNS).all()
        )

    @functools.cached_property
    def _is_sound(self) -> bool:
        facts = self.facts
        return bool(
            self.are_sound()
            and all(map(self._are_allowed, in_blocks(self.settings, overlap=1)))
            and len(facts) == len(self)
            and ((facts["us"] < 2) & (facts["source"] >= NO_SOURCE) & (facts["source"] < len(self.sources))).all()
            and are_playable(facts["position"])
        )
