"""Tracing retrieval in one position: the questions that led to each case, and the tests that a case fails."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import chess

from ..board.samples import from_boards
from ..cases.case import Case
from ..evaluator import Evaluator, Match
from ..index.authored_trees import AuthoredIndex, ChildNumbers
from ..index.compile_base import scope_of
from ..index.measuring import measure_boards
from ..questions.question import Answer
from ..scopes.conditions import feature_text
from ..scopes.grammar import AllOf, Formula, Test, conjuncts, features_in, holds, mirrored
from ..scopes.mirroring import words_for
from .explanation import Breakdown
from .words.conditions import formula_words
from .words.questions import question_words, reply_words


def _asked(answer: Answer) -> str:
    return f"{question_words(answer.question)} {reply_words(answer).capitalize()}."


def _authored_steps(index: AuthoredIndex, numbers: ChildNumbers, match: Match) -> Iterator[str]:
    if match.scope is None:
        yield "Which piece is it, and on which square? Its own tests were then run."
        return
    view = int(not match.us)
    for demand in (branch.demand for tree in index.all_trees for branch in tree.route(numbers, view)):
        if demand and demand.users >> match.scope & 1:
            yield _asked(demand.question.answer(demand.question.answers[numbers[demand][view]]))
    if left := [part for part, scopes in index.tests_left.items() if match.scope in scopes]:
        yield f"It was tested, and passed: {formula_words(AllOf(tuple(left)))}."


def routes_to(
    evaluator: Evaluator, board: chess.Board, found: Breakdown
) -> Iterator[tuple[str, chess.Color, list[str]]]:
    """Yield each case retrieved, the side that is `us`, and the questions that led to it, each with its answer."""
    if found.matches and evaluator.retrieval == "tree":
        numbers = evaluator.index.numbers_in(from_boards([board]))
        for match in found.matches:
            steps = _authored_steps(evaluator.index, numbers, match)
            yield match.case.name, match.us, [words_for(match.us, step) for step in steps]
    for path in found.paths:
        yield path.pattern.name, path.us, [words_for(path.us, _asked(path.learned.answer(node))) for node in path.nodes]


@dataclass(frozen=True)
class Miss:
    """One way in which a case might have held. It did if nothing failed."""

    us: chess.Color
    mirrored: bool
    failed: list[tuple[Test, Formula, dict[str, int]]]  # each with its formula for this wing, and its features' values


def misses(case: Case, board: chess.Board) -> list[Miss]:
    """The nearest miss comes first."""
    found = []
    for us, wing in product(chess.COLORS, range(1 + case.mirror)):
        features, failed = list(dict.fromkeys(features_in(scope_of(case, bool(wing))))), []
        values = dict(zip(features, measure_boards([(board, us)], features)[0].tolist(), strict=True))
        for test in case.when or ():
            formula = mirrored(test.formula) if wing else test.formula
            if parts := [part for part in conjuncts(formula) if not holds(part, values.__getitem__)]:
                seen = {feature_text(f): values[f] for part in parts for f in features_in(part)}
                failed.append((test, formula, seen))
        found.append(Miss(us, bool(wing), failed))
    return sorted(found, key=lambda miss: len(miss.failed))
