"""Cases about one piece. Each that holds for a piece adds its function of that piece's own terms."""

from ..board.squares import PAWN
from ..components.accumulator import UNIT
from ..components.piece_terms import COUNTS, FLAG_MASKS, LANES, MAN_UNIT, Lanes, Surroundings, gather_surroundings
from ..components.view import FULL_PHASE, View
from ..native import Struct, inline, kernel, struct
from ..native.primitives import copy, intersect, local, lowest, popcount, popcounts, without_lowest, words
from .arrays import ANY_FUNCTION, CompiledBase, ManFunction, ManTest
from .questions import walk
from .state import EvalState


@struct
class _Terms(Struct):
    flags: Lanes
    counts: Lanes  # eight of its own, then the eight of the context


@inline
def _count_terms(around: Surroundings, root: int, attacks: int, terms: _Terms) -> None:
    if root >> 6 == PAWN:
        intersect(terms.flags, around.pawn_sets, FLAG_MASKS[PAWN][root & 63])
        copy(terms.counts, around.pawn_context)
    else:
        intersect(terms.flags, around.piece_sets, FLAG_MASKS[root >> 6][root & 63])
        popcounts(terms.counts, around.targets, attacks)
    for lane in range(COUNTS, LANES):
        terms.counts[lane] = around.context[lane]


@inline
def _weighed(function: ManFunction, terms: _Terms, phase: int) -> int:
    """Weigh one piece's terms, in grains."""
    total = 0
    for late in range(2):
        part = 0
        for lane in range(LANES):
            part += function.flags[late][lane] * terms.flags[lane]
        for lane in range(COUNTS):
            part += function.counts[COUNTS * late + lane] * terms.counts[lane]
            part += function.context[COUNTS * late + lane] * terms.counts[COUNTS + lane]
        total += part * (FULL_PHASE - phase if late else phase)
    return total * (UNIT // MAN_UNIT)


@inline
def _answer(view: View, test: ManTest) -> int:
    return int(popcount(words(view)[test.word] & test.mask) >= test.threshold)


@inline
def _older_function(compiled: CompiledBase, view: View, root: int) -> int:
    """Return the function of the piece's case in learned format 3, or 0."""
    if len(compiled.older.man_nodes) == 0:
        return 0
    node = compiled.older.man_nodes[root]
    while node.next:
        node = compiled.older.man_nodes[node.next + _answer(view, node)]
    return node.mask


@kernel
def worth_of(view: View, function: ManFunction, root: int, attacks: int) -> int:
    around, terms = local(Surroundings), local(_Terms)
    gather_surroundings(view, around)
    _count_terms(around, root, attacks, terms)
    return _weighed(function, terms, view.phase)


@kernel
def _weigh_man(compiled: CompiledBase, view: View, root: int, attacks: int) -> int:
    total, learned = 0, _older_function(compiled, view, root)
    for place in range(compiled.man_rule_starts[root], compiled.man_rule_starts[root + 1]):
        rule = compiled.man_rules[place]
        if walk(compiled, view, rule.tests):
            total += worth_of(view, compiled.man_functions[rule.function], root, attacks)
            learned = 0 if (rule.replaces == learned) | (rule.replaces == ANY_FUNCTION) else learned
    return total + (worth_of(view, compiled.older.man_functions[learned], root, attacks) if learned else 0)


@kernel
def weigh_men(state: EvalState, colour: int) -> int:
    """Return what the cases about one piece add for a side, in grains."""
    view, starts, total = state.views[colour], state.compiled.man_rule_starts, 0
    every = len(state.compiled.older.man_nodes) > 0
    pawns = view.us.men[PAWN] if every or starts[64 * PAWN] < starts[64 * (PAWN + 1)] else 0
    while pawns:
        total += _weigh_man(state.compiled, view, 64 * PAWN + lowest(pawns), 0)
        pawns = without_lowest(pawns)
    for index in range(view.piece_count + 1):
        root = 64 * view.pieces[index].kind + view.pieces[index].square
        if every or starts[root] < starts[root + 1]:
            total += _weigh_man(state.compiled, view, root, view.pieces[index].attacks)
    return total
