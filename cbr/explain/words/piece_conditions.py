"""The conditions of a case about one piece, in a chess player's words."""

import re
from dataclasses import replace

import chess

from ...cases.case import Man
from ...codes import STEPS
from ...components.regions import OFFSET
from ...scopes.conditions import Condition, plain_conditions
from ...scopes.features import split_feature
from ...scopes.grammar import formula_of
from .conditions import condition_words, ending_of, formula_words
from .material import listed

_WHERE = {
    "ahead": "just ahead",
    "file": "on its file",
    "front": "ahead on its file",
    "next_files": "on the next files",
    "next_files_ahead": "ahead on the next files",
    "wing": "on or beside its file",
    "shield": "sheltering it",
    "adjacent": "beside it",
    "near": "nearby",
    "within_three": "within three squares",
    "colour": "on its colour",
    "lines": "in line with it",
    "here": "here",
}
_KING = {"near": "near", "within_three": "within three squares of", "wing": "on the wing of", "lines": "in line with"}
# For a set that holds its square, and for one that does not.
_HERE = {
    "us.attacks": ("defended", "undefended"),
    "them.attacks": ("attacked", "not attacked"),
    "us.double_attacks": ("defended twice", "not defended twice"),
    "them.double_attacks": ("attacked twice", "not attacked twice"),
    "us.pawn_attacks": ("held by a pawn", "not held by a pawn"),
    "us.pawn_reach": ("with a pawn able to support it", "with no pawn able to support it"),
    "them.pawn_reach": ("where a pawn can attack it", "where no pawn can attack it"),
    "open_files": ("on an open file", "not on an open file"),
    "us.half_open_files": ("on a half-open file", "not on a half-open file"),
    **{
        f"{side}.{relation}_passed_pawns": (where := f"{words} a passed pawn of {whose}", f"not {where}")
        for side, whose in (("us", "ours"), ("them", "theirs"))
        for relation, words in (("behind", "behind"), ("ahead_of", "in front of"), ("beside", "beside"))
    },
    **{f"us.{s}_pawns": (s, f"not {s}") for s in ("passed", "isolated", "backward", "doubled", "locked")},
}


def _phrase(condition: Condition, man: Man) -> str:
    feature, low, high = condition.feature, condition.low, condition.high
    if not feature.around or condition.minus or feature.method == STEPS:
        return condition_words(condition)
    anywhere = replace(condition, feature=feature._replace(around=""))
    name, region, some = split_feature(feature)[0], feature.around, bool(low)
    whose, plain = "our" if name.startswith("us.") else "their", (low or 1) == 1 and not (high and high < feature.most)
    plain |= region == "here" and low == high
    if offset := OFFSET.fullmatch(region):
        if man.squares.bit_count() == 1:
            return condition_words(replace(condition, feature=feature.placed(man.kind, chess.lsb(man.squares))))
        where = f"{int(offset[1]):+d} files and {int(offset[2]):+d} ranks from it"
    else:
        where = _WHERE[region]
    if region == "here" and plain and name in _HERE:
        return _HERE[name][not some]
    if region == "here" and plain and name.endswith("_attacks"):
        verb = "defended" if whose == "our" else "attacked"
        return f"{'' if some else 'not '}{verb} by a {name.partition('.')[2].removesuffix('_attacks')}"
    if name == "them.pawn_attacks" and region == "ahead" and plain:
        return f"{'a' if some else 'no'} pawn of theirs guards the square ahead"
    if name.endswith(".attacks") and region == "adjacent":
        words = condition_words(anywhere)
        return re.sub(r"have (.*) attack(s?)", r"attack \1 square\2 beside it", words).replace(" an ", " a ")
    if name.endswith(".king") and region in _KING:
        return f"{'' if some else 'not '}{_KING[region]} {whose} king"
    return f"{condition_words(anywhere)} {where}"


def _joined(phrases: list[str]) -> list[str]:
    """Join the phrases that differ only in a pawn's square or file."""
    places: dict[str, list[str]] = {}
    for phrase in phrases:
        match = re.fullmatch(r"((?:we|they) have (?:a|no) pawn on(?: file)?) ([a-h][1-8]?)", phrase)
        places.setdefault(match[1] if match else phrase, []).extend([match[2]] if match else [])
    joined = []
    for start, own in places.items():
        many = start.replace("a pawn", "pawns").replace("file", "files") if len(own) > 1 and " a " in start else start
        joined.append(f"{many} {listed(sorted(own)).replace(' and ', ' or ' if ' no ' in start else ' and ')}".rstrip())
    return joined


def man_phrases(man: Man) -> list[str]:
    """One for each thing asked about. If the piece has one square, those round it are named."""
    plain, others = plain_conditions(formula_of(man.tests))
    ending, plain = ending_of(plain)
    asked = (each for each in plain if each.minus or each.low or each.high is not None)
    return [*_joined([_phrase(each, man) for each in asked]), *ending, *map(formula_words, others)]
