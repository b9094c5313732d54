"""Walking the learned trees. No step branches, and all eight walks go together, so their waits for memory overlap."""

from collections.abc import Sequence

import numpy as np

from ..board.position import SIDE_KEY
from ..board.squares import DISTANCE, PAWN
from ..errors import InputError
from ..features import NOTHING, gauge_of, parse_feature
from ..forest import LEAF, Forest
from ..native import I32, attach, entry, inline, zeros
from ..native.memory import as_numpy
from ..native.primitives import popcount, words
from ..scopes import Question, features_in, parse_test
from ..view import MAX_TERMS, MAX_TREES, Army, has_opposite_bishops, king_of, piece_material
from .arrays import COUNT, THRESHOLD_BITS, THRESHOLD_OFFSET, Casebook, Fork
from .state import NO_FUNCTION, Judge, Memo

_TO_MOVE = parse_feature("us.to_move")


@inline
def _as_bits(number: int) -> int:
    return (1 << min(number, 62)) - 1


@inline
def _material(army: Army) -> int:
    return piece_material(army) + popcount(army.men[PAWN])


@inline
def _fill_gauges(judge: Judge) -> None:
    white, black = judge.views[0], judge.views[1]
    ours, theirs = _material(white.us), _material(white.them)
    white.gauges[0] = black.gauges[1] = _as_bits(ours)
    white.gauges[1] = black.gauges[0] = _as_bits(theirs)
    white.gauges[2] = black.gauges[2] = has_opposite_bishops(white)
    white.gauges[3] = black.gauges[3] = _as_bits(DISTANCE[king_of(white.us)][king_of(white.them)])


@entry
def walk_trees(judge: Judge) -> None:
    """Leaves the forks reached in `judge.leaves`."""
    forks, moved = judge.book.forks, 1
    _fill_gauges(judge)
    for tree in range(MAX_TREES):
        judge.leaves[0][tree] = judge.leaves[1][tree] = judge.book.trees[tree]
    while moved:
        moved = 0
        for colour in range(2):
            sets, places = words(judge.views[colour]), judge.leaves[colour]
            for tree in range(MAX_TREES):
                place = places[tree]
                fork = forks[place]
                value = popcount((sets[fork.source] | sets[fork.partner]) & sets[fork.region] & fork.mask)
                value += THRESHOLD_OFFSET - popcount(sets[fork.minus])
                following = (fork.link >> THRESHOLD_BITS) + int(value >= fork.link & (1 << THRESHOLD_BITS) - 1)
                places[tree] = following
                moved |= following ^ place


@inline
def adopt_leaves(judge: Judge, memo: Memo) -> None:
    bonus = memo.rows[0] = memo.rows[1] = 0
    for tree in range(MAX_TREES):
        white, black = judge.book.forks[judge.leaves[0][tree]].mask, judge.book.forks[judge.leaves[1][tree]].mask
        memo.rows[0] |= (white & 0xFFFF) << 16 * tree
        memo.rows[1] |= (black & 0xFFFF) << 16 * tree
        bonus += (white >> 16) - (black >> 16)
    memo.learned_bonus, memo.weighed_with = bonus, NO_FUNCTION


def _fork(text: str) -> tuple[int, ...]:
    question = parse_test(text).formula
    if isinstance(question, Question) and abs(question.threshold) < THRESHOLD_OFFSET:
        feature, minus = gauge_of(question.feature), gauge_of(question.minus or NOTHING)
        if (
            feature.method == COUNT
            and (feature.slow or feature == _TO_MOVE)
            and minus == NOTHING._replace(source=minus.source)
        ):
            offset = question.threshold + THRESHOLD_OFFSET
            return feature.mask, feature.source, feature.partner, feature.region, minus.source, offset
    raise InputError(f"a learned tree cannot ask {text[:100]!r}")


def check_questions(questions: Sequence[str]) -> None:
    for text in questions:
        _fork(text)


def attach_forest(book: Casebook, forest: Forest) -> None:
    """A last fork and a last row, which change nothing, stand in for the trees that the forest lacks."""
    forest.check()
    asks, links, count = forest.nodes["question"], forest.nodes["next"], len(forest.nodes)
    forks, rows = zeros(Fork, count + 1), zeros(I32, (len(forest.rows) + 1) * MAX_TERMS).reshape(-1, MAX_TERMS)
    kinds = np.array([*map(_fork, forest.questions), _fork("us.pawns >= 63")], forks.dtype)
    forks[:] = kinds[np.append(asks, LEAF)]
    forks["source"][forest.leaves] = forks["partner"][forest.leaves] = NOTHING.source
    forks["link"] |= np.append(np.where(asks == LEAF, np.arange(count), links), count) << THRESHOLD_BITS
    forks["mask"][forest.leaves] = forest.cases["row"] + (forest.cases["bonus"].astype(np.int64) << 16)
    forks["mask"][count] = len(forest.rows)
    rows[:-1, : forest.rows.shape[1]] = forest.rows[:, :, 0] + (forest.rows[:, :, 1].astype(np.int32) << 16)
    as_numpy(book.trees)[:] = [tree if tree < forest.trees else count for tree in range(MAX_TREES)]
    book.turn_key = (
        SIDE_KEY if any(_TO_MOVE in features_in(parse_test(text).formula) for text in forest.questions) else 0
    )
    attach(book, "forks", forks)
    attach(book, "rows", rows.view(np.dtype((np.void, rows.strides[0])))[:, 0])
