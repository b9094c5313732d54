"""Whoever edits a case names squares as on the board shown, whichever way its file names them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import tomlkit
import tomlkit.exceptions

from ...cbr.scopes.mirroring import turn_test, turn_words
from ..formats.document import plain
from .drafting import Draft
from .places import TURNED_KEYS


def new_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values for a new file, which must say so if it names squares as on the board of a case about Black."""
    ordered: dict[str, Any] = {}
    for key, value in values.items():
        ordered[key] = value
        if (key, value) == ("side", "black"):
            ordered["squares"] = values.get("squares", "board")
    return ordered


def _is_black(values: Mapping[str, Any]) -> bool:
    return plain(str(values.get("side"))) == "black"


def _differs(values: Mapping[str, Any], given: str) -> bool:
    return _is_black(values) and plain(str(values.get("squares", "white"))) != given


def turned_key(key: str) -> str:
    return turn_test(key) if "@" in key else turn_words(".".join(map(plain, key.split("."))))


def board_key(values: Mapping[str, Any], key: str) -> str:
    """A key from the file that has those values, with its squares named as on the board of the case's positions."""
    return turned_key(key) if _differs(values, "board") else key


def in_terms_of(text: str, draft: Draft) -> Draft:
    """A change to the file that holds `text`, with squares named as that file names them.

    The draft's `squares` is about the draft alone. Written to the file, it would move every square already there.
    """
    values = dict(draft.values)
    given = values.pop("squares", "board")
    try:
        before = {plain(key): value for key, value in tomlkit.parse(text).items()}
    except (tomlkit.exceptions.TOMLKitError, ValueError, RecursionError):
        return draft  # changing the text will say what is wrong with it
    after = {key: value for key, value in before.items() if key not in map(plain, draft.unset)} | values
    settings, unset = draft.settings, draft.unset
    # When the side changes, the squares stay where they are on the board.
    turn = _differs(before, "board") and not _is_black(after)
    if _is_black(after) and not _is_black(before):
        values["squares"] = after["squares"] = "board"
    # What is unset is named for the case as it was, but looked for after any turning.
    if _differs(before, given) != turn:
        unset = list(map(turned_key, unset))
    if _differs(after, given):
        settings = {turned_key(key): amount for key, amount in settings.items()}
        for key in TURNED_KEYS.keys() & values.keys():
            text, turned = values[key], TURNED_KEYS[key]
            values[key] = turned(text) if isinstance(text, str) else list(map(turned, text))
    return replace(draft, values=values, settings=settings, unset=unset, turn=turn)
