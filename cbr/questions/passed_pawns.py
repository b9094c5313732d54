"""Questions about passed pawns."""

from collections.abc import Iterator

import chess

from ..board.squares import RANK_1, fill_south
from ..components.view import View
from ..scopes.conditions import places_text
from .pawns import RANKS, Pawns
from .question import Answer, Subject

# No pawn stands on the first or the last rank, so those bytes of the reading hold the files.
_OUR_FILES, _OUR_SQUARES, _THEIR_FILES = 0xFF, 0xFF * RANKS, 0xFF << 56


def _read(view: View, _opponent: View) -> int:
    return fill_south(view.us.passed) & RANK_1 | view.us.passed | ((fill_south(view.them.passed) & RANK_1) << 56)


def _letters(files: int) -> str:
    return "".join(chess.FILE_NAMES[file] for file in chess.scan_forward(files))


def _on_files(feature: str, files: int) -> Iterator[str]:
    yield from (f"{feature}@{file} >= 1" for file in _letters(files))
    if files != 255:
        yield f"{feature}@{places_text((files ^ 255) * chess.BB_FILE_A)} = 0" if files else f"{feature} = 0"


class PassedAnswer(Answer):
    @property
    def files(self) -> tuple[int, int]:
        """Ours and theirs, with a bit for each file."""
        return self.value & _OUR_FILES, (self.value & _THEIR_FILES) >> 56

    @property
    def squares(self) -> int:
        """Ours, if the question asks for them."""
        return self.value & _OUR_SQUARES

    def tests(self) -> Iterator[str]:
        if self.squares:
            yield from Pawns(self.squares, chess.BB_ALL).tests("us.passed_pawns")
        else:
            yield from _on_files("us.passed_pawns", self.files[0])
        if self.knows(_THEIR_FILES):
            yield from _on_files("them.passed_pawns", self.files[1])

    def labels(self) -> Iterator[str]:
        yield Pawns(self.squares, chess.BB_ALL).label if self.squares else _letters(self.files[0]) or "none"
        if self.knows(_THEIR_FILES):
            yield _letters(self.files[1]) or "none"


PASSED = Subject(_read, PassedAnswer)
PASSED.ask("passed-files", "On which files do we have passed pawns?", _OUR_FILES)
PASSED.ask("passed-pawns", "Where are our passed pawns?", _OUR_FILES | _OUR_SQUARES)
PASSED.ask("passed-both", "Where are both sides' passed pawns?", _OUR_FILES | _OUR_SQUARES | _THEIR_FILES)
