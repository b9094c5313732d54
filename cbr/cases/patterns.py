"""Patterns: what a learned case's key says about a position, as a name and as the tests that an author would write.

`components/pattern_keys.py` lays out the keys. Squares here are those of the board on which we are White.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import chess

from ..components import pattern_keys as trees
from ..components.pattern_keys import LEVEL_MASKS, MOST_LEAD, MOST_PAWNS_AHEAD, shelter_files, shelter_ranks
from ..scopes.conditions import places_text
from ..scopes.features import ENDING_PHASE

TREE_NAMES = (
    "material",
    "centre",
    "queenside",
    "kingside",
    "our-king",
    "their-king",
    "passed",
    "lead",
    "turn",
)
PREFIXES = (
    ("heavy-pieces", "pieces", "minor-pieces", "pawn-lead", "material"),
    ("centre-de", "centre-cde", "centre-cdef"),
    ("queenside-bc", "queenside-abc", "queenside-abcd"),
    ("kingside-fg", "kingside-fgh", "kingside-efgh"),
    ("our-king", "our-shelter", "our-stormed-shelter"),
    ("their-king", "their-shelter", "their-stormed-shelter"),
    ("passed-files", "passed-pawns", "passed-both"),
    ("lead", "lead-phase"),
    ("turn",),
)
"""By tree and level: how a name starts."""

_SIDES = ("us", "them")
_FIRST_FILES = {trees.CENTRE: 2, trees.QUEENSIDE: 0, trees.KINGSIDE: 4}
_ARMY_BITS, _LEVEL_PAWNS = 0xFFFFF, (1 << MOST_PAWNS_AHEAD) - 1
_PHASE_STEP, _LAST_PHASE = 4, 5


def are_symmetrical(key: Any, level: Any) -> Any:
    """Tell whether patterns of material hold for both sides wherever they hold for one."""
    return (key & _ARMY_BITS == (key >> 20) & _ARMY_BITS) & ((level < 3) | (key >> 41 == _LEVEL_PAWNS))


def _count(key: int, first: int, width: int) -> int:
    return ((key >> first) & ((1 << width) - 1)).bit_count()


def _unpacked(key: int, file: int) -> tuple[int, int]:
    """Our squares and theirs, from a key of four files."""
    low = 0x0F * trees.RANKS
    return (key & low) << file & chess.BB_ALL, ((key >> 4) & low) << file & chess.BB_ALL


def _squares(squares: int, joiner: str = "") -> str:
    return joiner.join(sorted(map(chess.square_name, chess.scan_forward(squares))))


def _files(files: int) -> str:
    return "".join(chess.FILE_NAMES[file] for file in chess.scan_forward(files & 255))


def _amount(feature: str, number: int, least: int | None, most: int) -> str:
    """A key stops counting at its ends."""
    return f"{feature} {'>=' if number == most else '<=' if number == least else '='} {number}"


def _signed(number: int) -> str:
    return f"{'up' if number > 0 else 'down'}{abs(number)}" if number else "level"


@dataclass(frozen=True)
class Material:
    """One side's material, as far as a pattern knows it. Two queens, rooks or bishops stand for two or more."""

    queens: int
    rooks: int
    minors: int | None
    bishops: int | None
    pawns: int | None

    @property
    def letters(self) -> str:
        bishops, light = self.bishops or 0, "m" if self.bishops is None else "n"
        letters = "q" * self.queens + "r" * self.rooks + "b" * bishops + light * ((self.minors or 0) - bishops)
        return (letters + (f"{self.pawns}p" if self.pawns else "")) or "none"

    def tests(self, side: str) -> Iterator[str]:
        for kind, most in (("queens", 2), ("rooks", 2), ("minors", 4), ("bishops", 2), ("pawns", 9)):
            if (number := getattr(self, kind)) is not None and (kind != "bishops" or self.minors):
                yield _amount(f"{side}.{kind}", number, None, most)


@dataclass(frozen=True)
class Pawns:
    """Exactly these pawns of one side stand in a region."""

    squares: int
    files: int
    ranks: int = chess.BB_ALL

    @property
    def region(self) -> int:
        return self.files & self.ranks

    def tests(self, feature: str) -> Iterator[str]:
        count = self.squares.bit_count()
        if count:
            yield f"{feature}@{_squares(self.squares, ',')} = {count}"
        if self.region:
            places = (places_text(squares) for squares in (self.files, self.ranks) if squares != chess.BB_ALL)
            yield f"{'@'.join([feature, *places])} = {count}"

    def turned(self) -> "Pawns":
        return Pawns(chess.flip_vertical(self.squares), self.files, chess.flip_vertical(self.ranks))


