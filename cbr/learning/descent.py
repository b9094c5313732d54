"""The inner loop of learning: Adagrad on the root function and the cases, a run of neighbouring positions at a time.

The positions of a run share most of their cases and squares. So each deepest case that the run meets gets a *slot*,
which holds the sum of the cases on its path and gathers their gradient, and the cases themselves are touched once.
"""

from typing import NamedTuple

import numpy as np

from ..cases.learned import BONUS, SCALE
from ..codes import SQUARE_TREES, TREES
from ..components import DRAWISHNESS_LANE, LANE_OF_TERM, PLACEMENT, TERMS
from ..components.accumulator import TERM_BITS
from ..components.view import LANES
from ..native import numeric
from .losses import CENTIPAWNS_PER_LOGIT, HUBER_ERROR, Array
from .streaming import RUN

WIDTH = LANES + 8  # of a case's ratios, scale and bonus, padded to whole vectors
VALUE, SQUARED = 0, 1  # a parameter, and Adagrad's sum of its squared gradients
FROZEN = 1e30  # a sum so great that the parameter never moves
_SLOTS, _MEN, _SQUARES, _TERMS = 2 * RUN * TREES, 16, len(PLACEMENT), len(TERMS)
_FIRST_PLACE, _STOP_PLACE = PLACEMENT.start, PLACEMENT.stop
_TERM_MASK = (1 << TERM_BITS) - 1
_LANE_OF_TERM = np.array(LANE_OF_TERM)
_ONE, _ZERO = np.float32(1), np.float32(0)


class Model(NamedTuple):
    """Ratios and scales are held as logarithms, so that a path's are summed like all the rest."""

    parents: Array
    root: Array  # by term, `VALUE` or `SQUARED`, and phase
    wide: Array  # by node, `VALUE` or `SQUARED`, and target
    squares: Array  # by node, square, `VALUE` or `SQUARED`, and phase


class Steps(NamedTuple):
    """Adagrad's learning rates, and the share of an error common to a run that is forgiven."""

    root: float
    wide: Array
    square: float
    forgiven: float


class Minibatch(NamedTuple):
    entries: Array
    starts: Array
    tapers: Array  # the middlegame's share
    cases: Array
    wanted: Array


class Work(NamedTuple):
    """What is known of the run in hand. A view is numbered within it."""

    sizes: Array  # how many slots, and how many of their squares, are in use
    slot_of_node: Array
    node_of_slot: Array
    wide: Array  # by slot, with the ratios no longer logarithms
    wide_gradients: Array
    squares: Array  # by slot and square: two values, two gradients, and whether it is in use
    squares_used: Array
    slots: Array  # by view and tree
    men: Array  # by view: the squares, a spare item, and how many there are
    parts: Array  # by view, times their ratios
    ratios: Array
    root_gradients: Array
    outcomes: Array  # by sample: the sum before drawishness, the share kept, the scale, and the score


def new_work(nodes: int) -> Work:
    def floats(*shape: int) -> Array:
        return np.zeros(shape, np.float32)

    def wholes(*shape: int) -> Array:
        return np.zeros(shape, np.int32)

    return Work(
        *(wholes(2), wholes(nodes) - 1, wholes(_SLOTS), floats(_SLOTS, WIDTH), floats(_SLOTS, WIDTH)),
        *(floats(_SLOTS, _SQUARES, 5), wholes(_SLOTS * _MEN, 2), wholes(2 * RUN, TREES), wholes(2 * RUN, _MEN + 2)),
        *(floats(2 * RUN, WIDTH), floats(2 * RUN, WIDTH), floats(_TERMS, 2), floats(RUN, 4)),
    )


@numeric
def _open_slots(model: Model, work: Work, cases: Array, first: int, count: int) -> None:
    slot_of_node, sums, parents, wide = work.slot_of_node, work.wide, model.parents, model.wide
    for slot in range(work.sizes[0]):
        slot_of_node[work.node_of_slot[slot]] = -1
    for used in range(work.sizes[1]):
        work.squares[work.squares_used[used, 0], work.squares_used[used, 1], 4] = 0
    slot = work.sizes[1] = 0
    for view in range(2 * count):
        for tree in range(TREES):
            node = cases[2 * first + view, tree]
            if slot_of_node[node] < 0:
                slot_of_node[node], work.node_of_slot[slot] = slot, node
                for lane in range(WIDTH):
                    sums[slot, lane] = work.wide_gradients[slot, lane] = 0
                while node >= TREES:
                    for lane in range(WIDTH):
                        sums[slot, lane] += wide[node, VALUE, lane]
                    node = parents[node]
                slot += 1
            work.slots[view, tree] = slot_of_node[cases[2 * first + view, tree]]
    work.sizes[0] = slot


