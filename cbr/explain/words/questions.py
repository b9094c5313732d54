"""The questions of the index, and their answers, in a chess player's words."""

import re

import chess

from ...index.demands import RankAnswer
from ...questions.kings import KingAnswer
from ...questions.material import MaterialAnswer
from ...questions.pawns import PawnsAnswer
from ...questions.question import Answer, Question
from ...scopes.grammar import formula_of, parse_test
from .armies import material_reply
from .conditions import amount_words, formula_words, quantity_words
from .material import squares_words


def statement_words(answer: Answer) -> str:
    """Say what an answer means, without its question."""
    return formula_words(formula_of(map(parse_test, answer.tests())))


def question_words(question: Question) -> str:
    """A question that was not declared asks for the value of a feature that some case tests."""
    if question.words:
        return question.words
    if len(question.answers) == 2:
        return f"Is it true that {statement_words(question.answer(question.answers[1]))}?"
    quantity = quantity_words(question.feature)
    if question.minus:
        return f"What is {quantity}, less {quantity_words(question.minus)}?"
    if owned := re.fullmatch("the number of (our|their) (.*)", quantity):
        return f"How many {owned[2]} do {'we' if owned[1] == 'our' else 'they'} have?"
    return f"What is {quantity}?"


def _on(squares: int) -> str:
    return f"on {squares_words(chess.SquareSet(squares))}" if squares else "none"


def reply_words(answer: Answer) -> str:
    """Give an answer briefly, as one would straight after its question."""
    question, answers = answer.question, answer.question.answers
    if isinstance(answer, RankAnswer):
        return _on(answer.value)
    if isinstance(answer, MaterialAnswer):
        return material_reply(answer)
    if isinstance(answer, PawnsAnswer):
        words = [f"king on {chess.square_name(answer.king)}"] if isinstance(answer, KingAnswer) else []
        for side, pawns, has_b_pawn in zip(("our", "their"), answer.pawns, answer.b_pawns or (True, True), strict=True):
            if pawns:
                words.append(f"{side} pawns {_on(pawns.squares)}" if pawns.squares else f"none of {side} pawns")
                words[-1] += "" if has_b_pawn else ", with no b-pawn"
        return "; ".join(words)
    if question.words:
        return statement_words(answer)
    if len(answers) == 2:
        return ("no", "yes")[answers.index(answer.value)]
    is_least = answer.value == answers[0] and (question.minus or answer.value > 0)
    return amount_words(None if is_least else answer.value, None if answer.value == answers[-1] else answer.value)
