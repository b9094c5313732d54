"""Measuring the features that tests and questions read."""

from ..board.squares import DISTANCE, KING, KNIGHT, PAWN
from ..codes import (
    BITS,
    COUNT,
    CUT_OFF,
    KING_TIME,
    KLING_HORWITZ,
    MATERIAL,
    ONE_WING,
    OPPOSITE_BISHOPS,
    OPPOSITION,
    QUEENING_TIME,
    RELATED_COUNT,
)
from ..components.relations import (
    files_cut_off,
    kings_are_opposed,
    moves_to_queen,
    pawns_are_on_one_wing,
    squares_of,
    steps_between,
)
from ..components.view import Army, View, has_opposite_bishops, piece_material
from ..native import inline, kernel, table
from ..native.memory import size_of
from ..native.primitives import lowest, popcount, words
from .arrays import Measurement

ARMY_WORDS = size_of(Army) // 8


def _reflections(square: int) -> list[int]:
    return [image ^ flip for image in (square, (square >> 3) | ((square & 7) << 3)) for flip in (0, 7, 56, 63)]


_KLING_HORWITZ = table("kling_horwitz", list(zip(*map(_reflections, (49, 41, 50)), strict=True)))  # b7; b6 or c7


@inline
def _steps_from_kling_horwitz(army: Army) -> int:
    """The knight's distance from its square, and the king's from one of its two, in the nearest reflection."""
    least = 16
    if army.men[KNIGHT]:
        knight, king = DISTANCE[lowest(army.men[KNIGHT])], DISTANCE[lowest(army.men[KING])]
        for image in range(len(_KLING_HORWITZ)):
            squares = _KLING_HORWITZ[image]
            least = min(least, knight[squares[0]] + min(king[squares[1]], king[squares[2]]))
    return least


@kernel
def _measure_rare(view: View, feature: Measurement) -> int:
    theirs = feature.source >= ARMY_WORDS
    army, enemy = view.them if theirs else view.us, view.us if theirs else view.them
    waits = int(view.to_move == theirs)
    if feature.method == MATERIAL:
        return piece_material(army) + popcount(army.men[PAWN])
    if feature.method == OPPOSITE_BISHOPS:
        return has_opposite_bishops(view)
    if feature.method == KLING_HORWITZ:
        return _steps_from_kling_horwitz(army)
    if feature.method == CUT_OFF:
        return files_cut_off(army, enemy)
    if feature.method == OPPOSITION:
        return kings_are_opposed(view) & waits
    if feature.method == QUEENING_TIME:
        return 2 * moves_to_queen(army, theirs) + waits
    if feature.method == ONE_WING:
        return pawns_are_on_one_wing(view)
    sources = squares_of(view, feature.source) | squares_of(view, feature.partner)
    squares = squares_of(view, feature.region) & feature.mask
    if feature.method == RELATED_COUNT:
        return popcount(sources & squares)
    steps = steps_between(sources, squares)
    return 2 * steps + waits if feature.method == KING_TIME else steps


@inline
def measure(view: View, feature: Measurement) -> int:
    if feature.method == COUNT:
        sets = words(view)
        return popcount((sets[feature.source] | sets[feature.partner]) & sets[feature.region] & feature.mask)
    return words(view)[feature.source] & feature.mask if feature.method == BITS else _measure_rare(view, feature)
