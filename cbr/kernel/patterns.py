"""Learned cases in play: walking the trees of patterns, and applying the functions found.

The walk happens only when the pawn hash misses. A case's function already includes those of the cases above it, so a
position costs one vector of ratios from each tree, and one look-up in each for a piece.
"""

from ..board.squares import KING, KNIGHT
from ..components.accumulator import UNIT, pack, taper
from ..components.pattern_keys import MASKS, MATERIAL, MAX_LEVELS, SQUARE_TREES, TURN, fill_keys
from ..components.view import View, king_of
from ..native import inline, kernel
from ..native.primitives import multiply, multiply_ratios, popcount, shift_down
from .arrays import RATIO_UNIT, CompiledBase, FastRatios, PatternNode, SlowRatios
from .state import SCRAMBLE, WALK_BITS, EvalState, PawnEntry, Walk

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
def _square_worth(state: EvalState, colour: int, kind: int, square: int) -> int:
    """Packed, in centipawns. The limit on a learned setting keeps each half of the sum within 16 bits."""
    functions, cases, both = state.compiled.pattern_functions, state.pawn_entry.cases[colour], 0
    for tree in range(SQUARE_TREES):
        both += functions[cases[tree]].squares[64 * (kind - KNIGHT) + square]
    endgame = (both + (1 << 15)) >> 16
    return pack(both - (endgame << 16), endgame)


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
