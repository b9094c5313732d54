"""Inducing the trees of the authored cases.

An authored case is not on one path, because its tests may overlap any other's. So each leaf holds the scopes that its
answers have not ruled out. The kernel intersects the leaves that a view reaches, and runs the tests of the scopes that
are left. The trees only ever rule out, so retrieval is exact whatever sample they were induced from.

Costs here are in *steps*: one step is the time that asking one question takes.
"""

import functools
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases.case import Induction
from ..kernel.arrays import BLOCK_WORDS, BY_KINGS, BY_MATERIAL, BY_PAWNS, KEYS, Block
from ..native import I32
from ..native.memory import filled, zeros
from ..scopes.features import IS_ENGINE
from ..scopes.grammar import Formula, Test, comparisons_in, features_in, mirrored, needed_parts, shared_parts
from .demands import Demand, demands_of, reads_of
from .measuring import answer_samples
from .nodes import FAILED, HELD, NodeRow, TreeBuilder

_POSITIONS = 400  # of the sample
_MOST_NODES = 300  # in a tree: enough for a rank of pawns, and few enough to stay in the processor's cache
_STEPS_TO_TEST = 3  # to find that a scope fails, by running its tests
_BLOCKS_A_STEP = 4  # of a leaf's set, that can be intersected in that time
# A key's trees are walked only when its cache misses. These are the shares of the pawn hash's misses in which it does.
_MISSES = {BY_PAWNS: 0.4, BY_MATERIAL: 0.02, BY_KINGS: 0.02}
_BEFORE_ALL = 1e9  # the weight of a question that the author wants asked first


ChildNumbers = dict[Demand, NDArray[np.int64]]
"""For each question: the number of the child to which each view's answer leads."""


def _child_numbers(samples: NDArray[Any], demands: Sequence[Demand]) -> ChildNumbers:
    columns = answer_samples(samples, [each.question for each in demands]).T
    return {
        each: (column - each.question.answers.start) // each.question.answers.step
        for each, column in zip(demands, columns, strict=True)
    }


@dataclass(frozen=True)
class Branch:
    """A node of a tree of authored cases."""

    allowed: int  # the scopes that no answer on the way here has ruled out
    demand: Demand | None = None  # of its question
    children: tuple["Branch", ...] = ()  # one for each answer

    @functools.cached_property
    def size(self) -> int:
        return 1 + sum(child.size for child in self.children)

    @property
    def depth(self) -> int:
        return max((1 + child.depth for child in self.children), default=0)

    @functools.cached_property
    def demands(self) -> list[Demand]:
        """Those of all the questions that are asked here or beneath."""
        beneath = (demand for child in self.children for demand in child.demands)
        return list(dict.fromkeys([self.demand, *beneath])) if self.demand else []

    def route(self, numbers: ChildNumbers, view: int) -> list["Branch"]:
        """The nodes through which one view goes, down to its leaf."""
        return [self, *(self.children[numbers[self.demand][view]].route(numbers, view) if self.demand else ())]


class _TooLargeError(Exception):
    pass


def _as_words(sets: Iterable[int], words: int) -> NDArray[np.uint64]:
    content = b"".join(scopes.to_bytes(8 * words, "little") for scopes in sets)
    return np.frombuffer(content, np.uint64).reshape(-1, words)


def _as_set(members: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(members, bitorder="little").tobytes(), "little")


