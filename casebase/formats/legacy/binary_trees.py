"""Reading learned formats 1 to 3. In the first a row gives every weight; in the others it combines a shared basis."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from ....cbr.cases.older import CASE, MAN_CASE, NODE, ROW_UNIT, Forest, ManForest, OlderCases, parse_man_question
from ....cbr.components import TERMS
from ....cbr.components.piece_terms import MAN_TERMS, PAWN_TERMS, PIECE_TERMS
from ....cbr.errors import InputError
from ....cbr.scopes.grammar import AtLeast, parse_test
from ..learned_members import About, Members

_MAX_ROWS, _MAX_TREES, _MAX_CASES, _MAX_QUESTIONS = 4096, 32, 500_000, 1000
_FAMILIES, _BASIS_SIZE = 4, 14  # each run of components has basis vectors of its own
_BASIS_UNIT = 76_800  # of these make a centipawn, in the product of a basis weight and a coefficient


class AboutTrees(About):
    questions: tuple[str, ...]
    trees: Annotated[int, Meta(le=_MAX_TREES)]
    families: list[Annotated[int, Meta(ge=0, lt=_FAMILIES)]] = []  # by term, from format 2
    man_terms: dict[str, tuple[str, ...]] = {}  # from format 3
    man_questions: tuple[str, ...] = ()


def _rows(members: Members, about: AboutTrees, terms: list[int]) -> NDArray[np.float32]:
    plain = about.format == 1
    stored = members.array("rows", "<i2", *((len(terms), 2) if plain else (_FAMILIES, _BASIS_SIZE)))
    if len(stored) > _MAX_ROWS:
        raise InputError(f"past the limit of {_MAX_ROWS:,} rows")
    rows = np.zeros((len(stored), len(TERMS), 2), np.float32)
    if plain:
        rows[:, terms] = stored / ROW_UNIT
        return rows
    basis, families = members.array("themes", "<i2", _BASIS_SIZE, length=len(terms)), about.families
    if len(families) != len(terms):
        raise ValueError("its families have the wrong form")
    for family in range(_FAMILIES):
        own = np.equal(families, family)
        rows[:, np.array(terms)[own]] = (stored[:, family] @ (basis[own].T / _BASIS_UNIT))[:, :, None]
    return rows


def _men(members: Members, about: AboutTrees) -> ManForest:
    if about.man_terms != {"pawn": tuple(PAWN_TERMS), "piece": tuple(PIECE_TERMS)}:
        raise InputError("it was learned with other terms for one piece than this Precedent has")
    questions, cases = about.man_questions, members.array("man_cases", MAN_CASE)
    if len(cases) > _MAX_CASES or len(questions) > _MAX_QUESTIONS:
        raise InputError(f"past the limit of {_MAX_CASES:,} cases or {_MAX_QUESTIONS:,} questions")
    roots, weights = members.array("man_roots", "<i2"), members.array("man_weights", "<i2", MAN_TERMS, 2)
    men = ManForest(questions, members.array("man_nodes", NODE), len(roots), cases, roots, weights)
    men.check()
    for text in questions:
        parse_man_question(text)
    return men


def read_older(members: Members, about: AboutTrees, terms: list[int]) -> OlderCases:
    questions, trees, cases = about.questions, about.trees, members.array("cases", CASE)
    if len(cases) > _MAX_CASES:
        raise ValueError("a number is out of range")
    if strange := [text for text in questions if not isinstance(parse_test(text).formula, AtLeast)]:
        raise InputError(f"a learned tree cannot ask {strange[0][:100]!r}")
    forest = Forest(questions, members.array("nodes", NODE), trees, cases, _rows(members, about, terms))
    forest.check()
    return OlderCases(forest, _men(members, about) if about.format == 3 else None)
