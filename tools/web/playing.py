"""A game against the engine."""

import functools
from dataclasses import replace

from ...casebase.formats.locations import shipped_names
from ...casebase.loading import load_base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine import MAX_ELO, MIN_ELO, levels
from ...engine.clock import Limits
from ...engine.searcher import Searcher
from ..authoring.lines import best_line
from ..reports.reasons import WHY_NODES, why_report
from .exploring import shown
from .requests import Answer, Request, fragment, then
from .state import State, state_of

OWN = "this base"
_SECONDS = 0.7
_shipped = functools.lru_cache(maxsize=2)(load_base)


def _searcher(request: Request) -> Searcher:
    """A request can name only a shipped base, and never a path or a program."""
    base, name = request.shared.base, request.state.opponent or OWN
    if name != OWN and name not in shipped_names():
        raise InputError("there is no such base")
    return Searcher(Evaluator(base if name == OWN else _shipped(name)), 8)


def play(request: Request) -> Answer:
    state = state_of(request.state.board) if request.text("here") else State()
    person, elo = (
        request.text("side") != "black",
        request.number("elo", MIN_ELO, MAX_ELO, 0) if request.text("elo") else 0,
    )
    state = replace(state, opponent=request.text("opponent") or OWN, elo=elo, person=person, flipped=not person)
    answer = shown(state)
    answer["html"]["advice"] = ""
    return answer


def reply(request: Request) -> Answer:
    state = request.state
    if request.shared.waiting_for:
        return {"html": {"status": fragment("words", [request.shared.waiting_for])}} | then("reply", 1000)
    if state.engine_to_move:
        state.push(levels.reply(state.board, _searcher(request), Limits(move_time=_SECONDS), state.elo or None))
    return shown(state)


def take_back(request: Request) -> Answer:
    state = request.state
    plies = 2 if state.board.turn == state.person else 1
    if len(state.path) < plies:
        raise InputError("there is no move of yours to take back")
    return shown(replace(state, path=state.path[:-plies], lines=[state.path[:-plies]]))


def hint(request: Request) -> Answer:
    line = best_line(_searcher(request), request.state.board, WHY_NODES)
    return {"html": {"advice": fragment("words", [f"Try {line.san}." if line.move else "The game is over."])}}


def why(request: Request) -> Answer:
    state = request.state
    if not state.opponent or not state.path or state.board.turn != state.person:
        raise InputError("the last move is not the engine's")
    return {
        "html": {
            "advice": fragment("words", why_report(_searcher(request), state.board, "", state.elo or None).summary)
        }
    }


def stop_playing(request: Request) -> Answer:
    return shown(replace(request.state, opponent="", answer=""))


ACTIONS = (play, reply, take_back, hint, why, stop_playing)
