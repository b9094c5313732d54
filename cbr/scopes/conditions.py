"""Conditions: questions about one feature joined into a range, and written as tests."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import chess

from .features import REGIONS, Feature, split_feature
from .grammar import AtLeast, Formula, Test, comparison_in, conjuncts, formula_of

RIM = chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H


def _runs(names: Sequence[str], lines: list[int], squares: int) -> list[str] | None:
    """Whole files or whole ranks, as in `a-c,h`, if that is what the squares are."""
    held = [n for n, line in enumerate(lines) if squares & line]
    if sum(lines[n] for n in held) != squares:
        return None
    firsts, lasts = ([n for n in held if n + step not in held] for step in (-1, 1))
    return [names[a] if a == b else f"{names[a]}-{names[b]}" for a, b in zip(firsts, lasts, strict=True)]


def places_text(squares: int) -> str:
    """Write squares as they stand after `@`."""
    for name, region in REGIONS.items():
        if region & chess.BB_ALL == squares:
            return name
    if squares == RIM:
        return "a,h,1,8"
    runs = _runs(chess.FILE_NAMES, chess.BB_FILES, squares) or _runs(chess.RANK_NAMES, chess.BB_RANKS, squares)
    return ",".join(runs or map(chess.square_name, chess.scan_forward(squares))) or "a@b"


@functools.lru_cache(maxsize=8192)
def feature_text(feature: Feature) -> str:
    name, squares, region = split_feature(feature)
    places = places_text(squares) if squares != chess.BB_ALL else ""
    return "@".join(filter(None, (name, places, region, feature.around)))


@dataclass(frozen=True)
class Condition:
    """A condition that `feature - minus` lies in a range, either end of which may be open."""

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


def conditions(path: Iterable[tuple[AtLeast, bool]]) -> list[Condition]:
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
        if question := comparison_in(part):
            path.append((question, question is part))
        else:
            others.append(part)
    return conditions(path), others


def contradiction_in(tests: Iterable[Test]) -> str:
    """Words for a demand that no position can meet, if the tests plainly make one."""
    for each in plain_conditions(formula_of(tests))[0]:
        low = each.low if each.low is not None or each.minus else 0
        high = each.high if each.high is not None else each.feature.most
        if low is not None and low > high:
            return " and ".join(each.tests)
    return ""
