"""Applying the retrieved cases: each changes the function beneath it.

The result is kept as a ratio for each part, and as differences from the root function in the components where a ratio
cannot say it. A search meets few different stacks, so each one's result is built once.
"""

from typing import Annotated

from ..codes import ADD, DIVIDE, DRAWN, EXTENSIONS, MAX_WEIGHT, MULTIPLY, RESTART
from ..components import COMPONENT_STARTS, FIRST_PARTS, PART_LANES, PART_STARTS
from ..components.accumulator import UNIT, endgame_of, middlegame_of, pack
from ..components.view import FAST_LANES, LANES, Weights
from ..native import Array, Struct, inline, kernel, struct
from ..native.primitives import copy, divide, local, lowest, set_ratio, shift_down, without_lowest
from .arrays import AS_THEM, AS_US, RATIO_UNIT, Change, CompiledBase
from .learned import MAX_SCALE
from .retrieve import fill_stack
from .state import FUNCTION_SLOTS, MOST_TABLES, TOO_MANY, EvalState, StackedFunction

_WEIGHT_LIMIT = MAX_WEIGHT * UNIT
_WHOLE = RATIO_UNIT * RATIO_UNIT  # 100%, as a product of percentages is held
_MOST_PENDING = 4 * _WHOLE  # past this the limit on a weight may soon bind


@struct
class _Pending(Struct):
    """One side's percentages on whole parts, which are multiplied together and seldom reach any weight."""

    components: int  # a bit for each that has any
    products: Annotated[Array[int], LANES]  # by part
    taken_back: Annotated[Array[int], LANES]  # likewise, the product of the learned ones that are switched off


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


@inline
def _begin(pending: _Pending, component: int) -> None:
    if pending.components & (1 << component) == 0:
        pending.components |= 1 << component
        for part in range(FIRST_PARTS[component], FIRST_PARTS[component + 1]):
            pending.products[part] = pending.taken_back[part] = _WHOLE


@kernel
def _flush(compiled: CompiledBase, function: StackedFunction, colour: int, pending: _Pending, component: int) -> None:
    """Give a component its differences, with any pending percentages applied."""
    differences, bit = function.differences[colour], 1 << component
    if function.changed[colour] & bit == 0:
        function.changed[colour] |= bit
        for term in range(COMPONENT_STARTS[component], COMPONENT_STARTS[component + 1]):
            differences[term] = 0
    for part in range(FIRST_PARTS[component], FIRST_PARTS[component + 1]):
        product, pending.products[part] = pending.products[part], _WHOLE
        for term in range(PART_STARTS[part], PART_STARTS[part + 1] if product != _WHOLE else 0):
            _change_term(compiled.root, differences, term, MULTIPLY, product, product)


@inline
def _apply(compiled: CompiledBase, change: Change, function: StackedFunction, colour: int, pending: _Pending) -> None:
    component = change.component
    if change.action == RESTART:
        function.changed[colour] = pending.components = 0
        return
    _begin(pending, component)
    if change.action == DIVIDE:
        part = change.first_part
        pending.taken_back[part] = max(min(pending.taken_back[part] * change.endgame // RATIO_UNIT, _WHOLE << 16), 1)
    elif change.stop_part:
        greatest = 0
        for part in range(change.first_part, change.stop_part):
            pending.products[part] = pending.products[part] * change.endgame // RATIO_UNIT
            greatest = max(greatest, pending.products[part])
        if greatest >= _MOST_PENDING:
            _flush(compiled, function, colour, pending, component)
    else:
        _flush(compiled, function, colour, pending, component)
        unit = RATIO_UNIT if change.action == MULTIPLY else 1
        middlegame, endgame = unit * change.middlegame, unit * change.endgame
        for term in range(change.first, change.stop):
            _change_term(compiled.root, function.differences[colour], term, change.action, middlegame, endgame)


@kernel
def _finish(compiled: CompiledBase, function: StackedFunction, colour: int, pending: _Pending) -> None:
    """Turn what is pending into ratios, except where the limit on a weight might bind."""
    ratios, components = function.ratios[colour], pending.components
    copy(ratios, compiled.unchanged)
    while components:
        component, components = lowest(components), without_lowest(components)
        parts, greatest = range(FIRST_PARTS[component], FIRST_PARTS[component + 1]), 0
        for part in parts:
            greatest = max(greatest, pending.products[part])
        recounted = function.changed[colour] & (1 << component)
        if recounted or greatest * compiled.largest_weights[component] > _WEIGHT_LIMIT * _WHOLE:
            _flush(compiled, function, colour, pending, component)
            recounted = 1
        for part in parts:
            lane, product, taken_back = PART_LANES[part], pending.products[part], pending.taken_back[part]
            if lane < FAST_LANES:
                set_ratio(ratios.fast, lane, product, taken_back)
            else:
                set_ratio(ratios.slow, lane - FAST_LANES, product, taken_back)
                if recounted or product != taken_back:
                    function.slow_signature = function.signature


@kernel
def _compose(state: EvalState, function: StackedFunction) -> None:
    compiled, pending, index = state.compiled, local(_BothPending).sides, 0
    function.scale, function.stated_scale, function.bonus, function.slow_signature = RATIO_UNIT, RATIO_UNIT, 0, 0
    for colour in range(2):
        function.hints[colour] = function.changed[colour] = function.table_counts[colour] = 0
        pending[colour].components = 0
    if state.pawn_entry.length != TOO_MANY:  # otherwise retrieving has filled it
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
        if state.plays_on and effect.hints & DRAWN:
            continue
        for place in range(effect.first_change, effect.stop_change):
            for colour in range(2):
                if compiled.changes[place].roles & (for_black if colour else for_white):
                    _apply(compiled, compiled.changes[place], function, colour, pending[colour])
        function.scale = min(function.scale * effect.scale // RATIO_UNIT, MAX_SCALE)
        if not effect.takes_back:
            function.stated_scale = function.scale
        for colour in range(2 if effect.table >= 0 else 0):
            if (for_black if colour else for_white) & AS_US and function.table_counts[colour] < MOST_TABLES:
                function.tabled[colour][function.table_counts[colour]] = case
                function.table_counts[colour] += 1
        function.bonus += effect.bonus * (int(for_white & (3 * AS_US) != 0) - int(for_black & (3 * AS_US) != 0))
        function.hints[0] |= effect.hints & (-1 if for_white & (3 * AS_US) else EXTENSIONS)
        function.hints[1] |= effect.hints & (-1 if for_black & (3 * AS_US) else EXTENSIONS)
    for colour in range(2):
        _finish(compiled, function, colour, pending[colour])


@inline
def function_for_stack(state: EvalState) -> StackedFunction:
    function = state.functions[shift_down(state.signature, 40) & (FUNCTION_SLOTS - 1)]
    if function.signature != state.signature ^ state.plays_on:
        function.signature = state.signature ^ state.plays_on
        _compose(state, function)
    return function
