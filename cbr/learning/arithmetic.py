"""The inner loops of learning. A *view* is one sample seen by one colour: White's are even, and Black's odd.

Indices are made unsigned where it matters, which spares Numba the test for a negative one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components.shelf import TERM_BITS
from ..native import numeric

Array = NDArray[Any]
_TERM = (1 << TERM_BITS) - 1
_ZERO = np.float32(0)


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
def weigh(terms: tuple[Array, Array, Array], views: Array, places: Array, rows: Array, out: Array, first: int) -> None:
    """Add each view's terms, weighed by its node's row, to White's score. `out` starts at the sample `first`."""
    entries, starts, tapers = terms
    for view in views:
        row, middlegame, endgame, taper = rows[places[view]], _ZERO, _ZERO, tapers[view >> 1]
        for place in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            term, times = np.uint64(entries[place] & _TERM), np.float32(np.int16(entries[place]) >> TERM_BITS)
            middlegame += row[term, 0] * times
            endgame += row[term, 1] * times
        out[(view >> 1) - first] += (middlegame * taper + endgame * (1 - taper)) * (1 - 2 * (view & 1))


@numeric
def blame(
    terms: tuple[Array, Array, Array], views: Array, places: Array, out: Array, slopes: Array, first: int
) -> None:
    """The reverse of `weigh`: add the slope of the loss along each weight to its node's row of `out`."""
    entries, starts, tapers = terms
    for view in views:
        row, slope = out[places[view]], np.float32(slopes[(view >> 1) - first] * (1 - 2 * (view & 1)))
        middlegame = slope * tapers[view >> 1]
        endgame = slope - middlegame
        for place in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            term, times = np.uint64(entries[place] & _TERM), np.float32(np.int16(entries[place]) >> TERM_BITS)
            row[term, 0] += middlegame * times
            row[term, 1] += endgame * times


@numeric
def improve(state: Array, parents: Array, strides: Array, pulls: Array, rate: float, age: int) -> None:
    """One step of Adam on each node's departure from its parent, which `pulls` draws toward zero.

    `state` holds, each by node and weight: departures, their sums down the tree, slopes, and the two moments.
    """
    departures, rows, slopes, means, squares = state[0], state[1], state[2], state[3], state[4]
    width, pace, unbias = len(strides), np.float32(rate), np.float32(1 / (1 - 0.99**age))
    for node in range(len(parents) - 1, 0, -1):
        own, above = slopes[node], slopes[parents[node]]
        for index in range(width):
            above[index] += own[index]
    for node in range(len(parents)):
        departure, row, slope, mean, square = departures[node], rows[node], slopes[node], means[node], squares[node]
        above, inherits, firmness = rows[parents[node]], np.float32(node > 0), np.float32(1 if node else 0.01)
        for index in range(width):
            push = slope[index] + firmness * pulls[index] * departure[index]
            slope[index] = 0
            mean[index] = np.float32(0.9) * mean[index] + np.float32(0.1) * push
            square[index] = np.float32(0.99) * square[index] + np.float32(0.01) * push * push
            spread = np.sqrt(square[index] * unbias) + np.float32(0.003)
            departure[index] -= pace * strides[index] * mean[index] / spread
        for index in range(width):
            row[index] = departure[index] + inherits * above[index]


@numeric
def slopes_by_answer(
    terms: tuple[Array, Array, Array], views: Array, answers: Array, slopes: Array, out: Array
) -> None:
    """Add to `out[term, question]` the slope along that term, over the views that answer yes."""
    entries, starts, _ = terms
    yes = np.empty(out.shape[1], np.float32)
    for view in views:
        slope = np.float32(slopes[view >> 1] * (1 - 2 * (view & 1)))
        for byte in range(answers.shape[1]):
            for bit in range(8):
                yes[8 * byte + bit] = slope * (answers[view, byte] >> bit & 1)
        for place in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            row, times = out[np.uint64(entries[place] & _TERM)], np.float32(np.int16(entries[place]) >> TERM_BITS)
            for question in range(len(yes)):
                row[question] += times * yes[question]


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
