"""Deciding what not to search. Margins are in centipawns."""

from ..cbr.board.exchange import EXCHANGE_VALUES, see_at_least
from ..cbr.board.moves import NO_MOVE, checks_directly, victim_of
from ..cbr.board.position import Position
from ..cbr.board.squares import KING, PAWN
from ..cbr.native import inline
from ..cbr.native.primitives import divide
from .depths import usual_reduction
from .hashtable import UPPER
from .history import earlier
from .scores import NO_SCORE, is_mate
from .state import Frame, Worker
from .threats import relief

_LOSS_PER_PLY = 110  # what a capture or a check may give up
PROBCUT_MARGIN = 170
NULL_MOVE_VERIFIED_FROM = 13


@inline
def has_pieces(position: Position) -> bool:
    """With only pawns, zugzwang is too common for passing or pruning to be safe."""
    return position.colours[position.side] & ~(position.men[PAWN] | position.men[KING]) != 0


@inline
def is_improving(worker: Worker, frame: Frame) -> bool:
    before = earlier(worker, frame, 2).evaluation
    if before == NO_SCORE:
        before = earlier(worker, frame, 4).evaluation
    return frame.evaluation != NO_SCORE and (before == NO_SCORE or frame.evaluation > before)


@inline
def reverse_futility(frame: Frame, guess: int, beta: int, depth: int) -> bool:
    """So far above beta that no reply in the depth left is likely to bring it back."""
    return depth <= 8 and not is_mate(guess) and guess - max(70 * (depth - frame.improving), 20) >= beta


@inline
def may_null_move(worker: Worker, frame: Frame, guess: int, beta: int, depth: int) -> bool:
    """Null move: if passing still beats beta, moving will too."""
    in_hand = guess >= beta and frame.evaluation >= beta + 100 - 15 * depth
    allowed = earlier(worker, frame, 1).move != NO_MOVE and frame.ply >= worker.no_null_before
    refuted = frame.tt.bound == UPPER and frame.tt.score < beta
    return depth >= 3 and in_hand and allowed and not refuted and has_pieces(frame.position)


@inline
def null_move_depth(guess: int, beta: int, depth: int) -> int:
    return depth - 4 - depth // 3 - min((guess - beta) // 180, 3)


@inline
def may_probcut(frame: Frame, beta: int, depth: int) -> bool:
    """ProbCut: a capture that beats beta by a margin in a shallow search would beat it in a deep one."""
    return depth >= 5 and not (frame.tt.depth >= depth - 3 and frame.tt.score < beta + PROBCUT_MARGIN)


@inline
def prunes_quiet(frame: Frame, move: int, tried: int, history: int, alpha: int, depth: int) -> bool:
    """Move-count, futility, history and exchange pruning. Once a move is late, so are all the rest."""
    reduced = max(depth - (usual_reduction(depth, tried) >> 10) + divide(history, 8192), 0)
    late = tried > (3 + depth * depth) >> (1 - frame.improving)
    futile = reduced <= 7 and frame.position.checkers == 0 and frame.evaluation + 110 + 85 * reduced <= alpha
    frame.skip_quiets = late
    if checks_directly(frame.position, move):
        return not see_at_least(frame.position, move, -_LOSS_PER_PLY * depth)
    if frame.escapes == 0 and relief(frame.position, frame.threats, move) > 0:
        # The first safe retreat of an attacked piece is always searched, or the node would score as if it were lost.
        frame.escapes = int(see_at_least(frame.position, move, 0))
        return frame.escapes == 0
    if late or futile or (depth <= 5 and history < -3500 * depth):
        return True
    return not see_at_least(frame.position, move, -22 * reduced * reduced - 10)


@inline
def prunes_noisy(frame: Frame, move: int, history: int, alpha: int, depth: int) -> bool:
    """For a capture already known to lose material: futility, then how much it loses."""
    prize = EXCHANGE_VALUES[victim_of(frame.position, move)]
    if depth <= 4 and frame.position.checkers == 0 and frame.evaluation + 200 + 200 * depth + prize <= alpha:
        return True
    return not see_at_least(frame.position, move, -_LOSS_PER_PLY * depth - divide(history, 64))
