"""Conditions and formulas in a chess player's words."""

import re
from dataclasses import replace

import chess

from ...codes import COUNT, KING_TIME, QUEENING_TIME, STEPS
from ...scopes.conditions import RIM, Condition, feature_text, places_text, plain_conditions
from ...scopes.features import REGIONS, Feature, split_feature
from ...scopes.grammar import Formula, alternatives
from .material import NUMBERS, VALUES, Men, army_words, ending_words, listed, squares_words

_REGION_WORDS = {"light": "on light squares", "dark": "on dark squares", "centre": "in the centre"}
_PLACE_WORDS = {RIM: "on the edge", chess.BB_CORNERS: "in a corner"}
_SET_WORDS = {
    "king_zone": "near {} king",
    "bishop_colour": "on {} bishop's colour",
    "behind_passed_pawns": "behind {} passed pawn",
    "ahead_of_passed_pawns": "in front of {} passed pawn",
    "beside_passed_pawns": "on the open rank of {} passed pawn",
    "square_of_passed_pawns": "in the square of {} passed pawn",
    "queening_squares": "on {} queening square",
    "file_of_passed_pawns": "on the file of {} passed pawn",
    "short_side": "on the short side of {} passed pawn",
    "long_side": "on the long side of {} passed pawn",
    "key_squares": "on a key square of {} pawn",
    "king_box": "within reach of {} king",
    "attacks": "under {} attack",
    **{f"{kind}_attacks": f"covered by {{}} {kind}" for kind in ("pawn", "knight", "bishop", "rook", "queen")},
}
_TARGETS = {"ahead_of_passed_pawns": "passed pawn's path", "file_of_passed_pawns": "passed pawn's file"}
_NOUNS = {"minors": "minor pieces", "majors": "heavy pieces", "king_box": "king-reachable squares"}
_FACTS = {
    "opposite_bishops": ("there are no opposite bishops", "there are opposite bishops"),
    "pawns_on_one_wing": ("the pawns are not all on one wing", "all the pawns are on one wing"),
    "us.opposition": ("we lack the opposition", "we have the opposition"),
    "them.opposition": ("they lack the opposition", "they have the opposition"),
    "us.to_move": ("they are to move", "we are to move"),
    "us.is_engine": ("the engine plays them", "the engine plays us"),
}
_RACES = (STEPS, KING_TIME, QUEENING_TIME)  # in which less is better, so that "ahead" would mislead
_STAGES = {
    (9, None): "it is not yet an ending",
    (None, 8): "it is an ending",
    (16, None): "most of the pieces are on",
    (21, None): "nearly all the pieces are on",
    (None, 20): "some pieces have been exchanged",
    (None, 15): "many pieces have been exchanged",
    (9, 15): "it is a late middlegame",
    (None, 4): "few pieces are left",
    (None, 0): "only kings and pawns are left",
}
_MEASURES = {
    "phase": "the phase is",
    "king_distance": "the kings' distance is",
    "material": "{} material is",
    "queening_time": "{} pawn's time to queen, in half-moves, is",
    "kling_horwitz_distance": "{} distance from the Kling and Horwitz set-up is",
}


def places_words(squares: int) -> str:
    if squares == chess.BB_ALL:
        return ""
    if squares in _PLACE_WORDS:
        return _PLACE_WORDS[squares]
    text = places_text(squares)
    if text in REGIONS:
        return _REGION_WORDS.get(text, f"on the {text}")
    noun = "file" if re.fullmatch("[-a-h,]+", text) else "rank" if re.fullmatch("[-1-8,]+", text) else ""
    if noun:
        return f"on {noun}{'s' if len(text) > 1 else ''} {text}"
    return f"on {listed(text.split(','), 'or')}"


def _whose(name: str) -> tuple[str, str]:
    side, _, bare = name.rpartition(".")
    return {"us": "our", "them": "their"}.get(side, ""), bare


def _where(squares: int, region: str) -> str:
    whose, bare = _whose(region)
    words = _SET_WORDS.get(bare, f"among {{}} {bare.replace('_', ' ')}").format(whose or "the") if region else ""
    return " ".join(filter(None, (places_words(squares), words)))


def amount_words(low: int | None, high: int | None, spelled: bool = False) -> str:
    def say(number: int | None) -> str:
        return NUMBERS[number] if spelled and number is not None and 0 <= number < len(NUMBERS) else str(number)

    if low == high:
        return say(low)
    if low is None or high is None:
        return f"at most {say(high)}" if low is None else f"at least {say(low)}"
    return f"{say(low)} to {say(high)}"


