"""Learned cases in play: walking the trees of patterns, and applying the functions found.

The walk happens only when the pawn hash misses. A case's function already includes those of the cases above it, so a
position costs one vector of ratios from each tree, and one look-up in each for a piece.
"""

from ..board.squares import KING, KNIGHT
from ..components.accumulator import UNIT, pack, taper
from ..components.pattern_keys import MASKS, MATERIAL, MAX_LEVELS, SQUARE_TREES, TURN, fill_keys
from ..components.view import View, king_of
from ..native import inline, kernel
from ..native.primitives import (
    copy,
    lowest,
    multiply,
    multiply_ratios,
    popcount,
    prefetch,
    prefetch_whole,
    shift_down,
    without_lowest,
)
from .arrays import CARRY, RATIO_UNIT, CompiledBase, FastRatios, PatternNode, SlowRatios
from .state import NO_FUNCTION, SCRAMBLE, WALK_BITS, EvalState, PawnEntry, Walk

MAX_SCALE = 10 * RATIO_UNIT


@inline
def _child_with(compiled: CompiledBase, node: PatternNode, key: int) -> int:
    """Return the node's child that has this key, or -1."""
    low, high = node.first_child, node.stop_child
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if compiled.patterns[middle].key <= key else (low, middle)
    return low if low < high and compiled.patterns[low].key == key else -1


@inline
def _nearest_child(compiled: CompiledBase, node: PatternNode, key: int) -> int:
    least, nearest = 65, -1
    for child in range(node.first_child, node.stop_child):
        if popcount(compiled.patterns[child].key ^ key) < least:
            least, nearest = popcount(compiled.patterns[child].key ^ key), child
    return nearest


@kernel
def _walk(compiled: CompiledBase, tree: int, key: int) -> int:
    case = tree
    for level in range(MAX_LEVELS):
        node, pattern = compiled.patterns[case], key & MASKS[tree][level]
        child = _nearest_child(compiled, node, pattern) if compiled.nearest else _child_with(compiled, node, pattern)
        if child < 0:
            break
        case = child
    return case


@inline
def walk_for(state: EvalState, tree: int, key: int) -> Walk:
    """Walk to the deepest case that holds, or stay at the tree's root if none does. A search meets few keys, so recent
    walks are kept."""
    walk = state.walks[(tree << WALK_BITS) + shift_down(multiply(key, SCRAMBLE), 64 - WALK_BITS)]
    if (walk.key != key) | (walk.case == 0):
        case = _walk(state.compiled, tree, key)
        walk.key, walk.case, walk.bonus = key, case + 1, state.compiled.patterns[case].bonus
    return walk


@kernel
def retrieve_patterns(state: EvalState, pawn_entry: PawnEntry) -> None:
    nodes, cases, bonus = state.compiled.patterns, pawn_entry.cases, 0
    for colour in range(2):
        fill_keys(state.views[colour], state.views[colour ^ 1], state.keys)
        for tree in range(TURN):
            walk = walk_for(state, tree, state.keys[tree])
            cases[colour][tree] = walk.case - 1
            bonus += walk.bonus * (1 - 2 * colour)
    scale = nodes[cases[0][MATERIAL]].scale * nodes[cases[1][MATERIAL]].scale
    pawn_entry.bonus, pawn_entry.scale = bonus, min(scale // RATIO_UNIT, MAX_SCALE)


@inline
def _place(kind: int, square: int) -> int:
    return 64 * (kind - KNIGHT) + square


@kernel
def prefetch_functions(state: EvalState) -> None:
    """Start fetching what is needed of the functions that the last evaluation did not use. It arrives while the terms
    are counted."""
    cases, fresh, is_new = state.pawn_entry.cases, 0, int(state.pawn_entry.weighed_with == NO_FUNCTION)
    for colour in range(2):
        for tree in range(TURN):
            fresh |= (cases[colour][tree] != state.fetched[colour][tree]) << (TURN * colour + tree)
    copy(state.fetched, cases)
    while fresh:
        colour, tree, fresh = lowest(fresh) // TURN, lowest(fresh) % TURN, without_lowest(fresh)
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
    multiply_ratios(ratios, functions[state.compiled.turn_cases[view.to_move]].ratios.fast)
    for tree in range(TURN):
        multiply_ratios(ratios, functions[cases[tree]].ratios.fast)
    return UNIT * taper(total, view.phase)


@inline
def apply_slow_patterns(state: EvalState, view: View, colour: int, ratios: SlowRatios) -> int:
    """Multiply the slow `ratios` by those of one side's cases. Returns what its king's square adds, in grains."""
    functions, cases = state.compiled.pattern_functions, state.pawn_entry.cases[colour]
    for tree in range(TURN):
        multiply_ratios(ratios, functions[cases[tree]].ratios.slow)
    return UNIT * taper(_square_worth(state, colour, KING, king_of(view.us)), view.phase)
