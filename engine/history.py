"""Learning during a game: which moves tend to refute, and where the evaluation tends to be wrong."""

from ..cbr.board.moves import is_noisy, origin_of, target_of, victim_of
from ..cbr.board.position import Position
from ..cbr.board.squares import ALL, holds
from ..cbr.kernel.evaluation import MAX_SCORE
from ..cbr.native import inline, kernel
from ..cbr.native.primitives import divide
from .state import CORRECTION_SLOTS, ROOT, Frame, Worker

_HISTORY_LIMIT = 16384
_CORRECTION_LIMIT = 1024


@inline
def earlier(worker: Worker, frame: Frame, plies: int) -> Frame:
    return worker.frames[ROOT + frame.ply - plies]


@inline
def man_square(position: Position, move: int) -> int:
    return (position.board[origin_of(move)] << 6) | target_of(move)


@inline
def _with_gravity(value: int, bonus: int, limit: int) -> int:
    """Moves toward the limit and never past it, so that old news fades."""
    return value + bonus - divide(value * abs(bonus), limit)


@inline
def _situation(frame: Frame, move: int) -> int:
    """A move that flees an attack, or walks into one, is a different move from the same one made in peace."""
    attacked = frame.threats.to[ALL]
    return frame.position.side | (holds(attacked, origin_of(move)) << 1) | (holds(attacked, target_of(move)) << 2)


@inline
def quiet_history(worker: Worker, frame: Frame, move: int) -> int:
    history, key = worker.history, man_square(frame.position, move)
    return (
        history.quiet[_situation(frame, move)][move & 4095]
        + history.continuation[earlier(worker, frame, 1).man_square][key]
        + history.continuation[earlier(worker, frame, 2).man_square][key]
        + (history.continuation[earlier(worker, frame, 4).man_square][key] >> 1)
    )


@inline
def capture_history(worker: Worker, position: Position, move: int) -> int:
    return worker.history.capture[man_square(position, move)][victim_of(position, move)]


@inline
def history_bonus(depth: int) -> int:
    return min(280 * depth - 180, 2200)


@kernel
def update_history(worker: Worker, frame: Frame, move: int, bonus: int) -> None:
    history, position, key = worker.history, frame.position, man_square(frame.position, move)
    if is_noisy(position, move):
        scores, index = history.capture[key], victim_of(position, move)
        scores[index] = _with_gravity(scores[index], bonus, _HISTORY_LIMIT)
        return
    by_move = history.quiet[_situation(frame, move)]
    by_move[move & 4095] = _with_gravity(by_move[move & 4095], bonus, _HISTORY_LIMIT)
    for step in range(3):
        before = earlier(worker, frame, 1 << step)
        if before.move:
            replies = history.continuation[before.man_square]
            replies[key] = _with_gravity(replies[key], bonus, _HISTORY_LIMIT)


@kernel
def update_on_cutoff(worker: Worker, frame: Frame, move: int, depth: int) -> None:
    """Credit the move that failed high, and debit those tried before it."""
    bonus, quiet = history_bonus(depth), not is_noisy(frame.position, move)
    update_history(worker, frame, move, bonus)
    if quiet:
        frame.killer = move
    for index in range(frame.tried_count):
        if quiet or is_noisy(frame.position, frame.tried[index]):
            update_history(worker, frame, frame.tried[index], -bonus)


@inline
def _correction_slot(worker: Worker, frame: Frame, kind: int) -> int:
    """Errors are remembered by pawn structure, by each side's pieces, and by the last two moves."""
    position = frame.position
    if kind == 3:
        key = earlier(worker, frame, 1).man_square * 977 + earlier(worker, frame, 2).man_square
    else:
        key = position.pawn_key if kind == 2 else position.piece_keys[kind]
    return key & (CORRECTION_SLOTS - 1)


@inline
def corrected(worker: Worker, frame: Frame, evaluation: int) -> int:
    """Correction history, and a fade toward the fifty-move draw."""
    tables, error = worker.history.correction[frame.position.side], 0
    for kind in range(4):
        error += tables[kind][_correction_slot(worker, frame, kind)]
    evaluation = divide(evaluation * (256 - min(frame.position.fifty, 100)), 256) + divide(error, 24)
    return max(-MAX_SCORE, min(evaluation, MAX_SCORE))


@kernel
def update_correction(worker: Worker, frame: Frame, score: int, depth: int) -> None:
    tables = worker.history.correction[frame.position.side]
    bonus = max(-_CORRECTION_LIMIT // 4, min(divide((score - frame.evaluation) * depth, 4), _CORRECTION_LIMIT // 4))
    for kind in range(4):
        slot = _correction_slot(worker, frame, kind)
        tables[kind][slot] = _with_gravity(tables[kind][slot], bonus, _CORRECTION_LIMIT)
