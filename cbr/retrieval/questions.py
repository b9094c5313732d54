"""Measuring features and following the answers down a tree."""

from ..board.squares import DISTANCE, KING, PAWN
from ..native import I16, Span, Struct, entry, inline, kernel, struct
from ..native.memory import size_of
from ..native.primitives import lowest, popcount, without_lowest, words
from ..view import Army, View, has_opposite_bishops, piece_material
from .arrays import COUNT, MATERIAL, OPPOSITE_BISHOPS, Casebook, Measurement

ARMY_WORDS = size_of(Army) // 8


@kernel
def _measure_rare(view: View, feature: Measurement) -> int:
    sets = words(view)
    squares, army = sets[feature.region] & feature.mask, view.them if feature.source >= ARMY_WORDS else view.us
    if feature.method == MATERIAL:
        return piece_material(army) + popcount(army.men[PAWN])
    if feature.method == OPPOSITE_BISHOPS:
        return has_opposite_bishops(view)
    distance = 8
    while squares:
        distance = min(distance, DISTANCE[lowest(army.men[KING])][lowest(squares)])
        squares = without_lowest(squares)
    return distance


@inline
def measure(view: View, feature: Measurement) -> int:
    if feature.method == COUNT:
        sets = words(view)
        return popcount((sets[feature.source] | sets[feature.partner]) & sets[feature.region] & feature.mask)
    return _measure_rare(view, feature)


@inline
def step(book: Casebook, view: View, place: int) -> int:
    """Ask one node's question."""
    node = book.nodes[place]
    value = measure(view, book.measurements[node.feature])
    if node.minus:
        value -= measure(view, book.measurements[node.minus])
    return node.branches[int(value >= node.threshold)]


@inline
def walk(book: Casebook, view: View, place: int) -> int:
    while place >= 0:
        place = step(book, view, place)
    return ~place


@struct
class Ruler(Struct):
    features: Span[Measurement]
    values: Span[I16]


@entry
def measure_all(view: View, ruler: Ruler) -> None:
    for index in range(len(ruler.features)):
        ruler.values[index] = measure(view, ruler.features[index])
