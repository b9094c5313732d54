"""The tests with which an induced scope starts: what a player sees first. In an ending that is the material, and
before one the central pawns."""

from collections.abc import Callable, Iterator
from typing import Any

import chess
from numpy.typing import NDArray

from ..scopes.features import ENDING_PHASE, Feature, parse_feature
from ..scopes.grammar import AtLeast

Steps = list[tuple[AtLeast, bool]]
Column = Callable[[str], NDArray[Any] | None]
"""A feature's values in a case's positions, or None if induction may not ask about it."""

_LETTERS = {"queens": "Q", "rooks": "R", "bishops": "B", "knights": "N", "pawns": "P"}
_SKELETON = [f"{file}{rank}" for rank in "3456" for file in "cdef"]
_FEW_PAWNS = 3
_PHASE_SLACK = 8  # a queen each
_SIDES = ("us", "them")


def _between(feature: Feature, low: int, high: int | None = None) -> Steps:
    return [(AtLeast(feature, low), True)] * (low > 0) + ([] if high is None else [(AtLeast(feature, high + 1), False)])


def _always(column: Column, name: str) -> bool:
    return (values := column(name)) is not None and bool(values.all())


def _material(column: Column) -> Iterator[tuple[str, Steps]]:
    armies, steps = [], Steps()
    ours, theirs = column("us.pawns"), column("them.pawns")
    few = ours is not None and theirs is not None and ours.max() + theirs.max() <= _FEW_PAWNS
    for side in _SIDES:
        armies.append("K")
        for kind, letter in _LETTERS.items():
            values = column(f"{side}.{kind}")
            low, high = (0, -1) if values is None else (int(values.min()), int(values.max()))
            exact = low == high and (kind != "pawns" or few or not high)
            low = low if exact or kind != "pawns" else max(low - 1, min(low, 1))
            armies[-1] += letter * low + ("" if exact else "+" if low else f"{letter}*")
            if values is not None:
                steps += _between(parse_feature(f"{side}.{kind}"), low, high if exact else None)
    yield " v ".join(armies), steps
    if few:
        yield from _pawn_places(column)


def _pawn_places(column: Column) -> Iterator[tuple[str, Steps]]:
    """Ask for the pawns' files and the defending king's wing, which decide an ending with a pawn or two."""
    for side, other in (_SIDES, _SIDES[::-1]):
        files = [name for file in chess.FILE_NAMES if _always(column, name := f"{side}.pawns@{file}")]
        yield from ((f"{name} >= 1", _between(parse_feature(name), 1)) for name in files)
        ranks = [
            rank for rank in range(2, 8) for name in files if (v := column(f"{name}{rank}")) is not None and v.any()
        ]
        if len(files) == 1 and ranks:
            low, high = (max(min(ranks) - 1, 2), 7) if side == "us" else (2, min(max(ranks) + 1, 7))
            yield from [(f"{side}.pawns@{low}-{high} >= 1", [])] * (high - low < 5)
        wings = [column(f"{other}.king@{wing}") for wing in ("a-c", "f-h")]
        if files and wings[0] is not None and wings[1] is not None:
            places = {"a-c": wings[0], "d-e": 1 - wings[0] - wings[1], "f-h": wings[1]}
            yield from ((f"{other}.king@{wing} = 1", []) for wing, there in places.items() if there.all())


def _skeleton(column: Column, phase: int) -> Iterator[tuple[str, Steps]]:
    for side in _SIDES:
        if squares := [square for square in _SKELETON if _always(column, f"{side}.pawns@{square}")]:
            steps = [step for square in squares for step in _between(parse_feature(f"{side}.pawns@{square}"), 1)]
            yield f"{side}.pawns@{','.join(squares)} = {len(squares)}", steps
    if phase > ENDING_PHASE:
        least = 16 if phase - _PHASE_SLACK >= 14 else ENDING_PHASE + 1
        yield f"phase >= {least}", _between(parse_feature("phase"), least)


def first_tests(column: Column) -> tuple[list[str], Steps]:
    """The tests, and as much of them as is made of questions that induction asks."""
    phases = column("phase")
    if phases is None:
        return [], []
    found = list(_material(column) if phases.max() <= ENDING_PHASE else _skeleton(column, int(phases.min())))
    return [text for text, _ in found], [step for _, steps in found for step in steps]
