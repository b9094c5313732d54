"""Learned cases about two pieces, such as a bishop on g5 that bears on a knight on f6. Each has only a bonus."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import chess
import numpy as np
from numpy.typing import NDArray

from ..board.contacts import CONTACT_KEYS, DANGERS, DEFENCES, contact_key, parts_of_key
from ..board.squares import KIND_NAMES, KING, KNIGHT, PAWN
from ..codes import ADD
from ..components import PLACEMENT
from ..components.regions import region_masks
from ..questions.question import square_names
from .facts import FACTS
from .functions import Function, Setting

CONTACT = np.dtype([("key", "<i4"), ("bonus", "<i2")])
_DANGER_NAMES = ("safe", "hit-by-queen", "hit-by-rook", "hit-by-minor", "hit-by-pawn")
_DEFENCE_NAMES = ("loose", "held", "held-by-pawn")
# The attacks that each degree of danger, or of defence, adds to those of the degree above it.
_ATTACKERS = (["attacks"], ["rook_attacks"], ["knight_attacks", "bishop_attacks"], ["pawn_attacks"])
_DEFENDERS = (["attacks"], ["pawn_attacks"])
_SEEN_THROUGH = {chess.BISHOP: "us.queens", chess.ROOK: "us.majors"}


def _degree_tests(side: str, degrees: tuple[list[str], ...], degree: int, square: str) -> Iterator[str]:
    if degree:
        yield " or ".join(f"{side}.{name}@{square}" for name in degrees[degree - 1])
    yield from (f"{side}.{name}@{square} = 0" for names in degrees[degree : None if degree else 1] for name in names)


class Contact(NamedTuple):
    """Its squares are those of the board on which we are White."""

    kind: chess.PieceType
    square: chess.Square
    target: chess.Square
    our_move: int
    what: int

    @classmethod
    def of(cls, key: int) -> "Contact":
        return cls(*parts_of_key(key))

    @property
    def status(self) -> tuple[int, int] | None:
        """The piece's danger and its defence, if that is what the contact is about."""
        return divmod(self.what, DEFENCES) if self.target == self.square else None

    @property
    def is_hostile(self) -> bool:
        """Whether one side attacks the other in it."""
        return bool(self.status[0] if self.status else self.what >> 3)

    @property
    def name(self) -> str:
        if self.status:
            relation = f"{_DANGER_NAMES[self.status[0]]}_{_DEFENCE_NAMES[self.status[1]]}"
        else:
            other = f"{KIND_NAMES[self.what & 7]}-{chess.square_name(self.target)}"
            relation = f"{'attacks' if self.is_hostile else 'defends'}_{other}"
        turn = "ours" if self.our_move else "theirs"
        return f"{KIND_NAMES[self.kind]}-{chess.square_name(self.square)}_{relation}+turn_{turn}"

    def _relation_tests(self) -> Iterator[str]:
        target, kind = chess.square_name(self.target), self.what & 7
        if self.status:
            yield from _degree_tests("them", _ATTACKERS, self.status[0], target)
            yield from _degree_tests("us", _DEFENDERS, self.status[1], target)
            return
        yield f"{'them' if self.is_hostile else 'us'}.{KIND_NAMES[kind]}{'s' * (kind != KING)}@{target}"
        if between := square_names(chess.between(self.square, self.target), ","):
            battery = _SEEN_THROUGH.get(self.kind)
            yield f"men@{between} = {f'{battery}@{between}' if battery else 0}"

    @property
    def tests(self) -> list[str]:
        piece = f"us.{KIND_NAMES[self.kind]}s@{chess.square_name(self.square)}"
        return [piece, *self._relation_tests(), "us.to_move" if self.our_move else "not us.to_move"]


@dataclass(frozen=True, eq=False)
class ContactCases:
    settings: NDArray[Any] = field(default_factory=lambda: np.zeros(0, CONTACT))  # in the order of their keys
    facts: NDArray[Any] = field(default_factory=lambda: np.zeros(0, FACTS))

    def __len__(self) -> int:
        return len(self.settings)

    def pattern(self, number: int) -> Contact:
        return Contact.of(int(self.settings["key"][number]))

    def function(self, number: int) -> Function:
        """An author would give the bonus to the piece's square."""
        contact, bonus = self.pattern(number), int(self.settings["bonus"][number])
        term = PLACEMENT[64 * (contact.kind - KNIGHT) + contact.square]
        return Function((Setting("us", ADD, range(term, term + 1), (bonus, bonus)),))

    @functools.cached_property
    def _numbers(self) -> NDArray[np.int32]:
        numbers = np.full(CONTACT_KEYS, -1, np.int32)
        numbers[self.settings["key"]] = np.arange(len(self))
        return numbers

    def numbers_of(self, keys: NDArray[Any]) -> NDArray[np.int32]:
        """Give each key's case, or -1 if it has none."""
        return self._numbers[keys]

    def named(self, name: str) -> int | None:
        kind, _, square = name.partition("_")[0].partition("-")
        if kind not in KIND_NAMES[KNIGHT:KING] or square not in chess.SQUARE_NAMES:
            return None
        first = contact_key(KIND_NAMES.index(kind), chess.parse_square(square), 0, 0, 0)
        own = range(*np.searchsorted(self.settings["key"], [first, first + contact_key(KNIGHT, 1, 0, 0, 0)]))
        return next((number for number in own if self.pattern(number).name == name), None)

    def are_sound(self) -> bool:
        keys = self.settings["key"].astype(np.int64)
        if not ((np.diff(keys, prepend=-1, append=CONTACT_KEYS) > 0).all() and len(keys) == len(self.facts)):
            return False
        kinds, squares, targets, _, whats = parts_of_key(cast(Any, keys))
        is_in_line = (region_masks("lines")[kinds, squares] >> targets) & 1 == 1
        is_man = (whats & 7 >= PAWN) & (whats & 7 <= KING)
        return bool(np.where(squares == targets, whats < DANGERS * DEFENCES, is_in_line & is_man).all())
