"""Conditions and formulas in a chess player's words."""

import re

import chess

from ..model.conditions import Condition, conditions, feature_text, places_text, plain_conditions
from ..model.features import REGIONS, Feature, split_feature
from ..model.scopes import AllOf, Formula, Not, Question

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


def _places_words(squares: int) -> str:
    text = places_text(squares)
    if text in REGIONS:
        return _REGION_WORDS.get(text, f"on the {text}")
    noun = "file" if re.fullmatch("[-a-h,]+", text) else "rank" if re.fullmatch("[-1-8,]+", text) else ""
    return f"on {noun}{'s' if len(text) > 1 else ''} {text}" if noun else f"on {text}"


def _whose(name: str) -> tuple[str, str]:
    side, _, bare = name.rpartition(".")
    return {"us": "our", "them": "their"}.get(side, ""), bare


def _where(squares: int, region: str) -> str:
    whose, bare = _whose(region)
    words = _SET_WORDS.get(bare, f"among {{}} {bare.replace('_', ' ')}").format(whose or "the") if region else ""
    return " ".join(filter(None, (_places_words(squares) if squares != chess.BB_ALL else "", words)))


def _amount(low: int | None, high: int | None, spelled: bool = False) -> str:
    def say(number: int | None) -> str:
        return _NUMBERS[number] if spelled and number is not None and 0 <= number < len(_NUMBERS) else str(number)

    if low == high:
        return say(low)
    if low is None or high is None:
        return f"at most {say(high)}" if low is None else f"at least {say(low)}"
    return f"{say(low)} to {say(high)}"


def _comparison(condition: Condition, minus: Feature) -> str:
    ours, theirs, low, high = feature_text(condition.feature), feature_text(minus), condition.low, condition.high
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


def condition_words(condition: Condition) -> str:
    if condition.minus:
        return _comparison(condition, condition.minus)
    name, squares, region = split_feature(condition.feature)
    (whose, bare), where, some = _whose(name), _where(squares, region), bool(condition.low)
    if name in _FACTS:
        return _FACTS[name][some]
    if pattern := _MEASURES.get(f"{bare}@" if where else bare):
        return f"{pattern.format(whose, where.removeprefix('on '))} {_amount(condition.low, condition.high)}"
    if bare == "king":
        return f"{whose} king is {'' if some else 'not '}{where or 'on the board'}"
    low, noun = 0 if condition.high == 0 else condition.low or None, _NOUNS.get(bare, bare.replace("_", " "))
    amount = (
        "a"
        if low == 1 and (condition.high is None or condition.feature.most == 1)
        else _amount(low, condition.high, spelled=True)
    )
    if amount in ("a", "one", "at most one") or condition.feature.most == 1:
        noun = "man" if noun == "men" else noun.removesuffix("s")
    verb = {"our": "we have", "their": "they have"}.get(whose) or f"there {'are' if noun[-1] == 's' else 'is'}"
    return f"{verb} {'an' if amount == 'a' and noun[0] in 'aio' else amount} {noun} {where}".rstrip()


def formula_words(formula: Formula) -> str:
    if isinstance(formula, Not) and isinstance(formula.part, AllOf):
        options = [formula_words(Not(part)) for part in formula.part.parts]
        return " or ".join(f"({option})" if " and " in option else option for option in options)
    plain, others = plain_conditions(formula)
    words = [condition_words(each) for each in plain] + [formula_words(part) for part in others]
    return " and ".join(f"({part})" if " or " in part and len(words) > 1 else part for part in words) or "always"


def answer_words(question: Question, answer: bool) -> str:
    return condition_words(conditions([(question, answer)])[0])
