"""Applying the retrieved cases: each changes the function beneath it.

A search meets few different stacks, so the weights for each are built once and kept.
"""

from ..cases import MAX_WEIGHT
from ..components import UNIT
from ..components.shelf import endgame_of, middlegame_of, pack
from ..native import inline, kernel
from ..native.primitives import add_halves, copy, divide, multiply, shift_down
from ..view import MAX_ROW_TREES, ROW_UNIT, Weights
from .arrays import ADD, AS_THEM, AS_US, EXTENSIONS, MULTIPLY, RATIO_UNIT, RESTART, Casebook, Change
from .state import BLEND_SLOTS, FUNCTION_SLOTS, SCRAMBLE, Blend, Function, Judge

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
def _apply(book: Casebook, change: Change, weights: Weights) -> None:
    if change.action == RESTART:
        copy(weights, book.root)
        return
    for term in range(change.first, change.stop):
        middlegame = _changed(middlegame_of(weights[term]), change.action, change.middlegame)
        weights[term] = pack(middlegame, _changed(endgame_of(weights[term]), change.action, change.endgame))


@inline
def _sort_stack(judge: Judge) -> None:
    stack = judge.stack
    for index in range(1, judge.stack_length):
        match, place = stack[index], index
        while place and stack[place - 1] > match:
            stack[place] = stack[place - 1]
            place -= 1
        stack[place] = match


@kernel
def _compose(judge: Judge, function: Function) -> None:
    book = judge.book
    copy(function.weights[0], book.root)
    copy(function.weights[1], book.root)
    function.scale, function.bonus, function.hints[0], function.hints[1] = RATIO_UNIT, 0, 0, 0
    _sort_stack(judge)
    index = 0
    while index < judge.stack_length:
        # However many ways one case holds, each of its settings is applied once to each side.
        case, for_white, for_black = book.scopes[judge.stack[index] >> 1].case, 0, 0
        while index < judge.stack_length and book.scopes[judge.stack[index] >> 1].case == case:
            colour, wing = judge.stack[index] & 1, book.scopes[judge.stack[index] >> 1].mirrored
            for_white |= (AS_THEM if colour else AS_US) << wing
            for_black |= (AS_US if colour else AS_THEM) << wing
            index += 1
        effect = book.effects[case]
        for place in range(effect.first_change, effect.stop_change):
            for colour in range(2):
                if book.changes[place].roles & (for_black if colour else for_white):
                    _apply(book, book.changes[place], function.weights[colour])
        function.scale = min(function.scale * effect.scale // RATIO_UNIT, MAX_SCALE)
        function.bonus += effect.bonus * (int(for_white & 3 * AS_US != 0) - int(for_black & 3 * AS_US != 0))
        function.hints[0] |= effect.hints & (-1 if for_white & 3 * AS_US else EXTENSIONS)
        function.hints[1] |= effect.hints & (-1 if for_black & 3 * AS_US else EXTENSIONS)


@inline
def function_for_stack(judge: Judge) -> Function:
    signature = 0
    for index in range(judge.stack_length):
        signature = multiply(signature ^ shift_down(signature, 29) ^ judge.stack[index] + 1, SCRAMBLE)
    function = judge.functions[shift_down(signature, 50) & FUNCTION_SLOTS - 1]
    if function.signature != signature:
        function.signature = signature
        _compose(judge, function)
    return function


@kernel
def _blend(judge: Judge, blend: Blend, weights: Weights, rows: int) -> None:
    for tree in range(MAX_ROW_TREES):
        blend.rows[tree] = judge.book.rows[rows >> 16 * tree & 0xFFFF]
    add_halves(blend.weights, weights, blend.rows, UNIT // ROW_UNIT)


@inline
def add_learned_rows(judge: Judge, colour: int) -> None:
    """Blends are kept in sets of four, so the one that the other colour has just taken is never the one replaced."""
    view, rows = judge.views[colour], judge.memo.rows[colour]
    key = multiply(rows + 1, SCRAMBLE) ^ multiply(judge.signature, 1 + 2 * colour)
    first = shift_down(multiply(key ^ shift_down(key, 32), SCRAMBLE), 40) & BLEND_SLOTS - _WAYS
    slot = first
    for way in range(1, _WAYS):
        slot = first + way if judge.blend_keys[first + way] == key else slot
    if judge.blend_keys[slot] != key:
        for way in range(1, _WAYS):
            slot = first + way if judge.blend_uses[first + way] < judge.blend_uses[slot] else slot
        judge.blend_keys[slot] = key
        _blend(judge, judge.blends[slot], view.weights, rows)
    judge.blend_uses[slot] = judge.evaluations
    view.weights = judge.blends[slot].weights
