"""A learned case in the form of any other: a name, tests, a position and a function."""

import re
from dataclasses import replace
from typing import Any

import chess

from ..board.samples import to_board
from ..cases.case import Base, Case, Deferred, Evidence, Man
from ..cases.functions import Function, Setting
from ..cases.learned import NO_SOURCE, LearnedCases
from ..cases.older import ROW_UNIT, Forest, ManForest, parse_man_question
from ..codes import ADD
from ..components import TERMS
from ..components.pattern_keys import TREES
from ..components.piece_terms import MAN_UNIT
from ..errors import InputError, unknown
from ..scopes.conditions import conditions
from ..scopes.grammar import parse_questions, parse_test
from ..scopes.mirroring import words_for
from .words.titles import title_of


def _with_facts(name: str, facts: Any, evidence: Evidence, **fields: Any) -> Case:
    return Case(name, Deferred(1, lambda: [to_board(facts["position"])]), not facts["us"], learned=evidence, **fields)


def pattern_case(learned: LearnedCases, node: int) -> Case:
    pattern, facts = learned.pattern(node), learned.facts[node - TREES]
    title, us = title_of(pattern), not facts["us"]
    return _with_facts(
        pattern.name,
        facts,
        Evidence(node - TREES, int(facts["support"]), int(facts["games"])),
        when=tuple(map(parse_test, pattern.tests)),
        function=learned.function(node),
        title=words_for(us, title.text),
        note=words_for(us, title.note.text),
        origin="" if facts["source"] == NO_SOURCE else learned.sources[facts["source"]],
        board_squares=not us,
        replaces=pattern.name,
    )


def _older_case(forest: Forest, number: int) -> Case:
    facts, asked = forest.cases[number], parse_questions(forest.questions)
    path = conditions((asked[question], answer) for question, answer in forest.steps(number))
    row = forest.rows[facts["row"]].astype(float).round(2).tolist()
    settings = (Setting("us", ADD, range(n, n + 1), tuple(row[n])) for n in range(len(TERMS)) if any(row[n]))
    when = tuple(map(parse_test, [test for condition in path for test in condition.tests] or ["us.king"]))
    function = Function(tuple(settings), bonus=int(facts["bonus"]) / ROW_UNIT)
    return _with_facts(
        f"learned_{number}", facts, Evidence(number, int(facts["support"])), when=when, function=function
    )


def _older_man_case(men: ManForest, place: int, number: int) -> Case:
    facts, (kind, square) = men.cases[place], divmod(men.root_of(place), 64)
    path = conditions((parse_man_question(men.questions[question]), yes) for question, yes in men.steps(place))
    tests = tuple(parse_test(test, about_piece=True) for condition in path for test in condition.tests)
    man = Man(kind, chess.BB_SQUARES[square], tests, tuple(map(tuple, (men.weights[place] / MAN_UNIT).tolist())))
    name = f"{chess.piece_name(kind)}-{chess.square_name(square)}_{number}"
    return _with_facts(name, facts, Evidence(number, int(facts["support"])), when=(), man=man, replaces=men.mark(place))


def learned_case(base: Base, number: int) -> Case:
    """Build a learned case by its number. Its `replaces` names itself, as its copy's will."""
    if base.learned:
        return pattern_case(base.learned, TREES + number)
    assert base.older
    forest, men = base.older.forest, base.older.men
    place = number - len(forest.cases)
    return _older_man_case(men, place, number) if men and place >= 0 else _older_case(forest, number)


def supports(base: Base) -> list[int]:
    """List how many positions each learned case was fitted to."""
    if base.older:
        return [n for trees in (base.older.forest, base.older.men) if trees for n in trees.cases["support"].tolist()]
    return base.learned.facts["support"].tolist() if base.learned else []


def find_case(base: Base, name: str) -> Case:
    """A learned case goes by its name, or by its number. One of the older formats has its number in its name."""
    authored, number = {case.name: case for case in base.cases}, re.search(r"(?:^|_)([0-9]{1,9})$", name)
    if name in authored:
        return authored[name]
    if base.learned and (node := base.learned.named(name)) is not None:
        return pattern_case(base.learned, node)
    if number and (base.older or name == number[1]) and int(number[1]) < len(base.learned or base.older or ()):
        return learned_case(base, int(number[1]))
    raise InputError(f"{base.name}: {unknown('case', name, authored)}")


def switched_off(case: Case) -> Case:
    """A case that takes a learned one's place, and does nothing."""
    man = case.man and replace(case.man, weights=((0.0, 0.0),) * len(case.man.weights))
    return replace(case, function=Function(), man=man, learned=None)


def is_off(case: Case) -> bool:
    return bool(case.replaces) and not (case.learned or case.man or case.prefers) and case.function == Function()
