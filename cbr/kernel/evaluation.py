"""The one evaluation: build the views, retrieve the cases, and weigh the terms with their function.

score = scale * (bonus + (tapered weights . terms + learned correction) * (1 - drawishness))
"""

from ..board.position import Position, is_dead
from ..components import (
    COMPONENTS,
    UNIT,
    count_changed_other_terms,
    count_changed_slow_terms,
    count_other_terms,
    count_slow_terms,
)
from ..components.accumulator import Accumulator, endgame_of, middlegame_of
from ..components.view import (
    BASIS_UNIT,
    FULL_PHASE,
    ROW_UNIT,
    Basis,
    SlowParts,
    View,
    Weights,
    build_view,
    mirror_opponent,
)
from ..model.codes import DRAWISH
from ..native import Struct, entry, inline, kernel, struct
from ..native.primitives import clear, copy, divide, local, prefetch, prefetch_whole
from .arrays import RATIO_UNIT
from .full_rows import add_full_rows
from .man_rules import weigh_man_rules
from .men import pawn_cases_for, retrieve_men, weigh_men
from .retrieve import fill_stack, pawn_entry_for, retrieve
from .reuse import add_differences, function_for_stack
from .state import EvalState

MAX_SCORE = 20_000  # well short of any mate
GRAIN = UNIT * FULL_PHASE  # of these make a centipawn, once tapered
_BASIS_SHIFT = 5  # from `BASIS_UNIT`s to grains
assert GRAIN << _BASIS_SHIFT == BASIS_UNIT
DRAWISHNESS = list(COMPONENTS).index("drawishness")
_DRAWISHNESS_BIT = 1 << DRAWISHNESS
assert COMPONENTS["drawishness"].counter is None, "its changes are kept with the slow terms'"
assert len(COMPONENTS) == DRAWISHNESS + 1, "drawishness acts on all the others, so it comes last"


@inline
def taper(packed: int, phase: int) -> int:
    return middlegame_of(packed) * phase + endgame_of(packed) * (FULL_PHASE - phase)


@inline
def prefetch_pawn_entry(state: EvalState, position: Position) -> None:
    """Start fetching what `evaluate` will look up."""
    pawn_entry = pawn_entry_for(state, position)
    prefetch(pawn_entry)
    prefetch_whole(pawn_entry.slow_parts)
    if len(state.pawn_case_hash):
        prefetch_whole(pawn_cases_for(state, position))
    if len(state.compiled.coefficients):
        prefetch_whole(pawn_entry.coefficients)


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
    """For a position whose cases have been retrieved. Where they change weights, the views get the differences."""
    state.scale, state.bonus, state.hints, state.changed[0], state.changed[1] = RATIO_UNIT, 0, 0, 0, 0
    state.governed += (state.signature != 0) | (len(state.compiled.tree_nodes) > 0)
    if state.signature:
        function = function_for_stack(state)
        state.views[0].weights, state.views[1].weights = function.differences[0], function.differences[1]
        state.changed[0], state.changed[1] = function.changed[0], function.changed[1]
        state.scale = function.scale
        state.hints = function.hints[position.side] | (DRAWISH if 2 * function.scale <= RATIO_UNIT else 0)
        state.bonus = (-function.bonus if position.side else function.bonus) * FULL_PHASE


@inline
def start_accumulator(acc: Accumulator, weights: Weights, kept: SlowParts) -> None:
    acc.weights, acc.kept = weights, kept
    acc.tally = acc.part_count = acc.kept_count = acc.with_basis = acc.recording = 0
    acc.tallying = 1


@inline
def _start_with_basis(acc: Accumulator, state: EvalState, colour: int, basis: Basis) -> None:
    start_accumulator(acc, state.compiled.root, state.pawn_entry.slow_parts[colour])
    acc.with_basis, acc.basis, acc.coefficients = 1, basis, state.pawn_entry.coefficients[colour]
    acc.family = acc.correction = 0
    clear(acc.lanes)


@inline
def total_of(view: View) -> int:
    total = 0
    for part in range(DRAWISHNESS):
        total += view.parts[part]
    return taper(total, view.phase)


@kernel
def _weigh_slow_terms(view: View, weights: Weights, kept: SlowParts) -> None:
    acc = local(Accumulator)
    start_accumulator(acc, weights, kept)
    count_slow_terms(view, acc)


@kernel
def _weigh(view: View, weights: Weights, kept: SlowParts) -> int:
    acc = local(Accumulator)
    start_accumulator(acc, weights, kept)
    count_other_terms(view, acc)
    return total_of(view)


@kernel
def _weigh_slow_terms_with_basis(state: EvalState, colour: int) -> int:
    """Keeps the root function's sums in the pawn hash, and returns what the learned cases add."""
    acc = local(Accumulator)
    _start_with_basis(acc, state, colour, state.compiled.basis)
    count_slow_terms(state.views[colour], acc)
    return acc.correction >> _BASIS_SHIFT


