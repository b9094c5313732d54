"""Reading learned formats 1 to 3 as ordinary cases.

Those formats hold binary trees, whose leaves are the cases. The answers on the way to a leaf become its tests. A case
about the whole board adds a row of weights. In format 1 a row gives every weight, and in the others it combines a
shared basis. Format 3 also has a tree for each kind of piece on each square, whose cases weigh that piece's own terms.
"""

import functools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

import chess
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from ....cbr.board.samples import SAMPLE, are_playable
from ....cbr.cases.case import Case, Man, learned_from
from ....cbr.cases.functions import Function, WeightTable
from ....cbr.components import TERMS
from ....cbr.components.piece_terms import PAWN_TERMS, PIECE_TERM_COUNT, PIECE_TERMS, PIECE_UNIT
from ....cbr.errors import InputError
from ....cbr.scopes.conditions import conditions
from ....cbr.scopes.grammar import AtLeast, Test, parse_test
from ..learned_members import About, Members

_MAX_ROWS, _MAX_TREES, _MAX_CASES, _MAX_QUESTIONS, _MAX_DEPTH = 4096, 32, 500_000, 1000, 64
_FAMILIES, _BASIS_SIZE = 4, 14  # each run of components has basis vectors of its own
_BASIS_UNIT = 76_800  # of these make a centipawn, in the product of a basis weight and a coefficient
_ROW_UNIT = 25  # of these make a centipawn in a bonus, or in a row of format 1
_FACTS = [("support", "<u4"), ("us", "u1"), ("position", SAMPLE)]
_CASE, _PIECE_CASE = np.dtype([("row", "<u2"), ("bonus", "<i2"), *_FACTS]), np.dtype([("worth", "<i2"), *_FACTS])
# A leaf's question is -1, and its `next` is its case. Otherwise `next` is the node for no, which that for yes follows.
_NODE = np.dtype([("question", "<i2"), ("next", "<u4")])

_Steps = tuple[tuple[str, bool], ...]  # questions, each with its answer


class AboutTrees(About):
    questions: tuple[str, ...]
    trees: Annotated[int, Meta(ge=1, le=_MAX_TREES)]
    families: list[Annotated[int, Meta(ge=0, lt=_FAMILIES)]] = []  # by term, from format 2
    man_terms: dict[str, tuple[str, ...]] = {}  # from format 3
    man_questions: tuple[str, ...] = ()


def _leaves(nodes: NDArray[Any], trees: int, questions: Sequence[str], cases: NDArray[Any]) -> list[tuple[int, _Steps]]:
    """Give each case's tree, and the steps that lead to it. The first nodes are the roots."""
    if len(cases) > _MAX_CASES or len(questions) > _MAX_QUESTIONS:
        raise InputError(f"past the limit of {_MAX_CASES:,} cases or {_MAX_QUESTIONS:,} questions")
    if len(nodes) != 2 * len(cases) - trees or (cases["us"] > 1).any() or not are_playable(cases["position"]):
        raise ValueError("the learned trees do not fit their cases")
    reached, leaves = dict[int, tuple[int, _Steps]]({tree: (tree, ()) for tree in range(trees)}), {}
    for node, (question, link) in enumerate(nodes.tolist()):
        tree, steps = reached.pop(node)
        if question == -1:
            leaves[link] = tree, steps
        elif 0 <= question < len(questions) and len(steps) < _MAX_DEPTH:
            reached |= {link + yes: (tree, (*steps, (questions[question], yes))) for yes in (False, True)}
    return [leaves[case] for case in range(len(cases))]


@functools.lru_cache(maxsize=4 * _MAX_QUESTIONS)
def _test(question: str, answer: bool, about_piece: bool) -> Test:
    asked = parse_test(question, about_piece).formula
    if not isinstance(asked, AtLeast):
        raise InputError(f"a learned tree cannot ask {question[:100]!r}")
    return parse_test(conditions([(asked, answer)])[0].tests[0], about_piece)


