"""Laying a forest out for the kernel."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ..board.position import SIDE_KEY
from ..errors import InputError
from ..features import FIRST_DERIVED, NOTHING, gauge_of, is_of_forces, is_of_pawns, parse_feature
from ..forest import LEAF, Forest
from ..native import I16, I32, U8, allocate, attach, zeros
from ..native.memory import as_numpy, filled
from ..scopes import Question, features_in, parse_test
from ..view import FAMILIES, LANES, MAX_DERIVED, MAX_ROW_TREES, MAX_TERMS, MAX_TREES, THEMES
from .arrays import ANYTHING, COUNT, FORCES, PAWNS, STANDS, Casebook, Derivation, Fork, Stand
from .yields import ROOT_LANE_UNIT

_TO_MOVE = parse_feature("us.to_move")
_MOST_BITS = 64
_MIDDLE = 31  # a difference is moved up by this, so that it can be counted in bits
_LARGEST_IN_LANES = 2000  # centipawns; the lanes must hold a family's sum


def _question(text: str) -> Question:
    question = parse_test(text).formula
    if isinstance(question, Question) and abs(question.threshold) < _MOST_BITS:
        feature, minus = gauge_of(question.feature), gauge_of(question.minus or NOTHING)
        is_slow = feature.slow or feature == _TO_MOVE
        if feature.method == COUNT and is_slow and minus == NOTHING._replace(source=minus.source):
            return Question(feature, question.threshold, None if minus == NOTHING else minus)
    raise InputError(f"a learned tree cannot ask {text[:100]!r}")


def compile_questions(texts: Sequence[str]) -> tuple[list[tuple[int, ...]], list[tuple[int, ...]]]:
    """A `Fork` for each, leading nowhere as yet, and the `Derivation`s that they need."""
    forks, derived = [], dict[tuple[int, ...], int]()
    for question in map(_question, texts):
        feature, threshold = question.feature, question.threshold
        sets, mask, word = (feature.source, feature.partner, feature.region), feature.mask, feature.source
        if question.minus:
            offset = _MIDDLE if abs(threshold) < _MIDDLE else (_MIDDLE - threshold or 1)
            word = derived.setdefault((mask, *sets, question.minus.source, offset), FIRST_DERIVED + len(derived))
            mask, threshold = -1, threshold + offset
        elif feature.both_sides or feature.region != NOTHING.region:
            word = derived.setdefault((0, *sets, 0, 0), FIRST_DERIVED + len(derived))
        forks.append((mask, word, threshold, 0))
    if len(derived) > MAX_DERIVED:
        raise InputError(f"the learned trees combine features in more than the limit of {MAX_DERIVED} ways")
    return forks, list(derived)


def kinds_of(questions: Sequence[Question]) -> NDArray[np.bool_]:
    """By kind of stand and by question: whether its trees may ask it."""
    tests = {FORCES: is_of_forces, PAWNS: is_of_pawns, ANYTHING: lambda _: True}
    return np.array([[all(map(tests[kind], features_in(q))) for q in questions] for kind in range(STANDS)], bool)


def _stand_stops(forest: Forest) -> list[int]:
    """Each stand takes as many of the next trees as keep to its kind. A blend of rows needs all its trees at once."""
    if forest.themes is None:
        return [0, 0, MAX_ROW_TREES]
    inner, stops = np.flatnonzero(forest.nodes["question"] != LEAF), [0]
    for allowed in kinds_of([cast(Question, test.formula) for test in forest.tests]):
        strays = forest.node_trees[inner[~allowed[forest.nodes["question"][inner]]]]
        stops.append(int(strays[strays >= stops[-1]].min(initial=forest.trees)))
    return stops[1:]


def _attach_trees(book: Casebook, forest: Forest) -> None:
    """A last fork, which has a last row that changes nothing, stands in for any trees that a blend lacks."""
    asks, links, count = forest.nodes["question"], forest.nodes["next"], len(forest.nodes)
    forks, (trees, depths), stops = zeros(Fork, count + 1), forest.lineage, _stand_stops(forest)
    forks[:] = 0, NOTHING.source, 1, 0
    for name, (first, stop) in zip(("on_forces", "on_pawns", "on_anything"), pairwise([0, *stops]), strict=True):
        own = np.flatnonzero((forest.node_trees >= first) & (forest.node_trees < stop) & (asks != LEAF))
        used, places = np.unique(asks[own], return_inverse=True)
        asked, derivations = compile_questions([forest.questions[number] for number in used])
        forks[own], stand = filled(Fork, asked)[places], allocate(Stand)
        deepest = [depths[trees == tree].max(initial=0) for tree in range(first, stop)]
        ends = [first + np.flatnonzero(np.greater(deepest, level))[-1] + 1 for level in range(max(deepest, default=0))]
        stand.first, stand.stop, stand.gauged = first, stop, name != "on_pawns" and len(own) > 0
        attach(stand, "stops", filled(U8, ends))
        attach(stand, "derivations", filled(Derivation, derivations))
        attach(book, name, stand)
    forks["no"] = np.append(np.where(asks == LEAF, np.arange(count), links), count)
    forks["mask"][forest.leaves] = forest.cases["row"] + (forest.cases["bonus"].astype(np.int64) << 16)
    forks["mask"][count] = len(forest.rows)
    as_numpy(book.trees)[:] = [tree if tree < forest.trees else count for tree in range(MAX_TREES)]
    attach(book, "forks", forks)


def _attach_rows(book: Casebook, name: str, rows: NDArray[np.integer]) -> None:
    attach(book, name, rows.reshape(len(rows), -1).view(np.dtype((np.void, rows.strides[0])))[:, 0])


def _attach_themes(
    book: Casebook, themes: NDArray[np.int16], rows: NDArray[np.int16], root: NDArray[np.float64]
) -> None:
    gains = zeros(I16, len(rows) * FAMILIES * LANES).reshape(-1, FAMILIES, LANES)
    gains[:, :, :THEMES] = rows
    _attach_rows(book, "gains", gains)
    plain, with_root = as_numpy(book.themes), as_numpy(book.themes_and_root)
    plain[: len(themes), :THEMES] = with_root[: len(themes), :THEMES] = themes
    lanes = root * ROOT_LANE_UNIT
    if (lanes == lanes.round()).all() and abs(root).max() <= _LARGEST_IN_LANES:
        book.root_in_lanes, with_root[: len(root), THEMES:] = 1, lanes


def attach_forest(book: Casebook, forest: Forest, root: NDArray[np.float64]) -> None:
    forest.check()
    _attach_trees(book, forest)
    asks_turn = any(_TO_MOVE in features_in(test.formula) for test in forest.tests)
    book.turn_key = SIDE_KEY if asks_turn else 0
    if forest.themes is not None:
        _attach_themes(book, forest.themes, forest.rows, root)
        return
    rows = zeros(I32, (len(forest.rows) + 1) * MAX_TERMS).reshape(-1, MAX_TERMS)
    rows[:-1, : forest.rows.shape[1]] = forest.rows[:, :, 0] + (forest.rows[:, :, 1].astype(np.int32) << 16)
    _attach_rows(book, "rows", rows)
