"""Solving puzzles."""

import chess

from ...cbr.errors import InputError
from .documents import opened
from .practice import Exercise, Practice
from .requests import Answer, Request, fragment, joined
from .views import exercise_of, shown


def puzzles(request: Request) -> Answer:
    practice = Practice(request.shared.library)
    later = sorted(each.due for each in practice.all().values() if each.due and not each.is_learned)
    due = practice.due()
    return {"html": {"puzzles": fragment("puzzles", len(due), later[sum(bool(each.due) for each in due) :])}}


def next_puzzle(request: Request) -> Answer:
    due, state = Practice(request.shared.library).due(), request.state
    if not due:
        raise InputError("there are no more puzzles today")
    keys = [f"puzzle:{each.key}" for each in due]
    place = (keys.index(state.game) + 1) % len(keys) if state.game in keys else 0
    state.game, state.path, state.flipped = keys[place], [], not due[place].side
    return joined(shown(request), puzzles(request))


def _finished(request: Request, exercise: Exercise, verdict: str) -> Answer:
    board = opened(request).board
    answer = board.root().variation_san(board.move_stack)
    told = f"{verdict} {answer}. In the game ({exercise.source}), {exercise.played} was played. {exercise.reason}"
    return joined(shown(request, told), puzzles(request))


def attempt(request: Request, exercise: Exercise, move: chess.Move) -> Answer:
    state, practice, board = request.state, Practice(request.shared.library), opened(request).board
    san, ply = board.san(move), len(state.path)
    if move.uci() not in exercise.answers(ply) and not san.endswith("#"):
        practice.note(exercise.key, False)
        return joined(
            shown(request, f"{san} is not it. Try again; this one will come back tomorrow."), puzzles(request)
        )
    state.path = [*state.path, move.uci()]
    if not exercise.is_solved_by(state.path):
        state.path.append(exercise.moves[ply + 1])
        return shown(request, f"{san} is right. Keep going.")
    practice.note(exercise.key, True)
    return _finished(request, exercise, "Right:")


def give_up(request: Request) -> Answer:
    if not (exercise := exercise_of(request)):
        raise InputError("no puzzle is being solved")
    Practice(request.shared.library).note(exercise.key, False)
    request.state.path = list(exercise.moves)
    return _finished(request, exercise, "The answer is")


ACTIONS = (puzzles, next_puzzle, give_up)
