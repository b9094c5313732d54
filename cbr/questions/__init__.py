"""The questions that the nodes of the index ask.

Each is declared once, in the module of its subject, and induction and the file formats find it through `QUESTIONS`.
Learned files store a question's name and its answers, so neither may ever change its meaning.
"""

from ..errors import InputError
from ..native import in_turn
from ..scopes.grammar import AtLeast, parse_test
from .question import QUESTIONS, SUBJECTS, Question, yes_or_no

# Where a pattern has several subjects, it is named and described in this order.
from . import pawns, kings, passed_pawns, material, counts  # isort: skip

fill_readings = in_turn([subject.store for subject in SUBJECTS])
"""Given a view and its opponent, write every subject's reading into the view."""


def question_named(name: str) -> Question:
    """Find a declared question, or else read the name as a test that an author asked to have put first."""
    if name in QUESTIONS:
        return QUESTIONS[name]
    try:
        formula = parse_test(name).formula
    except InputError:
        formula = None
    if not (isinstance(formula, AtLeast) and formula.feature.slow and not formula.minus):
        raise InputError(
            f"it was learned with other questions: this Precedent has no {name[:100]!r}; "
            "use the version that learned it, or learn it again"
        )
    return yes_or_no(formula, name)


__all__ = ["QUESTIONS", "SUBJECTS", "counts", "fill_readings", "kings", "material", "passed_pawns", "pawns"]
