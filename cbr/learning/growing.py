"""Inducing the trees of learned cases. Each node asks the question whose answers promise the greatest gain in loss.

The trees are grown one at a time, and each is fitted before the next is grown, so that a tree asks about what the
earlier ones left unexplained. Their nodes are only candidates for cases: the learner fits them to all the data, and
keeps the best.
"""

import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..cases.case import Induction
from ..cases.learned import FACTS, MAX_DEPTH, MAY_SET, NO_SOURCE, LearnedCases, PatternTrees, Route
from ..cases.patterns import MAX_NAME, Pattern
from ..codes import FAST_TREE, SQUARE_TREES, TREES
from ..index.compile_learned import bare_trees
from ..index.measuring import answer_samples
from ..questions import QUESTIONS, question_named
from ..questions.question import Question
from ..scopes.conditions import conditions
from ..scopes.grammar import comparisons_in
from .descent import Minibatch, descend, new_work
from .gains import Gradients, gains_of, gradients_in
from .losses import Array
from .parameters import adopt, batches_of, free, halves_of, new_model, steps_at
from .streaming import RUN, Advance, Samples

_LEAST_SUPPORT = 100  # views in all the data; fewer come from a game or two
_SUPPLY = 8  # a child needs this fraction of an even share of the views, so that there are enough to choose among
_MOST_SHARES = 1.5  # even shares of the nodes that one tree may take, since some subjects have few patterns
_FITTED, _MOST_PASSES = 300_000, 20  # a smaller sample is gone through several times, or its fit would hardly start
_MOST_VIEWS = 100_000  # at a node, from which its gains are estimated
# A pattern about one subject is one that a player knows by name, so mixing in another must gain more.
_MIXED, _MOST_ANSWERS = 0.2, 3
# A search can seldom reuse a walk down a tree that mixes subjects. That is worth it only at a node with this share of
# all the views, and for a gain of this share of all the loss.
_LEAST_TO_MIX = 0.01
_MOST_OF_PARENT = 0.95  # a child with a greater share of the views would only repeat its parent
_TIE = 1e-9  # for each view: what a question on the same subject is taken to gain, where the data cannot tell


@dataclass(frozen=True)
class Candidates:
    trees: PatternTrees
    facts: Array  # by case: its support and a position, with no games as yet
    inherited: Array  # for each node of the base that is being refined: its node here

    def arrays(self) -> dict[str, Array]:
        names = np.array([question.name for question in self.trees.questions])
        return {"questions": names, "nodes": self.trees.nodes, "facts": self.facts, "inherited": self.inherited}

    @staticmethod
    def unchanged(cases: LearnedCases) -> "Candidates":
        """The cases keep their positions, but not their games, which are numbered afresh when they are cited."""
        facts = cases.facts.copy()
        facts["source"] = NO_SOURCE
        return Candidates(PatternTrees(cases.questions, cases.nodes), facts, np.arange(len(cases.nodes)))

    @staticmethod
    def of(arrays: Mapping[str, Array]) -> "Candidates":
        questions = tuple(map(question_named, arrays["questions"].tolist()))
        return Candidates(PatternTrees(questions, arrays["nodes"].copy()), arrays["facts"], arrays["inherited"])


