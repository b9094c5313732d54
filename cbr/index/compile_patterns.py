"""Compiling learned cases into the kernel's arrays."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..cases.learned import BONUS, FIRST_SQUARE, PER_MILLE, SCALE, TARGETS, LearnedCases, PatternTrees
from ..cases.patterns import are_symmetrical
from ..components import UNIT
from ..components.pattern_keys import TREES, TURN
from ..components.view import LANES
from ..kernel.arrays import CARRY, RATIO_UNIT, CompiledBase, PatternFunction, PatternNode, Ratios, Squares
from ..native import allocate, attach, zeros
from ..native.memory import size_of

_AT_ONCE = 512  # cases, so that the temporary arrays stay small
# The kernel only reads these arrays, so bases that differ in their authored cases share them.
_COMPILED = WeakKeyDictionary[LearnedCases, dict[str, NDArray[Any]]]()


def _nodes_of(trees: PatternTrees) -> NDArray[Any]:
    nodes = zeros(PatternNode, len(trees.nodes))
    nodes["key"], nodes["scale"] = trees.nodes["key"], RATIO_UNIT
    nodes["first_child"], nodes["stop_child"] = trees.children(np.arange(len(nodes)))
    return nodes


def bare_trees(trees: PatternTrees) -> CompiledBase:
    """Enough to find cases with, but not to score."""
    compiled = allocate(CompiledBase)
    attach(compiled, "patterns", _nodes_of(trees))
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
    nodes, functions, carries = _nodes_of(learned), zeros(PatternFunction, count), zeros(Squares, count)
    rows = functions.view(np.int8).reshape(count, -1)
    ratios, squares = rows[:, : size_of(Ratios)].view(np.float32), rows[:, size_of(Ratios) :]
    carried, scales, has_carries = carries.view(np.int8).reshape(count, -1), np.ones(count), False
    ratios[:TREES] = 1
    # A case's scale counts once, but both sides reach a symmetrical case.
    powers = np.where(are_symmetrical(learned.nodes["key"], learned.depths), 0.5, 1)
    for level in learned.levels:
        for start in range(level.start, level.stop, _AT_ONCE):
            below = slice(start, min(start + _AT_ONCE, level.stop))
            own, above = _own_functions(learned, below), learned.nodes["parent"][below]
            ratios[below] = (own[:, :LANES, 0] / PER_MILLE).astype(np.float32) * ratios[above]
            scales[below] = (own[:, SCALE, 0] / PER_MILLE) ** powers[below] * scales[above]
            nodes["bonus"][below] = own[:, BONUS, 0].astype(np.int32) * UNIT + nodes["bonus"][above]
            sums = own[:, FIRST_SQUARE:].reshape(len(own), -1) + squares[above]
            squares[below] = sums.astype(np.int8)
            # Few bases need carries, and they take no memory until they are written.
            if has_carries := has_carries or (sums != squares[below]).any():
                carried[below] = (sums - squares[below]) // CARRY + carried[above]
    nodes["scale"] = np.rint(scales * RATIO_UNIT)
    return {"patterns": nodes, "pattern_functions": functions, "carries": carries if has_carries else zeros(Squares, 0)}


def attach_learned(compiled: CompiledBase, learned: LearnedCases) -> None:
    if learned not in _COMPILED:
        _COMPILED[learned] = _compile_learned(learned)
    for name, array in _COMPILED[learned].items():
        attach(compiled, name, array)
    for to_move in range(2):
        compiled.turn_cases[to_move] = learned.find(TURN, 0, to_move) or TURN
