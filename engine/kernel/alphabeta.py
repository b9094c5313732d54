"""Principal variation search. The techniques that it calls on are in `pruning`, `depths`, `ordering` and `history`.

Every step that searches again stands in this one function, because Numba cannot cache mutual recursion.
"""

from ...cbr.board.exchange import see_at_least
from ...cbr.board.moves import NO_MOVE, is_legal, is_noisy
from ...cbr.codes import DRAWISH
from ...cbr.native import entry, inline, kernel
from ...cbr.native.primitives import divide
from . import depths, pruning
from .correction import update_correction
from .hashtable import EXACT, LOWER, NO_BOUND, UPPER, probe, settles, store
from .history import (
    capture_history,
    earlier,
    history_bonus,
    quiet_history,
    update_by_evaluation,
    update_continuations,
    update_on_cutoff,
    update_on_fail_low,
)
from .nodes import (
    can_repeat,
    descend,
    descend_by_null_move,
    draw_score,
    evaluate_node,
    extend_line,
    is_draw,
    must_stop,
    next_frame,
    prefetch_first_moves,
    prefetch_move,
)
from .ordering import LOSING_NOISY, next_move, start_picking
from .probing import tablebase_score
from .quiescence import quiesce
from .scores import DECIDED, INFINITE, MATE, MAX_PLY, NO_SCORE, is_decided
from .state import MAX_TRIED, Frame, Worker
from .threats import find_threats
from .verdicts import decisive_score

_PROVEN_DEPTH = 6  # plies by which a result from the tablebases counts as deeper than its node


@kernel
def _is_root_move(worker: Worker, move: int) -> bool:
    found = False
    for index in range(worker.root_moves.length):
        found |= worker.root_moves.moves[index] == move
    return found


@inline
def _conclude(worker: Worker, frame: Frame, best_move: int, best: int, depth: int, bound: int) -> None:
    """Learn from a finished node, and store it."""
    position, before = frame.position, earlier(frame, 1)
    if bound == LOWER:
        frame.cutoffs += 1
        update_on_cutoff(worker, frame, best_move, depth)
    elif bound == UPPER and before.was_quiet:
        update_on_fail_low(worker, frame, best, depth)
    if frame.excluded:
        return
    informative = bound & (LOWER if best > frame.evaluation else UPPER) != 0
    if (
        informative
        and position.checkers == 0
        and not is_decided(best)
        and not (best_move and is_noisy(position, best_move))
    ):
        update_correction(worker, frame, best, depth)
    frame.tt.on_pv |= before.tt.on_pv & (bound == UPPER) & (frame.move_count > 2)
    if frame.ply:  # the root's moves may have been restricted
        store(worker.table, position.key, frame.ply, frame.tt, best_move, best, depth, bound)


