"""A learned case in the form of any other: a name, tests, a position and a function."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import chain, islice

import numpy as np

from ..cases.case import Base, Case, learned_from
from ..cases.learned import NO_SOURCE, LearnedCases
from ..cases.patterns import Pattern
from ..codes import TREES
from ..errors import InputError, unknown
from ..scopes.grammar import parse_test
from ..scopes.mirroring import words_for
from ..spelling import unmarked
from .words.structures import structures
from .words.titles import pattern_details, pattern_title, title_of

_MOST_SUGGESTED = 3
_ALIKE = 0.75  # by difflib's ratio, which lets a word have a slip or two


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


def learned_cases(base: Base, titles: Collection[str] = ()) -> Iterator[Case]:
    """Yield them, those that were fitted to most positions first. Putting one into words takes a while, so given
    `titles` that are `unmarked`, the trees' other cases are passed over."""
    converted = [case for case in base.cases if case.learned]
    yield from sorted(converted, key=lambda case: -case.learned.support if case.learned else 0)
    if learned := base.learned:
        order = np.argsort(-learned.facts["support"].astype(np.int64), kind="stable")
        for node in (TREES + order).tolist():
            if not titles or unmarked(_title(learned, node, learned.pattern(node))) in titles:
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


def _named_case(base: Base, name: str) -> Case | None:
    if found := next((case for case in base.cases if case.name == name), None):
        return found
    node = base.learned.named(name) if base.learned else None
    return learned_case(base.learned, node) if base.learned and node is not None else None


def titled_cases(base: Base, title: str) -> Iterator[Case]:
    """Yield the cases with a title that an explanation quotes, the most general first."""
    wanted = {unmarked(title), re.sub(r"^(white|black)s (?=.)", "", unmarked(title))} - {""}
    # Going through every learned case takes seconds, which a misspelt name should not have to wait for.
    may_be_learned = title[:1].isupper() or " " in title or any(unmarked(each.title) in wanted for each in structures())
    learned = learned_cases(base, wanted) if wanted and may_be_learned else ()
    cases = chain((case for case in base.cases if not case.learned), learned)
    return (case for case in cases if unmarked(case.title) in wanted)


def _titles_like(base: Base, text: str) -> list[str]:
    """List a few titles that have nearly those words, from the authored cases and the structures that players name."""
    words, authored = unmarked(text[:100]).split(), [case.title for case in base.cases if not case.learned]
    titles = dict.fromkeys([*authored, *(each.title for each in structures() if base.learned)])

    def hits(title: str) -> int:
        return sum(bool(get_close_matches(word, unmarked(title).split(), 1, _ALIKE)) for word in words)

    needed = max(1, len(words) / 2, *map(hits, titles))
    return sorted((title for title in titles if hits(title) >= needed), key=len)[:_MOST_SUGGESTED]


def _unknown_case(base: Base, text: str) -> InputError:
    said = unknown("case", text, [case.name for case in base.cases if not case.learned])
    if like := [case for title in _titles_like(base, text) for case in islice(titled_cases(base, title), 1)]:
        said += "." * (said[-1] != "?") + " Give the name of a case with such a title: "
        said += ", ".join(f"{case.name} ({case.title})" for case in like)
    return InputError(f"{base.name}: {said}")


def find_case(base: Base, name: str) -> Case:
    if found := _named_case(base, name):
        return found
    raise _unknown_case(base, name)


def named_or_titled(base: Base, text: str) -> Iterator[Case]:
    """Yield the case of that name, or else all those with that title. There is at least one."""
    if found := _named_case(base, text):
        yield found
        return
    cases = titled_cases(base, text)
    if not (found := next(cases, None)):
        raise _unknown_case(base, text)
    yield from chain([found], cases)


def original_of(base: Base, copy: Case) -> Case | None:
    node = base.learned.named(copy.replaces) if base.learned and not (copy.learned or copy.man) else None
    return learned_case(base.learned, node) if base.learned and node is not None else None


def stand_ins(base: Base, original: Case) -> list[Case]:
    """Find the authored cases that take a learned one's place, or only switch it off."""
    if not (original.learned and original.replaces):
        return []
    return [case for case in base.cases if not case.learned and case.replaces == original.replaces]
