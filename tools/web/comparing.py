"""Quick games between the base and another."""

from ...casebase.formats.locations import HANDCRAFTED
from ...casebase.loading import load_base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ..matches.events import Event
from ..matches.games import play_game
from ..matches.in_process import QUICK_RULES, InProcess
from ..matches.openings import generated
from ..matches.players import Allowance, Player, named_apart
from ..matches.tally import Tally
from ..reports.matches import elo_curve, verdict
from ..reports.pages import Report, body_html
from . import jobs
from .requests import Answer, Request
from .running import Job, JobSearcher

_LONGEST_MOVE = 1000  # milliseconds, so that the games can be stopped promptly


def compare(request: Request) -> Answer:
    own, parent = request.shared.evaluator(), request.shared.layer.parent
    with request.field("rival") as choice:
        if choice == "parent" and not parent:
            raise InputError("this base extends no other")
        evaluators = own, Evaluator(load_base(parent.folder if parent and choice == "parent" else HANDCRAFTED))
    allowance = Allowance(move_time=request.number("milliseconds", 5, _LONGEST_MOVE, 20) / 1000)
    players = named_apart([Player(each.base.name, (), allowance) for each in evaluators])
    event = Event(players, [(0, 1)], request.number("count", 2, 100_000, 200) // 2, QUICK_RULES, None)

    def work(job: Job) -> None:
        tally, job.total = Tally(players[0].name, players[1].name), event.game_count
        engines = {player: InProcess(JobSearcher(job, each)) for player, each in zip(players, evaluators, strict=True)}
        for fixture in event.fixtures(generated(1)):
            tally.add(play_game(fixture, lambda player: engines[player].new_game()))
            if tally.games:
                so_far = Report("", [verdict(tally)], {}, curves=[elo_curve(tally, "Elo")])
                job.found = {"html": {"compare-result": body_html(so_far)}}
            job.advance(1)

    return jobs.start(request, "compare", Job(), work)


ACTIONS = (compare,)
