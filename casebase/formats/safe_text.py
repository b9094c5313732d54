"""Other people's text, made safe to show or to store."""

import os
import re
import shlex

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_JOINERS = "\u200c\u200d"  # which are part of the spelling in Persian and in Indian scripts


def storable(text: str) -> str:
    """Put a space for line ends and control codes. All else stays, such as the figurines of a chess font."""
    return _CONTROL.sub(" ", text)


def paragraphs(text: str) -> str:
    """Storable, with single spaces, and with one blank line between paragraphs."""
    parts = (" ".join(storable(part).split()) for part in re.split(r"\n[^\S\n]*+\n", text))
    return "\n\n".join(filter(None, parts))


def printable(text: str) -> str:
    """Put a space for anything that could end a line or steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)


def harmless(text: str) -> str:
    """Printable, and with single spaces."""
    return " ".join(printable(text).split())


def plain_apostrophes(text: str) -> str:
    """Some collections of games put a backslash before each apostrophe in a tag, though PGN has no such escape."""
    return text.replace("\\'", "'")


def for_shell(*words: object, windows: bool = os.name == "nt") -> str:
    """Words of a command, quoted so that the user can paste them. On Windows both cmd and PowerShell take double
    quotes, and a backslash before the closing one would escape it."""
    if not windows:
        return shlex.join(map(str, words))
    return " ".join(
        word if re.fullmatch(r"[\w./\\:=+-]+", word) else '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'
        for word in map(str, words)
    )


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