@numeric
def _score_run(model: Model, work: Work, batch: Minibatch, first: int, count: int) -> None:
    entries, root, parts, ratios, men = batch.entries, model.root, work.parts, work.ratios, work.men
    slots, sums, squares, parents, own = work.slots, work.wide, work.squares, model.parents, model.squares
    used = 0
    for sample in range(count):
        early = batch.tapers[first + sample]
        late, total, bonus, scale = _ONE - early, _ZERO, _ZERO, _ZERO
        for view in range(2 * sample, 2 * sample + 2):
            for lane in range(WIDTH):
                parts[view, lane] = ratios[view, lane] = 0
            length = 0
            for place in range(batch.starts[2 * first + view], batch.starts[2 * first + view + 1]):
                term = np.uint32(entries[place] & _TERM_MASK)
                weight = root[term, VALUE, 0] * early + root[term, VALUE, 1] * late
                parts[view, np.uint32(_LANE_OF_TERM[term])] += weight * np.float32(entries[place] >> TERM_BITS)
                men[view, length] = term - _FIRST_PLACE
                length += (term >= _FIRST_PLACE) & (term < _STOP_PLACE)
            men[view, _MEN + 1] = length
            for tree in range(TREES):
                slot = slots[view, tree]
                for lane in range(WIDTH):
                    ratios[view, lane] += sums[slot, lane]
            sign, worth = np.float32(1 - 2 * (view & 1)), -parts[view, DRAWISHNESS_LANE]
            bonus, scale = bonus + sign * ratios[view, BONUS], scale + ratios[view, SCALE]
            for lane in range(LANES):
                # The exponential, in a form that vectorises.
                small = ratios[view, lane] * np.float32(1 / 16)
                ratio = _ONE + small * (_ONE + small * (np.float32(1 / 2) + small * np.float32(1 / 6)))
                ratio *= ratio
                ratio *= ratio
                ratio *= ratio
                ratios[view, lane] = ratio * ratio
            for lane in range(LANES):
                parts[view, lane] *= ratios[view, lane]
                worth += parts[view, lane]
            middlegame = endgame = _ZERO
            for tree in range(SQUARE_TREES):
                slot = np.uint32(slots[view, tree])
                for man in range(length):
                    square = np.uint32(men[view, man])
                    if squares[slot, square, 4] == 0:
                        node, one, other = work.node_of_slot[slot], _ZERO, _ZERO
                        while node >= TREES:
                            one, other = one + own[node, square, VALUE, 0], other + own[node, square, VALUE, 1]
                            node = parents[node]
                        squares[slot, square, 0], squares[slot, square, 1] = one, other
                        squares[slot, square, 2], squares[slot, square, 3], squares[slot, square, 4] = 0, 0, 1
                        work.squares_used[used, 0], work.squares_used[used, 1] = slot, square
                        used += 1
                    middlegame, endgame = middlegame + squares[slot, square, 0], endgame + squares[slot, square, 1]
            total += sign * (worth + middlegame * early + endgame * late)
        kept = _ONE - min(max(parts[2 * sample + (total < 0), DRAWISHNESS_LANE] / 100, _ZERO), _ONE)
        outcome = work.outcomes[sample]
        outcome[0], outcome[1], outcome[2] = total, kept, np.exp(scale)
        outcome[3] = outcome[2] * (bonus + total * kept)
    work.sizes[1] = used


@numeric
def _slopes(work: Work, wanted: Array, forgiven: float) -> Array:
    """Return each sample's gradient of the loss along the score, scaled to be about the error in centipawns."""
    guesses = 1 / (1 + np.exp(-work.outcomes[:, 3] / CENTIPAWNS_PER_LOGIT))
    errors = guesses - wanted
    common = np.minimum(np.maximum(errors, -2 * HUBER_ERROR), 2 * HUBER_ERROR).mean()
    # An error that neighbouring positions share changes no choice of move.
    errors = np.minimum(np.maximum(errors - forgiven * common, -HUBER_ERROR), HUBER_ERROR)
    return (errors * guesses * (1 - guesses) * 16 * CENTIPAWNS_PER_LOGIT).astype(np.float32)