@dataclass(frozen=True)
class Pattern:
    tree: int
    level: int
    key: int

    @property
    def armies(self) -> tuple[Material, Material]:
        """Return both armies of a pattern of material."""
        ours, theirs = (
            Material(
                _count(key, 0, 2),
                _count(key, 2, 2),
                _count(key, 4, 4) if self.level >= 1 else None,
                _count(key, 8, 2) if self.level >= 2 else None,
                _count(key, 10, 8) if self.level >= 4 else None,
            )
            for key in (self.key, self.key >> 20)
        )
        return ours, theirs

    @property
    def is_ending(self) -> bool:
        """Tell whether a pattern of material is sure to be an ending."""
        phases = [24 if each.minors is None else 4 * each.queens + 2 * each.rooks + each.minors for each in self.armies]
        return sum(phases) <= ENDING_PHASE

    @property
    def opposite_bishops(self) -> bool:
        return self.tree == trees.MATERIAL and bool((self.key >> 40) & 1)

    @property
    def lead(self) -> int | None:
        """Ours: in pawns in the tree of material, and in all material in the tree of leads."""
        if self.tree == trees.BALANCE:
            return _count(self.key, 0, 2 * MOST_LEAD) - MOST_LEAD
        known = self.tree == trees.MATERIAL and self.level >= 3
        return _count(self.key, 41, 2 * MOST_PAWNS_AHEAD) - MOST_PAWNS_AHEAD if known else None

    @property
    def king(self) -> chess.Square | None:
        if self.tree not in (trees.OUR_KING, trees.THEIR_KING):
            return None
        return (self.key & 63) ^ (56 * (self.tree == trees.THEIR_KING))

    @property
    def pawns(self) -> tuple[Pawns | None, Pawns | None]:
        """Ours and theirs, where the pattern says where they stand."""
        if self.tree in _FIRST_FILES:
            first = _FIRST_FILES[self.tree]
            files = (((LEVEL_MASKS[self.tree][self.level] >> 8) & 15) << first) * chess.BB_FILE_A
            ours, theirs = _unpacked(self.key, first)
            return Pawns(ours, files), Pawns(theirs, files)
        if self.king is None:
            return None, None
        first = shelter_files(self.key & 63)
        files, ranks = (7 << first) * chess.BB_FILE_A, sum(chess.BB_RANKS[n] for n in shelter_ranks(self.key & 63))
        own, enemy = (
            Pawns(squares, files, ranks) if self.level > side else None
            for side, squares in enumerate(_unpacked(self.key, first))
        )
        return (own, enemy) if self.tree == trees.OUR_KING else (enemy and enemy.turned(), own and own.turned())

    @property
    def b_pawns(self) -> tuple[bool, bool] | None:
        """Whether each side has one. It tells hanging pawns from sound ones, so the centre asks."""
        return (bool(self.key & 1), bool(self.key & 2)) if self.tree == trees.CENTRE and self.level else None

    @property
    def passed_files(self) -> tuple[int, int]:
        """Ours and theirs, with a bit for each file."""
        return self.key & 255, (self.key >> 56) & 255

    @property
    def passed_pawns(self) -> int:
        return self.key & (0xFF * trees.RANKS)

    @property
    def phases(self) -> range:
        steps = _count(self.key, 2 * MOST_LEAD, _LAST_PHASE)
        return range(max(_PHASE_STEP * (steps - 1) + 1, 0), 25 if steps == _LAST_PHASE else _PHASE_STEP * steps + 1)

    @staticmethod
    def _on_files(feature: str, files: int) -> Iterator[str]:
        yield from (f"{feature}@{file} >= 1" for file in _files(files))
        if files != 255:
            yield f"{feature}@{places_text((files ^ 255) * chess.BB_FILE_A)} = 0" if files else f"{feature} = 0"

    def _tests(self) -> Iterator[str]:
        if self.tree == trees.MATERIAL:
            ours, theirs = self.armies
            yield from (*ours.tests("us"), *theirs.tests("them"))
            if ours.bishops and theirs.bishops:
                yield "opposite_bishops" if self.opposite_bishops else "not opposite_bishops"
            if self.lead is not None and ours.pawns is None:
                yield _amount("us.pawns - them.pawns", self.lead, -MOST_PAWNS_AHEAD, MOST_PAWNS_AHEAD)
        elif self.tree == trees.PASSERS:
            if self.level and self.passed_pawns:
                yield from Pawns(self.passed_pawns, chess.BB_ALL).tests("us.passed_pawns")
            else:
                yield from self._on_files("us.passed_pawns", self.passed_files[0])
            yield from self._on_files("them.passed_pawns", self.passed_files[1]) if self.level == 2 else ()
        elif self.lead is not None:
            yield _amount("us.material - them.material", self.lead, -MOST_LEAD, MOST_LEAD)
            yield from (f"phase >= {self.phases[0]}", f"phase <= {self.phases[-1]}") if self.level else ()
        elif self.tree == trees.TURN:
            yield "us.to_move" if self.key else "not us.to_move"
        if self.king is not None:
            yield f"{_SIDES[self.tree == trees.THEIR_KING]}.king@{chess.square_name(self.king)}"
        for side, pawns in zip(_SIDES, self.pawns, strict=True):
            yield from pawns.tests(f"{side}.pawns") if pawns else ()
        for side, has in zip(_SIDES, self.b_pawns or (), strict=False):
            yield f"{side}.pawns@b {'>= 1' if has else '= 0'}"

    @property
    def tests(self) -> list[str]:
        return list(self._tests())

    def _name_parts(self) -> Iterator[str]:
        if self.tree == trees.MATERIAL:
            yield from (army.letters for army in self.armies)
            yield from ["opposite"] * self.opposite_bishops
            yield from [_signed(self.lead or 0)] * (self.level == 3)
        elif self.tree == trees.PASSERS:
            yield (_squares(self.passed_pawns) if self.level else _files(self.key)) or "none"
            yield from [_files(self.passed_files[1]) or "none"] * (self.level == 2)
        elif self.lead is not None:
            yield _signed(self.lead) + f"-{self.phases[0]}to{self.phases[-1]}" * self.level
        elif self.tree == trees.TURN:
            yield "ours" if self.key else "theirs"
        if self.king is not None:
            yield chess.square_name(self.king)
        for pawns, has in zip(self.pawns, self.b_pawns or (True, True), strict=True):
            yield from [(_squares(pawns.squares) or "none") + "-no-b" * (not has)] if pawns else ()

    @property
    def name(self) -> str:
        """It depends on nothing but the pattern, and so survives pruning and learning again."""
        return "_".join([PREFIXES[self.tree][self.level], *self._name_parts()])