def _rows(members: Members, about: AboutTrees, terms: list[int]) -> list[NDArray[np.float32]]:
    plain = about.format == 1
    stored = members.array("rows", "<i2", *((len(terms), 2) if plain else (_FAMILIES, _BASIS_SIZE)))
    if len(stored) > _MAX_ROWS:
        raise InputError(f"past the limit of {_MAX_ROWS:,} rows")
    rows = np.zeros((len(stored), len(TERMS), 2), np.float32)
    if plain:
        rows[:, terms] = stored / _ROW_UNIT
        return list(rows)
    basis, families = members.array("themes", "<i2", _BASIS_SIZE, length=len(terms)), about.families
    if len(families) != len(terms):
        raise ValueError("its families have the wrong form")
    for family in range(_FAMILIES):
        own = np.equal(families, family)
        rows[:, np.array(terms)[own]] = (stored[:, family] @ (basis[own].T / _BASIS_UNIT))[:, :, None]
    return list(rows)


def _about_the_board(members: Members, about: AboutTrees, terms: list[int]) -> Iterator[Case]:
    cases, rows = members.array("cases", _CASE), _rows(members, about, terms)
    if (cases["row"] >= len(rows)).any():
        raise ValueError("a case names a row that is not there")
    for number, (_, steps) in enumerate(_leaves(members.array("nodes", _NODE), about.trees, about.questions, cases)):
        facts, when = cases[number], tuple(_test(*step, False) for step in steps) or (parse_test("us.king"),)
        function = Function(table=WeightTable(rows[facts["row"]], int(facts["bonus"]) / _ROW_UNIT))
        yield learned_from(f"learned_{number}", facts, number, when=when, function=function)


def _about_pieces(members: Members, about: AboutTrees, first: int) -> Iterator[Case]:
    if about.man_terms != {"pawn": tuple(PAWN_TERMS), "piece": tuple(PIECE_TERMS)}:
        raise InputError("it was learned with other terms for one piece than this Precedent has")
    cases, roots = members.array("man_cases", _PIECE_CASE), members.array("man_roots", "<i2").tolist()
    weights = members.array("man_weights", "<i2", PIECE_TERM_COUNT, 2, length=len(cases)) / PIECE_UNIT
    if len(set(roots)) < len(roots) or not all(root // 64 in chess.PIECE_TYPES for root in roots):
        raise ValueError("its trees are not each about one piece on one square")
    leaves = _leaves(members.array("man_nodes", _NODE), len(roots), about.man_questions, cases)
    for place, (tree, steps) in enumerate(leaves):
        (kind, square), tests = divmod(roots[tree], 64), tuple(_test(*step, True) for step in steps)
        man = Man(kind, chess.BB_SQUARES[square], tests, tuple(map(tuple, weights[place].tolist())))
        name = f"{chess.piece_name(kind)}-{chess.square_name(square)}_{first + place}"
        # A copy holds this in its `replaces`.
        mark = f"{place}:{zlib.crc32(repr((roots[tree], list(steps))).encode()):08x}"
        yield learned_from(name, cases[place], first + place, when=(), man=man, replaces=mark)


def read_as_cases(members: Members, about: AboutTrees, terms: list[int]) -> tuple[Case, ...]:
    cases = tuple(_about_the_board(members, about, terms))
    return (*cases, *_about_pieces(members, about, len(cases))) if about.format == 3 else cases


def giving_way(converted: Sequence[Case], authored: Sequence[Case]) -> Iterator[Case]:
    """Keep each converted case about one piece out of the positions in which a copy of it holds.

    A mark that finds nothing is that of a case since merged or numbered afresh, so its copy stands for whichever case
    the piece now has.
    """
    marks = {case.replaces for case in converted}
    copies = [(case.man, case.replaces) for case in authored if case.man and case.replaces]
    for case in converted:
        for copy, mark in copies:
            is_meant = mark == case.replaces or mark not in marks
            if (man := case.man) and is_meant and man.kind == copy.kind and man.squares & copy.squares:
                scope = " and ".join(f"({test.text})" for test in copy.tests) or "us.king"
                case = replace(case, man=replace(man, tests=(*man.tests, parse_test(f"not ({scope})", True))))
        yield case
