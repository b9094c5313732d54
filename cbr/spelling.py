"""Comparing names and titles as people type them."""

import unicodedata

from anyascii import anyascii

UNTYPED = dict.fromkeys([*range(0x300, 0x370), *map(ord, "'`\u2019")])
"""A table for `str.translate` that drops accents and apostrophes."""


def unmarked(text: str) -> str:
    """Give the text in small letters, with the Latin ones made plain. Other scripts stay as they are, since many
    different Chinese words are one in Latin letters."""
    text = unicodedata.normalize("NFKD", text).casefold().translate(UNTYPED)
    if text.isascii():  # as nearly all of a base's 50,000 titles are
        return text
    return "".join(anyascii(c).lower() if unicodedata.name(c, "").startswith("LATIN") else c for c in text)
