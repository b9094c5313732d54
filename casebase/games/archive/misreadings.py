"""Finding a game that an archive has already, under names that were read in another code page."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations

from ...formats.archives import MOST_LETTERS, ArchivedGame
from ...formats.safe_text import harmless
from ..streams import given_encoding

_PAGES = (
    *(f"cp{number}" for number in (*range(1250, 1259), 437, 850, 852, 866, 932, 949, 950)),
    *("latin-1", "iso8859-2", "iso8859-5", "koi8-r", "mac-roman", "gb18030", "utf-8"),
)


def _readings(text: str, written: str, read: str) -> Iterator[str]:
    with contextlib.suppress(UnicodeError):
        yield harmless(" ".join(text.encode(written).decode(read, "replace").split()))[:MOST_LETTERS]


def _same_bytes(ones: tuple[str, ...], others: tuple[str, ...]) -> bool:
    """Comparing only the ASCII letters would take any two Russian names for one."""
    pairs = [(one, other) for one, other in zip(ones, others, strict=True) if one != other]
    return any(
        all(other in _readings(one, *pages) or one in _readings(other, *pages[::-1]) for one, other in pairs)
        for pages in permutations({*_PAGES, given_encoding() or "utf-8"}, 2)
    )


class Misreadings:
    def __init__(self) -> None:
        self._known: dict[tuple[str, bytes, str], dict[tuple[int, int], ArchivedGame]] = {}
        self.corrections: dict[int, dict[int, ArchivedGame]] = {}  # by the part's number, and the game's number in it

    def note(self, part: int, place: int, record: ArchivedGame) -> None:
        if not (record.white + record.black + record.event).isascii():
            self._known.setdefault((record.fen, record.moves, record.date), {})[part, place] = record

    def match(self, record: ArchivedGame, is_trusted: Callable[[], bool]) -> bool | None:
        """Whether the archive's copy of the game was corrected by this one, or None if there is no such copy."""
        known, names = self._known.get((record.fen, record.moves, record.date), {}), (record.white, record.black)
        for (part, place), old in sorted(known.items(), key=lambda item: (item[1].white, item[1].black) != names):
            if _same_bytes((old.white, old.black), names):
                event = record.event if _same_bytes((old.event,), (record.event,)) else old.event
                new = replace(old, white=record.white, black=record.black, event=event)
                if new == old or not is_trusted():
                    return False
                known[part, place] = self.corrections.setdefault(part, {})[place] = new
                return True
        return None
