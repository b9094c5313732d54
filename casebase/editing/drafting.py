"""Writing and changing the text of a case file. tomlkit keeps the author's comments and layout."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import chess
import tomlkit
import tomlkit.exceptions
import tomlkit.items

from ...cbr.cases.patterns import MAX_NAME
from ...cbr.errors import InputError, unknown
from ..formats.document import plain, quoted
from ..formats.functions import SIDES
from .places import keeping_comments, remainder, spelling, turned_document

SCHEMA_FILE = "case.schema.json"
SCHEMA_LINE = f"#:schema ../{SCHEMA_FILE}\n"
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # Windows has no such files
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}(\.[0-9]{1,9})?")
_WIDTH = 110


def require_name(name: str) -> str:
    if not re.fullmatch(rf"\w[\w.+' -]{{0,{MAX_NAME - 1}}}(?<![ .])", name) or _DEVICES.fullmatch(name):
        raise InputError(
            f"{name[:200]!r} cannot name a case: use up to {MAX_NAME} letters, digits, spaces, hyphens and underscores"
        )
    return name


def name_from(text: str) -> str:
    """Something that can name a case, or nothing."""
    name = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", text).lower())[:60].strip("-")
    return f"{name}-case" if _DEVICES.fullmatch(name) else name


def position_text(board: chess.Board) -> str:
    return board.shredder_fen() if board.chess960 else board.fen()


@dataclass
class Draft:
    """Things to set in a case file. Whatever is not mentioned stays as it is."""

    values: dict[str, Any] = field(default_factory=dict)  # top-level keys, such as `title` and `when`
    settings: Mapping[str, str] = field(default_factory=dict)  # as `--set` takes them
    search: dict[str, list[str]] = field(default_factory=dict)
    expectations: Sequence[dict[str, Any]] = ()
    more_positions: Sequence[str] = ()
    unset: Sequence[str] = ()
    turn: bool = False  # first rename every square in the file, as from the other side of the board


def _amount(text: str) -> Any:
    """`130%` stays text and `40` becomes a number. Two, as in `130%,90%`, are for the middlegame and the endgame."""
    parts = [part.strip() for part in text.split(",")]
    amounts = [p if not _NUMBER.fullmatch(p) else float(p) if "." in p else int(p) for p in parts]
    return amounts[0] if len(amounts) == 1 else amounts


def _key_path(key: str) -> list[str]:
    path = [plain(part) if "@" not in part else "".join(part.lower().split()) for part in key.split(".")]
    if not all(path) or len(path) > 3:
        raise InputError(f"{key[:100]!r} is not a setting such as us.mobility, them.knight@d5 or scale")
    return path


def _place(path: list[str]) -> dict[str, str] | None:
    piece, at, squares = path[-1].partition("@")
    return {"piece": piece, "on": squares} if at and len(path) == 2 else None


def _setting_path(key: str) -> list[str]:
    path = _key_path(key)
    if path not in (["scale"], ["bonus"]) and (path[0] not in (*SIDES, "worth") or len(path) < 2):
        choices = ("scale", "bonus", *(f"{side}.{path[-1]}" for side in ("us", "them", "both")))
        raise InputError(f"{unknown('setting', key, choices)} (a weight needs us., them. or both. before it)")
    return path


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        items = [_toml(each) for each in value]
        fits = sum(len(item) + 2 for item in items) < _WIDTH
        return f"[{', '.join(items)}]" if fits else "[\n" + "".join(f"    {item},\n" for item in items) + "]"
    return quoted(value) if isinstance(value, str) else str(value).lower()


def _lines(values: Mapping[str, Any]) -> str:
    def spelled(key: str) -> str:
        component, dot, _ = key.partition(".")
        # A term beside its own component has to be one quoted key.
        bare = re.fullmatch(r"[a-z0-9_]+(\.[a-z0-9_]+)?", key) and not (dot and component in values)
        return key if bare else quoted(key)

    return "".join(f"{spelled(key)} = {_toml(value)}\n" for key, value in values.items())


def new_text(draft: Draft, schema: bool = False) -> str:
    """Not written with tomlkit, which would take several times as long as all the rest of an import."""
    top, tables = dict(draft.values), dict[str, dict[str, Any]]()
    for key, text in draft.settings.items():
        path = _setting_path(key)
        table = tables.setdefault(path[0], {}) if len(path) > 1 else top
        if place := _place(path):
            _take_squares(table.setdefault("place", []), place, _amount(text))
        else:
            table[".".join(path[1:] or path)] = _amount(text)
    sections = [f"\n[{side}]\n{_lines(table)}" for side, table in tables.items()]
    sections += [f"\n[search]\n{_lines(draft.search)}"] if draft.search else []
    sections += [f"\n[[expect]]\n{_lines(expectation)}" for expectation in draft.expectations]
    return (SCHEMA_LINE if schema else "") + _lines(top) + "".join(sections)


def _item(value: Any) -> Any:
    return tomlkit.value(_toml(value))


def _holder(document: Any, path: list[str]) -> tuple[Any, str]:
    """The table that holds a key, made if need be, and the key as the author spelled it there."""
    if len(path) == 1:
        return document, spelling(document, path[0])
    table = document.setdefault(spelling(document, path[0]), tomlkit.table())
    if not isinstance(table, Mapping):
        raise InputError(f"{path[0]} is not a table")
    component = table.get(spelling(table, path[1]))
    if len(path) == 3 and isinstance(component, Mapping):
        return component, spelling(component, path[2])
    return table, spelling(table, ".".join(path[1:]))


def _take_squares(places: Any, place: dict[str, str], bonus: Any = None) -> bool:
    """Takes those squares from every entry, and gives them `bonus` if there is one. Returns whether any had them."""
    rests = {n: rest for n, each in enumerate(places) if (rest := remainder(each, **place)) is not None}
    # An entry that is wholly replaced is changed where it stands, beside its comments.
    reused = next((n for n, rest in rests.items() if not rest and bonus is not None), None)
    for number, rest in reversed(rests.items()):
        entry = places[number]
        if number == reused:
            entry[spelling(entry, "on")] = place["on"]
            entry[spelling(entry, "bonus")] = bonus
        elif rest:
            entry[spelling(entry, "on")] = rest
        else:
            del places[number]
    if bonus is not None and reused is None:
        entry = place | {"bonus": bonus}
        places.append(_item(entry) if isinstance(places, tomlkit.items.Array) else entry)
    return bool(rests)


def _change_place(document: Any, side: str, place: dict[str, str], bonus: Any, orphans: list[str]) -> bool:
    with keeping_comments(document, orphans):
        table, key = _holder(document, [side, "place"])
        if isinstance(table.get(key), Mapping):
            table[key] = _item([table.pop(key).unwrap()])
        return _take_squares(table.setdefault(key, tomlkit.array()), place, bonus)


def _set(document: Any, path: list[str], value: Any) -> None:
    table, key = _holder(document, path)
    if len(path) == 2 and isinstance(table.get(key), Mapping):
        # The component's terms make way for it, as quoted keys.
        for term, amount in table.pop(key).unwrap().items():
            table[f"{path[1]}.{term}"] = _item(amount)
    table[key] = _item(value)


def _unset(document: Any, key: str, orphans: list[str]) -> None:
    path = _key_path(key)
    if place := _place(path):
        found = _change_place(document, path[0], place, None, orphans)
    else:
        table, spelled = _holder(document, path)
        found = table.pop(spelled, None) is not None
    if not found:
        raise InputError(f"{key[:100]} is not set")


def without_function(text: str) -> str:
    """The same case, with nothing left that changes a score."""
    document = tomlkit.parse(text)
    for key in ("function", "scale", "bonus", *SIDES):
        document.pop(spelling(document, key), None)
    return tomlkit.dumps(document)


def changed_text(text: str, draft: Draft) -> str:
    try:
        document: Any = turned_document(text) if draft.turn else tomlkit.parse(text)
        orphans: list[str] = []
        for key in draft.unset:
            _unset(document, key, orphans)
        if draft.values.keys() & {"when", "mirror"} or {"when", "mirror"} & set(draft.unset):
            document.pop(spelling(document, "exceptions"), None)  # they were counted in the former scope
        for key, value in draft.values.items():
            _set(document, [key], value)
        for position in draft.more_positions:
            key = spelling(document, "positions")
            if not isinstance(document.get(key), list):
                document[key] = _item([str(document[key])] if key in document else [])
            document[key].append(position)
        for key, amount in draft.settings.items():
            if place := _place(path := _setting_path(key)):
                _change_place(document, path[0], place, _amount(amount), orphans)
            else:
                _set(document, path, _amount(amount))
        for key, names in draft.search.items():
            _set(document, ["search", key], names)
        changed = tomlkit.dumps(document) + "".join(f"\n{comment}" for comment in orphans) + "\n" * bool(orphans)
    except InputError:
        raise
    except (tomlkit.exceptions.TOMLKitError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"it must be mended by hand first: {error}") from None
    return changed + "".join(f"\n[[expect]]\n{_lines(expectation)}" for expectation in draft.expectations)
