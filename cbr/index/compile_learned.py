"""Compiling learned cases into the kernel's arrays."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..cases.learned import BONUS, FIRST_SQUARE, PER_MILLE, SCALE, TARGETS, LearnedCases, PatternTrees
from ..codes import TREES
from ..components import UNIT
from ..components.view import LANES
from ..kernel.arrays import CARRY, RATIO_UNIT, CompiledBase, Node, PatternFunction, PatternTotals, Ratios, Squares
from ..native import allocate, attach, zeros
from ..native.memory import as_numpy, attach_within, filled, size_of
from ..questions.question import Question
from .nodes import compile_questions

_AT_ONCE = 512  # cases, so that the temporary arrays stay small
# The kernel only reads these arrays, so bases that differ in their authored cases share them.
_COMPILED = WeakKeyDictionary[LearnedCases, dict[str, NDArray[Any]]]()


def _reads_of(trees: PatternTrees, tree: int) -> list[Question]:
    """Find a few questions whose answers tell all that a tree can ask. One serves for all those of a subject."""
    reads: dict[object, Question] = {}
    for number in np.unique(trees.nodes["question"][TREES:][trees.trees[TREES:] == tree]).tolist():
        question: Question = trees.questions[number]
        wider = reads.get(question.topic, question).feature.mask | question.feature.mask
        reads[question.topic] = replace(question, feature=question.feature._replace(mask=wider))
    return list(reads.values())


def _attach_trees(compiled: CompiledBase, trees: PatternTrees) -> None:
    nodes, reads = zeros(Node, len(trees.nodes)), [_reads_of(trees, tree) for tree in range(TREES)]
    first, stop = trees.children(np.arange(len(nodes)))
    nodes["first_child"], nodes["child_count"] = first, stop - first
    nodes["question"][first < stop] = trees.nodes["question"][first[first < stop]]
    answers, questions = filled(int, trees.nodes["answer"]), compile_questions(trees.questions)
    attach_within(compiled, compiled.learned, nodes=nodes, questions=questions, answers=answers)
    attach(compiled, "tree_reads", compile_questions(question for own in reads for question in own))
    as_numpy(compiled.first_reads)[1:] = np.cumsum([len(own) for own in reads])


def bare_trees(trees: PatternTrees) -> CompiledBase:
    """Enough to find cases with, but not to score."""
    compiled = allocate(CompiledBase)
    _attach_trees(compiled, trees)
    attach(compiled, "pattern_totals", zeros(PatternTotals, len(trees.nodes)))
    return compiled


def _own_functions(learned: LearnedCases, cases: slice) -> NDArray[np.int16]:
    """The settings of a run of cases, by case, target and phase. A target that is not set has no effect."""
    amounts = np.zeros((cases.stop - cases.start, TARGETS, 2), np.int16)
    amounts[:, : SCALE + 1] = PER_MILLE
    settings = learned.settings_of(cases.start, cases.stop)
    pairs, places = amounts.view(np.int32).reshape(-1), (settings["case"] - cases.start) * TARGETS + settings["target"]
    pairs[places] = settings["amounts"].view(np.int32)[:, 0]
    return amounts


def _compile_learned(learned: LearnedCases) -> dict[str, NDArray[Any]]:
    learned.check()
    count = len(learned.nodes)
    totals, functions, carries = zeros(PatternTotals, count), zeros(PatternFunction, count), zeros(Squares, count)
    rows = functions.view(np.int8).reshape(count, -1)
    ratios, squares = rows[:, : size_of(Ratios)].view(np.float32), rows[:, size_of(Ratios) :]
    carried, scales, has_carries = carries.view(np.int8).reshape(count, -1), np.ones(count), False
    ratios[:TREES] = 1
    # A case's scale counts once, but both sides reach a symmetrical case.
    powers = np.where(learned.symmetrical, 0.5, 1)
    for level in learned.levels:
        for start in range(level.start, level.stop, _AT_ONCE):
            below = slice(start, min(start + _AT_ONCE, level.stop))
            own, above = _own_functions(learned, below), learned.nodes["parent"][below]
            ratios[below] = (own[:, :LANES, 0] / PER_MILLE).astype(np.float32) * ratios[above]
            scales[below] = (own[:, SCALE, 0] / PER_MILLE) ** powers[below] * scales[above]
            totals["bonus"][below] = own[:, BONUS, 0].astype(np.int32) * UNIT + totals["bonus"][above]
            sums = own[:, FIRST_SQUARE:].reshape(len(own), -1) + squares[above]
            squares[below] = sums.astype(np.int8)
            # Few bases need carries, and they take no memory until they are written.
            if has_carries := has_carries or (sums != squares[below]).any():
                carried[below] = (sums - squares[below]) // CARRY + carried[above]
    totals["scale"] = np.rint(scales * RATIO_UNIT)
    carries = carries if has_carries else zeros(Squares, 0)
    return {"pattern_totals": totals, "pattern_functions": functions, "carries": carries}


def attach_learned(compiled: CompiledBase, learned: LearnedCases) -> None:
    if learned not in _COMPILED:
        _COMPILED[learned] = _compile_learned(learned)
    for name, array in _COMPILED[learned].items():
        attach(compiled, name, array)
    _attach_trees(compiled, learned)
    scaled = learned.trees[_COMPILED[learned]["pattern_totals"]["scale"] != RATIO_UNIT]
    compiled.scaled_trees = sum(1 << tree for tree in np.unique(scaled).tolist())
