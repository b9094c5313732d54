"""Switching a learned case off, just where a case that `replaces` it holds.

The learned trees stay as they are. Instead one more case is applied, after all the others, which takes back what the
learned one did. It is taken back once for each copy that holds, so that each copy adds only what its author changed.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ..cases.case import Base, Case
from ..cases.functions import Function
from ..codes import ADD, DIVIDE
from ..scopes.grammar import Not, Test, any_of, formula_of, mirrored, parse_test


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


def _any_holds(cases: list[Case], expected: bool = True) -> Test:
    """The index tells tests apart by their text, so this one names its cases."""
    scopes = [(formula_of(case.when or ()), case.mirror) for case in cases]
    formula = any_of([wing for scope, mirror in scopes for wing in ([scope, mirrored(scope)] if mirror else [scope])])
    names = ", ".join(case.name for case in cases)
    return Test(f"one of {names} holds", formula) if expected else Test(f"none of {names} holds", Not(formula))


def _cancelled_where(stand_ins: list[Case]) -> Iterator[list[Test]]:
    """A case that only switches the original off has nothing to take back where a copy has done so already."""
    copies = [case for case in stand_ins if case.function != Function()]
    yield from ([_any_holds([copy])] for copy in copies)
    if switches := [case for case in stand_ins if case.function == Function()]:
        yield [_any_holds(switches), *(_any_holds([copy], expected=False) for copy in copies)]


def cancelling_cases(base: Base) -> list[Case]:
    cases = []
    for node, stand_ins in replaced_nodes(base).items():
        assert base.learned
        pattern, opposite = base.learned.pattern(node), _opposite(base.learned.function(node))
        for tests in _cancelled_where(stand_ins):
            cases.append(Case(pattern.name, (), when=(*map(parse_test, pattern.tests), *tests), function=opposite))
    return cases
