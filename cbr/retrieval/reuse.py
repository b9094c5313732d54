"""Applying the retrieved cases: each changes the function beneath it.

A search meets few different stacks, so the weights for each are built once and kept.
"""

from ..cases import MAX_WEIGHT
from ..components import UNIT
from ..components.shelf import endgame_of, middlegame_of, pack
from ..native import inline, kernel
from ..native.primitives import copy, divide, multiply, shift_down
from ..view import Weights
from .arrays import ADD, AS_THEM, AS_US, MULTIPLY, RATIO_UNIT, RESTART, Casebook, Change
from .retrieve import SCRAMBLE
from .state import FUNCTION_SLOTS, Function, Judge

_WEIGHT_LIMIT = MAX_WEIGHT * UNIT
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
    function.scale, function.bonus, function.hints = RATIO_UNIT, 0, 0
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
        function.hints |= effect.hints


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
