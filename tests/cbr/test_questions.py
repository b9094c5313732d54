"""Each declared question: what it reads, its tests, its names and its words all say the same."""

import random

import chess
import numpy as np
import pytest
from precedent.casebase.editing.drafting import require_name
from precedent.casebase.ordinary import ordinary_samples
from precedent.cbr.board.legality import read_position
from precedent.cbr.board.samples import from_boards
from precedent.cbr.cases.patterns import Pattern
from precedent.cbr.explain.words.questions import reply_words
from precedent.cbr.explain.words.titles import pattern_title, title_of
from precedent.cbr.index.measuring import answer_samples, passing_each
from precedent.cbr.questions import QUESTIONS, question_named
from precedent.cbr.scopes.grammar import formula_of, parse_test
from support import ISOLANI, random_game

CARLSBAD = "r1bqrnk1/pp2bppp/2p2n2/3p2B1/3P4/2NBPN2/PPQ2PPP/R4RK1 w - - 0 11"
ODD = [board.copy(stack=False) for seed in range(3) for board in random_game(seed)]
ODD += map(chess.Board, ("6k1/5ppp/8/8/8/8/QQQQ4/QQQQQ1K1 b", "6k1/5ppp/8/8/8/NNNNN3/NNNNN3/QRRBB1K1 b"))


def answers_in(position):
    """White's and Black's, by the question's name."""
    rows = answer_samples(from_boards([read_position(position)]), list(QUESTIONS.values())).tolist()
    return [{q.name: q.answer(value) for q, value in zip(QUESTIONS.values(), row, strict=True)} for row in rows]


@pytest.mark.parametrize("name", [*QUESTIONS, "us.pawns@d4,e5 >= 1"])
def test_an_answers_tests_hold_just_where_it_is_given_and_its_name_is_its_own(name):
    question, samples = question_named(name), np.concatenate([ordinary_samples()[:800], from_boards(ODD)])
    given = answer_samples(samples, [question])[:, 0]
    answers = [question.answer(value) for value in np.unique(given).tolist()]
    assert len({require_name(each.name) for each in answers}) == len(answers) > 1
    assert all(title_of(each).text and reply_words(each) for each in answers)
    answers = random.Random(0).sample(answers, min(len(answers), 100))
    formulas = [formula_of(map(parse_test, each.tests())) for each in answers]
    held = passing_each(formulas, samples)
    for answer, formula in zip(answers, formulas, strict=True):
        assert np.array_equal(held[formula].ravel(), given == answer.value), answer.name


@pytest.mark.parametrize(
    ("position", "title"),
    [
        (CARLSBAD, "Carlsbad structure"),
        (ISOLANI, "Isolated queen's pawn"),
        ("1. e4 e6 2. d4 d5 3. e5", "French chain"),
        ("1. e4 c5 2. Nf3 Nc6 3. d4 cxd4 4. Nxd4 g6 5. c4 d6", "Maróczy bind"),
        ("r2q1rk1/pb1nbppp/1p2pn2/8/2PP4/3B1N2/PB1N1PPP/R2Q1RK1 w", "Hanging pawns"),
        ("1. g3 d5 2. Bg2 e5 3. Nf3 Nc6 4. O-O", "Fianchetto"),
        ("8/5pk1/4b1p1/7p/7P/4B1P1/P4PK1/8 w", "Opposite bishops"),
    ],
)
def test_a_known_pattern_has_its_usual_title_with_either_colour(position, title):
    for answers in answers_in(position):
        assert title in {title_of(each).text for each in answers.values()}


def test_a_pattern_depends_on_its_answers_and_not_on_their_order():
    answers = answers_in(CARLSBAD)[0]
    routes = (("their-king", "centre-de", "centre-cde"), ("c-file", "centre-cde"), ("centre-cde", "their-king"))
    one, narrower, other = (Pattern.of([answers[name] for name in route]) for route in routes)
    assert one == other != narrower and one.name == "centre-cde_d4e3_c6d5+their-king_g8"
    assert pattern_title(one) == "Carlsbad structure. King on g8 (theirs)"
