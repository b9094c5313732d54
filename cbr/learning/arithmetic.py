"""The inner loops of learning. A *view* is one sample seen by one colour: White's are even, and Black's odd.

Indices are made unsigned where it matters, which spares Numba the test for a negative one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components.accumulator import TERM_BITS
from ..components.men import MAN_TERMS
from ..components.view import FAMILIES
from ..native import numeric
from ..native.primitives import add_floats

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
            place = children[place] + ((answers[view, question >> 3] >> (question & 7)) & 1)
        places[view] = place


@numeric
def basis_forward(entries: Array, starts: Array, families: Array, basis: Array, out: Array) -> None:
    """Add each view's terms, weighed by every basis vector, to its rows of `out`: one row for each family."""
    for view in range(len(starts) - 1):
        for place in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            term = np.uint64(entries[place] & _TERM)
            add_floats(out, FAMILIES * view + families[term], basis, term, np.int16(entries[place]) >> TERM_BITS)


@numeric
def basis_backward(entries: Array, starts: Array, families: Array, gradients: Array, out: Array) -> None:
    """The backward pass of `basis_forward`: add the gradient with respect to the basis to `out`."""
    for view in range(len(starts) - 1):
        for place in range(np.uint64(starts[view]), np.uint64(starts[view + 1])):
            term = np.uint64(entries[place] & _TERM)
            add_floats(out, term, gradients, FAMILIES * view + families[term], np.int16(entries[place]) >> TERM_BITS)


@numeric
def gather_rows(places: Array, coefficients: Array, out: Array) -> None:
    """Add to each view's rows of `out` the coefficients at its places, of which `places` has a column for each view."""
    for view in range(places.shape[1]):
        for place in places[:, view]:
            for family in range(FAMILIES):
                add_floats(out, FAMILIES * view + family, coefficients, FAMILIES * place + family, 1)


@numeric
def scatter_rows(places: Array, gradients: Array, out: Array) -> None:
    """The backward pass of `gather_rows`."""
    for view in range(places.shape[1]):
        for place in places[:, view]:
            for family in range(FAMILIES):
                add_floats(out, FAMILIES * place + family, gradients, FAMILIES * view + family, 1)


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
def adam_step(
    values: Array, gradients: Array, moments: Array, learning_rates: Array, penalties: Array, rate: float, age: int
) -> None:
    """One step of Adam. Each row of `values` has its own learning rate and L2 penalty."""
    unbias = np.float32(1 / (1 - 0.99**age))
    for row in range(len(values)):
        own, gradient, mean, square = values[row], gradients[row], moments[0, row], moments[1, row]
        step, penalty = np.float32(rate * learning_rates[row]), np.float32(penalties[row])
        for index in range(len(own)):
            total = gradient[index] + penalty * own[index]
            mean[index] = np.float32(0.9) * mean[index] + np.float32(0.1) * total
            square[index] = np.float32(0.99) * square[index] + np.float32(0.01) * total * total
            own[index] -= step * mean[index] / (np.sqrt(square[index] * unbias) + np.float32(0.002))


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


@numeric
def sum_down(parents: Array, values: Array, out: Array) -> None:
    """Each node's values plus its ancestors'. A parent comes before its children, and a root's is negative."""
    for node in range(len(parents)):
        own, total, above = values[node], out[node], out[max(parents[node], 0)]
        inherits = np.float32(parents[node] >= 0)
        for index in range(len(own)):
            total[index] = own[index] + inherits * above[index]


@numeric
def sum_up(parents: Array, gradients: Array) -> None:
    """The backward pass of `sum_down`, in place."""
    for node in range(len(parents) - 1, -1, -1):
        if parents[node] >= 0:
            own, above = gradients[node], gradients[parents[node]]
            for index in range(len(own)):
                above[index] += own[index]


@numeric
def standardise(terms: Array, kinds: Array, centres: Array, scales: Array, out: Array) -> None:
    for man in range(len(kinds)):
        own, centre, scale, result = terms[man], centres[kinds[man]], scales[kinds[man]], out[man]
        for term in range(MAN_TERMS):
            result[term] = (np.float32(own[term]) - centre[term]) * scale[term]


@numeric
def men_forward(terms: Array, rows: Array, tapers: Array, table: Array) -> Array:
    """Each man's worth, by his row of the table: middlegame weights, and then endgame ones."""
    worths = np.empty(len(rows), np.float32)
    for man in range(len(rows)):
        own, weights, early = terms[man], table[rows[man]], tapers[man]
        late, worth = np.float32(1) - early, np.float32(0)
        for term in range(MAN_TERMS):
            worth += own[term] * (weights[term] * early + weights[MAN_TERMS + term] * late)
        worths[man] = worth
    return worths


@numeric
def men_backward(terms: Array, rows: Array, tapers: Array, gradients: Array, out: Array) -> None:
    """The backward pass of `men_forward`: add the gradient with respect to the table to `out`."""
    for man in range(len(rows)):
        early = gradients[man] * tapers[man]
        for half in range(2):
            for part in range(2):
                share = gradients[man] - early if half else early
                add_floats(out, 4 * rows[man] + 2 * half + part, terms, 2 * man + part, share)


@numeric
def add_to_histograms(
    places: Array, answers: Array, bits: Array, derivatives: tuple[Array, Array, Array], out: Array
) -> None:
    """For each man's place and each question that he answers yes: add his gradient, to the sum for his half of the
    games, and his curvature."""
    gradients, curvatures, halves = derivatives
    yes = np.empty(8 * answers.shape[1])
    for man in range(len(places)):
        if places[man] < 0:
            continue
        for byte in range(answers.shape[1]):
            pattern = bits[answers[man, byte]]
            for bit in range(8):
                yes[8 * byte + bit] = pattern[bit]
        own, shared, gradient, curvature = (
            out[places[man], halves[man]],
            out[places[man], 2],
            gradients[man],
            curvatures[man],
        )
        for question in range(len(yes)):
            own[question] += gradient * yes[question]
            shared[question] += curvature * yes[question]
