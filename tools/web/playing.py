"""Playing against the engine."""

import functools
from datetime import date

import chess

from ...casebase.formats.locations import SHIPPED, shipped_names
from ...casebase.games.trees import tree_along
from ...casebase.loading import load_base
from ...cbr.board.legality import read_move
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.explain.words.material import colour_name
from ...engine import MAX_ELO, MIN_ELO, levels
from ...engine.clock import Limits
from ...engine.lines import best_line
from ...engine.searcher import Searcher
from ..reports.reasons import WHY_NODES, why_report
from . import contests
from .contests import OWN, Contest
from .documents import changing, opened, start_game
from .requests import Answer, Request, fragment, joined, then, words
from .views import OPENS, shown

_SECONDS, _WAIT = 0.7, 1000
_shipped = functools.lru_cache(maxsize=2)(lambda name: Evaluator(load_base(SHIPPED / name)))


def _searcher(request: Request, contest: Contest | None) -> Searcher:
    """A game can name only a shipped base, and never a path or a program."""
    own, name = request.shared.evaluator(), contest.opponent if contest else OWN
    if name != OWN and name not in shipped_names():
        raise InputError(f"there is no base {name[:50]!r} to play against")
    return Searcher(own if name == OWN else _shipped(name).twin(), 8)


def play(request: Request) -> Answer:
    """It is always a new game, so the one that was open stays as it is."""
    board = opened(request).board if request.text("here") else None
    elo = request.number("elo", MIN_ELO, MAX_ELO, 0) if request.text("elo") else 0
    contest = Contest(request.text("opponent") or OWN, elo, request.text("side") != "black")
    if board and (over := contests.ending(board)):
        raise InputError(f"the game is over here: {over[1]}")
    engine = f"Precedent {request.shared.layer.name if contest.opponent == OWN else contest.opponent}"
    names = ("You", f"{engine} ({elo})" if elo else engine)[:: 1 if contest.person else -1]
    tags = {"Event": "Casual game", "Date": f"{date.today():%Y.%m.%d}", "White": names[0], "Black": names[1]}
    start_game(request, tree_along(board or chess.Board(), tags | contest.tags))
    request.state.flipped = not contest.person
    return joined(shown(request), then("games"), OPENS)


def think(request: Request) -> Answer:
    """The search is apart from `reply`, which changes the game, so that the page need not wait for it."""
    if request.shared.waiting_for:
        return joined(words(status=request.shared.waiting_for), then("think", _WAIT))
    document = opened(request)
    contest, board = contests.going_on(document.tree), document.board
    if not (contest and document.is_engines_turn):
        return {}
    move = levels.reply(board, _searcher(request, contest), Limits(move_time=_SECONDS), contest.elo or None)
    return then("reply", move=move.uci(), fen=board.fen())


def reply(request: Request) -> Answer:
    """If another tab has had the engine's answer first, that stands."""
    with changing(request, "the engine's move", is_sequel=True) as document:
        if contests.going_on(document.tree) and document.board.fen() == request.text("fen"):
            if document.is_at_end:
                document.push(read_move(document.board, request.text("move")))
                contests.mark_as_engines(document.node)
                contests.conclude(document.tree)
            elif document.node.children:
                document.nodes.append(document.node.children[0])
    return shown(request)


def take_back(request: Request) -> Answer:
    with changing(request, "taking a move back") as document:
        contest, line = Contest.of(document.tree), list(document.tree.root.main_line())
        plies = len(line) - (2 if contest and document.tree.main_board.turn == contest.person else 1)
        if not contest or plies < 0:
            raise InputError("there is no move of yours to take back")
        document.nodes = line[:plies]
        if len(document.node.children) > 1 or line[-1].children:
            raise InputError("a side line begins there; delete it first")
        document.node.children.clear()
        document.tree.tags["Result"] = "*"
        document.tree.tags.pop("Termination", None)
    return shown(request)


def _ended(request: Request, resigns: bool) -> Answer:
    with changing(request, "ending the game") as document:
        if not (contest := contests.going_on(document.tree)):
            raise InputError("no game is being played")
        result = "*" if not resigns else "0-1" if contest.person else "1-0"
        cause = f"{colour_name(not contest.person)} wins by resignation" if resigns else contests.UNFINISHED
        document.tree.tags |= {"Result": result, "Termination": cause}
        document.nodes = list(document.tree.root.main_line())
    return joined(shown(request), then("games"))


def resign(request: Request) -> Answer:
    return _ended(request, True)


def stop_playing(request: Request) -> Answer:
    return _ended(request, False)


def hint(request: Request) -> Answer:
    line = best_line(_searcher(request, None), opened(request).board, WHY_NODES)
    return words(advice=f"Try {line.san}." if line.move else "The game is over.")


def why(request: Request) -> Answer:
    document = opened(request)
    if not ((contest := Contest.of(document.tree)) and contests.is_engines(document.node)):
        raise InputError("the engine did not play the move shown; choose one of its moves")
    report = why_report(_searcher(request, contest), document.board, "", contest.elo or None, pawns=True)
    return {"html": {"advice": fragment("words", report.summary)}}


ACTIONS = (play, think, reply, take_back, resign, stop_playing, hint, why)
