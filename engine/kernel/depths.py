"""Deciding how deep to search a move: reductions and extensions."""

from ...cbr.board.attacks import PAWN_ATTACKS
from ...cbr.board.moves import NO_MOVE, is_noisy, origin_of, target_of
from ...cbr.board.squares import PAWN, fill_north, fill_south, holds
from ...cbr.codes import EXTEND_CHECKS, EXTEND_PASSED_PAWNS, EXTEND_RECAPTURES, EXTENSIONS
from ...cbr.native import inline
from .hashtable import LOWER
from .history import earlier
from .margins import PLY, Margins
from .plans import serves_plan
from .scores import NO_SCORE, is_decided
from .state import Frame, Worker
from .threats import gains_at_least

_MAX_DOUBLE_EXTENSIONS = 6
_MAX_HINTED_EXTENSIONS = 2
_SINGULAR_FROM = 6


@inline
def usual_reduction(margins: Margins, depth: int, tried: int) -> int:
    return margins.reductions[min(depth, 63)][min(tried, 63)]


@inline
def late_move_reduction(
    margins: Margins, frame: Frame, child: Frame, history: int, alpha: int, depth: int, on_pv: bool, cut: bool
) -> int:
    """Return how many plies to take from the move just made."""
    reduction, tt = usual_reduction(margins, depth, frame.move_count), frame.tt
    if frame.was_quiet:
        reduction -= ((history * margins.lmr_quiet_history) >> 10) + margins.lmr_killer * (frame.move == frame.killer)
        reduction -= PLY * (frame.targets != 0 and serves_plan(frame, frame.move))
        reduction += margins.lmr_noisy_hash_move * (tt.move != NO_MOVE and is_noisy(frame.position, tt.move))
    else:
        reduction -= ((history * margins.lmr_noisy_history) >> 10) + margins.lmr_noisy
    reduction += margins.lmr_cut * cut + margins.lmr_not_improving * (1 - frame.improving)
    reduction += margins.lmr_cutoffs * (child.cutoffs > 3) - margins.lmr_check * (child.position.checkers != 0)
    reduction -= margins.lmr_pv * on_pv + margins.lmr_was_pv * tt.on_pv
    reduction += margins.lmr_hash_fails_low * (tt.score <= alpha)
    return (reduction - margins.lmr_per_correction * frame.correction) // PLY


@inline
def hindsight(worker: Worker, frame: Frame, depth: int) -> int:
    """Plies to add, now that the evaluation shows what the reduced move that led here did."""
    before = earlier(frame, 1)
    reduction, before.reduction = before.reduction, 0
    if reduction == 0 or before.evaluation == NO_SCORE:
        return 0
    loss = frame.evaluation + before.evaluation
    if loss > worker.margins.hindsight_better:
        return -int(depth >= 2)
    return int(reduction >= 3 and loss < worker.margins.hindsight_worse)


@inline
def internal_iterative_reduction(margins: Margins, frame: Frame, depth: int, on_pv: bool, cut: bool) -> bool:
    """A node that matters but has no hash move is searched a ply less."""
    return depth >= margins.iir_depth and frame.tt.move == NO_MOVE and (on_pv or cut)


@inline
def may_extend(worker: Worker, frame: Frame) -> bool:
    return 0 < frame.ply < 2 * worker.root_depth


@inline
def may_be_singular(frame: Frame, move: int, depth: int) -> bool:
    """Singular extension: a hash move that stands well above every other deserves a deeper look."""
    tt = frame.tt
    trusted = tt.bound & LOWER != 0 and tt.depth >= depth - 3 and not is_decided(tt.score)
    return depth >= _SINGULAR_FROM and move == tt.move and frame.excluded == NO_MOVE and trusted


@inline
def singular_extension(margins: Margins, frame: Frame, others: int, bar: int, beta: int, on_pv: bool, cut: bool) -> int:
    """`others` is the best that the other moves could do against `bar`."""
    if others < bar:
        lead = bar - others
        if lead <= margins.double_extension or on_pv or frame.extensions >= _MAX_DOUBLE_EXTENSIONS:
            return 1
        return 2 + (lead > margins.triple_extension and not is_noisy(frame.position, frame.tt.move))
    return -2 if frame.tt.score >= beta or cut else 0


@inline
def simple_extension(margins: Margins, frame: Frame, child: Frame, alpha: int, depth: int, cut: bool) -> int:
    """Extend a check that does not simply lose the piece. Where a singular search would be too shallow, extend a hash
    move that failed high although the evaluation is poor."""
    if child.position.checkers:
        return int(depth <= margins.check_depth and gains_at_least(frame.position, frame.threats, frame.move, 0))
    refuted = cut and frame.move == frame.tt.move and frame.tt.bound == LOWER
    return int(refuted and depth < _SINGULAR_FROM and frame.evaluation <= alpha - margins.shallow_singular)


@inline
def hinted_extension(frame: Frame, child: Frame) -> int:
    """A move of a kind that a retrieved case wants followed, at most twice in a line."""
    hints, position, target = frame.tt.hints & EXTENSIONS, frame.position, target_of(frame.move)
    if hints == 0 or frame.extensions >= _MAX_HINTED_EXTENSIONS:
        return 0
    before = earlier(frame, 1)
    kinds = EXTEND_CHECKS if child.position.checkers else 0
    if before.move and not before.was_quiet and target_of(before.move) == target:
        kinds |= EXTEND_RECAPTURES
    if holds(position.men[PAWN], origin_of(frame.move)):
        gate = PAWN_ATTACKS[position.side][target] | (1 << target)
        stoppers = fill_south(gate) if position.side else fill_north(gate)
        if stoppers & child.position.men[PAWN] & child.position.colours[position.side ^ 1] == 0:
            kinds |= EXTEND_PASSED_PAWNS
    return int(kinds & hints != 0)
