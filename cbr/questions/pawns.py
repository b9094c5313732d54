"""Questions about where both sides' pawns stand: in the centre, and on each wing."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from ..board.squares import FILE_A, PAWN
from ..components.view import View
from ..native import inline
from ..scopes.conditions import places_text
from .question import Answer, Subject, square_names

RANKS = 0x0001010101010100  # multiplying a byte by this repeats it on each rank where a pawn can stand
OUR_PAWNS = 0x0F * RANKS
_B_PAWNS = 3  # the centre's bits for whether we and they have a b-pawn


@inline
def four_files(view: View, first: int) -> int:
    """Read four files. Each rank's byte has our pawns in its low half, and theirs in its high half."""
    return (view.us.men[PAWN] >> first) & OUR_PAWNS | (((view.them.men[PAWN] >> first) & OUR_PAWNS) << 4)


def unpacked(reading: int, first: int) -> tuple[int, int]:
    """Our squares and theirs, from a reading by `four_files`."""
    return (reading & OUR_PAWNS) << first & chess.BB_ALL, ((reading >> 4) & OUR_PAWNS) << first & chess.BB_ALL


@dataclass(frozen=True)
class Pawns:
    """Exactly these pawns of one side stand in a region."""

    squares: int
    files: int
    ranks: int = chess.BB_ALL

    @property
    def region(self) -> int:
        return self.files & self.ranks

    @property
    def label(self) -> str:
        return square_names(self.squares) or "none"

    def tests(self, feature: str) -> Iterator[str]:
        count = self.squares.bit_count()
        if count:
            yield f"{feature}@{square_names(self.squares, ',')} = {count}"
        if self.region:
            places = (places_text(squares) for squares in (self.files, self.ranks) if squares != chess.BB_ALL)
            yield f"{'@'.join([feature, *places])} = {count}"

    def turned(self) -> "Pawns":
        return Pawns(chess.flip_vertical(self.squares), self.files, chess.flip_vertical(self.ranks))


class PawnsAnswer(Answer):
    @property
    def pawns(self) -> tuple[Pawns | None, Pawns | None]:
        """Ours and theirs, where the answer says where they stand."""
        first = _FIRST_FILES[self.question.subject]
        files = (((self.question.feature.mask >> 8) & 15) << first) * chess.BB_FILE_A
        ours, theirs = unpacked(self.value, first)
        return Pawns(ours, files), Pawns(theirs, files)

    @property
    def b_pawns(self) -> tuple[bool, bool] | None:
        """Whether each side has one. It tells hanging pawns from sound ones, so the centre asks."""
        is_known = self.question.subject is CENTRE and self.knows(_B_PAWNS)
        return (bool(self.value & 1), bool(self.value & 2)) if is_known else None

    def tests(self) -> Iterator[str]:
        for side, pawns in zip(("us", "them"), self.pawns, strict=True):
            yield from pawns.tests(f"{side}.pawns") if pawns else ()
        for side, has_one in zip(("us", "them"), self.b_pawns or (), strict=False):
            yield f"{side}.pawns@b {'>= 1' if has_one else '= 0'}"

    def labels(self) -> Iterator[str]:
        for pawns, has_b_pawn in zip(self.pawns, self.b_pawns or (True, True), strict=True):
            if pawns:
                yield pawns.label + ("" if has_b_pawn else "-no-b")


def _centre(view: View, _opponent: View) -> int:
    b_file = FILE_A << 1
    return four_files(view, 2) | (view.us.men[PAWN] & b_file != 0) | ((view.them.men[PAWN] & b_file != 0) << 1)


def _queenside(view: View, _opponent: View) -> int:
    return four_files(view, 0)


def _kingside(view: View, _opponent: View) -> int:
    return four_files(view, 4)


CENTRE, QUEENSIDE, KINGSIDE = (Subject(reader, PawnsAnswer) for reader in (_centre, _queenside, _kingside))
_FIRST_FILES: dict[Subject | None, int] = {CENTRE: 2, QUEENSIDE: 0, KINGSIDE: 4}


def _ask(subject: Subject, name: str, files: str, with_b_pawns: bool = False) -> None:
    bits = sum(0x11 << (chess.FILE_NAMES.index(file) - _FIRST_FILES[subject]) for file in files) * RANKS
    where = f"the {files}-file" if len(files) == 1 else f"files {files[0]} to {files[-1]}"
    words = f"Where are the pawns on {where}{', and who has a b-pawn' if with_b_pawns else ''}?"
    subject.ask(name, words, bits | _B_PAWNS * with_b_pawns)


_ask(CENTRE, "centre-de", "de")
_ask(CENTRE, "centre-cde", "cde", with_b_pawns=True)
_ask(CENTRE, "centre-cdef", "cdef", with_b_pawns=True)
_ask(QUEENSIDE, "queenside-bc", "bc")
_ask(QUEENSIDE, "queenside-abc", "abc")
_ask(QUEENSIDE, "queenside-abcd", "abcd")
_ask(KINGSIDE, "kingside-fg", "fg")
_ask(KINGSIDE, "kingside-fgh", "fgh")
_ask(KINGSIDE, "kingside-efgh", "efgh")
_ask(QUEENSIDE, "a-file", "a")
_ask(QUEENSIDE, "c-file", "c")
_ask(KINGSIDE, "h-file", "h")
