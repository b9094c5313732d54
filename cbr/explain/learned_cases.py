"""A learned case in the form of any other: a name, tests, a position and a function."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..cases.case import Base, Case, learned_from
from ..cases.contacts import Contact
from ..cases.facts import NO_SOURCE
from ..cases.functions import Function
from ..cases.learned import LearnedCases
from ..cases.patterns import Pattern
from ..codes import TREES
from ..errors import InputError, unknown
from ..scopes.grammar import parse_test
from ..scopes.mirroring import words_for
from .words.contacts import contact_words
from .words.titles import pattern_details, pattern_title, title_of


def _title(learned: LearnedCases, node: int, pattern: Pattern) -> str:
    return words_for(not learned.facts["us"][node - TREES], pattern_title(pattern))


def _case(
    learned: LearnedCases, pattern: Pattern | Contact, facts: Any, number: int, function: Function, title: str
) -> Case:
    """Its `replaces` names itself, as its copy's will."""
    return learned_from(
        pattern.name,
        facts,
        number,
        int(facts["games"]),
        when=tuple(map(parse_test, pattern.tests)),
        function=function,
        title=title,
        origin="" if facts["source"] == NO_SOURCE else learned.sources[facts["source"]],
        board_squares=bool(facts["us"]),
        replaces=pattern.name,
    )


def learned_case(learned: LearnedCases, node: int) -> Case:
    pattern, facts = learned.pattern(node), learned.facts[node - TREES]
    case = _case(learned, pattern, facts, node - TREES, learned.function(node), _title(learned, node, pattern))
    return replace(case, note=words_for(case.side, title_of(pattern.answers[0]).note.text))


def contact_case(learned: LearnedCases, number: int) -> Case:
    """Such cases are numbered after those of the trees."""
    contact, facts = learned.contacts.pattern(number), learned.contacts.facts[number]
    return _case(
        learned,
        contact,
        facts,
        len(learned) + number,
        learned.contacts.function(number),
        contact_words(contact, not facts["us"]),
    )


def learned_cases(base: Base, titles: Collection[str] = ()) -> Iterator[Case]:
    """Yield them, the patterns and then the contacts, each with the best supported first. Putting one into words takes
    a while, so given `titles` in small letters, only patterns with those titles are yielded."""
    converted = [case for case in base.cases if case.learned]
    yield from sorted(converted, key=lambda case: -case.learned.support if case.learned else 0)
    if learned := base.learned:
        order = np.argsort(-learned.facts["support"].astype(np.int64), kind="stable")
        for node in (TREES + order).tolist():
            if not titles or _title(learned, node, learned.pattern(node)).casefold() in titles:
                yield learned_case(learned, node)
        if not titles:
            order = np.argsort(-learned.contacts.facts["support"].astype(np.int64), kind="stable")
            yield from (contact_case(learned, number) for number in order.tolist())


def is_a_pattern(base: Base, case: Case) -> bool:
    """Tell a case of the learned trees from an authored one, a contact, and one that an early version learned."""
    return bool(base.learned and case.learned and case.learned.number < len(base.learned))


def listed_title(base: Base, case: Case) -> str:
    """Give a learned case's title as if we were White, and then what tells it from others of that title."""
    title = words_for(case.side, case.title)
    if not (base.learned and case.learned and is_a_pattern(base, case)):
        return title
    details = pattern_details(base.learned.pattern(TREES + case.learned.number))
    return details if title.lower() in details.lower() else f"{title}. {details}" if details else title


def find_case(base: Base, name: str) -> Case:
    if found := next((case for case in base.cases if case.name == name), None):
        return found
    if base.learned and (place := base.learned.find(name)):
        return (learned_case if place[0] is base.learned else contact_case)(base.learned, place[1])
    raise InputError(f"{base.name}: {unknown('case', name, [case.name for case in base.cases if not case.learned])}")


def titled_case(base: Base, title: str) -> Case | None:
    """Find the most general case with the title that an explanation quotes."""
    wanted = {title.casefold(), re.sub(r"^(white|black)'s (?=.)", "", title.casefold())}
    # Going through every learned case takes seconds, which a misspelt name should not have to wait for.
    learned = learned_cases(base, wanted) if title[:1].isupper() or " " in title else ()
    cases = chain((case for case in base.cases if not case.learned), learned)
    return next((case for case in cases if title and case.title.casefold() in wanted), None)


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
