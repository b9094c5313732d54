"""Switching a learned case off, just where a case that `replaces` it holds.

The learned trees stay as they are. Instead one more case is applied, after all the others, which takes back what the
learned one did.
"""

from collections import defaultdict
from dataclasses import replace

from ..cases.case import Base, Case
from ..cases.functions import Function
from ..codes import ADD, DIVIDE
from ..scopes.grammar import Test, any_of, formula_of, mirrored, parse_test


def _opposite(function: Function) -> Function:
    settings = (
        replace(each, amounts=(-each.amounts[0], -each.amounts[1]))
        if each.action == ADD
        else replace(each, action=DIVIDE)
        for each in function.settings
    )
    return Function(tuple(settings), scale=1 / function.scale, bonus=-function.bonus)


def cancelling_cases(base: Base) -> list[Case]:
    """A name that the base lacks has nothing to switch off."""
    cases, stand_ins = [], defaultdict[str, list[Case]](list)
    for case in (case for case in base.cases if case.replaces and not case.man):
        stand_ins[case.replaces].append(case)
    for name, copies in stand_ins.items():
        if not (found := base.learned and base.learned.find(name)):
            continue
        (learned, number), scopes = found, []
        for copy in copies:
            scope = formula_of(copy.when or ())
            scopes += [scope, mirrored(scope)] if copy.mirror else [scope]
        when = (*map(parse_test, learned.pattern(number).tests), Test(f"a case replaces {name}", any_of(scopes)))
        cases.append(Case(name, (), when=when, function=_opposite(learned.function(number))))
    return cases
