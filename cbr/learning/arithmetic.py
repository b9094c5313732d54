"""The inner loops of learning. A *view* is one sample seen by one colour: White's are even, and Black's odd.

Indices are made unsigned where it matters, which spares Numba the test for a negative one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components.shelf import TERM_BITS
from ..native import numeric
from ..native.primitives import add_floats
from ..view import FAMILIES

Array = NDArray[Any]
_TERM = (1 << TERM_BITS) - 1


@numeric
def grouped(places: Array, first: int, stop: int, nodes: int) -> tuple[Array, Array]:
    """The views from `first` to `stop` in order of their nodes, and where each node's views start."""
    starts = np.zeros(nodes + 1, np.int64)
    for view in range(first, stop):
        starts[places[view] + 1] += 1
    starts = np.cumsum(starts)
    views, filled = np.empty(stop - first, np.uint32), starts.copy()
    for view in range(first, stop):
        views[filled[places[view]]] = view
        filled[places[view]] += 1
    return views, starts


@numeric
def descend(places: Array, questions: Array, children: Array, answers: Array) -> None:
    """Move each view on from its node until it reaches a leaf."""
    for view in range(len(places)):
        place = places[view]
        while questions[place] >= 0:
            question = questions[place]
            place = children[place] + (answers[view, question >> 3] >> (question & 7) & 1)
        places[view] = place


@numeric
def weigh_by_themes(entries: Array, starts: Array, families: Array, themes: Array, out: Array) -> None:
    """Add each view's terms, weighed by every theme, to its rows of `out`: one row for each family."""
    for view in range(len(starts) - 1):
        for place in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            term = np.uint64(entries[place] & _TERM)
            add_floats(out, FAMILIES * view + families[term], themes, term, np.int16(entries[place]) >> TERM_BITS)


@numeric
def blame_themes(entries: Array, starts: Array, families: Array, slopes: Array, out: Array) -> None:
    """The reverse of `weigh_by_themes`: from the slopes along its results to those along the themes' weights."""
    for view in range(len(starts) - 1):
        for place in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            term = np.uint64(entries[place] & _TERM)
            add_floats(out, term, slopes, FAMILIES * view + families[term], np.int16(entries[place]) >> TERM_BITS)


@numeric
def sum_gains(places: Array, gains: Array, out: Array) -> None:
    """Add to each view's rows of `out` the gains at its places, of which `places` has a column for each view."""
    for view in range(places.shape[1]):
        for place in places[:, view]:
            for family in range(FAMILIES):
                add_floats(out, FAMILIES * view + family, gains, FAMILIES * place + family, 1)


@numeric
def blame_gains(places: Array, slopes: Array, out: Array) -> None:
    """The reverse of `sum_gains`."""
    for view in range(places.shape[1]):
        for place in places[:, view]:
            for family in range(FAMILIES):
                add_floats(out, FAMILIES * place + family, slopes, FAMILIES * view + family, 1)


@numeric
def weigh_by_rows(terms: tuple[Array, Array, Array], places: Array, rows: Array) -> Array:
    """Each view's terms, weighed by the row of weights at its place."""
    entries, starts, tapers = terms
    scores = np.zeros(len(places), np.float32)
    for view in range(len(places)):
        row, taper = rows[places[view]], tapers[view >> 1]
        for entry in entries[starts[view] : starts[view + 1]]:
            weights = row[entry & _TERM]
            scores[view] += (weights[0] * taper + weights[1] * (1 - taper)) * (np.int16(entry) >> TERM_BITS)
    return scores


@numeric
def improve(values: Array, slopes: Array, moments: Array, strides: Array, pulls: Array, rate: float, age: int) -> None:
    """One step of Adam. Each row of `values` has a stride, and a pull toward zero."""
    unbias = np.float32(1 / (1 - 0.99**age))
    for row in range(len(values)):
        own, slope, mean, square = values[row], slopes[row], moments[0, row], moments[1, row]
        pace, pull = np.float32(rate * strides[row]), np.float32(pulls[row])
        for index in range(len(own)):
            push = slope[index] + pull * own[index]
            mean[index] = np.float32(0.9) * mean[index] + np.float32(0.1) * push
            square[index] = np.float32(0.99) * square[index] + np.float32(0.01) * push * push
            own[index] -= pace * mean[index] / (np.sqrt(square[index] * unbias) + np.float32(0.002))


@numeric
def totals_by_answer(views: Array, answers: Array, bits: Array, facts: tuple[Array, Array, Array]) -> Array:
    """Over the views that answer each question yes: the slopes of each half of the games, and the curvature."""
    slopes, curvatures, halves = facts
    totals, yes = np.zeros((3, 8 * answers.shape[1]), np.float32), np.empty(8 * answers.shape[1], np.float32)
    for view in views:
        for byte in range(answers.shape[1]):
            pattern = bits[answers[view, byte]]
            for bit in range(8):
                yes[8 * byte + bit] = pattern[bit]
        slope, curvature = np.float32(slopes[view >> 1] * (1 - 2 * (view & 1))), curvatures[view >> 1]
        own, shared = totals[halves[view >> 1]], totals[2]
        for question in range(len(yes)):
            own[question] += slope * yes[question]
            shared[question] += curvature * yes[question]
    return totals


@numeric
def most_typical(views: Array, starts: Array, answers: Array, ones: Array, most: int) -> Array:
    """For each node, the view among its first `most` whose answers differ least from the others'."""
    typical = np.zeros(len(starts) - 1, np.int64)
    for node in range(len(typical)):
        some, least = views[starts[node] : min(starts[node + 1], starts[node] + most)], 1 << 62
        for view in some:
            apart = 0
            for other in some:
                for byte in range(answers.shape[1]):
                    apart += ones[answers[view, byte] ^ answers[other, byte]]
            if apart < least:
                typical[node], least = view, apart
    return typical
