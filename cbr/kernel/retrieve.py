"""Which cases govern a position: by the index, or by distance."""

from ..board.position import Position
from ..components.view import MAX_TREES
from ..native import inline, kernel
from ..native.primitives import distance, multiply, shift_down
from .arrays import HOLDS
from .questions import measure, step, walk
from .state import MOST_CACHED_MATCHES, NO_FUNCTION, PAWN_HASH_SLOTS, SCRAMBLE, EvalState, PawnEntry
from .tree_sums import sum_learned_cases, sum_leaves_into, taper_root


@inline
def slow_key(state: EvalState, position: Position) -> int:
    """Positions with the same key give the same answer to every slow question."""
    return position.pawn_key ^ multiply(position.material_key, SCRAMBLE) ^ state.compiled.turn_key & -position.side


@inline
def pawn_entry_for(state: EvalState, position: Position) -> PawnEntry:
    return state.pawn_hash[shift_down(slow_key(state, position), 40) & (PAWN_HASH_SLOTS - 1)]


@kernel
def _walk_both(state: EvalState, start: int) -> tuple[int, int]:
    """Both colours go down a tree together, so that one's wait for memory hides the other's."""
    compiled, white, black = state.compiled, state.views[0], state.views[1]
    first = second = start
    while first | second >= 0:
        first, second = step(compiled, white, first), step(compiled, black, second)
    return walk(compiled, white, first), walk(compiled, black, second)


@inline
def _test_candidates(state: EvalState, lists: tuple[int, int]) -> int:
    """Put each candidate one question at a time, in rounds. No branch then depends on an answer."""
    compiled, stack, places, undecided = state.compiled, state.stack, state.places, state.undecided
    length = waiting = 0
    for colour in range(2):
        place = lists[1] if colour else lists[0]
        while compiled.candidates[place] >= 0:
            scope = compiled.candidates[place]
            stack[length], places[length], undecided[waiting] = (
                (scope << 1) | colour,
                compiled.scopes[scope].slow,
                length,
            )
            waiting += places[length] >= 0
            length, place = length + 1, place + 1
    while waiting:
        asked, waiting = waiting, 0
        for turn in range(asked):
            index = undecided[turn]
            place = step(compiled, state.views[stack[index] & 1], places[index])
            places[index], undecided[waiting] = place, index
            waiting += place >= 0
    kept = 0
    for index in range(length):
        stack[kept] = stack[index]
        kept += places[index] == HOLDS
    return kept


@kernel
def _ask_slow_questions(state: EvalState, pawn_entry: PawnEntry) -> int:
    """Walk the trees and the index. Leaves on the stack the matches that fast tests may still remove."""
    compiled = state.compiled
    if len(compiled.tree_nodes):
        sum_learned_cases(state, pawn_entry, state.views[0].position)
    return _test_candidates(state, _walk_both(state, compiled.index)) if len(compiled.scopes) else 0


@inline
def _probe_pawn_hash(state: EvalState, position: Position) -> int:
    pawn_entry, key = pawn_entry_for(state, position), slow_key(state, position)
    state.pawn_entry = pawn_entry
    if pawn_entry.key == key:
        for index in range(pawn_entry.length):
            state.stack[index] = pawn_entry.matches[index]
        return pawn_entry.length
    length = _ask_slow_questions(state, pawn_entry)
    pawn_entry.weighed_with = NO_FUNCTION
    pawn_entry.key = key if length <= MOST_CACHED_MATCHES else ~key
    pawn_entry.length = min(length, MOST_CACHED_MATCHES)
    for index in range(pawn_entry.length):
        pawn_entry.matches[index] = state.stack[index]
    return length


@kernel
def _nearest(state: EvalState, tree: int) -> int:
    compiled, least, case = state.compiled, 1 << 62, -1
    for place in range(compiled.prototype_starts[tree], compiled.prototype_starts[tree + 1]):
        away = distance(compiled.prototypes[place].profile, state.profile)
        if away < least:
            least, case = away, compiled.prototypes[place].case
    return case


@kernel
def _retrieve_by_distance(state: EvalState) -> None:
    """Put the nearest cases in the place of those that the trees and the index found."""
    compiled, kept = state.compiled, 0
    for index in range(state.stack_length):
        state.stack[kept] = state.stack[index]
        kept += compiled.scopes[state.stack[index] >> 1].placeless
    for colour in range(2):
        for index in range(len(compiled.profile_features)):
            value = measure(state.views[colour], compiled.measurements[compiled.profile_features[index]])
            state.profile[index] = min(value * compiled.profile_scales[index], 255)
        for tree in range(compiled.on_anything.stop if len(compiled.tree_nodes) else 0):
            state.leaves[colour][tree] = _nearest(state, tree)
        scope = _nearest(state, MAX_TREES)
        if scope >= 0:
            state.stack[kept] = (scope << 1) | colour
            kept += 1
    state.stack_length = kept
    if len(compiled.tree_nodes):
        sum_leaves_into(state, state.pawn_entry, 0)
        taper_root(state, state.pawn_entry)


@inline
def retrieve(state: EvalState, position: Position) -> None:
    """Fill the stack and the pawn-hash entry. The views must have been built."""
    compiled, length, kept = state.compiled, _probe_pawn_hash(state, position), 0
    exclusive = -1  # where the latest exclusive match was kept
    for index in range(length):
        match = state.stack[index]
        scope = compiled.scopes[match >> 1]
        if not walk(compiled, state.views[match & 1], scope.fast):
            continue
        if scope.exclusive:
            if exclusive >= 0 and (state.stack[exclusive] ^ match) & 1 == 0:
                state.stack[exclusive] = match
                continue
            exclusive = kept
        state.stack[kept] = match
        kept += 1
    state.stack_length = kept
    if compiled.nearest:
        _retrieve_by_distance(state)
