"""The squares that a case file names. They are compared as squares, however the author spelled or grouped them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import chess
import tomlkit

from ...cbr.cases.preferences import turn_move
from ...cbr.errors import InputError
from ...cbr.scopes.features import parse_squares
from ...cbr.scopes.mirroring import turn_places, turn_test
from ..formats.document import plain
from ..formats.functions import SIDES

# A string, a comment or a bare word of TOML, and the equals sign that makes it a key.
_TOKEN = re.compile(
    r'''(?s)("""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^\\"])*"|'[^']*'|#[^\n]*|[\w-]+)([ \t]*=)?'''
)
TURNED_KEYS = {"when": turn_test, "man": turn_test, "prefer": turn_move}
_TERM_SQUARE = re.compile(r"(?i)((?:pawn|knight|bishop|rook|queen|king)[\s_-]+)([a-h][1-8])\b")


def spelling(table: Any, key: str) -> str:
    return next((written for written in table if plain(written) == key), key)


def _squares(piece: str, text: str) -> int:
    """Return the squares named, or none if the text cannot be read: the case's reader reports that, with its line."""
    try:
        return parse_squares(text) & ~(chess.BB_BACKRANKS if piece == "pawn" else 0)
    except InputError:
        return 0


def remainder(entry: Any, piece: str, on: str) -> str | None:
    """An entry's `on` without those squares of that piece, or None if it has none of them."""
    kind, text = (str(entry.get(spelling(entry, key))) for key in ("piece", "on"))
    if plain(kind) != piece:
        return None
    taken = _squares(piece, on)
    if not _squares(piece, text) & taken:
        return "" if "".join(text.lower().split()) == on else None
    parts = []
    for part in text.split(","):
        own = _squares(piece, part)
        parts += map(chess.square_name, chess.scan_forward(own & ~taken)) if own & taken else [part.strip()] * bool(own)
    return ",".join(dict.fromkeys(parts))


def _comments(document: Any) -> Counter[str]:
    return Counter(token.rstrip() for token, _ in _TOKEN.findall(tomlkit.dumps(document)) if token[0] == "#")


@contextmanager
def keeping_comments(document: Any, orphans: list[str]) -> Iterator[None]:
    """tomlkit removes an entry together with the comments near it, so those are gathered in `orphans`."""
    before = _comments(document)
    yield
    orphans += (before - _comments(document)).elements()


def _turned_term(token: re.Match[str]) -> str:
    return _TERM_SQUARE.sub(lambda term: term[1] + turn_places(term[2]), token[0]) if token[2] else token[0]


def turned_document(text: str) -> Any:
    """The case with each of its squares named from the other side of the board."""
    document: Any = tomlkit.parse(_TOKEN.sub(_turned_term, text))
    for key, value in list(document.items()):
        if (turn := TURNED_KEYS.get(plain(key))) and isinstance(value, str):
            document[key] = turn(value)
        elif turn:
            for number, text in enumerate(list(value)):
                value[number] = turn(text)
        elif plain(key) in SIDES:
            places: Any = value.get(spelling(value, "place"), [])
            entries: list[Any] = [places] if isinstance(places, Mapping) else places
            for entry in entries:
                if (on := spelling(entry, "on")) in entry:
                    entry[on] = turn_places(entry[on])
    return document
