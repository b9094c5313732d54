"""`suite`."""

from pathlib import Path

import click

from ...casebase import DEFAULT_BASE
from ...cbr.errors import InputError
from ...engine.clock import Limits
from ..matches.engines import close_engines, require_working
from ..matches.players import Allowance, named_apart, parse_player
from ..matches.suites import attempt, read_suite
from ..reports.suites import suite_report
from ..system.parallel import Pool
from ..system.progress import Meter
from .common import PATH, limit_options, publish, ready_base, report_options
from .game_options import pool_options


@click.command()
@click.argument("file", type=PATH)
@click.option("--base", "who", multiple=True, default=[DEFAULT_BASE], help="A base or a UCI program; repeatable.")
@limit_options(Limits(nodes=100_000))
@pool_options
@report_options
def suite(file: Path, who: tuple[str, ...], limits: Limits, pool: Pool) -> None:
    """Solve the EPD problems in FILE (bm, am, dm, and STS points). With no limit, 100,000 nodes each."""
    problems, skipped = read_suite(file)
    allowance = Allowance(None, limits.move_time, limits.nodes, limits.depth)
    players = named_apart([parse_player(text, allowance, ready_base) for text in who])
    if any(player.allowance.clock for player in players):
        raise InputError("a suite has no clock; give movetime, nodes or depth instead of tc")
    require_working(players, any(problem.board.chess960 for problem in problems))
    tasks = ((n, problem, p, player) for n, problem in enumerate(problems) for p, player in enumerate(players))
    attempts = []
    with Meter() as meter, pool.run(attempt, tasks, close_engines) as results:
        advance = meter.stage("Problems", len(problems) * len(players))
        for result in results:
            attempts.append(result)
            advance(1)
    publish(suite_report(file.name, players, problems, attempts, skipped))
