"""The authored cases about one piece that hold, and what they make each piece worth, for an explanation."""

from ..board.squares import PAWN
from ..native import Span, Struct, entry, kernel, struct
from ..native.primitives import lowest, without_lowest
from .piece_cases import worth_of
from .questions import walk
from .state import EvalState


@struct
class ManTrace(Struct):
    colour: int
    root: int
    case: int  # its index among the authored cases about one piece
    worth: int  # in grains


@struct
class ManTraces(Struct):
    found: Span[ManTrace]
    length: int


@kernel
def _trace_man(state: EvalState, out: ManTraces, colour: int, root: int, attacks: int) -> None:
    compiled, view = state.compiled, state.views[colour]
    for place in range(compiled.man_rule_starts[root], compiled.man_rule_starts[root + 1]):
        rule = compiled.man_rules[place]
        if walk(compiled, view, rule.tests):
            trace = out.found[out.length]
            trace.colour, trace.root, trace.case = colour, root, rule.function
            trace.worth = worth_of(view, compiled.man_functions[rule.function], root, attacks)
            out.length += 1


@entry
def trace_men(state: EvalState, out: ManTraces) -> None:
    """Just after `evaluate`, whose views it reads."""
    out.length = 0
    for colour in range(2):
        view = state.views[colour]
        pawns = view.us.men[PAWN]
        while pawns:
            _trace_man(state, out, colour, 64 * PAWN + lowest(pawns), 0)
            pawns = without_lowest(pawns)
        for index in range(view.piece_count + 1):
            piece = view.pieces[index]
            _trace_man(state, out, colour, 64 * piece.kind + piece.square, piece.attacks)