@kernel
def _weigh_with_basis(state: EvalState, colour: int) -> int:
    """The root function's weights fill two lanes that the basis leaves free, so one vector multiplication weighs a
    term by both. A root that does not fit there takes a second count."""
    view, acc = state.views[colour], local(Accumulator)
    _start_with_basis(acc, state, colour, state.compiled.basis_and_root)
    acc.tallying = 0
    count_other_terms(view, acc)
    total = total_of(view) if state.compiled.root_in_lanes else _weigh(view, state.compiled.root, acc.kept)
    return total + (acc.correction >> _BASIS_SHIFT)


@kernel
def _slow_change(state: EvalState, colour: int, components: int) -> int:
    view, acc = state.views[colour], local(Accumulator)
    start_accumulator(acc, view.weights, state.pawn_entry.slow_parts[colour])
    acc.changed = state.changed[colour] & components
    count_changed_slow_terms(view, acc)
    return acc.tally


@kernel
def _other_change(state: EvalState, colour: int) -> int:
    view, acc = state.views[colour], local(Accumulator)
    start_accumulator(acc, view.weights, state.pawn_entry.slow_parts[colour])
    acc.changed = state.changed[colour]
    count_changed_other_terms(view, acc)
    return acc.tally


@inline
def _total(state: EvalState, stale: bool) -> int:
    """White's terms less Black's, by the root function and the whole-board cases."""
    pawn_entry, white, black, root = state.pawn_entry, state.views[0], state.views[1], state.compiled.root
    if len(state.compiled.tree_nodes):
        if stale:
            pawn_entry.slow_correction = _weigh_slow_terms_with_basis(state, 0) - _weigh_slow_terms_with_basis(state, 1)
        learned = pawn_entry.learned_bonus * (GRAIN // ROW_UNIT) + pawn_entry.slow_correction
        return learned + _weigh_with_basis(state, 0) - _weigh_with_basis(state, 1)
    if stale:
        _weigh_slow_terms(white, root, pawn_entry.slow_parts[0])
        _weigh_slow_terms(black, root, pawn_entry.slow_parts[1])
    return _weigh(white, root, pawn_entry.slow_parts[0]) - _weigh(black, root, pawn_entry.slow_parts[1])


@inline
def _authored_change(state: EvalState) -> int:
    """What the authored cases add for White: the components that they touch, counted again with the differences."""
    pawn_entry, phase, change = state.pawn_entry, state.views[0].phase, 0
    if pawn_entry.weighed_with != state.signature:
        pawn_entry.weighed_with, pawn_entry.slow_change = state.signature, 0
        for colour in range(2):
            pawn_entry.drawishness_changes[colour] = 0
            if state.changed[colour] & _DRAWISHNESS_BIT:
                pawn_entry.drawishness_changes[colour] = _slow_change(state, colour, _DRAWISHNESS_BIT)
            if state.changed[colour]:
                pawn_entry.slow_change += taper(_slow_change(state, colour, ~_DRAWISHNESS_BIT), phase) * (
                    1 - 2 * colour
                )
    for colour in range(2):
        state.views[colour].parts[DRAWISHNESS] += pawn_entry.drawishness_changes[colour]
        if state.changed[colour]:
            change += taper(_other_change(state, colour), phase) * (1 - 2 * colour)
    return change + pawn_entry.slow_change


@entry
def evaluate(state: EvalState, position: Position) -> int:
    """The score for the side to move, in centipawns. How it came about stays in `state` until the next call."""
    side = position.side
    state.evaluations += 1
    build_views(state, position)
    stale = retrieve(state, position)
    _choose_function(state, position)
    if len(state.compiled.full_rows):
        add_full_rows(state)
    if len(state.pawn_case_hash):
        retrieve_men(state, position)
    total = _total(state, stale)
    if state.changed[0] | state.changed[1]:
        total += _authored_change(state)
    if len(state.pawn_case_hash):
        total += weigh_men(state, 0) - weigh_men(state, 1)
    if len(state.compiled.man_rules):
        total += weigh_man_rules(state, 0) - weigh_man_rules(state, 1)
    state.total = total = -total if side else total
    leader = state.views[side ^ (total < 0)]
    drawn = max(0, min(taper(leader.parts[DRAWISHNESS], leader.phase), 100 * GRAIN))
    state.damping = -divide(total * drawn, 100 * GRAIN)
    score = divide((total + state.damping + state.bonus) * state.scale, RATIO_UNIT * GRAIN)
    return 0 if is_dead(position) else max(-MAX_SCORE, min(score, MAX_SCORE))


@struct
class _Uncached(Struct):
    weights: Weights
    slow_parts: SlowParts


@entry
def weigh_components(state: EvalState, position: Position) -> int:
    """For an explanation, just after `evaluate`: White's total in grains by the root function and the authored
    whole-board cases. Each component's share is left in the views' `parts`, and those cases on the stack."""
    _choose_function(state, position)
    fill_stack(state)
    total, scratch = 0, local(_Uncached)
    for colour in range(2):
        copy(scratch.weights, state.compiled.root)
        add_differences(state, colour, scratch.weights)
        _weigh_slow_terms(state.views[colour], scratch.weights, scratch.slow_parts)
        total += _weigh(state.views[colour], scratch.weights, scratch.slow_parts) * (1 - 2 * colour)
    return total
