"""The one evaluation: build the views, retrieve the cases, and weigh the terms with their function.

score = scale * (bonus + (tapered weights . terms + learned correction) * (1 - drawishness))
"""

from ..board.position import Position
from ..components import COMPONENTS, UNIT, count_other_terms, count_slow_terms
from ..components.accumulator import Accumulator, endgame_of, middlegame_of
from ..components.view import BASIS_UNIT, FULL_PHASE, ROW_UNIT, Basis, SlowParts, View, build_view, mirror_opponent
from ..native import Struct, entry, inline, kernel, struct
from ..native.primitives import clear, divide, local, prefetch
from .arrays import RATIO_UNIT
from .full_rows import add_full_rows
from .retrieve import pawn_entry_for, retrieve
from .reuse import function_for_stack
from .state import EvalState

MAX_SCORE = 20_000  # well short of any mate
GRAIN = UNIT * FULL_PHASE  # of these make a centipawn, once tapered
_BASIS_SHIFT = 5  # from `BASIS_UNIT`s to grains
assert GRAIN << _BASIS_SHIFT == BASIS_UNIT
DRAWISHNESS = list(COMPONENTS).index("drawishness")
assert len(COMPONENTS) == DRAWISHNESS + 1, "drawishness acts on all the others, so it comes last"


@inline
def taper(packed: int, phase: int) -> int:
    return middlegame_of(packed) * phase + endgame_of(packed) * (FULL_PHASE - phase)


@inline
def prefetch_pawn_entry(state: EvalState, position: Position) -> None:
    """Start fetching what `evaluate` will build_views up."""
    pawn_entry = pawn_entry_for(state, position)
    prefetch(pawn_entry)
    prefetch(pawn_entry.slow_parts[0])
    prefetch(pawn_entry.slow_parts[1])
    if len(state.compiled.coefficients):
        for colour in range(2):
            prefetch(pawn_entry.coefficients[colour][0])
            prefetch(pawn_entry.coefficients[colour][2])


@inline
def build_views(state: EvalState, position: Position) -> None:
    """Build both sides' views."""
    build_view(state.views[0], position, 0)
    build_view(state.views[1], position, 1)
    mirror_opponent(state.views[0], state.views[1])
    mirror_opponent(state.views[1], state.views[0])
    state.views[0].own, state.views[1].own = state.own ^ 1, state.own


@inline
def _choose_function(state: EvalState, position: Position) -> None:
    white, black = state.views[0], state.views[1]
    white.weights = black.weights = state.compiled.root
    state.scale, state.bonus, state.hints, state.signature = RATIO_UNIT, 0, 0, 0
    retrieve(state, position)
    state.governed += (state.stack_length > 0) | (len(state.compiled.tree_nodes) > 0)
    if state.stack_length:
        function = function_for_stack(state)
        white.weights, black.weights = function.weights[0], function.weights[1]
        state.scale, state.hints, state.signature = function.scale, function.hints[position.side], function.signature
        state.bonus = (-function.bonus if position.side else function.bonus) * FULL_PHASE


@inline
def start_accumulator(acc: Accumulator, view: View, kept: SlowParts) -> None:
    acc.weights, acc.kept = view.weights, kept
    acc.tally = acc.part_count = acc.kept_count = acc.with_basis = acc.recording = 0
    acc.tallying = 1


@inline
def _start_with_basis(acc: Accumulator, state: EvalState, colour: int, basis: Basis) -> None:
    start_accumulator(acc, state.views[colour], state.pawn_entry.slow_parts[colour])
    acc.with_basis, acc.basis, acc.coefficients = 1, basis, state.pawn_entry.coefficients[colour]
    acc.family = acc.correction = 0
    clear(acc.lanes)


@kernel
def _weigh_slow_terms(view: View, kept: SlowParts) -> None:
    acc = local(Accumulator)
    start_accumulator(acc, view, kept)
    count_slow_terms(view, acc)


@inline
def total_of(view: View) -> int:
    total = 0
    for part in range(DRAWISHNESS):
        total += view.parts[part]
    return taper(total, view.phase)