def _noun(name: str) -> str:
    return _NOUNS.get(bare := _whose(name)[1], bare.replace("_", " "))


def _target(squares: int, region: str) -> str:
    """What a distance is measured to."""
    if not region:
        return places_words(squares).removeprefix("on ").removeprefix("in ") or "it"
    if region.endswith("bishop_colour") and squares != chess.BB_ALL:
        return f"{_target(squares, '')} {_where(chess.BB_ALL, region)}"
    owner, men = _whose(region)
    noun = _TARGETS.get(men, men.replace("_", " ").removesuffix("s"))
    return f"{owner or 'the'} {noun} {places_words(squares)}".rstrip()


def quantity_words(feature: Feature) -> str:
    """Name what a feature measures, as in `our king's distance from their knight`."""
    name, squares, region = split_feature(feature)
    whose, bare = _whose(name)
    if whose and feature.method == STEPS:
        return f"{whose} {bare.removesuffix('_distance')}'s distance from {_target(squares, region)}"
    if feature.method == KING_TIME:
        return f"{whose} king's time to reach {_target(squares, region)}"
    if pattern := _MEASURES.get(bare):
        return pattern.format(whose).removesuffix(" is").removesuffix(", in half-moves,")
    return f"the number of {f'{whose} {_noun(name)}'.lstrip()} {_where(squares, region)}".rstrip()


def _comparison(condition: Condition, minus: Feature) -> str:
    ours, theirs, low, high = feature_text(condition.feature), feature_text(minus), condition.low, condition.high
    name, squares, region = split_feature(condition.feature)
    if ours.removeprefix("us.") != theirs.removeprefix("them.") or condition.feature.method in _RACES:
        return f"{quantity_words(condition.feature)}, less {quantity_words(minus)}, is {amount_words(low, high)}"
    noun = f"{_noun(name)} {_where(squares, region)}".rstrip()
    plain = {(0, 0): "level", (1, None): "ahead", (None, -1): "behind", (0, None): "not behind"}
    if words := (plain | {(None, 0): "not ahead"}).get((low, high)):
        return f"we are {words} in {noun}"
    if low is not None and low < 0 and (high is None or high < 0):
        return f"we are {amount_words(high and -high, -low)} down in {noun}"
    if low is None and high is not None and high < 0:
        return f"we are at least {-high} down in {noun}"
    return f"we are {amount_words(low, high)} up in {noun}"


def _distance_words(condition: Condition) -> str:
    (name, squares, region), low, high = split_feature(condition.feature), condition.low or None, condition.high
    (whose, bare), target = _whose(name), _target(squares, region)
    piece = f"{whose} {bare.removesuffix('_distance')}"
    if not low and high in (0, 1):
        beside = "next to" if region.endswith(("pawns", "king")) else "on or next to"
        return f"{piece} is {beside if high else 'on'} {target}"
    if not low:
        return f"{piece} is within {amount_words(high, high, spelled=True)} squares of {target}"
    return f"{piece} is {amount_words(low, high, spelled=True)} square{'s' * ((high or low) > 1)} from {target}"


def _cut_off_words(whose: str, low: int | None, high: int | None) -> str:
    if low:
        return f"{whose} king is cut off by {amount_words(low, high, spelled=True)} file{'s' * ((high or low) > 1)}"
    limit = f" by more than {NUMBERS[min(high, 10)]} file{'s' * (high > 1)}" if high else ""
    return f"{whose} king is not cut off{limit}"


