"""A learned case as an author sees it: a name, its questions, a position, and what it changes."""

import functools
import re
from dataclasses import dataclass

import chess

from ..board.samples import to_board
from ..components import COMPONENTS, TERMS
from ..components.view import ROW_UNIT
from ..errors import InputError, unknown
from ..model.cases import Base, Case
from ..model.conditions import Condition, conditions
from ..model.forest import Forest
from ..model.scopes import parse_test
from .wording import condition_words

_SHORTER = {"we have": "our", "they have": "their", "at least": "min", "at most": "max", "we are": "", "there is": ""}
_FILLER = re.compile(r"\b(there are|the|is|a|an|on|in)\b(?!-)")
_NOTABLE = 10  # per cent
_MOST_NAMED = 3


@functools.lru_cache(maxsize=8192)
def _slug(condition: Condition) -> str:
    words = condition_words(condition).replace("we have no", "we lack").replace("they have no", "they lack")
    for long, short in _SHORTER.items():
        words = words.replace(long, short)
    words = re.sub(r"(files?) a\b", r"\1 A", re.sub(r" -(?=\d)", " minus ", words.replace("'s", "")))
    return "-".join(re.findall(r"\w+", _FILLER.sub("", words))).lower()


@dataclass(frozen=True)
class LearnedCase:
    forest: Forest
    number: int

    @functools.cached_property
    def conditions(self) -> list[Condition]:
        return conditions(self.forest.path(self.number))

    @property
    def name(self) -> str:
        """Its last two conditions, then its number, which alone identifies it."""
        return (
            "_".join([*map(_slug, self.conditions[-2:]), str(self.number)]) if self.conditions else f"all_{self.number}"
        )

    @property
    def title(self) -> str:
        words = "; ".join(map(condition_words, self.conditions)) or "every position"
        return words[0].upper() + words[1:]

    @property
    def when(self) -> list[str]:
        return [test for condition in self.conditions for test in condition.tests] or ["us.king"]

    @property
    def support(self) -> int:
        return int(self.forest.cases["support"][self.number])

    @property
    def board(self) -> chess.Board:
        return to_board(self.forest.cases["position"][self.number])

    @property
    def side(self) -> chess.Color:
        return not self.forest.cases["us"][self.number]

    @property
    def bonus(self) -> float:
        return int(self.forest.cases["bonus"][self.number]) / ROW_UNIT

    @property
    def emphasis(self) -> dict[str, int]:
        """Roughly the percentage that it adds to each of our components, the greatest first."""
        percentages = zip(COMPONENTS, self.forest.emphasis[self.forest.cases["row"][self.number]].tolist(), strict=True)
        return dict(
            sorted(
                (each for each in percentages if abs(each[1]) >= _NOTABLE and each[0] != "tempo"),
                key=lambda each: -abs(each[1]),
            )
        )

    @property
    def prominence(self) -> int:
        """How much it has to say, for choosing which cases to name."""
        return sum(map(abs, self.emphasis.values()))

    @property
    def summary(self) -> str:
        parts = [
            f"{name.replace('_', ' ')} {'matter' if name[-1] == 's' else 'matters'} "
            f"{abs(by)}% {'more' if by > 0 else 'less'}"
            for name, by in list(self.emphasis.items())[:_MOST_NAMED]
        ]
        if abs(self.bonus) >= 2:
            parts.append(f"we {'gain' if self.bonus > 0 else 'lose'} {abs(self.bonus):.0f} centipawns")
        return f"Here {', '.join(parts)}." if parts else "Here the weights are much as usual."

    @property
    def weights(self) -> dict[str, list[float]]:
        """What it adds to each of our terms, in the middlegame and in the endgame."""
        row = self.forest.weights(self.forest.cases["row"][[self.number]])[0].astype(float).round(2).tolist()
        return {term.name: change for term, change in zip(TERMS, row, strict=True) if any(change)}

    def as_case(self) -> Case:
        """Its scope and its words, without its weights."""
        when = tuple(map(parse_test, self.when))
        return Case(self.name, (self.board,), self.side, when, title=self.title, note=self.summary)


def find_case(base: Base, name: str) -> Case | LearnedCase:
    authored = {case.name: case for case in base.cases}
    if found := authored.get(name) or _find_learned(base.forest, name):
        return found
    raise InputError(f"{base.name}: {unknown('case', name, authored)}")


def _find_learned(forest: Forest | None, name: str) -> LearnedCase | None:
    """By its whole name, or by its number alone."""
    number = re.search(r"(?:^|_)([0-9]{1,9})$", name)
    if forest is None or not number or int(number[1]) >= len(forest.cases):
        return None
    case = LearnedCase(forest, int(number[1]))
    return case if name in (case.name, number[1]) else None
