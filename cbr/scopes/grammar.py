"""The tests in a case's `when`: their grammar, and the comparisons that they come down to."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ..errors import InputError
from .features import Feature, parse_feature

MAX_TEST_LENGTH = 20_000
MAX_NESTING = 20
_MAX_NUMBER = 9999


@dataclass(frozen=True)
class AtLeast:
    """Is `feature - minus >= threshold`?"""

    feature: Feature
    threshold: int
    minus: Feature | None = None


@dataclass(frozen=True)
class Not:
    part: "Formula"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Formula", ...]


Formula = AtLeast | Not | AllOf


@dataclass(frozen=True)
class Test:
    text: str
    formula: Formula


def any_of(parts: list[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else Not(AllOf(tuple(map(Not, parts))))


def alternatives(formula: Formula) -> list[Formula]:
    """The parts of which one must hold."""
    if isinstance(formula, Not) and isinstance(formula.part, AllOf):
        return [part.part if isinstance(part, Not) else Not(part) for part in formula.part.parts]
    return [formula]


def conjuncts(formula: Formula) -> Iterator[Formula]:
    """The parts that must each hold."""
    if isinstance(formula, AllOf):
        for part in formula.parts:
            yield from conjuncts(part)
    elif isinstance(formula, Not) and isinstance(formula.part, Not):
        yield from conjuncts(formula.part.part)
    else:
        yield formula


def comparison_in(part: Formula) -> AtLeast | None:
    """Return the comparison, if the formula is just one or its denial."""
    inner = part.part if isinstance(part, Not) else part
    return inner if isinstance(inner, AtLeast) else None


def _always_holds(part: Formula) -> bool:
    asked = comparison_in(part)
    if not asked or asked.minus:
        return False
    return asked.threshold <= 0 if asked is part else asked.threshold > asked.feature.most


def needed_parts(formula: Formula) -> list[Formula]:
    """The conjuncts that can fail. `= 0` and `us.pawns@d4 = 1` each have one that cannot."""
    return [part for part in conjuncts(formula) if not _always_holds(part)]


def shared_parts(formula: Formula) -> list[Formula]:
    """What every alternative of an `or` needs. `KQ v KN or KQ v KB` needs a queen, and no pawns."""
    first, *others = map(needed_parts, alternatives(formula))
    return [part for part in first if all(part in other for other in others)] if others else []


def comparisons_in(formula: Formula) -> Iterator[AtLeast]:
    if isinstance(formula, AtLeast):
        yield formula
    else:
        for part in formula.parts if isinstance(formula, AllOf) else (formula.part,):
            yield from comparisons_in(part)


def features_in(formula: Formula) -> Iterator[Feature]:
    return (feature for asked in comparisons_in(formula) for feature in (asked.feature, asked.minus) if feature)


def mapped(formula: Formula, change: Callable[[Feature], Feature]) -> Formula:
    if isinstance(formula, AtLeast):
        return AtLeast(change(formula.feature), formula.threshold, formula.minus and change(formula.minus))
    if isinstance(formula, Not):
        return Not(mapped(formula.part, change))
    return AllOf(tuple(mapped(part, change) for part in formula.parts))


def mirrored(formula: Formula) -> Formula:
    return mapped(formula, Feature.mirrored)


def formula_of(tests: Iterable[Test]) -> Formula:
    return AllOf(tuple(test.formula for test in tests))


def holds(formula: Formula, value_of: Callable[[Feature], int]) -> bool:
    if isinstance(formula, AtLeast):
        return value_of(formula.feature) - (value_of(formula.minus) if formula.minus else 0) >= formula.threshold
    if isinstance(formula, Not):
        return not holds(formula.part, value_of)
    return all(holds(part, value_of) for part in formula.parts)


def _compare(feature: Feature, operator: str, number: int, minus: Feature | None = None) -> Formula:
    at_least, above = AtLeast(feature, number, minus), AtLeast(feature, number + 1, minus)
    equal = AllOf((at_least, Not(above)))
    return {">=": at_least, ">": above, "<": Not(at_least), "<=": Not(above), "=": equal, "!=": Not(equal)}[operator]


_ARMY = r"K(?:[QRBNP][+*]?)*"
_TOKEN = re.compile(
    rf"\s*(?:(?P<signature>{_ARMY}\s*vs?\s*{_ARMY}(?![A-Za-z]))|(?P<number>[0-9]+(?![\w.]))|(?P<operator>[<>!=]=|[<>=])"
    r"|(?P<word>[A-Za-z][\w.]*(?:\s*@\s*(?:\([-+,\s0-9]{1,12}\)|[\w.-]+(?:\s*,\s*[\w.-]+)*))*)"
    r"|(?P<mark>[-+()]))"
)
_SPELLINGS = str.maketrans({"\u2265": ">=", "\u2264": "<=", "\u2260": "!=", "\u2212": "-"})
_KINDS = {"Q": "queens", "R": "rooks", "B": "bishops", "N": "knights", "P": "pawns"}


def _signature(text: str) -> Formula:
    """`KBP+ v K`: a letter for each piece, `+` for that many or more, `*` for any number."""
    parts = []
    for side, army in zip(("us", "them"), re.split(r"\s*vs?\s*", text), strict=True):
        for letter, kind in _KINDS.items():
            open_ended = f"{letter}+" in army or f"{letter}*" in army
            number = army.count(letter) - army.count(f"{letter}*")
            parts.append(_compare(parse_feature(f"{side}.{kind}"), ">=" if open_ended else "=", number))
    return AllOf(tuple(parts))


class _Parser:
    """Recursive descent: `or` binds loosest, then `and`, then `not`."""

    def __init__(self, text: str) -> None:
        self.tokens: list[tuple[str, str]] = []
        text, place = text.translate(_SPELLINGS).rstrip(), 0
        while place < len(text):
            match = _TOKEN.match(text, place)
            if not match or not match.lastgroup:
                raise InputError(f"cannot read {text[place:].strip()[:30]!r}")
            self.tokens.append((match.lastgroup, match[match.lastgroup]))
            place = match.end()
        self.tokens = [("end", "the end"), *reversed(self.tokens)]

    def take(self, *texts: str) -> str | None:
        return self.tokens.pop()[1] if self.tokens[-1][1].lower() in texts else None

    def take_kind(self, kind: str) -> str | None:
        return self.tokens.pop()[1] if self.tokens[-1][0] == kind else None

    def expected(self, what: str) -> InputError:
        kind, text = self.tokens[-1]
        return InputError(f"expected {what} but found {text if kind == 'end' else repr(text[:30])}")

    def alternatives(self, depth: int) -> Formula:
        options: list[Formula] = []
        while not options or self.take("or"):
            parts = [self.factor(depth)]
            while self.take("and"):
                parts.append(self.factor(depth))
            options.append(parts[0] if len(parts) == 1 else AllOf(tuple(parts)))
        return any_of(options)

    def factor(self, depth: int) -> Formula:
        if depth > MAX_NESTING:
            raise InputError(f"brackets and `not` are nested more than {MAX_NESTING} deep")
        if self.take("not"):
            return Not(self.factor(depth + 1))
        if self.take("("):
            inner = self.alternatives(depth + 1)
            if not self.take(")"):
                raise self.expected("')'")
            return inner
        signature = self.take_kind("signature")
        return _signature(signature) if signature else self.comparison()

    def add_sum(self, side: int, features: dict[int, Feature]) -> int:
        """Read `a - b + 2`. Each feature goes into `features` under its sign; the numbers' sum is returned."""
        total, mark = 0, self.take("-") or "+"
        while mark:
            sign = side if mark == "+" else -side
            if number := self.take_kind("number"):
                if len(number) > len(str(_MAX_NUMBER)):
                    raise InputError(f"{number[:30]} is larger than {_MAX_NUMBER}")
                total += sign * int(number)
            elif word := self.take_kind("word"):
                if sign in features:
                    raise InputError("features can be compared or subtracted, two at a time, but not added")
                features[sign] = parse_feature(word)
            else:
                raise self.expected("a feature or a number")
            mark = self.take("+", "-")
        return total

    def comparison(self) -> Formula:
        """A feature that stands alone means that there is at least one."""
        features: dict[int, Feature] = {}
        constant = self.add_sum(1, features)
        operator = self.take_kind("operator")
        if operator is None and (constant or list(features) != [1]):
            raise self.expected("one of = != < <= > >=")
        constant += self.add_sum(-1, features) if operator else 0
        operator = (operator or ">").replace("==", "=")
        if 1 in features:
            return _compare(features[1], operator, -constant, features.get(-1))
        if -1 in features:
            return _compare(features[-1], operator.translate(str.maketrans("<>", "><")), constant)
        raise InputError("it names no feature")


@functools.lru_cache(maxsize=32_768)
def parse_test(text: str, about_piece: bool = False) -> Test:
    """Only a test about one piece may name a region round it."""
    if len(text) > MAX_TEST_LENGTH:
        raise InputError(f"a test is longer than {MAX_TEST_LENGTH} characters")
    try:
        parser = _Parser(text)
        formula = parser.alternatives(0)
        if len(parser.tokens) > 1:
            raise parser.expected("`and`, `or` or the end")
        if not about_piece and (region := next((f.around for f in features_in(formula) if f.around), "")):
            raise InputError(f"`{region}` is a region round one piece, so the case needs `man`")
    except InputError as error:
        raise InputError(f"in the test {text[:100]!r}: {error}") from None
    return Test(text, formula)