def condition_words(condition: Condition) -> str:
    if condition.minus:
        return _comparison(condition, condition.minus)
    name, squares, region = split_feature(condition.feature)
    (whose, bare), where, some = _whose(name), _where(squares, region), bool(condition.low)
    if whose and bare == "pawns" and not region and 1 < squares.bit_count() == condition.low:
        return f"{'we' if whose == 'our' else 'they'} have {bare} on {squares_words(chess.SquareSet(squares))}"
    if name == "phase":
        amount = f"the phase is {amount_words(condition.low, condition.high)} of 24"
        return _STAGES.get((condition.low, condition.high), amount)
    if name in _FACTS:
        return _FACTS[name][some]
    if whose and condition.feature.method == STEPS:
        return _distance_words(condition)
    if condition.feature.method == KING_TIME:
        return f"{quantity_words(condition.feature)} is {amount_words(condition.low, condition.high)} half-moves"
    if pattern := _MEASURES.get(bare):
        return f"{pattern.format(whose)} {amount_words(condition.low, condition.high)}"
    if bare == "king_cut_off":
        return _cut_off_words(whose, condition.low, condition.high)
    if bare == "majority_pawns" and (condition.low, condition.high) in ((1, None), (None, 0), (0, 0)):
        return f"{'we' if whose == 'our' else 'they'} have {'a' if some else 'no'} majority {where}".rstrip()
    if condition.feature.around:
        where = f"{where} in the region `{condition.feature.around}`".lstrip()
    if bare == "ahead_of_passed_pawns" and region.endswith("_attacks") and (condition.low, condition.high) == (1, None):
        guard, kind = _whose(region)
        return f"{guard} {kind.removesuffix('_attacks')} guards the path of {whose} passed pawn"
    if bare == "king":
        return f"{whose} king is {'' if some else 'not '}{where or 'on the board'}"
    low, noun = 0 if condition.high == 0 else condition.low or None, _noun(name)
    is_any = low == 1 and (condition.high is None or condition.feature.most == 1)
    amount = "a" if is_any else amount_words(low, condition.high, spelled=True)
    if amount in ("a", "one", "at most one") or condition.feature.most == 1:
        noun = "man" if noun == "men" else noun.removesuffix("s")
    verb = {"our": "we have", "their": "they have"}.get(whose) or f"there {'are' if noun[-1] == 's' else 'is'}"
    return f"{verb} {'an' if amount == 'a' and noun[0] in 'aio' else amount} {noun} {where}".rstrip()


def ending_of(plain: list[Condition]) -> tuple[list[str], list[Condition]]:
    """If the conditions speak of every kind of piece: those in one phrase, and the other conditions."""
    totals = {feature_text(each.feature): each for each in plain if not each.minus}
    sides = [{kind: totals.get(f"{side}.{chess.piece_name(kind)}s") for kind in VALUES} for side in ("us", "them")]
    counts = [{kind: each for kind, each in side.items() if each} for side in sides]
    exact = [{kind for kind, each in side.items() if (each.low or 0) == each.high} for side in counts]
    if all(len(kinds) == len(VALUES) for kinds in exact):
        ours, theirs = (+Men({kind: each.high or 0 for kind, each in side.items()}) for side in counts)
        return [f"we have {ending_words(ours, theirs)}"], [c for c in plain if all(c not in s.values() for s in counts)]
    pieces = [{kind: each for kind, each in side.items() if kind != chess.PAWN} for side in counts]
    if any(
        len(side) < len(VALUES) - 1 or any(each.high not in (None, each.low or 0) for each in side.values())
        for side in pieces
    ):
        return [], plain
    armies = []
    for side, kinds in zip(pieces, exact, strict=True):
        more = " or ".join(f"{chess.piece_name(kind)}s" for kind in side if kind not in kinds)
        sure = army_words(+Men({kind: each.low or 0 for kind, each in side.items()}))
        armies.append(f"{sure or 'none'}{f' (or more {more})' if more else ''}")
    words = "only kings and pawns are left" if armies == ["none"] * 2 else f"the pieces are {' against '.join(armies)}"
    return [words], [each for each in plain if all(each not in side.values() for side in pieces)]


def _joined_absences(plain: list[Condition]) -> list[Condition]:
    """Make one condition of "no pawns on file c" and "no pawns on file e"."""
    joined: dict[object, Condition] = {}
    for each in plain:
        is_absence = each.feature.method == COUNT and each.high == 0 and not (each.low or each.minus)
        key = each.feature._replace(mask=0) if is_absence and each.feature.mask != -1 else each
        mask = each.feature.mask | joined.get(key, each).feature.mask
        joined[key] = replace(each, feature=each.feature._replace(mask=mask))
    return list(joined.values())


def formula_words(formula: Formula) -> str:
    if len(options := alternatives(formula)) > 1:
        return " or ".join(f"({words})" if " and " in words else words for words in map(formula_words, options))
    plain, others = plain_conditions(formula)
    ending, plain = ending_of(_joined_absences(plain))
    words = [*ending, *(condition_words(c) for c in plain if c.minus or c.low or c.high is not None)]
    words += [
        f"({part})" if " or " in part and len(words + others) > 1 else part for part in map(formula_words, others)
    ]
    for ours in (phrase for phrase in list(words) if re.fullmatch(r"we have \w+ \w+", phrase)):
        if (theirs := ours.replace("we", "they", 1)) in words:
            words = [ours.replace("we have", "each side has") if w == ours else w for w in words if w != theirs]
    return f"{'; '.join(words[:-1])}; and {words[-1]}" if len(words) > 2 else " and ".join(words) or "always"
