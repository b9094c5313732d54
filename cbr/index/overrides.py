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


def replaced_nodes(base: Base) -> dict[int, list[Case]]:
    """Find the cases that stand in for each learned case. A name that the base lacks has nothing to switch off."""
    found = defaultdict[int, list[Case]](list)
    for case in (case for case in base.cases if case.replaces and not case.man):
        if base.learned and (node := base.learned.named(case.replaces)) is not None:
            found[node].append(case)
    return dict(found)


def cancelling_cases(base: Base) -> list[Case]:
    cases = []
    for node, copies in replaced_nodes(base).items():
        assert base.learned
        pattern, scopes = base.learned.pattern(node), []
        for copy in copies:
            scope = formula_of(copy.when or ())
            scopes += [scope, mirrored(scope)] if copy.mirror else [scope]
        when = (*map(parse_test, pattern.tests), Test(f"a case replaces {pattern.name}", any_of(scopes)))
        cases.append(Case(pattern.name, (), when=when, function=_opposite(base.learned.function(node))))
    return cases
