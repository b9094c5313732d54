"""Reviews, players' reports and comparisons: work that the page starts, asks after, and can stop."""

import os
import time
from collections.abc import Callable

from ...casebase.formats.locations import HANDCRAFTED
from ...casebase.loading import load_base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.learning.losses import expected_score
from ...engine.searcher import Searcher
from ..matches.events import Event
from ..matches.games import Rules, play_game
from ..matches.in_process import InProcess
from ..matches.openings import generated
from ..matches.players import Allowance, Player, named_apart
from ..matches.tally import Tally
from ..parallel import Pool
from ..reports.matches import elo_curve, verdict
from ..reports.pages import Report, to_html
from ..reports.players import player_report
from ..reports.reviews import verdict as move_verdict
from ..reviewing.games import review_game
from ..reviewing.players import games_of, go_over
from .requests import Answer, Request, fragment, then
from .shared import Job
from .state import State, as_file

_REVIEW_NODES = 30_000
_MOST_GAMES = 200  # of a player's
_MOST_PUZZLES = 20
_PANELS = ("review", "report", "compare")


def _started(request: Request, panel: str, work: Callable[[Job], None]) -> Answer:
    return then("job", key=request.shared.begin(work), panel=panel)


def job(request: Request) -> Answer:
    key, panel = request.text("key"), request.text("panel")
    if key not in request.shared.jobs or panel not in _PANELS:
        raise InputError("that work is no longer here; start it again")
    found = request.shared.jobs[key]
    found.asked_at, running = time.monotonic(), found.running
    if request.text("stop"):
        found.stop()
        return {}
    html = {f"{panel}-progress": fragment("progress", found, key, panel, running), f"{panel}-result": found.html}
    return {"html": html} | (then("job", 400, key=key, panel=panel) if running else {})


def review(request: Request) -> Answer:
    state, base = request.state, request.shared.base
    if not state.lines:
        raise InputError("there are no moves to review; paste a game below the board")
    game = State(state.fen, path=state.lines[0]).board
    text = f'[FEN "{state.fen}"]\n{game.root().variation_san(game.move_stack)}'

    def work(own: Job) -> None:
        own.total = len(game.move_stack) + 1
        steps = review_game(game, Searcher(Evaluator(base), 4), _REVIEW_NODES, None, None, own.advance)
        rows = [(s.text, round(100 * float(expected_score(s.after.score)), 1), s.fault, move_verdict(s)) for s in steps]
        own.html = fragment("review", rows, text)

    return _started(request, "review", work)


def report(request: Request) -> Answer:
    shared = request.shared
    with request.field("player") as player, as_file(request.text("games")) as path:
        name, games = games_of(path, player, _MOST_GAMES)
    pool = Pool(min(os.cpu_count() or 1, len(games)) if shared.base else 1)

    def work(own: Job) -> None:
        own.total = len(games)
        found = player_report(name, go_over(games, shared.name, _REVIEW_NODES, pool, own.advance), shared.archive)
        own.html = fragment("puzzles", found.data["mistakes"][:_MOST_PUZZLES]) + to_html(found, "report_body.html")

    return _started(request, "report", work)


def compare(request: Request) -> Answer:
    base, parent = request.shared.base, request.shared.layer.parent
    with request.field("rival") as choice:
        if choice == "parent" and not parent:
            raise InputError("this base extends no other")
        rival = load_base(parent.folder if parent and choice == "parent" else HANDCRAFTED)
    allowance = Allowance(move_time=request.number("milliseconds", 5, 5000, 20) / 1000)
    players = named_apart([Player(each.name, (), allowance) for each in (base, rival)])
    event = Event(players, [(0, 1)], request.number("count", 2, 100_000, 200) // 2, Rules(400, 15), None)

    def work(own: Job) -> None:
        tally, own.total = Tally(players[0].name, players[1].name), event.game_count
        engines = {player: InProcess(Evaluator(each)) for player, each in zip(players, (base, rival), strict=True)}
        for fixture in event.fixtures(generated(1)):
            tally.add(play_game(fixture, lambda player: engines[player].new_game()))
            if tally.games:
                own.html = to_html(
                    Report("", [verdict(tally)], {}, curves=[elo_curve(tally, "Elo")]), "report_body.html"
                )
            own.advance(1)

    return _started(request, "compare", work)


ACTIONS = (job, review, report, compare)
