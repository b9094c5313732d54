"""Questions about a king: its square, the pawns that shelter it, and those that storm it."""

from collections.abc import Iterator

import chess

from ..components.view import View, king_of
from ..native import inline, table
from .pawns import RANKS, Pawns, PawnsAnswer, four_files, unpacked
from .question import Subject

_SQUARE, _SHELTER, _STORM = 63, 0x07 * RANKS, 0x70 * RANKS


def _first_file(king: int) -> int:
    """The leftmost of the three files round a king."""
    return min(max(king & 7, 1), 6) - 1


def _ranks(king: int) -> int:
    """The king's rank and the next three, leaving out any on which no pawn can stand."""
    return sum(chess.BB_RANKS[max(king >> 3, 1) : min((king >> 3) + 4, 7)])


_SHELTERS = table("shelters", [(_first_file(king), _ranks(king) & (_SHELTER | _STORM)) for king in range(64)])


@inline
def _shelter(view: View) -> int:
    king = king_of(view.us)
    return king | four_files(view, _SHELTERS[king][0]) & _SHELTERS[king][1]


class KingAnswer(PawnsAnswer):
    """The reading is made from the view of the king's own side."""

    @property
    def is_ours(self) -> bool:
        return self.question.subject is OUR_KING

    @property
    def king(self) -> chess.Square:
        return (self.value & _SQUARE) ^ (0 if self.is_ours else 56)

    @property
    def pawns(self) -> tuple[Pawns | None, Pawns | None]:
        square = self.value & _SQUARE
        files = (7 << _first_file(square)) * chess.BB_FILE_A
        own, enemy = (
            Pawns(squares, files, _ranks(square)) if self.knows(bits) else None
            for squares, bits in zip(unpacked(self.value, _first_file(square)), (_SHELTER, _STORM), strict=True)
        )
        return (own, enemy) if self.is_ours else (enemy and enemy.turned(), own and own.turned())

    def tests(self) -> Iterator[str]:
        yield f"{'us' if self.is_ours else 'them'}.king@{chess.square_name(self.king)}"
        yield from super().tests()

    def labels(self) -> Iterator[str]:
        yield chess.square_name(self.king)
        yield from super().labels()


def _ours(view: View, _opponent: View) -> int:
    return _shelter(view)


def _theirs(_view: View, opponent: View) -> int:
    return _shelter(opponent)


OUR_KING, THEIR_KING = Subject(_ours, KingAnswer), Subject(_theirs, KingAnswer)
for _subject, _whose in ((OUR_KING, "our"), (THEIR_KING, "their")):
    _subject.ask(f"{_whose}-king", f"Where is {_whose} king?", _SQUARE)
    _subject.ask(f"{_whose}-shelter", f"Which pawns shelter {_whose} king?", _SQUARE | _SHELTER)
    _subject.ask(f"{_whose}-stormed-shelter", f"Which pawns face {_whose} king?", _SQUARE | _SHELTER | _STORM)
