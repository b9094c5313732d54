"""Solving puzzles."""

import chess

from ...cbr.errors import InputError
from .documents import opened
from .practice import Exercise
from .requests import Answer, Request, fragment, joined
from .state import State
from .views import OPENS, exercise_of, puzzle_key, shown


def puzzles(request: Request) -> Answer:
    practice = request.shared.practice
    later = sorted(each.due for each in practice.all().values() if each.due and not each.is_learned)
    due = practice.due()
    return {"html": {"puzzles": fragment("puzzles", len(due), later[sum(bool(each.due) for each in due) :])}}


def next_puzzle(request: Request) -> Answer:
    due = request.shared.practice.due()
    if not due:
        raise InputError("there are no more puzzles today")
    keys, last = [each.key for each in due], puzzle_key(request.state)
    exercise = due[(keys.index(last) + 1) % len(keys) if last in keys else 0]
    request.state.become(State(f"puzzle:{exercise.key}", flipped=not exercise.side))
    return joined(shown(request), puzzles(request), OPENS)


def _finished(request: Request, exercise: Exercise, verdict: str) -> Answer:
    """The solution becomes a game that can be stepped through."""
    board = opened(request).board
    request.state.game = f"solved:{exercise.key} {' '.join(request.state.path)}"
    told = f"{verdict} {board.root().variation_san(board.move_stack)}. {exercise.return_words}"
    return joined(shown(request, told), puzzles(request))


def attempt(request: Request, exercise: Exercise, move: chess.Move) -> Answer:
    state, practice, board = request.state, request.shared.practice, opened(request).board
    san, ply = board.san(move), len(state.path)
    if move.uci() not in exercise.answers(ply) and not san.endswith("#"):
        missed = practice.note(exercise.key, False)
        return joined(shown(request, f"{san} is not it. Try again. {missed.return_words}"), puzzles(request))
    state.path = [*state.path, move.uci()]
    if not exercise.is_solved_by(state.path):
        state.path.append(exercise.moves[ply + 1])
        return shown(request, f"{san} is right. Keep going.")
    return _finished(request, practice.note(exercise.key, True), "Right:")


def give_up(request: Request) -> Answer:
    if not (exercise := exercise_of(request)):
        raise InputError("no puzzle is being solved")
    request.state.path = list(exercise.moves)
    return _finished(request, request.shared.practice.note(exercise.key, False), "The answer is")


ACTIONS = (puzzles, next_puzzle, give_up)
