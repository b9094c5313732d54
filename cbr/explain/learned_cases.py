"""A learned case in the form of any other: a name, tests, a position and a function."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from anyascii import anyascii

from ..cases.case import Base, Case, learned_from
from ..cases.functions import Function
from ..cases.learned import NO_SOURCE, LearnedCases
from ..cases.patterns import Pattern
from ..codes import TREES
from ..errors import InputError, unknown
from ..scopes.grammar import parse_test
from ..scopes.mirroring import words_for
from .words.titles import pattern_details, pattern_title, title_of


def _title(learned: LearnedCases, node: int, pattern: Pattern) -> str:
    return words_for(not learned.facts["us"][node - TREES], pattern_title(pattern))


def learned_case(learned: LearnedCases, node: int) -> Case:
    """Its `replaces` names itself, as its copy's will."""
    pattern, facts = learned.pattern(node), learned.facts[node - TREES]
    us = not facts["us"]
    return learned_from(
        pattern.name,
        facts,
        node - TREES,
        int(facts["games"]),
        when=tuple(map(parse_test, pattern.tests)),
        function=learned.function(node),
        title=_title(learned, node, pattern),
        note=words_for(us, title_of(pattern.answers[0]).note.text),
        origin="" if facts["source"] == NO_SOURCE else learned.sources[facts["source"]],
        board_squares=not us,
        replaces=pattern.name,
    )


def _as_typed(title: str) -> str:
    return anyascii(title).casefold()


def learned_cases(base: Base, titles: Collection[str] = ()) -> Iterator[Case]:
    """Yield them, those that were fitted to most positions first. Putting one into words takes a while, so given
    `titles` in small ASCII letters, the trees' other cases are passed over."""
    converted = [case for case in base.cases if case.learned]
    yield from sorted(converted, key=lambda case: -case.learned.support if case.learned else 0)
    if learned := base.learned:
        order = np.argsort(-learned.facts["support"].astype(np.int64), kind="stable")
        for node in (TREES + order).tolist():
            if not titles or _as_typed(_title(learned, node, learned.pattern(node))) in titles:
                yield learned_case(learned, node)


def is_a_pattern(case: Case) -> bool:
    """Tell a case of the learned trees from an authored one, and from one that an early version learned."""
    return bool(case.learned) and not (case.man or case.function.table)


def listed_title(base: Base, case: Case) -> str:
    """Give a learned case's title as if we were White, and then what tells it from others of that title."""
    title = words_for(case.side, case.title)
    if not (base.learned and case.learned and is_a_pattern(case)):
        return title
    details = pattern_details(base.learned.pattern(TREES + case.learned.number))
    return details if title.lower() in details.lower() else f"{title}. {details}" if details else title


def find_case(base: Base, name: str) -> Case:
    if found := next((case for case in base.cases if case.name == name), None):
        return found
    if base.learned and (node := base.learned.named(name)) is not None:
        return learned_case(base.learned, node)
    raise InputError(f"{base.name}: {unknown('case', name, [case.name for case in base.cases if not case.learned])}")


def titled_case(base: Base, title: str) -> Case | None:
    """Find the most general case with the title that an explanation quotes."""
    wanted = {_as_typed(title), re.sub(r"^(white|black)'s (?=.)", "", _as_typed(title))}
    # Going through every learned case takes seconds, which a misspelt name should not have to wait for.
    learned = learned_cases(base, wanted) if title[:1].isupper() or " " in title else ()
    cases = chain((case for case in base.cases if not case.learned), learned)
    return next((case for case in cases if title and _as_typed(case.title) in wanted), None)


def named_or_titled(base: Base, text: str) -> Case:
    try:
        return find_case(base, text)
    except InputError:
        if case := titled_case(base, text):
            return case
        raise


def switched_off(case: Case) -> Case:
    """A case that takes a learned one's place, and does nothing."""
    return replace(case, function=Function(), man=case.man and case.man.weightless(), learned=None)


def is_off(case: Case) -> bool:
    return bool(case.replaces) and not (case.learned or case.man or case.prefers) and case.function == Function()
