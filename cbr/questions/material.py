"""Questions about what each side has, and about who is ahead."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..board.squares import BISHOP, PAWN, QUEEN, ROOK
from ..components.view import FULL_PHASE, Army, View, has_opposite_bishops, piece_material
from ..native import inline
from ..native.primitives import popcount
from ..scopes.features import ENDING_PHASE
from .question import Answer, Subject, unary

MOST_PAWNS_AHEAD, MOST_LEAD = 3, 9
# The bits of our army in the reading of material. Those of theirs are `_THEIRS` places higher.
_QUEENS, _ROOKS, _MINORS, _BISHOPS, _PAWNS, _THEIRS = 0x3, 0xC, 0xF0, 0x300, 0xFF << 10, 20
_OPPOSITE, _AHEAD, _LEVEL = 1 << 40, 0x3F << 41, 0x7 << 41
# The bits of the reading of the lead.
_LEAD, _PHASE, _PHASE_STEP = 0x3FFFF, 0x1F << 18, 4


@inline
def _army(army: Army) -> int:
    heavy = unary(popcount(army.men[QUEEN]), 2) | (unary(popcount(army.men[ROOK]), 2) << 2)
    light = (unary(popcount(army.minors), 4) << 4) | (unary(popcount(army.men[BISHOP]), 2) << 8)
    return heavy | light | (unary(popcount(army.men[PAWN]), 8) << 10)


def _material(view: View, _opponent: View) -> int:
    ahead = unary(popcount(view.us.men[PAWN]) - popcount(view.them.men[PAWN]) + MOST_PAWNS_AHEAD, 2 * MOST_PAWNS_AHEAD)
    return _army(view.us) | (_army(view.them) << _THEIRS) | (has_opposite_bishops(view) << 40) | (ahead << 41)


def _lead(view: View, _opponent: View) -> int:
    us, them = view.us, view.them
    lead = popcount(us.men[PAWN]) - popcount(them.men[PAWN]) + piece_material(us) - piece_material(them)
    return unary(lead + MOST_LEAD, 2 * MOST_LEAD) | (unary((view.phase + _PHASE_STEP - 1) >> 2, 5) << 18)


def are_symmetrical(values: Any, masks: Any) -> Any:
    """Tell whether answers about material hold for both sides wherever they hold for one."""
    army = (1 << _THEIRS) - 1
    return (values & army == (values >> _THEIRS) & army) & (values & _AHEAD == masks & _LEVEL)


def _amount(feature: str, number: int, least: int | None, most: int) -> str:
    """A reading stops counting at its ends."""
    return f"{feature} {'>=' if number == most else '<=' if number == least else '='} {number}"


def _up_or_down(number: int) -> str:
    return f"{'up' if number > 0 else 'down'}{abs(number)}" if number else "level"


@dataclass(frozen=True)
class Material:
    """One side's material, as far as an answer knows it. Two queens, rooks or bishops stand for two or more."""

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


class MaterialAnswer(Answer):
    def _army(self, shift: int) -> Material:
        lesser = (self.count(bits << shift) if self.knows(bits) else None for bits in (_MINORS, _BISHOPS, _PAWNS))
        return Material(self.count(_QUEENS << shift), self.count(_ROOKS << shift), *lesser)

    @property
    def armies(self) -> tuple[Material, Material]:
        return self._army(0), self._army(_THEIRS)

    @property
    def is_ending(self) -> bool:
        phase = sum(4 * army.queens + 2 * army.rooks + (army.minors or 0) for army in self.armies)
        return self.knows(_MINORS) and phase <= ENDING_PHASE

    @property
    def opposite_bishops(self) -> bool:
        return bool(self.value & _OPPOSITE)

    @property
    def pawns_ahead(self) -> int | None:
        """Our lead in pawns, where the answer gives that and not their number."""
        is_known = self.knows(_AHEAD) and not self.knows(_PAWNS)
        return self.count(_AHEAD) - MOST_PAWNS_AHEAD if is_known else None

    def tests(self) -> Iterator[str]:
        ours, theirs = self.armies
        yield from (*ours.tests("us"), *theirs.tests("them"))
        if ours.bishops and theirs.bishops:
            yield "opposite_bishops" if self.opposite_bishops else "not opposite_bishops"
        if self.pawns_ahead is not None:
            yield _amount("us.pawns - them.pawns", self.pawns_ahead, -MOST_PAWNS_AHEAD, MOST_PAWNS_AHEAD)

    def labels(self) -> Iterator[str]:
        yield from (army.letters for army in self.armies)
        if self.opposite_bishops:
            yield "opposite"
        if self.pawns_ahead is not None:
            yield _up_or_down(self.pawns_ahead)


class LeadAnswer(Answer):
    @property
    def lead(self) -> int:
        return self.count(_LEAD) - MOST_LEAD

    @property
    def phases(self) -> tuple[int, int] | None:
        """The least and the greatest, if the question asks."""
        steps = self.count(_PHASE)
        greatest = FULL_PHASE if steps == _PHASE.bit_count() else _PHASE_STEP * steps
        return (max(_PHASE_STEP * (steps - 1) + 1, 0), greatest) if self.knows(_PHASE) else None

    def tests(self) -> Iterator[str]:
        yield _amount("us.material - them.material", self.lead, -MOST_LEAD, MOST_LEAD)
        if self.phases:
            yield from (f"phase >= {self.phases[0]}", f"phase <= {self.phases[1]}")

    def labels(self) -> Iterator[str]:
        yield _up_or_down(self.lead) + ("-{}to{}".format(*self.phases) if self.phases else "")


def _both(bits: int) -> int:
    return bits | (bits << _THEIRS)


MATERIAL = Subject(_material, MaterialAnswer)
_PIECES = _both(_QUEENS | _ROOKS | _MINORS | _BISHOPS) | _OPPOSITE
MATERIAL.ask("heavy-pieces", "What queens and rooks does each side have?", _both(_QUEENS | _ROOKS))
MATERIAL.ask("pieces", "How many heavy and minor pieces does each side have?", _both(_QUEENS | _ROOKS | _MINORS))
MATERIAL.ask("minor-pieces", "Which pieces does each side have, down to the bishops' colours?", _PIECES)
MATERIAL.ask("pawn-lead", "Which pieces are there, and who has more pawns?", _PIECES | _AHEAD)
MATERIAL.ask("material", "Which pieces are there, and how many pawns?", _PIECES | _AHEAD | _both(_PAWNS))

LEAD = Subject(_lead, LeadAnswer)
LEAD.ask("lead", "How far ahead in material are we?", _LEAD)
LEAD.ask("lead-phase", "How far ahead in material are we, and in which phase?", _LEAD | _PHASE)
