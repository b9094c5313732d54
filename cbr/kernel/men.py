"""Cases about one man: each man goes down the tree for his kind and square, and his case weighs his own terms."""

from typing import Annotated

from ..board.position import Position
from ..board.squares import PAWN
from ..components.accumulator import UNIT
from ..components.men import COUNTS, FLAG_MASKS, MAN_UNIT, Surroundings, gather_surroundings
from ..components.view import FULL_PHASE, LANES, Lanes, View
from ..native import I16, Array, Struct, inline, kernel, struct, table
from ..native.primitives import (
    add_products,
    add_scaled,
    clear,
    dot,
    intersect,
    items,
    local,
    lowest,
    multiply,
    popcount,
    popcounts,
    prefetch_whole,
    shift_down,
    without_lowest,
)
from .arrays import FIRST_MAN_SET, ManTrees
from .retrieve import nearest_in
from .state import PAWN_CASE_BITS, SCRAMBLE, EvalState, PawnCases, Places
from .trees import follow

# By phase, what each lane of `_Sums` is multiplied by.
_TAPERS = table(
    "man_tapers",
    [
        [[phase] * LANES, [FULL_PHASE - phase] * LANES, [phase] * COUNTS + [FULL_PHASE - phase] * COUNTS]
        for phase in range(FULL_PHASE + 1)
    ],
    "int16",
)


@struct
class _Sums(Struct):
    """A local, which LLVM keeps in registers."""

    flags: Annotated[Array[Array[I16]], 2, LANES]
    counts: Lanes
    context: Lanes
    terms: Lanes


@struct
class _PawnPlaces(Struct):
    places: Annotated[Array[Places], 2]


@inline
def pawn_cases_for(state: EvalState, position: Position) -> PawnCases:
    pawns = position.men[PAWN]
    mixed = multiply(pawns & position.colours[0], SCRAMBLE)
    mixed = multiply(mixed ^ shift_down(mixed, 32) ^ pawns, SCRAMBLE)
    return state.pawn_case_hash[shift_down(mixed, 64 - PAWN_CASE_BITS)]


@inline
def function_reached(trees: ManTrees, view: View, root: int, levels: int) -> int:
    nodes, place = items(trees.nodes), root
    for _ in range(levels):
        place = follow(view, nodes[place])
    return nodes[place].mask


@kernel
def _find_nearest(state: EvalState, colour: int, places: Places, count: int) -> None:
    for index in range(count):
        places[index] = nearest_in(state, colour, FIRST_MAN_SET + places[index]) + 1  # 0 is for a man with no case


@inline
def _descend(state: EvalState, colour: int, places: Places, count: int, levels: int) -> None:
    """Replace each of a side's roots with the number of the function that it leads to. The men go down their trees a
    level at a time, so that their waits for memory overlap."""
    if state.compiled.nearest:
        _find_nearest(state, colour, places, count)
        return
    view, nodes, functions = state.views[colour], items(state.compiled.men.nodes), items(state.compiled.men.functions)
    for _ in range(levels):
        for index in range(count):
            places[index] = follow(view, nodes[places[index]])
    for index in range(count):
        places[index] = nodes[places[index]].mask
        prefetch_whole(functions[places[index]])


@kernel
def _retrieve_pawns(state: EvalState, cases: PawnCases) -> None:
    trees, places = state.compiled.men, local(_PawnPlaces).places
    for colour in range(2):
        pawns, count = state.views[colour].us.men[PAWN], 0
        while pawns:
            places[colour][count] = 64 * PAWN + lowest(pawns)
            pawns, count = without_lowest(pawns), count + 1
        _descend(state, colour, places[colour], count, trees.pawn_levels)
    for colour in range(2):
        clear(cases.counts[colour])
        clear(cases.context[colour])
        for index in range(popcount(state.views[colour].us.men[PAWN])):
            number = cases.functions[colour][index] = places[colour][index]
            add_scaled(cases.counts[colour], trees.functions[number].counts, 1)
            add_scaled(cases.context[colour], trees.functions[number].context, 1)


@kernel
def retrieve_men(state: EvalState, position: Position) -> None:
    """Fill `pawn_cases` and `piece_functions`. It comes early in an evaluation, so that the weights can be fetched."""
    cases = pawn_cases_for(state, position)
    white, black = position.men[PAWN] & position.colours[0], ~(position.men[PAWN] & position.colours[1])
    state.pawn_cases = cases
    if (cases.key[0] ^ white) | (cases.key[1] ^ black) | state.compiled.nearest:
        cases.key[0], cases.key[1] = white, black
        _retrieve_pawns(state, cases)
    for colour in range(2):
        view, places = state.views[colour], state.piece_functions[colour]
        for index in range(view.piece_count + 1):
            places[index] = 64 * view.pieces[index].kind + view.pieces[index].square
        _descend(state, colour, places, view.piece_count + 1, state.compiled.men.piece_levels)


@kernel
def weigh_men(state: EvalState, colour: int) -> int:
    """What one side's men are worth by their cases, in grains."""
    view, cases, functions = state.views[colour], state.pawn_cases, items(state.compiled.men.functions)
    around, sums = local(Surroundings), local(_Sums)
    gather_surroundings(view, around)
    clear(sums)
    add_products(sums.counts, cases.counts[colour], around.pawn_context)
    add_scaled(sums.context, cases.context[colour], 1)
    pawns, count = view.us.men[PAWN], 0
    while pawns:
        function = functions[cases.functions[colour][count]]
        intersect(sums.terms, around.pawn_sets, FLAG_MASKS[PAWN][lowest(pawns)])
        add_products(sums.flags[0], function.flags[0], sums.terms)
        add_products(sums.flags[1], function.flags[1], sums.terms)
        pawns, count = without_lowest(pawns), count + 1
    for index in range(view.piece_count + 1):
        piece, function = view.pieces[index], functions[state.piece_functions[colour][index]]
        intersect(sums.terms, around.piece_sets, FLAG_MASKS[piece.kind][piece.square])
        add_products(sums.flags[0], function.flags[0], sums.terms)
        add_products(sums.flags[1], function.flags[1], sums.terms)
        popcounts(sums.terms, around.targets, piece.attacks)
        add_products(sums.counts, function.counts, sums.terms)
        add_scaled(sums.context, function.context, 1)
    add_products(sums.counts, sums.context, around.context)
    tapers = _TAPERS[view.phase]
    total = dot(sums.flags[0], tapers[0]) + dot(sums.flags[1], tapers[1]) + dot(sums.counts, tapers[2])
    return total * (UNIT // MAN_UNIT)
