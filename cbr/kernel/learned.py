"""Learned cases in play: walking the trees of patterns, and applying the functions found.

The slow trees are walked only when the pawn hash misses. A case's function already includes those of the cases above
it, so a position costs one vector of ratios from each tree, and one look-up in each for a piece.
"""

from typing import Annotated

from ..board.squares import KING, KNIGHT
from ..codes import FAST_TREE, SQUARE_TREES
from ..components.accumulator import UNIT, pack, taper
from ..components.view import View, king_of
from ..native import Array, Struct, inline, kernel, struct
from ..native.primitives import (
    copy,
    local,
    lowest,
    multiply,
    multiply_ratios,
    prefetch,
    prefetch_whole,
    shift_down,
    without_lowest,
)
from ..questions import fill_readings
from .arrays import CARRY, RATIO_UNIT, FastRatios, SlowRatios
from .measures import measure
from .state import NO_FUNCTION, SCRAMBLE, WALK_BITS, EvalState, PawnEntry, Walk
from .walk import walk

MAX_SCALE = 10 * RATIO_UNIT


@kernel
def _remember_walk(state: EvalState, view: View, tree: int, recent: Walk) -> None:
    case = walk(state.compiled.learned, view, tree)
    recent.case, recent.bonus = case + 1, state.compiled.pattern_totals[case].bonus


@inline
def _key_for(state: EvalState, view: View, tree: int) -> int:
    """Hash all that a tree can ask. No learned question subtracts one feature from another, so the features will do."""
    compiled, key = state.compiled, 0
    for index in range(compiled.first_reads[tree], compiled.first_reads[tree + 1]):
        key = multiply(key ^ shift_down(key, 32) ^ measure(view, compiled.tree_reads[index].feature), SCRAMBLE)
    return key


@inline
def _slot_for(state: EvalState, tree: int, key: int) -> Walk:
    return state.walks[(tree << WALK_BITS) + shift_down(key, 64 - WALK_BITS)]


@inline
def _recall_walk(state: EvalState, view: View, tree: int, key: int) -> Walk:
    recent = _slot_for(state, tree, key)
    if (recent.key != key) | (recent.case == 0):
        recent.key = key
        _remember_walk(state, view, tree, recent)
    return recent


@inline
def walk_for(state: EvalState, view: View, tree: int) -> Walk:
    """Walk to the deepest case that holds, or stay at the tree's root if none does. A search meets few different
    patterns, so recent walks are kept."""
    return _recall_walk(state, view, tree, _key_for(state, view, tree))


@struct
class _Keys(Struct):
    keys: Annotated[Array[Array[int]], 2, FAST_TREE]


@kernel
def retrieve_patterns(state: EvalState, pawn_entry: PawnEntry) -> None:
    totals, cases, bonus, scale = state.compiled.pattern_totals, pawn_entry.cases, 0, RATIO_UNIT
    # Every key is made first, so that the processor fetches all the recent walks at once.
    keys = local(_Keys).keys
    for colour in range(2):
        fill_readings(state.views[colour], state.views[colour ^ 1])
        for tree in range(FAST_TREE):
            keys[colour][tree] = _key_for(state, state.views[colour], tree)
            prefetch(_slot_for(state, tree, keys[colour][tree]))
    for colour in range(2):
        for tree in range(FAST_TREE):
            found = _recall_walk(state, state.views[colour], tree, keys[colour][tree])
            cases[colour][tree] = found.case - 1
            bonus += found.bonus * (1 - 2 * colour)
    scaled = state.compiled.scaled_trees
    while scaled:
        tree, scaled = lowest(scaled), without_lowest(scaled)
        both = totals[cases[0][tree]].scale * totals[cases[1][tree]].scale // RATIO_UNIT
        scale = min(scale * both // RATIO_UNIT, MAX_SCALE)
    pawn_entry.bonus, pawn_entry.scale = bonus, scale


@kernel
def walk_fast_tree(state: EvalState) -> None:
    """Find each side's case early, so that the processor need not wait for it when the ratios are multiplied."""
    for colour in range(2):
        state.fast_cases[colour] = walk(state.compiled.learned, state.views[colour], FAST_TREE)


@inline
def _place(kind: int, square: int) -> int:
    return 64 * (kind - KNIGHT) + square


@kernel
def prefetch_functions(state: EvalState) -> None:
    """Start fetching what is needed of the functions that the last evaluation did not use. It arrives while the terms
    are counted."""
    cases, fresh, is_new = state.pawn_entry.cases, 0, int(state.pawn_entry.weighed_with == NO_FUNCTION)
    for colour in range(2):
        for tree in range(FAST_TREE):
            fresh |= (cases[colour][tree] != state.fetched[colour][tree]) << (FAST_TREE * colour + tree)
    copy(state.fetched, cases)
    while fresh:
        colour, tree, fresh = lowest(fresh) // FAST_TREE, lowest(fresh) % FAST_TREE, without_lowest(fresh)
        function, view = state.compiled.pattern_functions[cases[colour][tree]], state.views[colour]
        prefetch_whole(function.ratios.fast)
        if is_new:
            prefetch_whole(function.ratios.slow)
        for index in range(view.piece_count + is_new):
            prefetch(function.squares[_place(view.pieces[index].kind, view.pieces[index].square)])


@kernel
def _carried(state: EvalState, colour: int, place: int) -> int:
    total = 0
    for tree in range(SQUARE_TREES):
        amounts = state.compiled.carries[state.pawn_entry.cases[colour][tree]][place]
        total += pack(CARRY * amounts[0], CARRY * amounts[1])
    return total


@inline
def _square_worth(state: EvalState, colour: int, kind: int, square: int) -> int:
    """Packed, in centipawns."""
    functions, cases = state.compiled.pattern_functions, state.pawn_entry.cases[colour]
    place, middlegame, endgame = _place(kind, square), 0, 0
    for tree in range(SQUARE_TREES):
        amounts = functions[cases[tree]].squares[place]
        middlegame, endgame = middlegame + amounts[0], endgame + amounts[1]
    return pack(middlegame, endgame) + (_carried(state, colour, place) if len(state.compiled.carries) else 0)


@inline
def apply_fast_patterns(state: EvalState, view: View, colour: int, ratios: FastRatios) -> int:
    """Multiply `ratios` by those of one side's cases. Returns what its pieces' squares add, in grains."""
    functions, cases, total = state.compiled.pattern_functions, state.pawn_entry.cases[colour], 0
    for index in range(view.piece_count):
        piece = view.pieces[index]
        total += _square_worth(state, colour, piece.kind, piece.square)
    multiply_ratios(ratios, functions[state.fast_cases[colour]].ratios.fast)
    for tree in range(FAST_TREE):
        multiply_ratios(ratios, functions[cases[tree]].ratios.fast)
    return UNIT * taper(total, view.phase)


@inline
def apply_slow_patterns(state: EvalState, view: View, colour: int, ratios: SlowRatios) -> int:
    """Multiply the slow `ratios` by those of one side's cases. Returns what its king's square adds, in grains."""
    functions, cases = state.compiled.pattern_functions, state.pawn_entry.cases[colour]
    for tree in range(FAST_TREE):
        multiply_ratios(ratios, functions[cases[tree]].ratios.slow)
    return UNIT * taper(_square_worth(state, colour, KING, king_of(view.us)), view.phase)
