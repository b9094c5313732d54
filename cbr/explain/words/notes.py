"""A textbook's notes. Each was written for a pattern, and is given only where the rest of the board fits it too."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import chess

from ...index.measuring import holds_in
from ...scopes.grammar import formula_of, parse_test
from ...scopes.mirroring import turn_test, turn_words, words_for
from ..evidence import Side
from .material import colour_name

_PAWN_MOVE = re.compile(r"\b(?:(?:[Pp]repare|with|pawn to|push to|supports|playing) |[a-h][1-8]-)([a-h][1-8])\b")
_PIECE = re.compile(r"\b(knight|bishop|rook|queen)s?\b(?!'s (?:pawn|file|wing))")
_OTHER = {"us": "them", "them": "us"}


@dataclass(frozen=True)
class Note:
    """Advice for us, with the squares of the board on which we are White."""

    text: str = ""
    needs: tuple[str, ...] = ()  # tests, as in a case's `when`

    def turned(self) -> "Note":
        """The same advice, from one that was written with the other side as `us`."""
        swapped = (re.sub(r"\b(us|them)\b", lambda side: _OTHER[side[0]], test) for test in self.needs)
        return Note(turn_words(self.text), tuple(map(turn_test, swapped)))

    def said_to(self, us: chess.Color, board: chess.Board) -> str:
        """The note with the board's own squares, or nothing if a piece or a move that it speaks of is not to be had."""
        text = words_for(us, self.text)
        if not all(Side(board, us).can_advance_to(chess.parse_square(square)) for square in _PAWN_MOVE.findall(text)):
            return ""
        on_board = {chess.piece_name(piece.piece_type) for piece in board.piece_map().values()}
        if not on_board.issuperset(_PIECE.findall(text)):
            return ""
        if text.startswith("Castle") and not board.has_castling_rights(us):
            return ""
        holds = not self.needs or holds_in(formula_of(map(parse_test, self.needs)), board, us)
        return text if holds else ""


NO_NOTE = Note()


def addressed(notes: Mapping[chess.Color, str]) -> list[str]:
    """Say whom each note is for, unless both sides have the same."""
    given = {colour: note for colour, note in notes.items() if note}
    if len(given) == 2 and given[chess.WHITE] == given[chess.BLACK]:
        return [given[chess.WHITE]]
    return [f"For {colour_name(colour)}: {note}" for colour, note in given.items()]