@numeric
def _gather_gradients(work: Work, batch: Minibatch, first: int, slopes: Array) -> None:
    entries, parts, ratios, men, slots = batch.entries, work.parts, work.ratios, work.men, work.slots
    wide, squares, root = work.wide_gradients, work.squares, work.root_gradients
    for view in range(2 * RUN):
        sample, sign = view >> 1, np.float32(1 - 2 * (view & 1))
        total, kept, scale, score = work.outcomes[sample]
        early, along = batch.tapers[first + sample], slopes[sample] * scale * kept * sign
        late, leads = _ONE - early, (total < 0) == (view & 1) and 0 < kept <= 1
        for lane in range(LANES):
            parts[view, lane] *= along
            ratios[view, lane] *= along
        ratios[view, DRAWISHNESS_LANE] = -slopes[sample] * scale * total / 100 * leads
        parts[view, SCALE], parts[view, BONUS] = slopes[sample] * score, slopes[sample] * scale * sign
        for place in range(batch.starts[2 * first + view], batch.starts[2 * first + view + 1]):
            term = np.uint32(entries[place] & _TERM_MASK)
            gradient = ratios[view, np.uint32(_LANE_OF_TERM[term])] * np.float32(entries[place] >> TERM_BITS)
            root[term, 0] += gradient * early
            root[term, 1] += gradient * late
        for tree in range(TREES):
            slot = np.uint32(slots[view, tree])
            for lane in range(WIDTH):
                wide[slot, lane] += parts[view, lane]
            for man in range(men[view, _MEN + 1] if tree < SQUARE_TREES else 0):
                squares[slot, np.uint32(men[view, man]), 2] += along * early
                squares[slot, np.uint32(men[view, man]), 3] += along * late


@numeric
def _step(model: Model, work: Work, steps: Steps) -> None:
    root, wide, squares, parents = model.root, model.wide, model.squares, model.parents
    rates, for_root, for_squares = steps.wide, np.float32(steps.root), np.float32(steps.square)
    for term in range(_TERMS):
        for phase in range(2):
            gradient, work.root_gradients[term, phase] = work.root_gradients[term, phase], 0
            root[term, SQUARED, phase] += gradient * gradient
            root[term, VALUE, phase] -= for_root * gradient / np.sqrt(root[term, SQUARED, phase])
    for slot in range(work.sizes[0]):
        node, gradients = work.node_of_slot[slot], work.wide_gradients[slot]
        while node >= TREES:
            values, squared = wide[node, VALUE], wide[node, SQUARED]
            for lane in range(WIDTH):
                squared[lane] += gradients[lane] * gradients[lane]
                values[lane] -= rates[lane] * gradients[lane] / np.sqrt(squared[lane])
            node = parents[node]
    for used in range(work.sizes[1]):
        slot, square = np.uint32(work.squares_used[used, 0]), np.uint32(work.squares_used[used, 1])
        node = work.node_of_slot[slot]
        while node >= TREES:
            for phase in range(2):
                gradient = work.squares[slot, square, 2 + phase]
                squares[node, square, SQUARED, phase] += gradient * gradient
                squares[node, square, VALUE, phase] -= (
                    for_squares * gradient / np.sqrt(squares[node, square, SQUARED, phase])
                )
            node = parents[node]


@numeric
def descend(model: Model, work: Work, batch: Minibatch, runs: Array, steps: Steps) -> Array:
    """Learn from some runs of a batch. Returns each of their samples' slopes, as they were when it was met."""
    slopes = np.zeros(len(batch.tapers), np.float32)
    for run in runs:
        first = run * RUN
        _open_slots(model, work, batch.cases, first, RUN)
        _score_run(model, work, batch, first, RUN)
        slopes[first : first + RUN] = _slopes(work, batch.wanted[first : first + RUN], steps.forgiven)
        if steps.square:
            _gather_gradients(work, batch, first, slopes[first : first + RUN])
            _step(model, work, steps)
    return slopes


@numeric
def scores_by(model: Model, work: Work, batch: Minibatch) -> Array:
    """White's, in centipawns."""
    scores = np.empty(len(batch.tapers), np.float32)
    for first in range(0, len(scores), RUN):
        count = min(RUN, len(scores) - first)
        _open_slots(model, work, batch.cases, first, count)
        _score_run(model, work, batch, first, count)
        for sample in range(count):
            scores[first + sample] = work.outcomes[sample, 3]
    return scores
