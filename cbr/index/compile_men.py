"""Compiling the trees about one man into the kernel's arrays."""

from collections.abc import Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..board.squares import PAWN
from ..components.men import BONUS_TERM, COUNTS, MAN_TERMS, MAN_UNIT
from ..components.view import LANES
from ..kernel.arrays import MAN_ROOTS, ManFunction, ManRule, ManTrees, TreeNode
from ..model.cases import Case
from ..model.features import NOTHING
from ..model.men import ManForest, ManQuestion, parse_man_question
from ..model.trees import LEAF
from ..native import I32, allocate, attach, zeros
from ..native.memory import filled


def question_nodes(questions: Sequence[ManQuestion]) -> NDArray[Any]:
    """By root and question: a node that asks it, and leads nowhere as yet."""
    nodes = zeros(TreeNode, MAN_ROOTS * len(questions)).reshape(MAN_ROOTS, len(questions))
    for column, question in zip(nodes.T, questions, strict=True):
        column["mask"], column["word"], column["threshold"] = (
            question.masks,
            question.feature.source,
            question.threshold,
        )
    return nodes


def _functions(weights: NDArray[np.int16]) -> NDArray[Any]:
    functions, by_phase = zeros(ManFunction, len(weights) + 1), weights.transpose(0, 2, 1)
    functions["flags"][1:] = by_phase[:, :, :LANES]
    functions["counts"][1:] = by_phase[:, :, LANES:BONUS_TERM].reshape(-1, 2 * COUNTS)
    functions["context"][1:] = by_phase[:, :, BONUS_TERM:].reshape(-1, 2 * COUNTS)
    return functions


def compile_men(men: ManForest | None, switched_off: Sequence[int] = ()) -> ManTrees:
    """Case `n` has function `n + 1`. Function 0 is all zeros, for a man whose square has no tree."""
    trees, nodes = allocate(ManTrees), zeros(TreeNode, MAN_ROOTS + (len(men.nodes) if men else 0))
    nodes[:] = 0, NOTHING.source, 1, 0
    nodes["no"] = np.arange(len(nodes))
    if men:
        own, asks, roots = nodes[MAN_ROOTS:], men.nodes["question"], men.roots[men.node_trees]
        inner = np.flatnonzero(asks != LEAF)
        own[inner] = question_nodes(men.asked)[roots[inner], asks[inner]]
        own["no"][inner] = MAN_ROOTS + men.nodes["next"][inner]
        own["mask"][men.leaves] = 1 + np.arange(len(men.leaves))
        own["mask"][men.leaves[list(switched_off)]] = 0
        nodes[men.roots] = own[: men.trees]
        is_pawn = roots >> 6 == PAWN
        trees.pawn_levels, trees.piece_levels = (int(men.node_depths[s].max(initial=0)) for s in (is_pawn, ~is_pawn))
        attach(trees, "functions", _functions(men.weights))
    attach(trees, "nodes", nodes)
    return trees


def compile_man_rules(cases: Sequence[Case]) -> dict[str, NDArray[Any]]:
    """The `CompiledBase`'s arrays for authored cases about one man."""
    men, rules, tests = [case.man for case in cases if case.man], [], []
    for number, man in enumerate(men):
        asked = [(parse_man_question(text), answer) for text, answer in man.tests]
        columns = [
            (question.masks.tolist(), question.feature.source, question.threshold, answer) for question, answer in asked
        ]
        for root in (64 * man.kind + square for square in chess.scan_forward(man.squares)):
            rules.append((root, len(tests), len(tests) + len(asked), number))
            tests += [(masks[root], *rest) for masks, *rest in columns]
    rules.sort()
    weights = np.rint(np.array([man.weights for man in men]).reshape(-1, MAN_TERMS, 2) * MAN_UNIT).astype(np.int16)
    return {
        "man_rules": filled(ManRule, [rule[1:] for rule in rules]),
        "man_rule_starts": filled(I32, np.searchsorted([rule[0] for rule in rules], np.arange(MAN_ROOTS + 1))),
        "man_tests": filled(TreeNode, tests),
        "man_functions": _functions(weights)[1:],
    }
