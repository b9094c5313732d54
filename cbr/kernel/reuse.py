"""Applying the retrieved cases: each changes the function beneath it.

A search meets few different stacks, so the weights for each are built once and kept.
"""

from ..components import UNIT
from ..components.accumulator import endgame_of, middlegame_of, pack
from ..components.view import Weights
from ..model.codes import ADD, EXTENSIONS, MAX_WEIGHT, MULTIPLY, RESTART
from ..native import inline, kernel
from ..native.primitives import copy, divide, multiply, shift_down
from .arrays import AS_THEM, AS_US, RATIO_UNIT, Change, CompiledBase
from .state import FUNCTION_SLOTS, SCRAMBLE, EvalState, Function

_WEIGHT_LIMIT = MAX_WEIGHT * UNIT
_WAYS = 4
MAX_SCALE = 10 * RATIO_UNIT


@inline
def _changed(weight: int, action: int, amount: int) -> int:
    if action == MULTIPLY:
        amount = divide(weight * amount, RATIO_UNIT)
    elif action == ADD:
        amount += weight
    return max(-_WEIGHT_LIMIT, min(amount, _WEIGHT_LIMIT))


@kernel
def _apply(compiled: CompiledBase, change: Change, weights: Weights) -> None:
    if change.action == RESTART:
        copy(weights, compiled.root)
        return
    for term in range(change.first, change.stop):
        middlegame = _changed(middlegame_of(weights[term]), change.action, change.middlegame)
        weights[term] = pack(middlegame, _changed(endgame_of(weights[term]), change.action, change.endgame))


@inline
def _sort_stack(state: EvalState) -> None:
    stack = state.stack
    for index in range(1, state.stack_length):
        match, place = stack[index], index
        while place and stack[place - 1] > match:
            stack[place] = stack[place - 1]
            place -= 1
        stack[place] = match


@kernel
def _compose(state: EvalState, function: Function) -> None:
    compiled = state.compiled
    copy(function.weights[0], compiled.root)
    copy(function.weights[1], compiled.root)
    function.scale, function.bonus, function.hints[0], function.hints[1] = RATIO_UNIT, 0, 0, 0
    _sort_stack(state)
    index = 0
    while index < state.stack_length:
        # However many ways one case holds, each of its settings is applied once to each side.
        case, for_white, for_black = compiled.scopes[state.stack[index] >> 1].case, 0, 0
        while index < state.stack_length and compiled.scopes[state.stack[index] >> 1].case == case:
            colour, wing = state.stack[index] & 1, compiled.scopes[state.stack[index] >> 1].mirrored
            for_white |= (AS_THEM if colour else AS_US) << wing
            for_black |= (AS_US if colour else AS_THEM) << wing
            index += 1
        effect = compiled.effects[case]
        for place in range(effect.first_change, effect.stop_change):
            for colour in range(2):
                if compiled.changes[place].roles & (for_black if colour else for_white):
                    _apply(compiled, compiled.changes[place], function.weights[colour])
        function.scale = min(function.scale * effect.scale // RATIO_UNIT, MAX_SCALE)
        function.bonus += effect.bonus * (int(for_white & (3 * AS_US) != 0) - int(for_black & (3 * AS_US) != 0))
        function.hints[0] |= effect.hints & (-1 if for_white & (3 * AS_US) else EXTENSIONS)
        function.hints[1] |= effect.hints & (-1 if for_black & (3 * AS_US) else EXTENSIONS)


@inline
def function_for_stack(state: EvalState) -> Function:
    signature = 0
    for index in range(state.stack_length):
        signature = multiply(signature ^ shift_down(signature, 29) ^ (state.stack[index] + 1), SCRAMBLE)
    function = state.functions[shift_down(signature, 50) & (FUNCTION_SLOTS - 1)]
    if function.signature != signature:
        function.signature = signature
        _compose(state, function)
    return function