@entry
def search(worker: Worker, frame: Frame, alpha: int, beta: int, depth: int, cut: bool) -> int:
    """The score of the frame's position, failing soft. `cut` says that the node is expected to fail high."""
    if depth <= 0:
        return quiesce(worker, frame, alpha, beta)
    position, tt, ply, excluded = frame.position, frame.tt, frame.ply, frame.excluded
    margins, on_pv = worker.margins, beta - alpha > 1
    frame.line_length = 0
    if ply:
        if must_stop(worker) or ply >= MAX_PLY or is_draw(worker, frame):
            return draw_score(worker, frame)
        # Mate-distance pruning.
        alpha, beta = max(alpha, ply - MATE), min(beta, MATE - ply - 1)
        if (
            position.fifty >= 3
            and alpha < draw_score(worker, frame)
            and not (on_pv or excluded)
            and can_repeat(worker, frame)
        ):
            alpha = draw_score(worker, frame)
        if alpha >= beta:
            return alpha

    proven = NO_SCORE
    if not excluded:
        probe(worker.table, position.key, ply, tt)
        if not on_pv and tt.depth >= depth and settles(tt, beta) and position.fifty < 90:
            return tt.score
        proven = tablebase_score(worker, frame, depth, on_pv)
        if proven != NO_SCORE:
            # A win may prove to be a mate, so it is only a bound.
            bound = EXACT if not is_decided(proven) else LOWER if proven > 0 else UPPER
            if bound == EXACT or (proven >= beta if bound == LOWER else proven <= alpha):
                store(worker.table, position.key, ply, tt, NO_MOVE, proven, depth + _PROVEN_DEPTH, bound)
                return proven
        tt.on_pv |= on_pv
        tt.move = tt.move if ply else worker.root_best
    prefetch_first_moves(worker, frame, depth)
    unseen = tt.evaluation == NO_SCORE and tt.bound == NO_BOUND
    guess = evaluate_node(worker, frame)
    if unseen and guess != NO_SCORE:  # most nodes are pruned, and the next iteration meets them again
        store(worker.table, position.key, ply, tt, NO_MOVE, NO_SCORE, 0, NO_BOUND)
    if tt.hints & DRAWISH and ply and guess != NO_SCORE and not excluded:
        bar = decisive_score(worker, frame, unseen)
        if bar and alpha < bar - 1:
            score = search(worker, frame, bar - 1, bar, depth, cut)
            frame.line_length = 0
            if score < bar:
                return min(score, frame.evaluation)
    if guess != NO_SCORE and not excluded:
        update_by_evaluation(worker, frame)
        depth += depths.hindsight(worker, frame, depth)
    frame.improving = pruning.is_improving(frame)
    child = next_frame(frame)
    child.killer = next_frame(child).cutoffs = 0

    may_prune = not (on_pv or excluded != NO_MOVE or guess == NO_SCORE or is_decided(beta))
    if may_prune and pruning.reverse_futility(margins, frame, guess, beta, depth):
        return (guess + beta) >> 1
    if may_prune and pruning.may_razor(margins, frame, guess, alpha, depth):
        score = quiesce(worker, frame, alpha, beta)
        if score <= alpha:
            return score
    if not (on_pv or excluded) and pruning.stored_probcut(margins, frame, beta, depth):
        return beta + margins.stored_probcut
    find_threats(position, frame.threats)
    if may_prune:
        if pruning.may_null_move(worker, frame, guess, beta, depth):
            shallow = pruning.null_move_depth(margins, guess, beta, depth)
            score = -search(worker, descend_by_null_move(worker, frame), -beta, -alpha, shallow, not cut)
            if score >= beta and depth >= pruning.NULL_MOVE_VERIFIED_FROM and worker.no_null_before == 0:
                worker.no_null_before = ply + 1 + 3 * shallow // 4
                score = search(worker, frame, alpha, beta, shallow, cut)
                worker.no_null_before = 0
            if score >= beta:
                return beta if is_decided(score) else score
        if pruning.may_probcut(margins, frame, beta, depth):
            bar = pruning.probcut_bar(margins, frame, beta)
            start_picking(frame, tt.move, True)
            while True:
                move = next_move(worker, frame)
                if move == NO_MOVE or frame.stage == LOSING_NOISY:
                    break
                if see_at_least(position, move, bar - frame.evaluation) and is_legal(position, move):
                    score = -quiesce(worker, descend(worker, frame, move), -bar, 1 - bar)
                    if score >= bar:
                        score = -search(worker, child, -bar, 1 - bar, depth - 4, not cut)
                    if score >= bar and not worker.stopped:
                        store(worker.table, position.key, ply, tt, move, score, depth - 3, LOWER)
                        return score
    depth -= excluded == NO_MOVE and ply > 0 and depths.internal_iterative_reduction(margins, frame, depth, on_pv, cut)

    best, best_move, tried, bound = -INFINITE, NO_MOVE, 0, UPPER
    frame.tried_count = frame.escapes = 0
    start_picking(frame, tt.move, False)
    while True:
        move = next_move(worker, frame)
        if move == NO_MOVE:
            break
        if move == excluded or not is_legal(position, move) or (ply == 0 and not _is_root_move(worker, move)):
            continue
        tried += 1
        quiet = not is_noisy(position, move)
        history = quiet_history(worker, frame, move) if quiet else capture_history(worker, frame, move)
        if ply and best > -DECIDED and pruning.has_pieces(position):
            if quiet and pruning.prunes_quiet(margins, frame, move, tried, history, alpha, depth):
                continue
            if frame.stage == LOSING_NOISY and pruning.prunes_noisy(margins, frame, move, history, alpha, depth):
                continue

        prefetch_move(worker, frame, move)
        extension, extensible = 0, depths.may_extend(worker, frame)
        if extensible and depths.may_be_singular(frame, move, depth):
            bar = tt.score - ((margins.singular_per_ply * depth) >> 4)
            frame.excluded = move
            others = search(worker, frame, bar - 1, bar, (depth - 1) >> 1, cut)
            frame.excluded = frame.tried_count = frame.escapes = frame.line_length = 0
            if others >= bar and others >= beta and not is_decided(others):
                return others  # multi-cut: a second move beats beta too
            extension = depths.singular_extension(margins, frame, others, bar, beta, on_pv, cut)
            start_picking(frame, move, False)
            next_move(worker, frame)  # the picker is back where it was, just past the hash move

        nodes_before, frame.move_count = worker.nodes, tried
        descend(worker, frame, move)
        if extensible and extension == 0:
            hinted = depths.hinted_extension(frame, child)
            extension = max(hinted, depths.simple_extension(margins, frame, child, alpha, depth, cut))
            child.extensions += hinted
        child.extensions += extension > 1
        new_depth = depth - 1 + extension

        score = alpha + 1
        if depth >= 2 and tried > 1 + (ply == 0):
            reduction = depths.late_move_reduction(margins, frame, child, history, alpha, depth, on_pv, cut)
            shallow = max(1, min(new_depth - reduction, new_depth))
            frame.reduction = new_depth - shallow
            score = -search(worker, child, -alpha - 1, -alpha, shallow, True)
            frame.reduction = 0
            if score > alpha and shallow < new_depth:
                new_depth += int(score > best + margins.deeper + 2 * new_depth) - int(score < best + margins.shallower)
                if shallow < new_depth:
                    score = -search(worker, child, -alpha - 1, -alpha, new_depth, not cut)
                if quiet and score >= beta:
                    update_continuations(
                        worker, frame, move, (history_bonus(worker, depth) * margins.bonus_after_reduction) >> 8
                    )
        elif tried > 1 or not on_pv:
            score = -search(worker, child, -alpha - 1, -alpha, new_depth, not cut)
        if on_pv and score > alpha:
            score = -search(worker, child, -beta, -alpha, new_depth, False)
        if worker.stopped:
            return 0

        if ply == 0:
            worker.effort[move & 4095] += worker.nodes - nodes_before
        best = max(best, score)
        if score > alpha:
            alpha, best_move, bound = score, move, LOWER if score >= beta else EXACT
            if on_pv:
                extend_line(frame, move, child)
            if ply == 0:
                worker.root_best, worker.root_score = move, score
            if score >= beta:
                best = pruning.toward_beta(best, beta, divide(margins.cutoff_toward_beta, depth + 1))
                break
            depth -= ply > 0 and 2 < depth <= margins.after_raising_alpha and not is_decided(score)
        elif frame.tried_count < MAX_TRIED:
            frame.tried[frame.tried_count] = move
            frame.tried_count += 1

    if tried == 0:
        return alpha if excluded else ply - MATE if position.checkers else draw_score(worker, frame)
    if proven != NO_SCORE and (best < proven if proven > 0 else best > proven):
        best, bound = proven, EXACT
    _conclude(worker, frame, best_move, best, depth, bound)
    return best
