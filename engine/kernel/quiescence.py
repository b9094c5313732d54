"""Playing out captures and check evasions, so that only quiet positions are judged."""

from ...cbr.board.exchange import EXCHANGE_VALUES
from ...cbr.board.moves import NO_MOVE, is_legal, special_of, target_of, victim_of
from ...cbr.native import inline, kernel
from .hashtable import LOWER, NO_BOUND, UPPER, probe, settles, store
from .history import earlier
from .nodes import descend, draw_score, evaluate_node, extend_line, is_draw, must_stop, prefetch_move
from .ordering import LOSING_NOISY, next_move, start_picking
from .pruning import toward_beta
from .scores import DECIDED, INFINITE, MATE, MAX_PLY, NO_SCORE, is_decided
from .state import Frame, Worker
from .threats import find_threats, gains_at_least

_CAPTURES_TRIED = 2


@inline
def _ceiling(worker: Worker, frame: Frame, move: int, alpha: int) -> int:
    """Delta pruning: the most that a capture can hope to score. Recaptures and promotions are always tried."""
    if frame.position.checkers or special_of(move) or target_of(move) == target_of(earlier(frame, 1).move):
        return INFINITE
    hope = frame.evaluation + worker.margins.delta
    most = hope + EXCHANGE_VALUES[victim_of(frame.position, move)] * 5 // 4
    if most <= alpha:
        return most
    return hope if hope <= alpha and not gains_at_least(frame.position, frame.threats, move, 1) else most


@kernel
def quiesce(worker: Worker, frame: Frame, alpha: int, beta: int) -> int:
    position, tt, ply, on_pv = frame.position, frame.tt, frame.ply, beta - alpha > 1
    frame.line_length = 0
    worker.deepest = max(worker.deepest, ply)
    if must_stop(worker) or ply >= MAX_PLY or (ply > 0 and is_draw(worker, frame)):
        return draw_score(worker, frame)
    probe(worker.table, position.key, ply, tt)
    if not on_pv and settles(tt, beta):
        return tt.score

    guess = evaluate_node(worker, frame)
    best = ply - MATE if position.checkers else frame.evaluation if on_pv or is_decided(guess) else guess
    if best >= beta and not position.checkers:
        if tt.bound == NO_BOUND:
            store(worker.table, position.key, ply, tt, NO_MOVE, NO_SCORE, 0, NO_BOUND)
        return toward_beta(best, beta, worker.margins.stand_pat_toward_beta)
    alpha = max(alpha, best)

    best_move = tried = 0
    find_threats(position, frame.threats)
    start_picking(frame, tt.move, position.checkers == 0)
    while True:
        move = next_move(worker, frame)
        if move == NO_MOVE:
            break
        prefetch_move(worker, frame, move)
        if best > -DECIDED:
            if frame.stage == LOSING_NOISY:
                break
            ceiling = _ceiling(worker, frame, move, alpha)
            if ceiling <= alpha:
                best = max(best, ceiling)  # the upper bound that is stored must cover the moves left out
                continue
            if tried >= _CAPTURES_TRIED and ceiling != INFINITE:
                continue
        if not is_legal(position, move):
            continue
        tried += 1
        child = descend(worker, frame, move)
        score = -quiesce(worker, child, -beta, -alpha)
        if worker.stopped:
            return 0
        frame.skip_quiets |= score > -DECIDED
        best = max(best, score)
        if score > alpha:
            alpha, best_move = score, move
            if on_pv:
                extend_line(frame, move, child)
            if score >= beta:
                break
    best = toward_beta(best, beta, worker.margins.stand_pat_toward_beta)
    store(worker.table, position.key, ply, tt, best_move, best, 0, LOWER if best >= beta else UPPER)
    return best
