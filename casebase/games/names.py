"""The one rule for players' names: which spellings are one person, and whom a user means."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches
from typing import NamedTuple

from anyascii import anyascii

from ...cbr.errors import InputError
from ...cbr.spelling import UNTYPED, unmarked
from ..formats.safe_text import harmless

_MOST_LISTED = 30
# Rating lists write these letters out, where others leave their marks off.
_WRITTEN_OUT = str.maketrans({"\u00e4": "ae", "\u00f6": "oe", "\u00fc": "ue", "\u00f8": "oe", "\u00e5": "aa"})


def surname(name: str) -> str:
    """Return the surname, or the whole name if no comma says which part that is."""
    return name.partition(",")[0].strip()


def _as_written(name: str) -> str:
    return unicodedata.normalize("NFC", harmless(name)).casefold()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _key(text: str) -> str:
    """The words in any order. An account's name is one word, in which every sign counts."""
    return " ".join(sorted(_words(text))) if re.search(r"[ ,]", text) else text


class Name(NamedTuple):
    keys: frozenset[str]  # two spellings with one in common are one person's
    shortened: tuple[frozenset[str], ...]  # the keys with only an initial, and with only the surname
    surname: str  # empty unless a comma marks it
    written: frozenset[str]  # its words
    unmarked: frozenset[str]
    loose: frozenset[str]  # its words in every spelling, and in Latin letters


@functools.lru_cache(maxsize=1 << 16)
def read_name(name: str) -> Name:
    written = _as_written(name)
    plain, long = unmarked(written), unmarked(written.translate(_WRITTEN_OUT))
    parts = [text.partition(",") for text in (plain, long)]
    shortened = (frozenset(_key(f"{last}{comma}{first.strip()[:n]}") for last, comma, first in parts) for n in (1, 0))
    return Name(
        frozenset(map(_key, (plain, long))),
        tuple(shortened),
        _key(f"{parts[0][0]},") if parts[0][1] else "",
        frozenset(_words(written)),
        frozenset(_words(plain)),
        frozenset(_words(f"{plain} {long} {anyascii(plain).lower().translate(UNTYPED)}")),
    )


def could_mean(asked: str, name: str) -> bool:
    """True of every name that `spellings_of` might give, so that other players' games need not be kept."""
    ours, theirs = read_name(asked), read_name(name)
    return bool(ours.keys & theirs.keys or ours.loose & theirs.loose)


def _same_person(one: Name, other: Name) -> bool:
    """`Li, Wang` and `Wang, Li` are two people, though either may be written `Wang Li`."""
    turned = one.surname and other.surname and not one.shortened[1] & other.shortened[1]
    return bool(one.keys & other.keys) and not turned


def spellings_of(asked: str, names: Counter[str]) -> set[str]:
    """The spellings of the one player who is meant, among `names` with their numbers of games.

    The closest kind of match wins. `Tal, M` and `Tal, Mihail` could be two people, so they are kept apart.
    """
    ours, near = read_name(asked), {name: read_name(name) for name in names if could_mean(asked, name)}
    matches: list[Callable[[str, Name], object]] = [
        lambda text, _: _as_written(text) == _as_written(asked),
        lambda _, name: _same_person(ours, name),
        lambda _, name: ours.written and ours.written <= name.written,
        lambda _, name: ours.unmarked and ours.unmarked <= name.unmarked,
        lambda _, name: ours.unmarked and ours.unmarked <= name.loose,
    ]
    found = next(filter(None, ({text for text, name in near.items() if match(text, name)} for match in matches)), set())
    if found:
        chief = near[max(found, key=lambda text: (bool(near[text].surname), len(near[text].keys), text))]
        own = {text for text, name in near.items() if _same_person(chief, name)}
        if found <= own:
            # A spelling without a comma may fit two people, and then stands only for itself.
            surnames = [name for text, name in near.items() if text in own and name.surname]
            return own if all(_same_person(surnames[0], name) for name in surnames) else found
    choices = [f"{harmless(name)!r} ({count})" for name, count in names.most_common() if name in found or not found]
    listed = ", ".join(choices[:_MOST_LISTED])
    listed += f", and {len(choices) - _MOST_LISTED:,} more" if len(choices) > _MOST_LISTED else ""
    if found:
        raise InputError(f"{asked[:100]!r} could be any of {listed}")
    known = {surname(harmless(name)) for name, _ in names.most_common(10_000)}
    guess = "".join(f"; did you mean {name}?" for name in get_close_matches(surname(asked[:100]), known, n=1))
    raise InputError(f"{asked[:100]!r} is not among the players, who are {listed}{guess}")
