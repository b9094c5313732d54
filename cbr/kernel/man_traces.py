"""Each man's cases and what they made him worth, for an explanation."""

from ..board.squares import PAWN
from ..components.men import Surroundings, gather_surroundings
from ..native import Span, Struct, entry, inline, kernel, struct
from ..native.primitives import copy, local, lowest, without_lowest
from .man_rules import ManTerms, count_man_terms, rule_holds, worth_of
from .state import EvalState


@struct
class ManTrace(Struct):
    terms: ManTerms
    colour: int
    root: int
    authored: int
    case: int  # its place among the learned cases about one man, or among the authored ones
    worth: int  # in grains


@struct
class ManTraces(Struct):
    found: Span[ManTrace]
    length: int


@inline
def _note(out: ManTraces, terms: ManTerms, colour: int, root: int, authored: int, case: int, worth: int) -> None:
    trace = out.found[out.length]
    copy(trace.terms, terms)
    trace.colour, trace.root, trace.authored, trace.case, trace.worth = colour, root, authored, case, worth
    out.length += 1


@kernel
def _trace_man(state: EvalState, out: ManTraces, colour: int, root: int, attacks: int, function: int) -> None:
    compiled, view, around, terms = state.compiled, state.views[colour], local(Surroundings), local(ManTerms)
    gather_surroundings(view, around)
    count_man_terms(around, root, attacks, terms)
    if function:
        _note(out, terms, colour, root, 0, function - 1, worth_of(compiled.men.functions[function], terms, view.phase))
    for place in range(compiled.man_rule_starts[root], compiled.man_rule_starts[root + 1]):
        rule = compiled.man_rules[place]
        if rule_holds(compiled, view, rule):
            _note(
                out,
                terms,
                colour,
                root,
                1,
                rule.function,
                worth_of(compiled.man_functions[rule.function], terms, view.phase),
            )


@entry
def trace_men(state: EvalState, out: ManTraces) -> None:
    """Just after `evaluate`, whose retrieval it reads."""
    learned, out.length = len(state.pawn_case_hash) > 0, 0
    for colour in range(2):
        view, count = state.views[colour], 0
        pawns = view.us.men[PAWN]
        while pawns:
            function = state.pawn_cases.functions[colour][count] if learned else 0
            _trace_man(state, out, colour, 64 * PAWN + lowest(pawns), 0, function)
            pawns, count = without_lowest(pawns), count + 1
        for index in range(view.piece_count + 1):
            piece, function = view.pieces[index], state.piece_functions[colour][index] if learned else 0
            _trace_man(state, out, colour, 64 * piece.kind + piece.square, piece.attacks, function)
