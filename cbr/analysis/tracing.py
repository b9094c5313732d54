"""Tracing retrieval: the questions asked of a position, the tests that a case fails, and the shape of the trees."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import chess
import numpy as np

from ..components.pattern_keys import TREES
from ..evaluator import Evaluator
from ..index.compile_base import index_of, wings_of
from ..index.compile_patterns import bare_trees
from ..index.induction import failed_tests
from ..index.measuring import count_terms, measure_boards, measure_samples
from ..index.scope_tree import Branch
from ..model.cases import Base, Case
from ..model.conditions import feature_text
from ..model.features import Feature
from ..model.patterns import TREE_NAMES
from ..model.scopes import Question, Test, conjuncts, features_in, holds, mirrored
from .titles import title_of
from .wording import answer_words

_BRANCHES_SHOWN = 3


def _values(board: chess.Board, us: chess.Color, features: Iterable[Feature]) -> dict[Feature, int]:
    wanted = list(dict.fromkeys(features))
    return dict(zip(wanted, measure_boards([(board, us)], wanted)[0].tolist(), strict=True))


def index_answers(base: Base, board: chess.Board) -> dict[chess.Color, list[tuple[Question, bool]]]:
    """List the questions that the index asks and their answers, with each colour as `us`."""
    root, paths = index_of(base), {}
    for us in (chess.WHITE, chess.BLACK):
        branch, paths[us] = root, []
        while question := branch.question:
            answer = holds(question, _values(board, us, features_in(question)).__getitem__)
            paths[us].append((question, answer))
            branch = branch.children[answer]
    return paths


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
    cases: tuple[str, ...] = ()  # at a leaf
    children: tuple["Subtree", ...] = ()
    hidden: int = 0  # cases beneath it that are not shown

    @property
    def depth(self) -> int:
        return max((1 + child.depth for child in self.children), default=0)


def _answers(samples: np.ndarray, questions: Iterable[Question]) -> dict[Question, np.ndarray]:
    asked = list(dict.fromkeys(questions))
    features = list({feature: None for question in asked for feature in features_in(question)})
    columns = dict(zip(features, measure_samples(samples, features).reshape(2 * len(samples), -1).T, strict=True))
    return {q: columns[q.feature] - (columns[q.minus] if q.minus else 0) >= q.threshold for q in asked}


def shares_governed(base: Base, boards: Sequence[chess.Board]) -> dict[str, float]:
    evaluator = Evaluator(base)
    counts = Counter(name for board in boards for name in {match.case.name for match in evaluator.matches(board)})
    return {case.name: counts[case.name] / len(boards) for case in base.cases if case.positions}


def index_tree(base: Base, samples: np.ndarray) -> Subtree:
    root, names = index_of(base), [base.cases[number].name for number, _ in wings_of(base)]

    def questions(branch: Branch) -> Iterable[Question]:
        yield from filter(None, [branch.question])
        for child in branch.children:
            yield from questions(child)

    answers = _answers(samples, questions(root))

    def subtree(branch: Branch, answer: str, here: np.ndarray) -> Subtree:
        if not (question := branch.question):
            return Subtree(
                answer, float(here.mean()), tuple(dict.fromkeys(names[scope] for scope in branch.candidates))
            )
        both = (
            subtree(branch.children[y], answer_words(question, y), here & (answers[question] == y))
            for y in (True, False)
        )
        return Subtree(answer, float(here.mean()), (), tuple(both))

    return subtree(root, "Authored cases", np.ones(2 * len(samples), bool))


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
