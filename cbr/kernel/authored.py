"""Authored cases in play: walking their trees, and intersecting the sets of scopes that the leaves hold as bits.

Pawns, material and kings each change seldom, so what their trees allow is cached under a key for each. The cost
of a position then follows the number of scopes that hold, and only a little the number in the base.
"""

from ..board.position import Position
from ..board.squares import KING, PAWN
from ..native import Span, Struct, inline, kernel, struct
from ..native.primitives import copy, items, keep_common, local, lowest, multiply, shift_down, without_lowest
from .arrays import BLOCK_WORDS, BY_KINGS, BY_MATERIAL, BY_PAWNS, HOLDS, Block
from .state import SCRAMBLE, EvalState
from .walk import value_at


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


@inline
def passes(state: EvalState, colour: int, tests: int) -> int:
    """Run the tests that start at a node."""
    return 1 if tests == HOLDS else value_at(state.compiled.authored, state.views[colour], tests)


@kernel
def _walk_trees(state: EvalState, kind: int, sets: Span[Block], first: int) -> None:
    """Write what one key's trees allow for each colour into `sets`, from the block `first`."""
    compiled, allowed, out = state.compiled, items(state.compiled.scope_sets), items(sets)
    blocks = compiled.set_blocks
    for colour in range(2):
        start = first + colour * blocks
        for block in range(blocks):
            copy(out[start + block], allowed[block])
        for tree in range(compiled.first_roots[kind], compiled.first_roots[kind + 1]):
            leaf = value_at(compiled.authored, state.views[colour], compiled.roots[tree])
            for block in range(blocks):
                keep_common(out[start + block], allowed[leaf + block])


@inline
def _cached_sets(state: EvalState, kind: int) -> int:
    """The block of one cache at which this position's sets start."""
    compiled, cache, key = state.compiled, state.set_caches[kind], _key(state.views[0].position, kind)
    slot = shift_down(key, 40) & (len(cache.keys) - 1)
    first, has_trees = 2 * compiled.set_blocks * slot, compiled.first_roots[kind] < compiled.first_roots[kind + 1]
    if cache.keys[slot] != key and (has_trees or cache.keys[slot] == 0):
        cache.keys[slot] = key
        _walk_trees(state, kind, cache.sets, first)
    return first


@inline
def _intersect(state: EvalState, firsts: tuple[int, int, int], block: int, out: Block) -> int:
    """Returns 0 if no scope of the block is in all three sets."""
    copy(out, state.set_caches[BY_PAWNS].sets[firsts[0] + block])
    keep_common(out, state.set_caches[BY_MATERIAL].sets[firsts[1] + block])
    keep_common(out, state.set_caches[BY_KINGS].sets[firsts[2] + block])
    return out[0] | out[1] | out[2] | out[3]


@inline
def _material_allows_any(state: EvalState, first: int) -> bool:
    sets, allowed = state.set_caches[BY_MATERIAL].sets, 0
    for block in range(first, first + 2 * state.compiled.set_blocks):
        allowed |= sets[block][0] | sets[block][1] | sets[block][2] | sets[block][3]
    return allowed != 0


@kernel
def find_slow_matches(state: EvalState) -> int:
    """Put on the stack, in order, the matches whose slow tests hold. Returns how many."""
    compiled, survivors, stack = state.compiled, local(_Survivors), items(state.stack)
    by_material = _cached_sets(state, BY_MATERIAL)
    if not _material_allows_any(state, by_material):  # so cases about endings cost a middlegame almost nothing
        return 0
    firsts = _cached_sets(state, BY_PAWNS), by_material, _cached_sets(state, BY_KINGS)
    blocks, length, white, black = compiled.set_blocks, 0, survivors.white, survivors.black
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
                        length += passes(state, colour, compiled.scopes[scope].slow)
    return length
