"""Deciding what not to search."""

from ...cbr.board.exchange import EXCHANGE_VALUES, see_at_least
from ...cbr.board.moves import NO_MOVE, is_noisy, victim_of
from ...cbr.board.position import Position
from ...cbr.board.squares import KING, PAWN
from ...cbr.native import inline
from ...cbr.native.primitives import divide
from .depths import usual_reduction
from .hashtable import LOWER, UPPER
from .history import earlier
from .margins import PLY, Margins
from .nodes import NULL_MOVE_FROM
from .ordering import QUIET
from .scores import NO_SCORE, is_decided
from .state import Frame, Worker
from .threats import checks_directly, gains_at_least, relief

_RAZOR_DEPTH = 3
NULL_MOVE_VERIFIED_FROM = 13


@inline
def has_pieces(position: Position) -> bool:
    """Tell whether the mover has more than pawns, without which zugzwang is too common for passing or pruning."""
    return position.colours[position.side] & ~(position.men[PAWN] | position.men[KING]) != 0


@inline
def is_improving(frame: Frame) -> bool:
    before = earlier(frame, 2).evaluation
    if before == NO_SCORE:
        before = earlier(frame, 4).evaluation
    return frame.evaluation != NO_SCORE and (before == NO_SCORE or frame.evaluation > before)


@inline
def reverse_futility(margins: Margins, frame: Frame, guess: int, beta: int, depth: int) -> bool:
    """So far above beta that no reply in the depth left is likely to bring it back."""
    margin = max(margins.rfp_per_ply * depth - margins.rfp_improving * frame.improving, margins.rfp_least)
    margin += ((margins.rfp_per_correction * frame.correction) >> 8) + margins.rfp_was_pv * frame.tt.on_pv
    return depth <= margins.rfp_depth and not is_decided(guess) and guess - margin >= beta


@inline
def may_razor(margins: Margins, frame: Frame, guess: int, alpha: int, depth: int) -> bool:
    """Razoring: so far below alpha that only a capture is likely to help."""
    hopeless = depth <= _RAZOR_DEPTH and guess + margins.razor_base + margins.razor_per_ply * depth < alpha
    return hopeless and (frame.tt.move == NO_MOVE or is_noisy(frame.position, frame.tt.move))


@inline
def may_null_move(worker: Worker, frame: Frame, guess: int, beta: int, depth: int) -> bool:
    """Null move: if passing still beats beta, moving will too."""
    lead = worker.margins.null_base - worker.margins.null_per_ply * depth
    in_hand = guess >= beta and frame.evaluation >= beta + lead
    allowed = earlier(frame, 1).move != NO_MOVE and frame.ply >= worker.no_null_before
    refuted = frame.tt.bound == UPPER and frame.tt.score < beta
    return depth >= NULL_MOVE_FROM and in_hand and allowed and not refuted and has_pieces(frame.position)


@inline
def null_move_depth(margins: Margins, guess: int, beta: int, depth: int) -> int:
    reduction = (margins.null_reduction + margins.null_reduction_per_ply * depth) // PLY
    return depth - reduction - min(divide(guess - beta, margins.null_lead), 3)


@inline
def probcut_bar(margins: Margins, frame: Frame, beta: int) -> int:
    return beta + margins.probcut - margins.probcut_improving * frame.improving


@inline
def may_probcut(margins: Margins, frame: Frame, beta: int, depth: int) -> bool:
    """ProbCut: a capture that beats beta by a margin in a shallow search would beat it in a deep one."""
    return depth >= 5 and not (frame.tt.depth >= depth - 3 and frame.tt.score < probcut_bar(margins, frame, beta))


@inline
def stored_probcut(margins: Margins, frame: Frame, beta: int, depth: int) -> bool:
    """The same, where the table already holds the shallow search."""
    tt = frame.tt
    trusted = tt.bound & LOWER != 0 and tt.depth >= max(depth - 4, 1) and not (is_decided(tt.score) or is_decided(beta))
    return trusted and tt.score >= beta + margins.stored_probcut


@inline
def prunes_quiet(margins: Margins, frame: Frame, move: int, tried: int, history: int, alpha: int, depth: int) -> bool:
    """Move-count, futility, history and exchange pruning. Once a move is late or futile, so are all the rest."""
    position, threats = frame.position, frame.threats
    reduction = usual_reduction(margins, depth, tried) - ((history * margins.history_in_pruning) >> 10)
    reduced = max(depth - reduction // PLY, 0)
    frame.skip_quiets = tried > (margins.late_base + margins.late_per_square * depth * depth) >> (11 - frame.improving)
    if checks_directly(position, threats, move):
        return not gains_at_least(position, threats, move, -margins.noisy_loss * depth)
    if frame.escapes == 0 and relief(position, threats, move) > 0:
        # The first safe retreat of an attacked piece is always searched, or the node would score as if it were lost.
        frame.escapes = int(gains_at_least(position, threats, move, 0))
        return frame.escapes == 0
    hope = frame.evaluation + margins.futility_base + margins.futility_per_ply * reduced
    if reduced <= 7 and position.checkers == 0 and hope <= alpha:
        frame.skip_quiets |= frame.stage == QUIET  # a killer comes before the checks and retreats
        return True
    if frame.skip_quiets or (depth <= 5 and history < -margins.history_per_ply * depth):
        return True
    return not gains_at_least(position, threats, move, -margins.quiet_loss * reduced * reduced - 10)


@inline
def prunes_noisy(margins: Margins, frame: Frame, move: int, history: int, alpha: int, depth: int) -> bool:
    """Prune a capture that is known to lose material, if it is futile or loses too much."""
    hope = frame.evaluation + margins.noisy_futility_base + margins.noisy_futility_per_ply * depth
    if depth <= 4 and frame.position.checkers == 0 and hope + EXCHANGE_VALUES[victim_of(frame.position, move)] <= alpha:
        return True
    return not see_at_least(frame.position, move, -margins.noisy_loss * depth - divide(history, 64))


@inline
def toward_beta(score: int, beta: int, share: int) -> int:
    """A lead over beta that was found with little search is not to be taken at face value."""
    return score if score <= beta or is_decided(score) or is_decided(beta) else score - (((score - beta) * share) >> 8)
