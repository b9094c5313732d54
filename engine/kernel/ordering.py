"""Staged move picking: a cutoff usually comes early, so later moves are not generated until they are needed."""

from ...cbr.board.exchange import EXCHANGE_VALUES
from ...cbr.board.generation import add_noisy_moves, add_quiet_moves
from ...cbr.board.moves import NO_MOVE, is_noisy, is_possible, origin_of, special_of, target_of, victim_of
from ...cbr.board.squares import ALL, QUEEN, holds
from ...cbr.codes import TARGETS
from ...cbr.native import inline, kernel, table
from ...cbr.native.primitives import ITEMS_AT_ONCE, divide, greatest
from .history import capture_history, quiet_history
from .nodes import prefetch_move
from .plans import favour_plan
from .state import Frame, Worker
from .threats import checks_directly, gains_at_least, relief

HASH_MOVE, MAKE_NOISY, WINNING_NOISY, KILLER, MAKE_QUIET, QUIET, LOSING_NOISY = range(7)
_RELIEF = table("relief", [0, 0, 64, 64, 96, 144, 0])  # by kind


@inline
def start_picking(frame: Frame, hash_move: int, skip_quiets: bool) -> None:
    frame.stage, frame.hash_move, frame.skip_quiets = HASH_MOVE, hash_move, skip_quiets
    frame.targets = 0


@inline
def _bring_forward(worker: Worker, frame: Frame) -> None:
    """One step of a selection sort. A score carries its move's index in its low bits, so this is a plain maximum.

    The sort keeps one move ahead of the search, so that each hash entry is fetched while the move before is searched.
    """
    moves, first, best = frame.moves, frame.next_index, -1 << 31
    if first == moves.length:
        return
    for index in range(first, moves.length, ITEMS_AT_ONCE):
        best = max(best, greatest(moves.scores, index, moves.length))
    place = best & 511
    moves.moves[first], moves.moves[place] = moves.moves[place], moves.moves[first]
    moves.scores[place] = moves.scores[first] & ~511 | place
    prefetch_move(worker, frame, moves.moves[first])


@inline
def _take_best(worker: Worker, frame: Frame) -> int:
    move = frame.moves.moves[frame.next_index]
    frame.next_index += 1
    _bring_forward(worker, frame)
    return move


@inline
def _make_noisy(worker: Worker, frame: Frame) -> None:
    position, moves = frame.position, frame.moves
    moves.length = frame.next_index = frame.losing_count = 0
    add_noisy_moves(position, moves)
    for index in range(moves.length):
        move = moves.moves[index]
        prize = EXCHANGE_VALUES[victim_of(position, move)] + (800 if special_of(move) == QUEEN else 0)
        moves.scores[index] = (
            (worker.margins.order_victim * prize + (capture_history(worker, frame, move) >> 1)) << 9
        ) | index
    _bring_forward(worker, frame)


@inline
def _make_quiet(worker: Worker, frame: Frame) -> None:
    position, moves, threats, margins = frame.position, frame.moves, frame.threats, worker.margins
    add_quiet_moves(position, moves)
    for index in range(frame.next_index, moves.length):
        move = moves.moves[index]
        urgency = margins.order_relief * _RELIEF[position.board[origin_of(move)] & 7] * relief(position, threats, move)
        safe_check = checks_directly(position, threats, move) & holds(~threats.to[ALL], target_of(move))
        urgency += margins.order_check * safe_check
        moves.scores[index] = ((quiet_history(worker, frame, move) + urgency) << 9) | index
    if frame.tt.hints & TARGETS:
        favour_plan(frame)
    _bring_forward(worker, frame)


@kernel
def next_move(worker: Worker, frame: Frame) -> int:
    """The next move worth trying, not yet checked with `is_legal`, or NO_MOVE."""
    position, moves, hash_move = frame.position, frame.moves, frame.hash_move
    if frame.stage == HASH_MOVE:
        frame.stage = MAKE_NOISY
        if hash_move and (is_noisy(position, hash_move) or not frame.skip_quiets) and is_possible(position, hash_move):
            return hash_move
    if frame.stage == MAKE_NOISY:
        frame.stage = WINNING_NOISY
        _make_noisy(worker, frame)
    if frame.stage == WINNING_NOISY:
        while frame.next_index < moves.length:
            move = _take_best(worker, frame)
            if move == hash_move:
                continue
            # However bad its history, a move that wins material is not a losing one: quiescence would drop it.
            if gains_at_least(
                position, frame.threats, move, min(-divide(capture_history(worker, frame, move), 64) - 20, 1)
            ):
                return move
            moves.moves[frame.losing_count] = move
            frame.losing_count += 1
        frame.stage = KILLER
    if frame.stage == KILLER:
        frame.stage = MAKE_QUIET
        killer = frame.killer
        usable = killer != NO_MOVE and killer != hash_move and not frame.skip_quiets
        if usable and not is_noisy(position, killer) and is_possible(position, killer):
            return killer
    if frame.stage == MAKE_QUIET:
        frame.stage = QUIET
        if not frame.skip_quiets:
            _make_quiet(worker, frame)
    if frame.stage == QUIET:
        while frame.next_index < moves.length and not frame.skip_quiets:
            move = _take_best(worker, frame)
            if move != hash_move and move != frame.killer:
                return move
        frame.stage, frame.next_index = LOSING_NOISY, 0
    if frame.next_index < frame.losing_count:
        frame.next_index += 1
        return moves.moves[frame.next_index - 1]
    return NO_MOVE