class Grower:
    """Nodes are numbered here in the order in which they are made."""

    def __init__(
        self, samples: Samples, root: Array, units: Array, start: LearnedCases | None, controls: Induction, share: float
    ) -> None:
        """`samples` lie in runs of neighbours. All the cases of `start` are candidates, however rare."""
        self._samples, self._root, self._units, self._start = samples, root, units, start
        self._depth = min(controls.depth or MAX_DEPTH, MAX_DEPTH)
        asked_first = (asked for test in controls.first for asked in comparisons_in(test.formula))
        first = [question_named(conditions([(asked, True)])[0].tests[0]) for asked in asked_first]
        self._questions = list(dict.fromkeys([*(start.questions if start else ()), *first, *QUESTIONS.values()]))
        self._first = [self._questions.index(question) for question in dict.fromkeys(first)]
        self._weights = [controls.weight_of(each) * (each.name in QUESTIONS) for each in self._questions]
        self._values, self._answers = _numbered_answers(samples, self._questions)
        self._routes: list[Route] = start.routes() if start else [(tree,) for tree in range(TREES)]
        self._asks = {route[:-2]: route[-2] for route in self._routes[TREES:]}
        self._patterns, self._fingerprints = set(map(self._pattern, self._routes)), set[tuple[int, int]]()
        self._batches = [batch for _, batch in batches_of(samples, bare_trees(start) if start else None, share)]
        self._deepest = np.concatenate([batch.cases for batch in self._batches]) if start else _roots(len(samples))

    def _pattern(self, route: Route) -> Pattern:
        return Pattern.of([self._questions[q].answer(value) for q, value in zip(route[1::2], route[2::2], strict=True)])

    def _is_forced(self, route: Route) -> bool:
        """Whether the node's question is set by the base being refined, or by what its author wants asked first."""
        return route in self._asks or (route[0] == 0 and len(route) // 2 < min(len(self._first), self._depth))

    def _worth_asking(self, route: Route, may_mix: bool) -> dict[int, float]:
        """Give the questions that a node may ask, each with what its gain is multiplied by."""
        tree, asked = route[0], [self._questions[number] for number in route[1::2]]
        if self._is_forced(route):
            return {self._asks[route] if route in self._asks else self._first[len(asked)]: 1}
        if len(asked) >= self._depth:
            return {}
        factors = {}
        # Each tree starts on a topic of its own, since a tree that repeats another finds hardly any new patterns.
        taken = () if asked else {self._questions[each[1]].topic for each in self._routes if len(each) == 3}
        for number, question in enumerate(self._questions):
            is_repeat = any(each.includes(question) for each in asked) or question.topic in taken
            if question.slow != (tree == FAST_TREE) and not is_repeat:
                factors[number] = self._weights[number] * (_MIXED * may_mix if self._mixes(route, question) else 1)
        return {number: factor for number, factor in factors.items() if factor}

    def _mixes(self, route: Route, question: Question) -> bool:
        """Whether the question brings a second subject into the route. An author's tests count as none."""
        topics = {self._questions[number].topic for number in route[1::2] if self._questions[number].name in QUESTIONS}
        return bool(topics) and question.topic not in topics

    def _children(self, route: Route, views: Array, question: int, least: float) -> dict[Route, Array]:
        """Give each new child's views. No pattern is made twice, nor one that holds in just the views of another."""
        answers, children = self._answers[question][views], {}
        most = len(views) * (1 if self._is_forced(route) else _MOST_OF_PARENT)
        order = np.argsort(answers, kind="stable")
        numbers, starts, counts = np.unique(answers[order], return_index=True, return_counts=True)
        for place in np.flatnonzero((counts >= least) & (counts <= most)).tolist():
            child = (*route, question, int(self._values[question][numbers[place]]))
            pattern = self._pattern(child)
            is_plain = len(pattern.answers) <= _MOST_ANSWERS + len(self._first) and len(pattern.name) <= MAX_NAME
            own = views[order[starts[place] : starts[place] + counts[place]]]
            if is_plain and pattern not in self._patterns and _fingerprint(own) not in self._fingerprints:
                children[child] = own
        return children

    def _best_split(self, node: int, views: Array, gradients: Gradients, least: float) -> tuple[float, int] | None:
        """Return the gain, and the question."""
        route, may_mix = self._routes[node], len(views) >= _LEAST_TO_MIX * len(self._deepest)
        if len(views) < least or not (factors := self._worth_asking(route, may_mix)):
            return None
        if self._is_forced(route):
            return math.inf, next(iter(factors))
        step, numbers = len(views) // _MOST_VIEWS + 1, np.array(list(factors))
        with_squares = route[0] < SQUARE_TREES
        gains = gains_of(gradients, self._answers, numbers, views[::step], least / step, with_squares)
        merits, price = {}, _LEAST_TO_MIX * float(gradients.slopes @ gradients.slopes) if may_mix else 0
        for number, gain in zip(factors, gains.tolist(), strict=True):
            if gain * step < price and self._mixes(route, self._questions[number]):
                continue
            refines = len(route) > 1 and self._questions[number].includes(self._questions[route[-2]])
            merits[number] = max(gain * step * factors[number], _TIE * len(views) * refines)
        # A wide question is reached through the narrower one declared before it, so that a rare answer still finds a
        # general case. That one is therefore credited with what the wide one promises, and wins the tie.
        for number in sorted(merits, reverse=True):
            if number - 1 in merits and self._questions[number].includes(self._questions[number - 1]):
                merits[number - 1] = max(merits[number - 1], merits[number])
        for number in sorted(filter(merits.get, merits), key=lambda number: -merits[number]):
            # A question is no use if most of what it would find is in another tree already.
            if 2 * sum(map(len, self._children(route, views, number, least).values())) >= min(len(views), 2 * least):
                return merits[number], number
        return None

    def _grow(self, tree: int, gradients: Gradients, most: int, least: float) -> None:
        """Split the best node first, until the tree has gained `most` nodes."""
        heap, stop = list[tuple[float, int, int, Array]](), len(self._routes) + most

        def offer(node: int, views: Array) -> None:
            if split := self._best_split(node, views, gradients, least):
                heapq.heappush(heap, (-split[0], node, split[1], views))

        order = np.argsort(self._deepest[:, tree], kind="stable")
        nodes, starts = np.unique(self._deepest[order, tree], return_index=True)
        for node, views in zip(nodes.tolist(), np.split(order, starts[1:]), strict=True):
            offer(node, views)
        while heap and len(self._routes) < stop:
            _, node, question, views = heapq.heappop(heap)
            children = self._children(self._routes[node], views, question, least)
            for route in sorted(children, key=lambda route: -len(children[route]))[: stop - len(self._routes)]:
                self._deepest[children[route], tree] = len(self._routes)
                self._routes.append(route)
                self._patterns.add(self._pattern(route))
                self._fingerprints.add(_fingerprint(children[route]))
                offer(len(self._routes) - 1, children[route])

    def _slopes(self) -> Array:
        """Fit the trees so far, and return the slope of the loss that they leave at each sample."""
        numbers = {route: node for node, route in enumerate(self._routes)}
        parents = np.array([numbers.get(route[:-2], -1) for route in self._routes], np.int32)
        model, work = new_model(parents, self._root), new_work(len(parents))
        free(model, MAY_SET[[route[0] for route in self._routes]], self._units)
        if self._start:
            adopt(model, self._start, np.arange(len(self._start.nodes)))
        cases = np.split(self._deepest, np.cumsum([len(batch.cases) for batch in self._batches[:-1]]))
        batches = [batch._replace(cases=own) for batch, own in zip(self._batches, cases, strict=True)]
        turns = batches * min(_FITTED // len(self._samples) + 1, _MOST_PASSES)

        def met(batch: Minibatch, done: float) -> Array:
            return descend(model, work, batch, np.arange(len(batch.tapers) // RUN), steps_at(done, self._units))

        for done, batch in enumerate(turns):
            met(batch, done / len(turns))
        return np.concatenate([met(batch, 1) for batch in batches])

    def grow(self, most: int, weight: float, advance: Advance) -> Candidates:
        """Add about `most` candidates. Each sample stands for `weight` positions."""
        gradients = gradients_in(self._batches, self._root, self._units, halves_of(self._samples))
        stop = len(self._routes) + most
        least = max(_LEAST_SUPPORT / weight, TREES * len(self._deepest) / (_SUPPLY * stop), 2)
        for done, tree in enumerate((FAST_TREE, *range(FAST_TREE))):
            share = int((stop - len(self._routes)) * min(_MOST_SHARES / (TREES - done), 1))
            self._grow(tree, gradients._replace(slopes=self._slopes()), share, least)
            advance(1)
        trees, numbers = PatternTrees.of_routes(self._questions, self._routes[TREES:])
        places = np.array([numbers[route] for route in self._routes])
        facts = _facts(trees, places[self._deepest], self._samples, weight)
        inherited = places[: len(self._start.nodes) if self._start else TREES]
        if self._start:
            for name in ("us", "position"):
                facts[name][inherited[TREES:] - TREES] = self._start.facts[name]
        return Candidates(trees, facts, inherited)


def _fingerprint(views: Array) -> tuple[int, int]:
    return len(views), int(views.sum())


def _roots(samples: int) -> Array:
    return np.tile(np.arange(TREES, dtype=np.int32), (2 * samples, 1))


def _numbered_answers(samples: Samples, questions: Sequence[Question]) -> tuple[list[Array], Array]:
    """For each question: its different answers, and the number among those of each view's."""
    values, numbers = [], np.empty((len(questions), 2 * len(samples)), np.int32)
    for place, answers in enumerate(answer_samples(samples, questions).T):
        own, numbers[place] = np.unique(answers, return_inverse=True)
        values.append(own)
    return values, numbers


def _facts(trees: PatternTrees, deepest: Array, samples: Samples, weight: float) -> Array:
    views, size = np.arange(deepest.size) // TREES, len(trees.nodes)
    examples, facts = np.zeros(size, np.intp), np.zeros(size, FACTS)
    examples[deepest.ravel()] = views
    examples = trees.summed_up(examples, np.maximum)
    facts["support"] = np.rint(trees.summed_up(np.bincount(deepest.ravel(), minlength=size)) * weight)
    facts["source"], facts["us"], facts["position"] = NO_SOURCE, examples & 1, samples[examples >> 1]
    return facts[TREES:]
