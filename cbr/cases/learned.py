"""Learned cases: trees of patterns, and each case's function as a short list of settings."""

import functools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..board.samples import SAMPLE, are_playable
from ..codes import ADD, FAST_TREE, MULTIPLY, SQUARE_TREES, TREES
from ..components import DRAWISHNESS_LANE, PARTS, PLACEMENT
from ..components.view import FAST_LANES, LANES
from ..errors import InputError
from ..questions.material import MATERIAL, are_symmetrical
from ..questions.question import Answer, Question
from .functions import Function, Setting
from .patterns import JOINER, Pattern

# What a setting changes: the lane of a part, or else one of these. Squares go by kind, from the knight to the king.
SCALE, BONUS, FIRST_SQUARE = LANES, LANES + 1, LANES + 2
TARGETS = FIRST_SQUARE + len(PLACEMENT)
PER_MILLE = 1000  # stands for 100% in a setting
LEAST_RATIO, MOST_RATIO = 100, 4000
MOST_CENTIPAWNS = 1000  # so that a square's amounts down one tree add up within 16 bits
NO_SOURCE = -1
_BLOCK = 1 << 14
PART_IN_LANE = {part.lane: part for part in PARTS}

MAX_DEPTH = 8
Route = tuple[int, ...]
"""A node, as its tree and then the number of each question on the way to it, followed by the answer."""

NODE = np.dtype([("parent", "<i4"), ("question", "<i2"), ("answer", "<i8")])  # the question is the parent's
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


def in_blocks(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """A base has millions of settings. Taken a block at a time, they need no large temporary arrays. Each block ends
    with the first row of the next, so that their order can be checked too."""
    return (rows[start : start + _BLOCK + 1] for start in range(0, len(rows), _BLOCK))


def _may_set() -> NDArray[np.bool_]:
    allowed = np.zeros((TREES, TARGETS), bool)
    allowed[:, [part.lane for part in PARTS if not part.name.startswith(("placement", "lone_king"))]] = True
    allowed[:, DRAWISHNESS_LANE] = allowed[FAST_TREE, FAST_LANES:] = False
    allowed[:FAST_TREE, [SCALE, BONUS]] = allowed[:SQUARE_TREES, FIRST_SQUARE:] = True
    return allowed


MAY_SET = _may_set()
"""By tree and target. Squares take the place of a percentage on `placement`, and `scale` of one on `drawishness`. A
lone king is mated whatever the labels say. The pawn hash serves either side to move, so the fast tree changes nothing
slow.
"""


@dataclass(frozen=True, eq=False)
class PatternTrees:
    """The roots come first, one for each tree. The rest are cases, ordered by parent and then by answer."""

    questions: tuple[Question, ...]
    nodes: NDArray[Any]

    @staticmethod
    def of_routes(questions: Sequence[Question], routes: Collection[Route]) -> tuple["PatternTrees", dict[Route, int]]:
        """Return the trees, and the node of each route. The parent of each must be a root or among them."""
        nodes, numbers = [(-1, 0, 0)] * TREES, dict[Route, int]({(tree,): tree for tree in range(TREES)})
        for length in range(3, 2 * MAX_DEPTH + 2, 2):
            for parent, question, answer, route in sorted(
                (numbers[r[:-2]], r[-2], r[-1], r) for r in routes if len(r) == length
            ):
                numbers[route] = len(nodes)
                nodes.append((parent, question, answer))
        return PatternTrees(tuple(questions), np.array(nodes, NODE)), numbers

    @functools.cached_property
    def levels(self) -> list[slice]:
        """The cases at each level of all the trees."""
        levels, stop = [], TREES
        for _ in range(MAX_DEPTH):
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
        return np.repeat(np.arange(-1, MAX_DEPTH), [TREES, *(level.stop - level.start for level in self.levels)])

    def children(self, node: Any) -> tuple[Any, Any]:
        """The first, and the one after the last."""
        return np.searchsorted(self.nodes["parent"], node), np.searchsorted(self.nodes["parent"], node, "right")

    def path(self, node: int) -> list[int]:
        """The cases that hold wherever this one does, from the most general down to itself."""
        return [*self.path(int(self.nodes["parent"][node])), node] if node >= TREES else []

    def routes(self) -> list[Route]:
        routes: list[Route] = [(tree,) for tree in range(TREES)]
        for parent, question, answer in self.nodes[TREES:].tolist():
            routes.append((*routes[parent], question, answer))
        return routes

    def answer(self, node: int) -> Answer:
        """The last answer on the way to a case."""
        _, question, value = self.nodes[node].item()
        return self.questions[question].answer(value)

    def pattern(self, node: int) -> Pattern:
        return Pattern.of([self.answer(each) for each in self.path(node)])

    @functools.cached_property
    def symmetrical(self) -> NDArray[np.bool_]:
        """Mark the nodes whose last answer is one about material that holds for both sides at once."""
        masks = np.array([each.feature.mask if each.subject is MATERIAL else 0 for each in self.questions] or [0])
        masks = masks[self.nodes["question"]]
        return (masks != 0) & are_symmetrical(self.nodes["answer"], masks)

    @functools.cached_property
    def _names(self) -> dict[int, dict[str, int]]:
        """Hold the names found so far, by question. Naming every case takes a while, so it is done as needed."""
        return {}

    def named(self, name: str) -> int | None:
        starts = {part.partition("_")[0] for part in name.split(JOINER)}
        for number in (number for number, each in enumerate(self.questions) if each.prefix in starts):
            if number not in self._names:
                nodes = TREES + np.flatnonzero(self.nodes["question"][TREES:] == number)
                self._names[number] = {self.pattern(node).name: node for node in nodes.tolist()}
            if name in self._names[number]:
                return self._names[number][name]
        return None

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
        parents, asked, answers = (self.nodes[name][TREES:].astype(np.int64) for name in NODE.names or ())
        if self.nodes[:TREES].tolist() != [(-1, 0, 0)] * TREES or (parents < 0).any():
            return False
        are_siblings = (parents[1:] == parents[:-1]) & (asked[1:] == asked[:-1]) & (answers[1:] > answers[:-1])
        if not ((parents[1:] > parents[:-1]) | are_siblings).all() or self.levels[-1].stop != len(self.nodes):
            return False
        fits = np.zeros(len(asked), bool)
        for number, question in enumerate(self.questions):
            own = np.flatnonzero(asked == number)
            given, is_fast = answers[own], self.trees[TREES + own] == FAST_TREE
            is_possible = np.isin(given, question.answers) if question.answers else given & ~question.feature.mask == 0
            fits[own] = is_possible & (is_fast != question.slow)
        return bool(fits.all())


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
                ratios = early / PER_MILLE, late / PER_MILLE
                settings.append(Setting("us", MULTIPLY, PART_IN_LANE[target].span, ratios))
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
            and all(map(self._are_allowed, in_blocks(self.settings)))
            and len(facts) == len(self)
            and ((facts["us"] < 2) & (facts["source"] >= NO_SOURCE) & (facts["source"] < len(self.sources))).all()
            and are_playable(facts["position"])
        )
