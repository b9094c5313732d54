"""The conditions of a case about one man, in a chess player's words."""

import functools
import re
from collections.abc import Sequence

import chess

from ..components.regions import OFFSET
from ..model.conditions import Condition
from ..model.features import split_feature
from ..model.men import ManQuestion, parse_man_question
from .material_words import listed
from .wording import condition_words

Steps = Sequence[tuple[str, bool]]
"""Questions, each with its answer."""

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
# For a set that holds his square, and for one that does not.
_HERE = {
    "us.attacks": ("defended", "undefended"),
    "them.attacks": ("attacked", "not attacked"),
    "us.double_attacks": ("defended twice", "not defended twice"),
    "them.double_attacks": ("attacked twice", "not attacked twice"),
    "us.pawn_attacks": ("held by a pawn", "not held by a pawn"),
    "us.pawn_reach": ("with a pawn able to support it", "with no pawn able to support it"),
    "them.pawn_reach": ("where a pawn can attack it", "where no pawn can attack it"),
    **{f"us.{s}_pawns": (s, f"not {s}") for s in ("passed", "isolated", "backward", "doubled", "locked")},
}


@functools.lru_cache(maxsize=65_536)
def _phrase(question: ManQuestion, low: int | None, high: int | None, square: chess.Square | None) -> str:
    name, region, some = split_feature(question.feature)[0], question.region, bool(low)
    whose, plain = "our" if name.startswith("us.") else "their", (low or 1) == 1 and not high
    if offset := OFFSET.fullmatch(region):
        if square is not None:
            mask = int(question.masks[square])
            return condition_words(Condition(question.feature._replace(mask=mask), None, low, high))
        where = f"{int(offset[1]):+d} files and {int(offset[2]):+d} ranks from it"
    else:
        where = _WHERE.get(region, "")
    if region == "here" and plain and name in _HERE:
        return _HERE[name][not some]
    if region == "here" and plain and name.endswith("_attacks"):
        verb = "defended" if whose == "our" else "attacked"
        return f"{'' if some else 'not '}{verb} by a {name.partition('.')[2].removesuffix('_attacks')}"
    if name == "them.pawn_attacks" and region == "ahead" and plain:
        return f"{'a' if some else 'no'} pawn of theirs guards the square ahead"
    if name.endswith(".attacks") and region == "adjacent":
        words = condition_words(Condition(question.feature, None, low, high))
        return re.sub(r"have (.*) attack(s?)", r"attack \1 square\2 beside it", words).replace(" an ", " a ")
    if name.endswith(".king") and region in _KING:
        return f"{'' if some else 'not '}{_KING[region]} {whose} king"
    return f"{condition_words(Condition(question.feature, None, low, high))} {where}".rstrip()


def _joined(phrases: list[str]) -> list[str]:
    """Those that differ only in a pawn's square or file become one."""
    places: dict[str, list[str]] = {}
    for phrase in phrases:
        match = re.fullmatch(r"((?:we|they) have (?:a|no) pawn on(?: file)?) ([a-h][1-8]?)", phrase)
        places.setdefault(match[1] if match else phrase, []).extend([match[2]] if match else [])
    joined = []
    for start, own in places.items():
        many = start.replace("a pawn", "pawns").replace("file", "files") if len(own) > 1 and " a " in start else start
        joined.append(f"{many} {listed(sorted(own)).replace(' and ', ' or ' if ' no ' in start else ' and ')}".rstrip())
    return joined


def man_phrases(steps: Steps, square: chess.Square | None = None) -> list[str]:
    """One for each thing asked about. Given his square, the squares round him are named."""
    bounds: dict[ManQuestion, list[int | None]] = {}
    for text, answer in steps:
        asked = parse_man_question(text)
        ends = bounds.setdefault(ManQuestion(asked.feature, asked.region, 1), [None, None])
        edge, former = asked.threshold - (not answer), ends[not answer]
        ends[not answer] = edge if former is None else (max if answer else min)(edge, former)
    return _joined([_phrase(question, low, high, square) for question, (low, high) in bounds.items()])