@kernel
def _weigh(view: View, kept: SlowParts) -> int:
    acc = local(Accumulator)
    start_accumulator(acc, view, kept)
    count_other_terms(view, acc)
    return total_of(view)


@kernel
def _weigh_slow_terms_with_basis(state: EvalState, colour: int) -> int:
    """Returns only what the learned cases add."""
    acc = local(Accumulator)
    _start_with_basis(acc, state, colour, state.compiled.basis)
    count_slow_terms(state.views[colour], acc)
    return acc.correction >> _BASIS_SHIFT


@kernel
def _weigh_with_basis(state: EvalState, colour: int) -> int:
    acc = local(Accumulator)
    _start_with_basis(acc, state, colour, state.compiled.basis)
    count_other_terms(state.views[colour], acc)
    return total_of(state.views[colour]) + (acc.correction >> _BASIS_SHIFT)


@kernel
def _weigh_in_lanes(state: EvalState, colour: int) -> int:
    """The same sum, for where no authored case applies. The root function's weights fill two lanes that the basis
    leaves free, so one vector multiplication weighs a term by both, and the scalar tally is skipped."""
    acc = local(Accumulator)
    _start_with_basis(acc, state, colour, state.compiled.basis_and_root)
    acc.tallying = 0
    count_other_terms(state.views[colour], acc)
    return total_of(state.views[colour]) + (acc.correction >> _BASIS_SHIFT)


@inline
def _total_with_basis(state: EvalState, stale: bool) -> int:
    pawn_entry = state.pawn_entry
    if stale:
        pawn_entry.slow_correction = _weigh_slow_terms_with_basis(state, 0) - _weigh_slow_terms_with_basis(state, 1)
    if state.compiled.root_in_lanes and state.stack_length == 0:
        return pawn_entry.slow_correction + _weigh_in_lanes(state, 0) - _weigh_in_lanes(state, 1)
    return pawn_entry.slow_correction + _weigh_with_basis(state, 0) - _weigh_with_basis(state, 1)


@inline
def _total(state: EvalState) -> int:
    """White's weighted terms less Black's, with the learned correction."""
    pawn_entry, white, black = state.pawn_entry, state.views[0], state.views[1]
    stale = pawn_entry.weighed_with != state.signature
    pawn_entry.weighed_with = state.signature
    if len(state.compiled.tree_nodes):
        return pawn_entry.learned_bonus * (GRAIN // ROW_UNIT) + _total_with_basis(state, stale)
    if stale:
        _weigh_slow_terms(white, pawn_entry.slow_parts[0])
        _weigh_slow_terms(black, pawn_entry.slow_parts[1])
    return _weigh(white, pawn_entry.slow_parts[0]) - _weigh(black, pawn_entry.slow_parts[1])


@entry
def evaluate(state: EvalState, position: Position) -> int:
    """The score for the side to move, in centipawns. How it came about stays in `state` until the next call."""
    side = position.side
    state.evaluations += 1
    build_views(state, position)
    _choose_function(state, position)
    if len(state.compiled.full_rows):
        add_full_rows(state)
    total = _total(state)
    state.total = total = -total if side else total
    leader = state.views[side ^ (total < 0)]
    drawn = max(0, min(taper(leader.parts[DRAWISHNESS], leader.phase), 100 * GRAIN))
    state.damping = -divide(total * drawn, 100 * GRAIN)
    score = divide((total + state.damping + state.bonus) * state.scale, RATIO_UNIT * GRAIN)
    return max(-MAX_SCORE, min(score, MAX_SCORE))


@struct
class _Uncached(Struct):
    slow_parts: SlowParts


@entry
def weigh_components(state: EvalState, position: Position) -> int:
    """For an explanation: White's total in grains without the learned cases. Each component's share is left in the
    views' `parts`."""
    build_views(state, position)
    _choose_function(state, position)
    total, scratch = 0, local(_Uncached)
    for colour in range(2):
        _weigh_slow_terms(state.views[colour], scratch.slow_parts)
        total += _weigh(state.views[colour], scratch.slow_parts) * (1 - 2 * colour)
    return total
