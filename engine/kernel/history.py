"""Learning during a game which moves tend to refute."""

from ...cbr.board.moves import is_noisy, origin_of, target_of, victim_of
from ...cbr.board.position import Position
from ...cbr.board.squares import ALL, holds
from ...cbr.native import inline, kernel
from ...cbr.native.primitives import divide, neighbour
from .scores import NO_SCORE
from .state import Frame, Worker

_HISTORY_LIMIT = 16384
_MOST_GAIN = 160  # centipawns; a quiet move that changes the evaluation more has met a tactic
_LATE = 7  # moves
_SURPRISE = 100  # centipawns by which a search falls short of the evaluation
_TEMPO = 44  # what passing the move costs


@inline
def earlier(frame: Frame, plies: int) -> Frame:
    return neighbour(frame, -plies)


@inline
def man_square(position: Position, move: int) -> int:
    return (position.board[origin_of(move)] << 6) | target_of(move)


@inline
def with_gravity(value: int, bonus: int, limit: int) -> int:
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
        + history.continuation[earlier(frame, 1).man_square][key]
        + history.continuation[earlier(frame, 2).man_square][key]
        + (history.continuation[earlier(frame, 4).man_square][key] >> 1)
    )


@inline
def _capture_kind(frame: Frame, move: int) -> int:
    return victim_of(frame.position, move) | (holds(frame.threats.to[ALL], target_of(move)) << 3)


@inline
def capture_history(worker: Worker, frame: Frame, move: int) -> int:
    return worker.history.capture[man_square(frame.position, move)][_capture_kind(frame, move)]


@inline
def history_bonus(worker: Worker, depth: int) -> int:
    margins = worker.margins
    return min(margins.bonus_first + margins.bonus_per_ply * (depth - 1), margins.bonus_most)


@inline
def _update_by_move(worker: Worker, frame: Frame, move: int, bonus: int) -> None:
    scores = worker.history.quiet[_situation(frame, move)]
    scores[move & 4095] = with_gravity(scores[move & 4095], bonus, _HISTORY_LIMIT)


@kernel
def update_continuations(worker: Worker, frame: Frame, move: int, bonus: int) -> None:
    key = man_square(frame.position, move)
    for step in range(3):
        before = earlier(frame, 1 << step)
        if before.move:
            replies = worker.history.continuation[before.man_square]
            replies[key] = with_gravity(replies[key], bonus, _HISTORY_LIMIT)


@kernel
def update_history(worker: Worker, frame: Frame, move: int, bonus: int) -> None:
    if is_noisy(frame.position, move):
        scores, index = worker.history.capture[man_square(frame.position, move)], _capture_kind(frame, move)
        scores[index] = with_gravity(scores[index], bonus, _HISTORY_LIMIT)
    else:
        _update_by_move(worker, frame, move, bonus)
        update_continuations(worker, frame, move, bonus)


@inline
def update_by_evaluation(worker: Worker, frame: Frame) -> None:
    """Credit the quiet move that led here with what it did to the static evaluation."""
    before = earlier(frame, 1)
    if before.was_quiet and before.evaluation != NO_SCORE:
        gain = max(-_MOST_GAIN, min(_TEMPO - before.evaluation - frame.evaluation, _MOST_GAIN))
        _update_by_move(worker, before, before.move, gain * worker.margins.bonus_per_centipawn)


@kernel
def update_on_cutoff(worker: Worker, frame: Frame, move: int, depth: int) -> None:
    """Credit the move that failed high, and debit those tried before it."""
    margins, quiet = worker.margins, not is_noisy(frame.position, move)
    update_history(worker, frame, move, history_bonus(worker, depth))
    if quiet:
        frame.killer = move
    penalty = min(margins.penalty_first + margins.penalty_per_ply * (depth - 1), margins.bonus_most)
    for index in range(frame.tried_count):
        if quiet or is_noisy(frame.position, frame.tried[index]):
            update_history(worker, frame, frame.tried[index], -penalty)


@inline
def update_on_fail_low(worker: Worker, frame: Frame, best: int, depth: int) -> None:
    """Credit the quiet move that led here, and the more so the less was expected of it."""
    margins, before = worker.margins, earlier(frame, 1)
    surprises = int(before.move_count > _LATE) + int(
        frame.evaluation != NO_SCORE and best < frame.evaluation - _SURPRISE
    )
    share = margins.bonus_for_fail_low + margins.bonus_for_surprise * surprises
    update_history(worker, before, before.move, (history_bonus(worker, depth) * share) >> 8)
