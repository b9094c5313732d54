"""The one evaluation: build the views, retrieve the cases, and weigh the terms with their function.

score = scale * (bonus + (ratios . parts + squares) * (1 - drawishness))
"""

from ..board.position import Position, is_dead
from ..codes import DRAWISH
from ..components import (
    DRAWISHNESS_LANE,
    UNIT,
    count_fast_terms,
    count_slow_terms,
    count_wanted_fast_terms,
    count_wanted_slow_terms,
)
from ..components.accumulator import Accumulator, start_accumulator, taper
from ..components.view import FAST_LANES, FULL_PHASE, SLOW_LANES, View, Weights, build_view, mirror_opponent
from ..native import entry, inline, kernel
from ..native.primitives import clear_words, copy, divide, excess, local, prefetch_whole
from .arrays import RATIO_UNIT, CompiledBase, Ratios
from .learned import apply_fast_patterns, apply_slow_patterns, prefetch_functions, walk_fast_tree
from .piece_cases import weigh_pieces
from .retrieve import fill_stack, pawn_entry_for, retrieve
from .reuse import function_for_stack
from .state import NO_FUNCTION, EvalState
from .tables import weigh_tables

MAX_SCORE = 20_000  # well short of any mate
GRAIN = UNIT * FULL_PHASE  # of these make a centipawn, once tapered


@inline
def prefetch_pawn_entry(state: EvalState, position: Position) -> None:
    """Start fetching what `evaluate` will look up."""
    prefetch_whole(pawn_entry_for(state, position))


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
    """Set the function, scale and bonus of the cases that have been retrieved."""
    pawn_entry = state.pawn_entry
    function = state.function = function_for_stack(state) if state.signature else state.plain
    state.governed += (state.signature != 0) | (len(state.compiled.pattern_functions) > 0)
    state.scale = function.scale * pawn_entry.scale // RATIO_UNIT if state.signature else pawn_entry.scale
    state.hints = function.hints[position.side] | (DRAWISH if 2 * function.stated_scale <= RATIO_UNIT else 0)
    state.bonus = (function.bonus + pawn_entry.bonus) * (-FULL_PHASE if position.side else FULL_PHASE)


@kernel
def _count_some_slow_terms(view: View, weights: Weights, wanted: int) -> None:
    """Add the components whose bits are set in `wanted` to the view's parts."""
    acc = local(Accumulator)
    start_accumulator(acc, weights)
    acc.wanted = wanted
    count_wanted_slow_terms(view, acc)


@kernel
def _count_some_fast_terms(view: View, weights: Weights, wanted: int) -> None:
    acc = local(Accumulator)
    start_accumulator(acc, weights)
    acc.wanted = wanted
    count_wanted_fast_terms(view, acc)


@kernel
def _count_slow_parts(view: View, compiled: CompiledBase) -> None:
    """Asking of each component whether it is wanted takes time, so a base that weighs them all does not ask."""
    acc = local(Accumulator)
    clear_words(view.parts, FAST_LANES, SLOW_LANES)
    if compiled.weightless:
        _count_some_slow_terms(view, compiled.root, ~compiled.weightless)
    else:
        start_accumulator(acc, compiled.root)
        count_slow_terms(view, acc)


@kernel
def _count_fast_parts(view: View, compiled: CompiledBase) -> None:
    acc = local(Accumulator)
    clear_words(view.parts, 0, FAST_LANES)
    if compiled.weightless:
        _count_some_fast_terms(view, compiled.root, ~compiled.weightless)
    else:
        start_accumulator(acc, compiled.root)
        count_fast_terms(view, acc)


@inline
def _sum_of_parts(view: View, first: int, count: int) -> int:
    total = 0
    for lane in range(first, first + count):
        total += view.parts[lane]
    return total


@kernel
def _weigh_slow_parts(state: EvalState, view: View, colour: int) -> int:
    """Return one side's slow parts as the cases weigh them, in grains. Drawishness is left out, and kept in the pawn
    hash."""
    function, ratios = state.function, local(Ratios).slow
    if function.changed[colour]:
        _count_some_slow_terms(view, function.differences[colour], function.changed[colour])
    state.pawn_entry.drawishness[colour] = max(0, min(taper(view.parts[DRAWISHNESS_LANE], view.phase), 100 * GRAIN))
    total = taper(_sum_of_parts(view, FAST_LANES, SLOW_LANES) - view.parts[DRAWISHNESS_LANE], view.phase)
    if len(state.compiled.pattern_functions) | function.slow_signature:
        copy(ratios, function.ratios[colour].slow)
        if len(state.compiled.pattern_functions):
            total += apply_slow_patterns(state, view, colour, ratios)
        total += excess(ratios, view.parts, FAST_LANES, view.phase, FULL_PHASE - view.phase)
    return total


@kernel
def _weigh_fast_parts(state: EvalState, view: View, colour: int) -> int:
    """Return one side's fast parts as the cases weigh them, in grains."""
    function, ratios = state.function, local(Ratios).fast
    if function.changed[colour]:
        _count_some_fast_terms(view, function.differences[colour], function.changed[colour])
    total = taper(_sum_of_parts(view, 0, FAST_LANES), view.phase)
    if len(state.compiled.pattern_functions) | state.signature:
        copy(ratios, function.ratios[colour].fast)
        if len(state.compiled.pattern_functions):
            total += apply_fast_patterns(state, view, colour, ratios)
        total += excess(ratios, view.parts, 0, view.phase, FULL_PHASE - view.phase)
    return total


@entry
def evaluate(state: EvalState, position: Position) -> int:
    """The score for the side to move, in centipawns. How it came about stays in `state` until the next call."""
    side, compiled = position.side, state.compiled
    state.evaluations += 1
    build_views(state, position)
    retrieve(state, position)
    if len(compiled.pattern_functions):
        prefetch_functions(state)
        walk_fast_tree(state)
    _choose_function(state, position)
    pawn_entry, white, black = state.pawn_entry, state.views[0], state.views[1]
    _count_fast_parts(white, compiled)
    _count_fast_parts(black, compiled)
    if pawn_entry.weighed_with != state.function.slow_signature:
        pawn_entry.weighed_with = state.function.slow_signature
        _count_slow_parts(white, compiled)
        _count_slow_parts(black, compiled)
        pawn_entry.slow_total = _weigh_slow_parts(state, white, 0) - _weigh_slow_parts(state, black, 1)
    total = pawn_entry.slow_total + _weigh_fast_parts(state, white, 0) - _weigh_fast_parts(state, black, 1)
    if len(compiled.tables):
        total += weigh_tables(state, 0) - weigh_tables(state, 1)
    if len(compiled.piece_functions):
        total += weigh_pieces(state, 0) - weigh_pieces(state, 1)
    state.total = total = -total if side else total
    state.damping = -divide(total * pawn_entry.drawishness[side ^ (total < 0)], 100 * GRAIN)
    score = divide((total + state.damping + state.bonus) * state.scale, RATIO_UNIT * GRAIN)
    return 0 if is_dead(position) else max(-MAX_SCORE, min(score, MAX_SCORE))


@entry
def evaluate_afresh(state: EvalState, position: Position) -> int:
    """Evaluate for an explanation, leaving the slow parts in the views too, and the authored cases on the stack."""
    pawn_entry_for(state, position).weighed_with = NO_FUNCTION
    score = evaluate(state, position)
    fill_stack(state)
    return score
