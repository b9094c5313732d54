"""The index: which scopes pass their slow tests, found by intersecting sets of scopes held as bits.

Pawns, material and kings each change seldom, so the set that each allows is cached under a key of its own. The cost
of a position then follows the number of scopes that hold, and only a little the number in the base.
"""

from ..board.position import Position
from ..board.squares import KING, PAWN
from ..native import Span, inline, kernel
from ..native.primitives import copy, items, keep_common, lowest, multiply, shift_down, without_lowest
from .arrays import BLOCK_WORDS, BY_MATERIAL, BY_PAWNS, FILTERS, Block, Filter
from .questions import measure, walk
from .state import SCRAMBLE, EvalState


@inline
def _key(position: Position, kind: int) -> int:
    if kind == BY_MATERIAL:
        mixed = position.material_key
    else:
        men = position.men[PAWN] if kind == BY_PAWNS else position.men[KING]
        mixed = multiply(men & position.colours[0], SCRAMBLE)
        mixed ^= shift_down(mixed, 32) ^ men
    return multiply(mixed + 1, SCRAMBLE)


@kernel
def _apply_filter(state: EvalState, tests: Filter, sets: Span[Block], first: int) -> None:
    """Write each colour's set into `sets`, from the block `first`."""
    compiled, allowed, out = state.compiled, items(tests.sets), items(sets)
    blocks = len(compiled.every_scope)
    for colour in range(2):
        view, start = state.views[colour], first + colour * blocks
        for block in range(blocks):
            copy(out[start + block], compiled.every_scope[block])
        for index in range(len(tests.columns)):
            column = tests.columns[index]
            if column.feature:
                value = min(measure(view, compiled.measurements[column.feature]), column.most)
            else:
                value = walk(compiled, view, column.formula)
            source = column.first + value * blocks
            for block in range(blocks):
                keep_common(out[start + block], allowed[source + block])


@kernel
def find_slow_matches(state: EvalState) -> int:
    """Put on the stack, in order, the matches whose slow tests hold. Returns how many."""
    compiled, survivors, stack = state.compiled, items(state.survivors), items(state.stack)
    blocks, length = len(compiled.every_scope), 0
    for kind in range(FILTERS):
        cache, key = state.set_caches[kind], _key(state.views[0].position, kind)
        slot, sets = shift_down(key, 40) & (len(cache.keys) - 1), items(cache.sets)
        if cache.keys[slot] != key and (len(compiled.filters[kind].columns) or cache.keys[slot] == 0):
            cache.keys[slot] = key
            _apply_filter(state, compiled.filters[kind], cache.sets, 2 * blocks * slot)
        for block in range(2 * blocks):
            if kind:
                keep_common(survivors[block], sets[2 * blocks * slot + block])
            else:
                copy(survivors[block], sets[2 * blocks * slot + block])
    for block in range(blocks):
        white, black = survivors[block], survivors[blocks + block]
        for word in range(BLOCK_WORDS):
            either = white[word] | black[word]
            while either:
                bit, either = lowest(either), without_lowest(either)
                scope = 64 * (BLOCK_WORDS * block + word) + bit
                for colour in range(2):
                    if ((black[word] if colour else white[word]) >> bit) & 1:
                        stack[length] = (scope << 1) | colour
                        length += walk(compiled, state.views[colour], compiled.scopes[scope].slow)
    return length
