"""What every node does, in the main search and in quiescence: count itself, spot draws, evaluate, descend."""

from ...cbr.board.attacks import piece_attacks
from ...cbr.board.generation import list_legal_moves
from ...cbr.board.moves import NO_MOVE, is_noisy, make_move, make_null_move, origin_of, target_of
from ...cbr.board.position import SIDE_KEY, is_dead, key_after
from ...cbr.board.squares import ALL, holds
from ...cbr.kernel.evaluation import evaluate, prefetch_pawn_entry
from ...cbr.native import inline, kernel
from ...cbr.native.primitives import copy, lowest, popcount, prefetch
from .correction import corrected, locate_corrections
from .hashtable import bucket_for, settles
from .history import earlier, man_square
from .scores import NO_SCORE
from .state import PAST_KEYS, Frame, Worker

NULL_MOVE_FROM = 3  # plies of depth


@inline
def next_frame(frame: Frame) -> Frame:
    return earlier(frame, -1)


@inline
def must_stop(worker: Worker) -> bool:
    worker.stopped |= worker.signal.stop | int(worker.nodes >= worker.node_limit)
    return worker.stopped != 0


@inline
def draw_score(worker: Worker, frame: Frame) -> int:
    return worker.contempt if frame.ply & 1 else -worker.contempt


@kernel
def is_draw(worker: Worker, frame: Frame) -> bool:
    """Fifty moves, insufficient material, or a repetition. Inside the search one repetition is enough; the game's own
    positions must come thrice."""
    position = frame.position
    if position.fifty >= 100:
        return position.checkers == 0 or list_legal_moves(position, frame.moves) > 0
    if is_dead(position):
        return True
    seen = False
    for back in range(4, min(frame.reversible, position.fifty) + 1, 2):
        if worker.keys[PAST_KEYS + frame.ply - back] == position.key:
            if seen or back < frame.ply:
                return True
            seen = True
    return False


@kernel
def can_repeat(worker: Worker, frame: Frame) -> bool:
    """Upcoming repetition: whether one move brings back a position from earlier in the search."""
    position, ours = frame.position, frame.position.colours[frame.position.side]
    for back in range(3, min(frame.reversible, position.fifty, frame.ply - 1) + 1, 2):
        former = earlier(frame, back).position
        moved = ours ^ former.colours[position.side]
        if popcount(moved) == 2:
            origin, target = lowest(moved & ours), lowest(moved & ~ours)
            if key_after(position, origin, target) == former.key:
                return holds(piece_attacks(position.board[origin] & 7, origin, position.men[ALL]), target) != 0
    return False


@kernel
def _note_leaf(worker: Worker, frame: Frame) -> None:
    leaf = worker.leaves[worker.leaf_count]
    copy(leaf.position, frame.position)
    leaf.evaluation = frame.tt.evaluation
    worker.leaf_count += 1


@inline
def evaluate_node(worker: Worker, frame: Frame) -> int:
    """Set the frame's static evaluation. Returns the best guess at its score, which the hash table may sharpen."""
    tt = frame.tt
    if frame.position.checkers:
        frame.evaluation, frame.correction = NO_SCORE, 0
        return NO_SCORE
    locate_corrections(worker, frame)
    if tt.evaluation == NO_SCORE:
        tt.evaluation = evaluate(worker.eval_state, frame.position)
        tt.hints = worker.eval_state.hints
        if worker.leaf_count < len(worker.leaves):
            _note_leaf(worker, frame)
    frame.evaluation = corrected(worker, frame, tt.evaluation)
    return tt.score if settles(tt, frame.evaluation) else frame.evaluation


@inline
def _arrive(worker: Worker, child: Frame) -> None:
    prefetch_pawn_entry(worker.eval_state, child.position)
    worker.keys[PAST_KEYS + child.ply] = child.position.key
    worker.nodes += 1


@inline
def prefetch_move(worker: Worker, frame: Frame, move: int) -> None:
    """Start fetching the hash entry for a move that may be searched. Memory is slower than deciding whether to."""
    prefetch(bucket_for(worker.table, key_after(frame.position, origin_of(move), target_of(move))))


@inline
def prefetch_first_moves(worker: Worker, frame: Frame, depth: int) -> None:
    """The moves that need no generating are known before the evaluation, which hides the wait for their entries."""
    if frame.tt.move:
        prefetch_move(worker, frame, frame.tt.move)
    elif frame.killer:
        prefetch_move(worker, frame, frame.killer)
    if depth >= NULL_MOVE_FROM:
        prefetch(bucket_for(worker.table, frame.position.key ^ SIDE_KEY))


@kernel
def descend(worker: Worker, frame: Frame, move: int) -> Frame:
    child = next_frame(frame)
    make_move(frame.position, move, child.position)
    _arrive(worker, child)
    frame.move, frame.man_square = move, man_square(frame.position, move)
    frame.was_quiet = not is_noisy(frame.position, move)
    child.reversible = frame.reversible + 1
    child.extensions = frame.extensions
    return child


@inline
def descend_by_null_move(worker: Worker, frame: Frame) -> Frame:
    child = next_frame(frame)
    make_null_move(frame.position, child.position)
    prefetch(bucket_for(worker.table, child.position.key))
    _arrive(worker, child)
    frame.move, frame.man_square, frame.was_quiet = NO_MOVE, 0, 0
    child.reversible = 0
    child.extensions = frame.extensions
    return child


@kernel
def extend_line(frame: Frame, move: int, child: Frame) -> None:
    frame.line[0] = move
    for index in range(child.line_length):
        frame.line[index + 1] = child.line[index]
    frame.line_length = child.line_length + 1
