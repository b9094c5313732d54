"""Deciding how deep to search a move: reductions and extensions."""

from math import log

from ..cbr.board.attacks import PAWN_ATTACKS
from ..cbr.board.exchange import see_at_least
from ..cbr.board.moves import NO_MOVE, origin_of, target_of
from ..cbr.board.squares import PAWN, fill_north, fill_south, holds
from ..cbr.model.codes import EXTEND_CHECKS, EXTEND_PASSED_PAWNS, EXTEND_RECAPTURES, EXTENSIONS
from ..cbr.native import inline, table
from ..cbr.native.primitives import divide
from .hashtable import LOWER
from .history import earlier
from .plans import serves_plan
from .scores import is_mate
from .state import Frame, Worker

_PLY = 1024  # reductions are added up in fractions of a ply
_MAX_DOUBLE_EXTENSIONS = 6
_MAX_HINTED_EXTENSIONS = 2
_REDUCTIONS = table(
    "reductions",
    [[round(_PLY * (0.85 + log(max(d, 1)) * log(max(n, 1)) / 2.25)) for n in range(64)] for d in range(64)],
    "int16",
)


@inline
def usual_reduction(depth: int, tried: int) -> int:
    return _REDUCTIONS[min(depth, 63)][min(tried, 63)]


@inline
def late_move_reduction(
    frame: Frame, child: Frame, tried: int, history: int, depth: int, on_pv: bool, cut: bool
) -> int:
    """In plies, for the move just made."""
    reduction = usual_reduction(depth, tried)
    if frame.was_quiet:
        reduction -= divide(history, 9) + _PLY * (frame.move == frame.killer)
        reduction -= _PLY * (frame.targets != 0 and serves_plan(frame, frame.move))
    else:
        reduction -= _PLY + divide(history, 8)
    reduction += 1700 * cut + 700 * (1 - frame.improving) + 800 * (child.cutoffs > 3)
    reduction -= 700 * on_pv + 800 * frame.tt.on_pv + 900 * (child.position.checkers != 0)
    return reduction >> 10


@inline
def internal_iterative_reduction(frame: Frame, depth: int, on_pv: bool, cut: bool) -> bool:
    """Internal iterative reduction: a node that matters but has no hash move is searched a ply less."""
    return depth >= 4 and frame.tt.move == NO_MOVE and (on_pv or cut)


@inline
def may_extend(worker: Worker, frame: Frame) -> bool:
    return 0 < frame.ply < 2 * worker.root_depth


@inline
def may_be_singular(frame: Frame, move: int, depth: int) -> bool:
    """Singular extension: a hash move that stands well above every other deserves a deeper look."""
    tt = frame.tt
    trusted = tt.bound & LOWER != 0 and tt.depth >= depth - 3 and not is_mate(tt.score)
    return depth >= 6 and move == tt.move and frame.excluded == NO_MOVE and trusted


@inline
def singular_extension(frame: Frame, others: int, bar: int, beta: int, on_pv: bool, cut: bool) -> int:
    """`others` is the best that the other moves could do against `bar`."""
    if others < bar:
        return 2 if not on_pv and others < bar - 16 and frame.extensions < _MAX_DOUBLE_EXTENSIONS else 1
    return -2 if frame.tt.score >= beta or cut else 0


@inline
def check_extension(frame: Frame, child: Frame, depth: int) -> int:
    """A check that does not simply lose the piece."""
    return int(child.position.checkers != 0 and depth <= 6 and see_at_least(frame.position, frame.move, 0))


@inline
def hinted_extension(worker: Worker, frame: Frame, child: Frame) -> int:
    """A move of a kind that a retrieved case wants followed, at most twice in a line."""
    hints, position, target = frame.tt.hints & EXTENSIONS, frame.position, target_of(frame.move)
    if hints == 0 or frame.extensions >= _MAX_HINTED_EXTENSIONS:
        return 0
    before = earlier(worker, frame, 1)
    kinds = EXTEND_CHECKS if child.position.checkers else 0
    if before.move and not before.was_quiet and target_of(before.move) == target:
        kinds |= EXTEND_RECAPTURES
    if holds(position.men[PAWN], origin_of(frame.move)):
        gate = PAWN_ATTACKS[position.side][target] | (1 << target)
        stoppers = fill_south(gate) if position.side else fill_north(gate)
        if stoppers & child.position.men[PAWN] & child.position.colours[position.side ^ 1] == 0:
            kinds |= EXTEND_PASSED_PAWNS
    return int(kinds & hints != 0)
