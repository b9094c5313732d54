"""Authored cases about one man. Each that holds for him adds its function of his terms to that of his learned case."""

from ..board.squares import PAWN
from ..components.accumulator import UNIT
from ..components.men import COUNTS, FLAG_MASKS, MAN_UNIT, Surroundings, gather_surroundings
from ..components.view import FULL_PHASE, LANES, Lanes, View
from ..native import Struct, inline, kernel, struct
from ..native.primitives import copy, intersect, local, lowest, popcount, popcounts, without_lowest, words
from .arrays import CompiledBase, ManFunction, ManRule
from .state import EvalState


@struct
class ManTerms(Struct):
    flags: Lanes
    counts: Lanes  # eight of his own, then the eight of the context


@kernel
def count_man_terms(around: Surroundings, root: int, attacks: int, terms: ManTerms) -> None:
    if root >> 6 == PAWN:
        intersect(terms.flags, around.pawn_sets, FLAG_MASKS[PAWN][root & 63])
        copy(terms.counts, around.pawn_context)
    else:
        intersect(terms.flags, around.piece_sets, FLAG_MASKS[root >> 6][root & 63])
        popcounts(terms.counts, around.targets, attacks)
    for lane in range(COUNTS, LANES):
        terms.counts[lane] = around.context[lane]


@kernel
def worth_of(function: ManFunction, terms: ManTerms, phase: int) -> int:
    """In grains. `weigh_men` makes the same sum for many men at once."""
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
def rule_holds(compiled: CompiledBase, view: View, rule: ManRule) -> bool:
    for place in range(rule.first_test, rule.stop_test):
        test = compiled.man_tests[place]
        if int(popcount(words(view)[test.word] & test.mask) >= test.threshold) != test.no:
            return False
    return True


@kernel
def _weigh_man(compiled: CompiledBase, view: View, root: int, attacks: int) -> int:
    total, around, terms = 0, local(Surroundings), local(ManTerms)
    for place in range(compiled.man_rule_starts[root], compiled.man_rule_starts[root + 1]):
        if rule_holds(compiled, view, compiled.man_rules[place]):
            gather_surroundings(view, around)
            count_man_terms(around, root, attacks, terms)
            total += worth_of(compiled.man_functions[compiled.man_rules[place].function], terms, view.phase)
    return total


@kernel
def weigh_man_rules(state: EvalState, colour: int) -> int:
    """In grains."""
    view, starts, total = state.views[colour], state.compiled.man_rule_starts, 0
    pawns = view.us.men[PAWN] if starts[64 * PAWN] < starts[64 * (PAWN + 1)] else 0
    while pawns:
        total += _weigh_man(state.compiled, view, 64 * PAWN + lowest(pawns), 0)
        pawns = without_lowest(pawns)
    for index in range(view.piece_count + 1):
        root = 64 * view.pieces[index].kind + view.pieces[index].square
        if starts[root] < starts[root + 1]:
            total += _weigh_man(state.compiled, view, root, view.pieces[index].attacks)
    return total
