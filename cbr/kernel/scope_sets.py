"""The index: which scopes pass their slow tests, found by intersecting sets of scopes held as bits.

Pawns, material and kings each change seldom, so the set that each allows is cached under a key of its own. The cost
of a position then follows the number of scopes that hold, and only a little the number in the base.
"""

from ..board.position import Position
from ..board.squares import KING, PAWN
from ..native import Span, Struct, inline, kernel, struct
from ..native.primitives import copy, items, keep_common, local, lowest, multiply, shift_down, without_lowest, words
from .arrays import BLOCK_WORDS, BY_KINGS, BY_MATERIAL, BY_PAWNS, Block, Filter
from .questions import measure, walk
from .state import SCRAMBLE, EvalState


@struct
class _Survivors(Struct):
    white: Block
    black: Block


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
            if column.word:
                value = (words(view)[column.word] >> column.shift) & 255
            elif column.feature:
                value = min(measure(view, compiled.measurements[column.feature]), column.most)
            else:
                value = walk(compiled, view, column.formula)
            source = column.first + value * blocks
            for block in range(blocks):
                keep_common(out[start + block], allowed[source + block])


@inline
def _cached_sets(state: EvalState, kind: int) -> int:
    """The block of one cache at which this position's sets start."""
    cache, key, tests = state.set_caches[kind], _key(state.views[0].position, kind), state.compiled.filters[kind]
    slot = shift_down(key, 40) & (len(cache.keys) - 1)
    first = 2 * len(state.compiled.every_scope) * slot
    if cache.keys[slot] != key and (len(tests.columns) or cache.keys[slot] == 0):
        cache.keys[slot] = key
        _apply_filter(state, tests, cache.sets, first)
    return first


@inline
def _intersect(state: EvalState, firsts: tuple[int, int, int], block: int, out: Block) -> int:
    """Returns 0 if no scope of the block is in all three sets."""
    copy(out, state.set_caches[BY_PAWNS].sets[firsts[0] + block])
    keep_common(out, state.set_caches[BY_MATERIAL].sets[firsts[1] + block])
    keep_common(out, state.set_caches[BY_KINGS].sets[firsts[2] + block])
    return out[0] | out[1] | out[2] | out[3]


@kernel
def find_slow_matches(state: EvalState) -> int:
    """Put on the stack, in order, the matches whose slow tests hold. Returns how many."""
    compiled, survivors, stack = state.compiled, local(_Survivors), items(state.stack)
    firsts = _cached_sets(state, BY_PAWNS), _cached_sets(state, BY_MATERIAL), _cached_sets(state, BY_KINGS)
    blocks, length, white, black = len(compiled.every_scope), 0, survivors.white, survivors.black
    for block in range(blocks):
        if _intersect(state, firsts, block, white) | _intersect(state, firsts, blocks + block, black) == 0:
            continue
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
