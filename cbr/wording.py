"""Features and questions, written as tests and in a chess player's words."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import chess

from .features import REGIONS, Feature, split_feature
from .scopes import AllOf, Formula, Not, Question, Test, conjuncts

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_REGION_WORDS = {"light": "on light squares", "dark": "on dark squares", "centre": "in the centre"}
_SET_WORDS = {"king_zone": "near {} king", "bishop_colour": "on {} bishop's colour"}
_NOUNS = {"minors": "minor pieces", "majors": "heavy pieces", "attacks": "attacks", "men": "men"}
_FACTS = {
    "opposite_bishops": ("no opposite bishops", "opposite bishops"),
    "us.to_move": ("they are to move", "we are to move"),
    "us.is_engine": ("the engine plays them", "the engine plays us"),
}
_MEASURES = {
    "phase": "the phase is",
    "king_distance": "the kings' distance is",
    "material": "{} material is",
    "king_distance@": "{} king's distance from {} is",
    "kling_horwitz_distance": "{} distance from the Kling and Horwitz set-up is",
}


def _runs(names: list[str], lines: list[int], squares: int) -> list[str] | None:
    """Whole files or whole ranks, as in `a-c,h`, if that is what the squares are."""
    held = [n for n, line in enumerate(lines) if squares & line]
    if sum(lines[n] for n in held) != squares:
        return None
    firsts, lasts = ([n for n in held if n + step not in held] for step in (-1, 1))
    return [names[a] if a == b else f"{names[a]}-{names[b]}" for a, b in zip(firsts, lasts, strict=True)]


def _places(squares: int) -> tuple[str, str]:
    """As it is written after `@`, and in words."""
    for name, region in REGIONS.items():
        if region & chess.BB_ALL == squares:
            return name, _REGION_WORDS.get(name, f"on the {name}")
    for noun, names, lines in (("file", chess.FILE_NAMES, chess.BB_FILES), ("rank", chess.RANK_NAMES, chess.BB_RANKS)):
        if runs := _runs(list(names), list(lines), squares):
            text = ",".join(runs)
            return text, f"on {noun}{'s' if len(text) > 1 else ''} {text}"
    text = ",".join(map(chess.square_name, chess.scan_forward(squares))) or "a@b"
    return text, f"on {text}"


@functools.lru_cache(maxsize=8192)
def feature_text(feature: Feature) -> str:
    name, squares, region = split_feature(feature)
    return "@".join(filter(None, (name, _places(squares)[0] if squares != chess.BB_ALL else "", region)))


def _whose(name: str) -> tuple[str, str]:
    side, _, bare = name.rpartition(".")
    return {"us": "our", "them": "their"}.get(side, ""), bare


def _where(squares: int, region: str) -> str:
    whose, bare = _whose(region)
    words = _SET_WORDS.get(bare, f"among {{}} {bare.replace('_', ' ')}").format(whose or "the") if region else ""
    return " ".join(filter(None, (_places(squares)[1] if squares != chess.BB_ALL else "", words)))


def _amount(low: int | None, high: int | None, spelled: bool = False) -> str:
    def say(number: int | None) -> str:
        return _NUMBERS[number] if spelled and number is not None and 0 <= number < len(_NUMBERS) else str(number)

    if low == high:
        return say(low)
    if low is None or high is None:
        return f"at most {say(high)}" if low is None else f"at least {say(low)}"
    return f"{say(low)} to {say(high)}"


@dataclass(frozen=True)
class Condition:
    """That `feature - minus` lies in a range, either end of which may be open."""

    feature: Feature
    minus: Feature | None = None
    low: int | None = None
    high: int | None = None

    @property
    def tests(self) -> list[str]:
        text = " - ".join(map(feature_text, filter(None, (self.feature, self.minus))))
        if self.high is not None and (self.low == self.high or (self.high == 0 and not (self.minus or self.low))):
            return [f"{text} = {self.high}"]
        return [f"{text} {sign} {end}" for sign, end in ((">=", self.low), ("<=", self.high)) if end is not None]

    def _comparison(self, minus: Feature) -> str:
        ours, theirs, low, high = feature_text(self.feature), feature_text(minus), self.low, self.high
        if ours.removeprefix("us.") != theirs.removeprefix("them."):
            return f"{ours} less {theirs} is {_amount(low, high)}"
        noun = _NOUNS.get(_whose(ours)[1], _whose(ours)[1].replace("_", " "))
        plain = {(0, 0): "level", (1, None): "ahead", (None, -1): "behind", (0, None): "not behind"}
        if words := (plain | {(None, 0): "not ahead"}).get((low, high)):
            return f"we are {words} in {noun}"
        if low is not None and low < 0 and (high is None or high < 0):
            return f"we are {_amount(high and -high, -low)} down in {noun}"
        if low is None and high is not None and high < 0:
            return f"we are at least {-high} down in {noun}"
        return f"we are {_amount(low, high)} up in {noun}"

    @property
    def words(self) -> str:
        if self.minus:
            return self._comparison(self.minus)
        name, squares, region = split_feature(self.feature)
        (whose, bare), where, some = _whose(name), _where(squares, region), bool(self.low)
        if name in _FACTS:
            return _FACTS[name][some]
        if pattern := _MEASURES.get(f"{bare}@" if where else bare):
            return f"{pattern.format(whose, where.removeprefix('on '))} {_amount(self.low, self.high)}"
        if bare == "king":
            return f"{whose} king is {'' if some else 'not '}{where or 'on the board'}"
        low, noun = 0 if self.high == 0 else self.low or None, _NOUNS.get(bare, bare.replace("_", " "))
        amount = (
            "a" if low == 1 and (self.high is None or self.feature.most == 1) else _amount(low, self.high, spelled=True)
        )
        if amount in ("a", "one", "at most one") or self.feature.most == 1:
            noun = "man" if noun == "men" else noun.removesuffix("s")
        verb = {"our": "we have", "their": "they have"}.get(whose) or f"there {'are' if noun[-1] == 's' else 'is'}"
        return f"{verb} {'an' if amount == 'a' and noun[0] in 'aio' else amount} {noun} {where}".rstrip()


def conditions(path: Iterable[tuple[Question, bool]]) -> list[Condition]:
    """Questions with their answers, with those about the same thing joined into one."""
    ranges: dict[tuple[Feature, Feature | None], tuple[int | None, int | None]] = {}
    for question, answer in path:
        key, edge = (question.feature, question.minus), question.threshold
        low, high = ranges.get(key, (None, None))
        if answer:
            ranges[key] = edge if low is None else max(low, edge), high
        else:
            ranges[key] = low, edge - 1 if high is None else min(high, edge - 1)
    return [Condition(*key, *ends) for key, ends in ranges.items()]


def plain_conditions(formula: Formula) -> tuple[list[Condition], list[Formula]]:
    """The parts of a formula that are single questions, joined where they can be, and the parts that are not."""
    path, others = [], []
    for part in conjuncts(formula):
        question = part.part if isinstance(part, Not) else part
        if isinstance(question, Question):
            path.append((question, question is part))
        else:
            others.append(part)
    return conditions(path), others


def contradiction_in(tests: Iterable[Test]) -> str:
    """Words for a demand that no position can meet, if the tests plainly make one."""
    for each in plain_conditions(AllOf(tuple(test.formula for test in tests)))[0]:
        low = each.low if each.low is not None or each.minus else 0
        high = each.high if each.high is not None else each.feature.most
        if low is not None and low > high:
            return " and ".join(each.tests)
    return ""


def formula_words(formula: Formula) -> str:
    if isinstance(formula, Not) and isinstance(formula.part, AllOf):
        options = [formula_words(Not(part)) for part in formula.part.parts]
        return " or ".join(f"({option})" if " and " in option else option for option in options)
    plain, others = plain_conditions(formula)
    words = [each.words for each in plain] + [formula_words(part) for part in others]
    return " and ".join(f"({part})" if " or " in part and len(words) > 1 else part for part in words) or "always"


def answer_words(question: Question, answer: bool) -> str:
    return conditions([(question, answer)])[0].words
