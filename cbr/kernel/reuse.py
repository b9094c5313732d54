"""Applying the retrieved cases: each changes the function beneath it.

The result is kept as differences from the root function, and only for the components that some case touches. A search
meets few different stacks, so each one's differences are built once.
"""

from typing import Annotated

from ..components import COMPONENT_STARTS
from ..components.accumulator import UNIT, endgame_of, middlegame_of, pack
from ..components.view import MAX_COMPONENTS, Weights
from ..model.codes import ADD, EXTENSIONS, MAX_WEIGHT, MULTIPLY, RESTART
from ..native import Array, Struct, inline, kernel, struct
from ..native.primitives import divide, local, lowest, shift_down, without_lowest
from .arrays import AS_THEM, AS_US, RATIO_UNIT, Change, CompiledBase
from .retrieve import fill_stack
from .state import FUNCTION_SLOTS, EvalState, Function

_WEIGHT_LIMIT = MAX_WEIGHT * UNIT
MAX_SCALE = 10 * RATIO_UNIT
_WHOLE = RATIO_UNIT * RATIO_UNIT  # 100%, as a product of percentages is held


@struct
class _Pending(Struct):
    """One side's percentages on whole components, which are multiplied together before they reach any weight."""

    components: int  # a bit for each that has one
    middlegame: Annotated[Array[int], MAX_COMPONENTS]
    endgame: Annotated[Array[int], MAX_COMPONENTS]


@struct
class _BothPending(Struct):
    sides: Annotated[Array[_Pending], 2]


@inline
def _changed(weight: int, action: int, amount: int) -> int:
    if action == MULTIPLY:
        amount = divide(weight * amount, _WHOLE)
    elif action == ADD:
        amount += weight
    return max(-_WEIGHT_LIMIT, min(amount, _WEIGHT_LIMIT))


@inline
def _change_term(root: Weights, differences: Weights, term: int, action: int, middlegame: int, endgame: int) -> None:
    weight = root[term] + differences[term]
    weight = pack(_changed(middlegame_of(weight), action, middlegame), _changed(endgame_of(weight), action, endgame))
    differences[term] = weight - root[term]


@kernel
def _flush(compiled: CompiledBase, function: Function, colour: int, pending: _Pending, component: int) -> None:
    """Give a component its differences, with any pending percentages applied."""
    differences, bit = function.differences[colour], 1 << component
    first, stop = COMPONENT_STARTS[component], COMPONENT_STARTS[component + 1]
    if function.changed[colour] & bit == 0:
        function.changed[colour] |= bit
        for term in range(first, stop):
            differences[term] = 0
    if pending.components & bit:
        pending.components ^= bit
        middlegame, endgame = pending.middlegame[component], pending.endgame[component]
        for term in range(first, stop):
            _change_term(compiled.root, differences, term, MULTIPLY, middlegame, endgame)


@inline
def _apply(compiled: CompiledBase, change: Change, function: Function, colour: int, pending: _Pending) -> None:
    component = change.component
    if change.action == RESTART:
        function.changed[colour] = pending.components = 0
    elif change.action == MULTIPLY and change.whole:
        if pending.components & (1 << component) == 0:
            pending.components |= 1 << component
            pending.middlegame[component] = pending.endgame[component] = _WHOLE
        pending.middlegame[component] = pending.middlegame[component] * change.middlegame // RATIO_UNIT
        pending.endgame[component] = pending.endgame[component] * change.endgame // RATIO_UNIT
        if max(pending.middlegame[component], pending.endgame[component]) >= 4 * _WHOLE:  # the limit may soon bind
            _flush(compiled, function, colour, pending, component)
    else:
        _flush(compiled, function, colour, pending, component)
        unit = RATIO_UNIT if change.action == MULTIPLY else 1
        middlegame, endgame = unit * change.middlegame, unit * change.endgame
        for term in range(change.first, change.stop):
            _change_term(compiled.root, function.differences[colour], term, change.action, middlegame, endgame)


@kernel
def _compose(state: EvalState, function: Function) -> None:
    compiled, pending, index = state.compiled, local(_BothPending).sides, 0
    function.scale, function.bonus = RATIO_UNIT, 0
    for colour in range(2):
        function.hints[colour] = function.changed[colour] = pending[colour].components = 0
    fill_stack(state)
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
                    _apply(compiled, compiled.changes[place], function, colour, pending[colour])
        function.scale = min(function.scale * effect.scale // RATIO_UNIT, MAX_SCALE)
        function.bonus += effect.bonus * (int(for_white & (3 * AS_US) != 0) - int(for_black & (3 * AS_US) != 0))
        function.hints[0] |= effect.hints & (-1 if for_white & (3 * AS_US) else EXTENSIONS)
        function.hints[1] |= effect.hints & (-1 if for_black & (3 * AS_US) else EXTENSIONS)
    for colour in range(2):
        while pending[colour].components:
            _flush(compiled, function, colour, pending[colour], lowest(pending[colour].components))


@inline
def function_for_stack(state: EvalState) -> Function:
    function = state.functions[shift_down(state.signature, 40) & (FUNCTION_SLOTS - 1)]
    if function.signature != state.signature:
        function.signature = state.signature
        _compose(state, function)
    return function


@kernel
def add_differences(state: EvalState, colour: int, weights: Weights) -> None:
    """Add to a table what the authored cases do to one side's weights."""
    components = state.changed[colour]
    while components:
        for term in range(COMPONENT_STARTS[lowest(components)], COMPONENT_STARTS[lowest(components) + 1]):
            weights[term] += state.views[colour].weights[term]
        components = without_lowest(components)