class AuthoredIndex:
    def __init__(
        self, scopes: Sequence[tuple[Sequence[Test], bool]], sample: NDArray[Any], controls: Induction
    ) -> None:
        """Each scope is some tests, and whether to mirror them. Work is done once for each different test."""
        self._count, self._depth = len(scopes), controls.depth or _MOST_NODES
        self.blocks = -(-len(scopes) // (64 * BLOCK_WORDS))
        self._parts = _parts_of(scopes)
        demands = demands_of(self._parts.items())
        first = {
            reads for test in controls.first for asked in comparisons_in(test.formula) for reads in reads_of(asked)
        }
        self._weights = {
            demand: _BEFORE_ALL if reads in first else controls.weight_of(demand.question)
            for reads, demand in demands.items()
        }
        self._numbers = _child_numbers(sample[:: len(sample) // _POSITIONS + 1], list(demands.values()))
        chosen = self._choose()
        self.trees = [list(self._pack([each for each in chosen if each.settled_by == key])) for key in range(KEYS)]
        asked = {(each.question.feature, each.question.minus) for each in chosen}
        self.tests_left = {
            part: numbers for part, numbers in self._parts.items() if not asked.issuperset(reads_of(part) or [None])
        }
        """The parts of tests that the trees do not decide, each with the scopes that have it."""
        self.takes_sides = any(IS_ENGINE in features_in(part) for part in self.tests_left)

    @property
    def all_trees(self) -> list[Branch]:
        return [tree for own in self.trees for tree in own]

    def numbers_in(self, samples: NDArray[Any]) -> ChildNumbers:
        """Answer every question that the trees ask, for each view of these samples."""
        return _child_numbers(samples, [demand for tree in self.all_trees for demand in tree.demands])

    def _choose(self) -> list[Demand]:
        """Keep taking the question that saves most work on the scopes not yet ruled out, for as long as one pays.

        A question saves less as others are taken. So a saving is worked out again only when it seems to be the best.
        """
        demands, words, chosen = list(self._weights), self.blocks * BLOCK_WORDS, []
        views = len(next(iter(self._numbers.values()), ()))
        alive, cost = np.full((views, words), ~np.uint64(0)), views * (1 + self.blocks / _BLOCKS_A_STEP)
        heap = [(-np.inf, number) for number, each in enumerate(demands) if self._weights[each] and views]
        while heap:
            number = heapq.heappop(heap)[1]
            demand = demands[number]
            ruled_out = _as_words(demand.ruled_out, words)[self._numbers[demand]] & alive
            # A scope that the answer allows is saved that one test.
            saved = _STEPS_TO_TEST * int(np.bitwise_count(ruled_out).sum())
            saved += int(np.bitwise_count(alive & _as_words([demand.users], words)).sum())
            merit = saved * self._weights[demand]
            if merit <= cost * _MISSES[demand.settled_by]:
                continue
            if heap and merit < -heap[0][0]:
                heapq.heappush(heap, (-merit, number))
            else:
                chosen.append(demand)
                alive ^= ruled_out
        return chosen

    def _pack(self, demands: Sequence[Demand]) -> Iterator[Branch]:
        """Put the questions into as few trees as their size allows, since every tree costs an intersection."""
        views = {each: [_as_set(self._numbers[each] == n) for n in range(len(each.ruled_out))] for each in demands}
        everything, together, tree = (1 << self._count) - 1, list[Demand](), None
        for demand in sorted(demands, key=lambda each: 2 * len(each.ruled_out) > _MOST_NODES):
            try:
                tree = self._grow([*together, demand], views, everything, -1, self._depth, _MOST_NODES)
                together.append(demand)
            except _TooLargeError:
                yield from filter(None, [tree])
                together, tree = [demand], self._grow([demand], views, everything, -1, 1, _MOST_NODES)
        yield from filter(None, [tree])

    def _grow(
        self, demands: list[Demand], views: dict[Demand, list[int]], allowed: int, here: int, depth: int, room: int
    ) -> Branch:
        """Ask the question that rules out most of the `allowed` scopes, in the views that come `here`. Go on until
        none of the questions can rule out any more, so that the tests which they decide need never be run."""

        def merit(demand: Demand) -> float:
            pairs = zip(views[demand], demand.ruled_out, strict=True)
            # One more view for each answer lets a node that the sample misses choose too.
            total = sum(((own & here).bit_count() + 1) * (scopes & allowed).bit_count() for own, scopes in pairs)
            return total * self._weights[demand]

        if not (useful := [each for each in demands if each.users & allowed]):
            return Branch(allowed)
        best = useful[0] if len(useful) == 1 else max(useful, key=merit)
        room, children = room - 1 - len(best.ruled_out), list[Branch]()
        if room < 0 or not depth:
            raise _TooLargeError
        useful.remove(best)
        for own, scopes in zip(views[best], best.ruled_out, strict=True):
            children.append(self._grow(useful, views, allowed & ~scopes, here & own, depth - 1, room + 1))
            room -= children[-1].size - 1
        return Branch(allowed, best, tuple(children))

    def first_tests(self, builder: TreeBuilder, slow: bool) -> list[int]:
        """Give the node at which each scope's slow or fast tests start. Scopes that end alike share those nodes."""
        firsts = [HELD] * self._count
        for part, numbers in sorted(self.tests_left.items(), key=lambda each: len(each[1])):
            # The pawn hash is keyed on the engine's side too.
            if slow == all(feature.slow or feature == IS_ENGINE for feature in features_in(part)):
                before = functools.cache(functools.partial(builder.testing, part, FAILED))
                for number in numbers:
                    firsts[number] = before(firsts[number])
        return list(map(builder.place, firsts))

    def arrays(self, builder: TreeBuilder) -> dict[str, NDArray[Any]]:
        """A leaf's value is the first block of its set. The set of every scope comes first."""
        sets = {(1 << self._count) - 1: 0}

        def row_of(branch: Branch) -> NodeRow:
            if branch.demand:
                return builder.asking(branch.demand.question, [row_of(child) for child in branch.children])
            return NodeRow(sets.setdefault(branch.allowed, len(sets) * self.blocks))

        roots = [builder.place(row_of(tree)) for tree in self.all_trees]
        blocks = zeros(Block, len(sets) * self.blocks)
        if self.blocks:
            blocks.view(np.uint64)[:] = _as_words(sets, self.blocks * BLOCK_WORDS).ravel()
        return {"roots": filled(I32, roots), "scope_sets": blocks}


def _parts_of(scopes: Sequence[tuple[Sequence[Test], bool]]) -> dict[Formula, list[int]]:
    """Find the parts that must each hold, with the numbers of the scopes that have them."""
    users, tests = defaultdict[tuple[str, bool], list[int]](list), dict[str, Test]()
    for number, (own, other_wing) in enumerate(scopes):
        for test in own:
            users[test.text, other_wing].append(number)
            tests[test.text] = test
    parts = defaultdict[Formula, list[int]](list)
    for (text, other_wing), numbers in users.items():
        for part in needed_parts(mirrored(tests[text].formula) if other_wing else tests[text].formula):
            # The trees cannot decide an `or` of different features, but they can rule it out by what its sides share.
            for each in (part, *shared_parts(part)):
                parts[each] += numbers
    return parts
