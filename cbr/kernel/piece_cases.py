"""Cases about one piece. Each that holds for a piece adds its function of that piece's own terms."""

from ..board.squares import PAWN
from ..components.accumulator import UNIT, taper
from ..components.piece_terms import PIECE_TERM_COUNT, PIECE_UNIT, PieceCounts, count_piece_terms
from ..native import kernel
from ..native.primitives import local, lowest, without_lowest
from .state import EvalState
from .walk import value_at


@kernel
def _weigh_piece(state: EvalState, colour: int, kind: int, square: int, attacks: int) -> int:
    compiled, view, counts, total = state.compiled, state.views[colour], local(PieceCounts).counts, 0
    view.piece = 64 * kind + square
    place = value_at(compiled.authored, view, compiled.piece_root)
    while place:
        rule = compiled.piece_rules[place]
        place = rule.next
        if value_at(compiled.authored, view, rule.tests):
            count_piece_terms(view, kind, square, attacks, counts)
            packed = 0
            for term in range(PIECE_TERM_COUNT):
                packed += compiled.piece_functions[rule.case][term] * counts[term]
            worth = taper(packed, view.phase) * (UNIT // PIECE_UNIT)
            total += worth
            if state.trace_length < len(state.traces):
                trace = state.traces[state.trace_length]
                trace.colour, trace.piece, trace.case, trace.worth = colour, view.piece, rule.case, worth
                state.trace_length += 1
    return total


@kernel
def weigh_pieces(state: EvalState, colour: int) -> int:
    """Return what the cases about one piece add for a side, in grains."""
    view, squares, total = state.views[colour], state.compiled.piece_squares, 0
    pawns = view.us.men[PAWN] & squares[PAWN]
    while pawns:
        total += _weigh_piece(state, colour, PAWN, lowest(pawns), 0)
        pawns = without_lowest(pawns)
    for index in range(view.piece_count + 1):
        piece = view.pieces[index]
        if (squares[piece.kind] >> piece.square) & 1:
            total += _weigh_piece(state, colour, piece.kind, piece.square, piece.attacks)
    return total
