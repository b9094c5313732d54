"""Compiling learned trees into the kernel's arrays."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..board.position import SIDE_KEY
from ..components.view import BASIS_SIZE, FAMILIES, LANES, MAX_DERIVED, ROW_UNIT
from ..errors import InputError
from ..kernel.arrays import ANYTHING, FORCES, GROUP_KINDS, PAWNS, CompiledBase, Derivation, TreeGroup, TreeNode
from ..kernel.tree_sums import ROOT_LANE_UNIT
from ..model.codes import COUNT
from ..model.features import FIRST_DERIVED, NOTHING, in_unary, is_of_forces, is_of_pawns, parse_feature
from ..model.forest import Forest
from ..model.scopes import Question, features_in, parse_test
from ..model.trees import LEAF
from ..native import I16, U8, allocate, attach, zeros
from ..native.memory import as_numpy, filled
from .measuring import packed_weights

_TO_MOVE = parse_feature("us.to_move")
_MOST_BITS = 64
_MIDDLE = 31  # a difference is moved up by this, so that it can be counted in bits
_LARGEST_IN_LANES = 2000  # centipawns; the lanes must hold a family's sum


def _question(text: str) -> Question:
    question = parse_test(text).formula
    if isinstance(question, Question) and abs(question.threshold) < _MOST_BITS:
        feature, minus = in_unary(question.feature), in_unary(question.minus or NOTHING)
        is_slow = feature.slow or feature == _TO_MOVE
        if feature.method == COUNT and is_slow and minus == NOTHING._replace(source=minus.source):
            return Question(feature, question.threshold, None if minus == NOTHING else minus)
    raise InputError(f"a learned tree cannot ask {text[:100]!r}")


def compile_questions(texts: Sequence[str]) -> tuple[list[tuple[int, ...]], list[tuple[int, ...]]]:
    """A `TreeNode` for each, leading nowhere as yet, and the `Derivation`s that they need."""
    tree_nodes, derived = [], dict[tuple[int, ...], int]()
    for question in map(_question, texts):
        feature, threshold = question.feature, question.threshold
        sets, mask, word = (feature.source, feature.partner, feature.region), feature.mask, feature.source
        if question.minus:
            offset = _MIDDLE if abs(threshold) < _MIDDLE else (_MIDDLE - threshold or 1)
            word = derived.setdefault((mask, *sets, question.minus.source, offset), FIRST_DERIVED + len(derived))
            mask, threshold = -1, threshold + offset
        elif feature.both_sides or feature.region != NOTHING.region:
            word = derived.setdefault((0, *sets, 0, 0), FIRST_DERIVED + len(derived))
        tree_nodes.append((mask, word, threshold, 0))
    if len(derived) > MAX_DERIVED:
        raise InputError(f"the learned trees combine features in more than the limit of {MAX_DERIVED} ways")
    return tree_nodes, list(derived)


def kinds_of(questions: Sequence[Question]) -> NDArray[np.bool_]:
    """By kind of tree group and by question: whether its trees may ask it."""
    tests = {FORCES: is_of_forces, PAWNS: is_of_pawns, ANYTHING: lambda _: True}
    return np.array([[all(map(tests[kind], features_in(q))) for q in questions] for kind in range(GROUP_KINDS)], bool)


def _group_stops(forest: Forest) -> list[int]:
    """The tree at which each group ends. A group takes as many of the next trees as keep to its kind of question."""
    inner, stops = np.flatnonzero(forest.nodes["question"] != LEAF), [0]
    for allowed in kinds_of(forest.asked):
        strays = forest.node_trees[inner[~allowed[forest.nodes["question"][inner]]]]
        stops.append(int(strays[strays >= stops[-1]].min(initial=forest.trees)))
    return stops[1:]


def _attach_trees(compiled: CompiledBase, forest: Forest) -> None:
    asks, links, count = forest.nodes["question"], forest.nodes["next"], len(forest.nodes)
    tree_nodes, (trees, depths), stops = zeros(TreeNode, count), forest.lineage, _group_stops(forest)
    tree_nodes[:] = 0, NOTHING.source, 1, 0
    for name, (first, stop) in zip(("on_forces", "on_pawns", "on_anything"), pairwise([0, *stops]), strict=True):
        own = np.flatnonzero((forest.node_trees >= first) & (forest.node_trees < stop) & (asks != LEAF))
        used, places = np.unique(asks[own], return_inverse=True)
        asked, derivations = compile_questions([forest.questions[number] for number in used])
        tree_nodes[own], group = filled(TreeNode, asked)[places], allocate(TreeGroup)
        deepest = [depths[trees == tree].max(initial=0) for tree in range(first, stop)]
        ends = [first + np.flatnonzero(np.greater(deepest, level))[-1] + 1 for level in range(max(deepest, default=0))]
        group.first, group.stop, group.reads_unary = first, stop, name != "on_pawns" and len(own) > 0
        attach(group, "stops", filled(U8, ends))
        attach(group, "derivations", filled(Derivation, derivations))
        attach(compiled, name, group)
    tree_nodes["no"] = np.where(asks == LEAF, np.arange(count), links)
    tree_nodes["mask"][forest.leaves] = forest.cases["row"] + (forest.cases["bonus"].astype(np.int64) << 16)
    attach(compiled, "tree_nodes", tree_nodes)


def _attach_rows(compiled: CompiledBase, name: str, rows: NDArray[np.integer]) -> None:
    attach(compiled, name, rows.reshape(len(rows), -1).view(np.dtype((np.void, rows.strides[0])))[:, 0])


def _attach_basis(
    compiled: CompiledBase, basis: NDArray[np.int16], rows: NDArray[np.int16], root: NDArray[np.float64]
) -> None:
    coefficients = zeros(I16, len(rows) * FAMILIES * LANES).reshape(-1, FAMILIES, LANES)
    coefficients[:, :, :BASIS_SIZE] = rows
    _attach_rows(compiled, "coefficients", coefficients)
    plain, with_root = as_numpy(compiled.basis), as_numpy(compiled.basis_and_root)
    plain[: len(basis), :BASIS_SIZE] = with_root[: len(basis), :BASIS_SIZE] = basis
    lanes = root * ROOT_LANE_UNIT
    if (lanes == lanes.round()).all() and abs(root).max() <= _LARGEST_IN_LANES:
        compiled.root_in_lanes, with_root[: len(root), BASIS_SIZE:] = 1, lanes


def attach_forest(compiled: CompiledBase, forest: Forest, root: NDArray[np.float64]) -> None:
    forest.check()
    _attach_trees(compiled, forest)
    asks_turn = any(_TO_MOVE in features_in(question) for question in forest.asked)
    compiled.turn_key = SIDE_KEY if asks_turn else 0
    if forest.basis is not None:
        _attach_basis(compiled, forest.basis, forest.rows, root)
        return
    # Learned format 1. Its bonuses take the usual path, with coefficients of zero.
    _attach_rows(compiled, "coefficients", np.zeros((len(forest.rows), FAMILIES, LANES), np.int16))
    _attach_rows(compiled, "full_rows", np.array([packed_weights(row / ROW_UNIT) for row in forest.rows]))
