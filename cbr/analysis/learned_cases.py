"""A learned case as an author sees it: a name, its questions, a position, and what it changes."""

import functools
import re
from dataclasses import dataclass

import chess

from ..board.samples import to_board
from ..components import COMPONENTS, TERMS
from ..components.men import MAN_UNIT
from ..components.view import ROW_UNIT
from ..errors import InputError, unknown
from ..model.cases import Base, Case, Man, learned_count
from ..model.conditions import Condition, conditions
from ..model.forest import Forest
from ..model.men import ManForest, parse_man_question
from ..model.scopes import parse_test
from .man_words import Steps, man_phrases, needed_steps
from .wording import condition_words

_SHORTER = {"we have": "our", "they have": "their", "at least": "min", "at most": "max", "we are": "", "there is": ""}
_FILLER = re.compile(r"\b(there are|the|is|a|an|on|in)\b(?!-)")
_NOTABLE = 10  # per cent
_MOST_NAMED = 3


@functools.lru_cache(maxsize=8192)
def _slug(condition: Condition) -> str:
    words = condition_words(condition, plain=True).replace("we have no", "we lack").replace("they have no", "they lack")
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


@dataclass(frozen=True)
class LearnedManCase:
    men: ManForest
    place: int  # in `men`
    number: int  # among all the base's learned cases, of which those about the whole board come first

    @property
    def kind(self) -> chess.PieceType:
        return int(self.men.case_roots[self.place]) >> 6

    @property
    def square(self) -> chess.Square:
        """On the board where he is White."""
        return int(self.men.case_roots[self.place]) & 63

    @functools.cached_property
    def steps(self) -> Steps:
        steps = [(self.men.questions[question], bool(yes)) for question, yes in self.men.steps(self.place)]
        return needed_steps(steps, 64 * self.kind + self.square)

    @property
    def name(self) -> str:
        return f"{chess.piece_name(self.kind)}-{chess.square_name(self.square)}_{self.number}"

    @property
    def title(self) -> str:
        man = f"{chess.piece_name(self.kind).capitalize()} on {chess.square_name(self.square)}"
        return ", ".join([man, *man_phrases(self.steps, self.square)])

    @property
    def summary(self) -> str:
        return f"{self.title}: {int(self.men.cases['worth'][self.place]):+d}."

    @property
    def support(self) -> int:
        return int(self.men.cases["support"][self.place])

    @property
    def board(self) -> chess.Board:
        return to_board(self.men.cases["position"][self.place])

    @property
    def side(self) -> chess.Color:
        return not self.men.cases["us"][self.place]

    def squares(self, us: chess.Color) -> list[str]:
        """His own and the single squares that are asked about, on the real board."""
        masks = [int(parse_man_question(text).masks[64 * self.kind + self.square]) for text, _ in self.steps]
        found = [self.square, *(chess.lsb(mask) for mask in masks if (mask & chess.BB_ALL).bit_count() == 1)]
        return [chess.square_name(square if us else square ^ 56) for square in dict.fromkeys(found)]

    def as_case(self) -> Case:
        """One that scores the same, and switches this one off."""
        weights = tuple(map(tuple, (self.men.weights[self.place] / MAN_UNIT).tolist()))
        man = Man(self.kind, chess.BB_SQUARES[self.square], tuple(self.steps), weights, self.men.mark(self.place))
        return Case(self.name, (self.board,), self.side, (), title=self.title, man=man)


AnyCase = Case | LearnedCase | LearnedManCase


def learned_man(base: Base, number: int) -> LearnedManCase:
    assert base.men
    return LearnedManCase(base.men, number - learned_count(base.forest), number)


def learned_case(base: Base, number: int) -> LearnedCase | LearnedManCase:
    if base.forest and number < learned_count(base.forest):
        return LearnedCase(base.forest, number)
    return learned_man(base, number)


def find_case(base: Base, name: str) -> AnyCase:
    """A learned case goes by its whole name, or by its number alone."""
    authored, number = {case.name: case for case in base.cases}, re.search(r"(?:^|_)([0-9]{1,9})$", name)
    if name in authored:
        return authored[name]
    if number and int(number[1]) < learned_count(base.forest, base.men):
        case = learned_case(base, int(number[1]))
        if name in (case.name, number[1]):
            return case
    raise InputError(f"{base.name}: {unknown('case', name, authored)}")
