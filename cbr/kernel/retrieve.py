"""Which cases govern a position: by the index, or by distance."""

from ..board.position import Position
from ..native import inline, kernel
from ..native.primitives import distance, flip, multiply, shift_down
from .arrays import HOLDS, RATIO_UNIT
from .authored import find_slow_matches, passes
from .learned import retrieve_patterns
from .measures import measure
from .state import (
    MOST_CACHED_MATCHES,
    NO_FUNCTION,
    PAWN_HASH_SLOTS,
    SCRAMBLE,
    SHORTLIST_LENGTH,
    SHORTLIST_SLOTS,
    TOO_MANY,
    EvalState,
    PawnEntry,
)


@inline
def slow_key(state: EvalState, position: Position) -> int:
    """Positions with the same key give the same answer to every slow question."""
    sides = state.compiled.takes_sides & state.own
    return position.pawn_key ^ multiply(position.material_key, SCRAMBLE) ^ sides


@inline
def pawn_entry_for(state: EvalState, position: Position) -> PawnEntry:
    return state.pawn_hash[shift_down(slow_key(state, position), 40) & (PAWN_HASH_SLOTS - 1)]


@inline
def _key_of(state: EvalState, match: int) -> int:
    """A stack's signature is the sum of these."""
    key = state.compiled.scopes[match >> 1].key
    return flip(key) if match & 1 else key


@inline
def _passes_fast_tests(state: EvalState, match: int) -> int:
    return passes(state, match & 1, state.compiled.scopes[match >> 1].fast)


@kernel
def _refill(state: EvalState, pawn_entry: PawnEntry) -> None:
    compiled, signature, length = state.compiled, 0, 0
    pawn_entry.bonus, pawn_entry.scale = 0, RATIO_UNIT
    if len(compiled.pattern_functions):
        retrieve_patterns(state, pawn_entry)
    for index in range(find_slow_matches(state) if len(compiled.scopes) else 0):
        match = state.stack[index]
        if compiled.scopes[match >> 1].fast == HOLDS:
            signature += _key_of(state, match)
        elif compiled.scopes[match >> 1].key:
            pawn_entry.matches[min(length, MOST_CACHED_MATCHES - 1)] = match
            length += 1
    pawn_entry.signature, pawn_entry.length = signature, length if length <= MOST_CACHED_MATCHES else TOO_MANY
    pawn_entry.weighed_with = NO_FUNCTION


@kernel
def _nearest_scope(state: EvalState, colour: int) -> int:
    """Return the scope of the nearest prototype, or -1 if there is none."""
    prototypes, least, scope = state.compiled.prototypes, 1 << 62, -1
    for place in range(len(prototypes)):
        away = distance(prototypes[place].profile, state.profiles[colour])
        if away < least:
            least, scope = away, prototypes[place].scope
    return scope


@kernel
def _retrieve_by_distance(state: EvalState) -> None:
    """Put the nearest cases in the place of those that the index found."""
    compiled, kept = state.compiled, 0
    for index in range(state.stack_length):
        state.stack[kept] = state.stack[index]
        kept += compiled.scopes[state.stack[index] >> 1].placeless
    for colour in range(2):
        for index in range(len(compiled.profile_features)):
            value = measure(state.views[colour], compiled.profile_features[index])
            state.profiles[colour][index] = min(value * compiled.profile_scales[index], 255)
        scope = _nearest_scope(state, colour)
        if scope >= 0:
            place = kept
            while place and state.stack[place - 1] > (scope << 1) | colour:
                state.stack[place], place = state.stack[place - 1], place - 1
            state.stack[place] = (scope << 1) | colour
            kept += 1
    state.stack_length = kept


@inline
def _recall_slow_matches(state: EvalState) -> int:
    """As `find_slow_matches`, but without the work if the same pawns, kings and material were seen lately."""
    key, stack = state.pawn_entry.key, state.stack
    shortlist = state.shortlists[shift_down(key, 40) & (SHORTLIST_SLOTS - 1)]
    if shortlist.key == key:
        for index in range(shortlist.length):
            stack[index] = shortlist.matches[index]
        return shortlist.length
    length = find_slow_matches(state)
    if length <= SHORTLIST_LENGTH:
        shortlist.key, shortlist.length = key, length
        for index in range(length):
            shortlist.matches[index] = stack[index]
    return length


@kernel
def fill_stack(state: EvalState) -> int:
    """List the cases retrieved, in order. Returns their signature."""
    compiled, stack, kept, signature = state.compiled, state.stack, 0, 0
    white = black = -1  # each colour's last exclusive match
    for index in range(_recall_slow_matches(state) if len(compiled.scopes) else 0):
        match = stack[index]
        if _passes_fast_tests(state, match):
            stack[kept], kept, signature = match, kept + 1, signature + _key_of(state, match)
            if compiled.scopes[match >> 1].exclusive:
                white, black = white if match & 1 else match, match if match & 1 else black
    state.stack_length = 0
    for index in range(kept):
        match = stack[index]
        stack[state.stack_length] = match
        state.stack_length += (compiled.scopes[match >> 1].exclusive == 0) | (match == white) | (match == black)
    if compiled.nearest:
        _retrieve_by_distance(state)
        signature = 0
        for index in range(state.stack_length):
            signature += _key_of(state, stack[index])
    return signature


@inline
def retrieve(state: EvalState, position: Position) -> None:
    """Find the pawn-hash entry and the stack's signature."""
    pawn_entry, key = pawn_entry_for(state, position), slow_key(state, position)
    state.pawn_entry = pawn_entry
    if pawn_entry.key != key:
        pawn_entry.key = key
        _refill(state, pawn_entry)
    if pawn_entry.length == TOO_MANY or state.compiled.nearest:
        state.signature = fill_stack(state)
        return
    signature = pawn_entry.signature
    for index in range(pawn_entry.length):
        signature += _key_of(state, pawn_entry.matches[index]) * _passes_fast_tests(state, pawn_entry.matches[index])
    state.signature = signature
