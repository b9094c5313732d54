"""Tracing retrieval: the questions asked of a position, the tests that a case fails, and the shape of the trees."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile

import chess
import numpy as np

from ..board.samples import from_boards
from ..cases.case import Base, Case
from ..cases.patterns import TREE_NAMES
from ..components.pattern_keys import TREES
from ..evaluator import Evaluator
from ..index.compile_base import wings_of
from ..index.compile_patterns import bare_trees
from ..index.measuring import count_terms, measure_boards, passing_each
from ..index.own_positions import failed_tests
from ..scopes.conditions import feature_text
from ..scopes.features import Feature
from ..scopes.grammar import AllOf, Formula, Test, conjuncts, features_in, holds, mirrored
from ..scopes.mirroring import words_for
from .words.conditions import formula_words
from .words.titles import title_of

_BRANCHES_SHOWN = 3


def _values(board: chess.Board, us: chess.Color, features: Iterable[Feature]) -> dict[Feature, int]:
    wanted = list(dict.fromkeys(features))
    return dict(zip(wanted, measure_boards([(board, us)], wanted)[0].tolist(), strict=True))


def _scopes(base: Base, wings: Iterable[tuple[int, bool]]) -> list[tuple[str, list[Formula]]]:
    """Give each case's name, with its tests in their order."""
    cases = ((base.cases[number], wing) for number, wing in wings)
    return [(case.name, [mirrored(t.formula) if wing else t.formula for t in case.tests]) for case, wing in cases]


def index_answers(base: Base, board: chess.Board) -> dict[chess.Color, list[str]]:
    """Say how far the position gets down each branch of the index, with each colour as `us`."""
    scopes = [tests for _, tests in _scopes(base, wings_of(base))]
    held = passing_each(chain.from_iterable(scopes), from_boards([board]))

    def passed(us: chess.Color) -> Iterable[Formula]:
        return {test: None for tests in scopes for test in takewhile(lambda test: held[test][0, int(not us)], tests)}

    return {us: [words_for(us, formula_words(test)) for test in passed(us)] for us in chess.COLORS}


@dataclass(frozen=True)
class Miss:
    """One way in which a case might have held. It did if nothing failed."""

    us: chess.Color
    mirrored: bool
    failed: list[tuple[Test, dict[str, int]]]  # each with the values of its features


def misses(case: Case, board: chess.Board) -> list[Miss]:
    """The nearest miss comes first."""
    found, colours = [], (chess.WHITE, chess.BLACK)
    for us, wings in zip(colours, failed_tests([case] * 2, [(board, us) for us in colours]), strict=True):
        for wing, tests in enumerate(wings):
            failed = []
            for test in tests:
                formula = mirrored(test.formula) if wing else test.formula
                values = _values(board, us, features_in(formula))
                parts = (part for part in conjuncts(formula) if not holds(part, values.__getitem__))
                failed.append((test, {feature_text(f): values[f] for part in parts for f in features_in(part)}))
            found.append(Miss(us, bool(wing), failed))
    return sorted(found, key=lambda miss: len(miss.failed))


@dataclass(frozen=True)
class Subtree:
    """Part of a tree of questions, with the share of a sample's sides that reach it."""

    answer: str
    share: float
    cases: tuple[str, ...] = ()  # that have no further test
    children: tuple["Subtree", ...] = ()
    hidden: int = 0  # cases beneath it that are not shown

    @property
    def depth(self) -> int:
        return max((1 + child.depth for child in self.children), default=0)


def shares_governed(base: Base, boards: Sequence[chess.Board]) -> dict[str, float]:
    evaluator = Evaluator(base)
    counts = Counter(name for board in boards for name in {match.case.name for match in evaluator.matches(board)})
    return {case.name: counts[case.name] / len(boards) for case in base.cases if case.positions}


def index_tree(base: Base, samples: np.ndarray) -> Subtree:
    """The authored cases by their tests, each case once. Those that begin alike share a branch."""
    scopes = _scopes(base, (each for each in wings_of(base) if not each[1]))
    held = passing_each((test for _, tests in scopes for test in tests), samples)

    def subtree(answer: str, below: list[tuple[str, list[Formula]]], here: np.ndarray) -> Subtree:
        branches, children = defaultdict[Formula, list[tuple[str, list[Formula]]]](list), list[Subtree]()
        for name, tests in (each for each in below if each[1]):
            branches[tests[0]].append((name, tests))
        for branch in branches.values():
            columns = zip(*(tests for _, tests in branch), strict=False)
            shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
            rest = [(name, tests[len(shared) :]) for name, tests in branch]
            reached = np.logical_and.reduce([here, *(held[test] for test in shared)])
            children.append(subtree(formula_words(AllOf(tuple(shared))), rest, reached))
        ended = tuple(name for name, tests in below if not tests)
        return Subtree(answer, float(here.mean()), ended, tuple(sorted(children, key=lambda child: -child.share)))

    return subtree("Authored cases", scopes, np.ones((len(samples), 2), bool))


def learned_trees(base: Base, samples: np.ndarray, levels: int) -> list[Subtree]:
    """The top of each tree that play walks, with each case's commonest children."""
    learned = base.learned
    if learned is None:
        return []
    deepest = np.concatenate([counted.cases for counted in count_terms(samples, bare_trees(learned), terms=False)])
    shares = learned.summed_up(np.bincount(deepest.ravel(), minlength=len(learned.nodes))) / len(deepest)
    sizes = learned.summed_up(np.ones(len(learned.nodes), int))

    def subtree(node: int, depth: int) -> Subtree:
        below = sorted(range(*learned.children(node)), key=lambda child: -shares[child])
        shown = below[: _BRANCHES_SHOWN if depth < levels else 0]
        children, hidden = tuple(subtree(child, depth + 1) for child in shown), int(sizes[below[len(shown) :]].sum())
        if node < TREES:
            return Subtree(f"Tree {TREE_NAMES[node]}", float(shares[node]), (), children, hidden)
        pattern = learned.pattern(node)
        return Subtree(title_of(pattern).text, float(shares[node]), (pattern.name,), children, hidden)

    return [subtree(tree, 0) for tree in range(TREES) if sizes[tree] > 1]
