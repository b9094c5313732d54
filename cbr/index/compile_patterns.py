"""Compiling learned cases into the kernel's arrays."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..components import UNIT
from ..components.pattern_keys import TURN
from ..components.view import LANES
from ..kernel.arrays import RATIO_UNIT, CompiledBase, PatternFunction, PatternNode
from ..model.learned import BONUS, FIRST_SQUARE, PER_MILLE, SCALE, LearnedCases, PatternTrees, in_blocks
from ..model.patterns import are_symmetrical
from ..native import allocate, attach, zeros

_AT_ONCE = 512  # cases, so that the copy of their parents' functions stays small
# The kernel only reads these arrays, so bases that differ in their authored cases share them.
_COMPILED = WeakKeyDictionary[LearnedCases, tuple[NDArray[Any], NDArray[Any]]]()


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


def _compile_learned(learned: LearnedCases) -> tuple[NDArray[Any], NDArray[Any]]:
    learned.check()
    nodes, functions = _nodes_of(learned), zeros(PatternFunction, len(learned.nodes))
    rows = functions.view(np.int32).reshape(len(nodes), -1)
    ratios, squares, scales = rows[:, :LANES].view(np.float32), rows[:, LANES:], np.ones(len(nodes))
    ratios[:] = 1
    for settings in in_blocks(learned.settings):
        cases, targets = (settings[name].astype(np.intp) for name in ("case", "target"))
        early, late = settings["amounts"].T.astype(np.int32, order="C")
        own = targets < LANES
        ratios[cases[own], targets[own]] = early[own] / PER_MILLE
        own = targets >= FIRST_SQUARE
        squares[cases[own], targets[own] - FIRST_SQUARE] = early[own] + (late[own] << 16)
        nodes["bonus"][cases[targets == BONUS]] = early[targets == BONUS] * UNIT
        scales[cases[targets == SCALE]] = early[targets == SCALE] / PER_MILLE
    # A case's scale counts once, but both sides reach a symmetrical case.
    scales **= np.where(are_symmetrical(learned.nodes["key"], learned.depths), 0.5, 1)
    for level in learned.levels:
        for start in range(level.start, level.stop, _AT_ONCE):
            below = slice(start, min(start + _AT_ONCE, level.stop))
            above = learned.nodes["parent"][below]
            ratios[below] *= ratios[above]
            squares[below] += squares[above]
            scales[below] *= scales[above]
            nodes["bonus"][below] += nodes["bonus"][above]
    nodes["scale"] = np.rint(scales * RATIO_UNIT)
    return nodes, functions


def attach_learned(compiled: CompiledBase, learned: LearnedCases) -> None:
    if learned not in _COMPILED:
        _COMPILED[learned] = _compile_learned(learned)
    for name, array in zip(("patterns", "pattern_functions"), _COMPILED[learned], strict=True):
        attach(compiled, name, array)
    for to_move in range(2):
        compiled.turn_cases[to_move] = learned.find(TURN, 0, to_move) or TURN
