"""Renaming squares between the real board and the one on which we are White, when we are Black."""

import re

_PLACES = re.compile(r"(?<=@)\s*[\w.-]+(?:\s*,\s*[\w.-]+)*")
_PLACE = re.compile(r"(?<![\w.])(?:([a-h]?)([1-8])(?:-([1-8]))?|(light|dark))(?![\w.])", re.IGNORECASE)
_IN_WORDS = re.compile(r"(?<=\brank )[1-8]|(?<=\branks )[-1-8,]*[1-8]|\b[a-h][1-8]\b|\b(?:light|dark)(?= square)")
_FILES = re.compile(r"\b[a-h](?=[1-8]\b|-(?:pawn|file| or ))")
_SQUARES = re.compile(r"\b[a-h][1-8]\b")
_COLOURS = re.compile(r"\b(?:White|Black)\b")


def _turned(place: re.Match[str]) -> str:
    if place[4]:
        return "dark" if place[4].lower() == "light" else "light"
    return place[1] + "-".join(str(9 - int(rank)) for rank in (place[3], place[2]) if rank)


def turn_places(text: str) -> str:
    """Turn a list such as `d4,6-7,light` to the other side of the board."""
    return _PLACE.sub(_turned, text)


def turn_test(text: str) -> str:
    """Turn the squares that follow `@` to the other side of the board."""
    return _PLACES.sub(lambda places: turn_places(places[0]), text)


def turn_words(text: str) -> str:
    """Turn the squares in this program's own words for conditions and functions."""
    text = re.sub(r"(?<=[a-z]_)[a-h][1-8]\b", lambda square: turn_places(square[0]), text)
    return _IN_WORDS.sub(lambda places: turn_places(places[0]), text)


def words_for(us: bool, text: str) -> str:
    return text if us else turn_words(text)


def squares_for(us: bool, text: str) -> str:
    return text if us else turn_test(text)


def note_for(as_written: bool, other_wing: bool, text: str) -> str:
    """Fit the colours, squares and files that an ending's note names to the way in which its case holds."""
    if not as_written:
        text = _COLOURS.sub(lambda colour: "Black" if colour[0] == "White" else "White", text)
        text = _SQUARES.sub(lambda square: turn_places(square[0]), text)
    return _FILES.sub(lambda file: "hgfedcba"[ord(file[0]) - ord("a")], text) if other_wing else text
