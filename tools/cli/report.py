"""`report`."""

import os
from pathlib import Path

import click

from ...casebase.formats.text import encode
from ...casebase.games.archive.finding import Archive
from ...cbr.evaluator import Evaluator
from ...engine.searcher import Searcher
from ..coach.player_games import games_of, go_over
from ..coach.puzzles import puzzles_from
from ..coach.recurring import own_mistakes
from ..reports.players import player_report, puzzles_pgn
from ..system.outputs import real_path, source_of
from ..system.parallel import Pool
from ..system.progress import Meter
from .common import COUNT, PATH, archive_option, base_option, publish, ready_base, report_options
from .writing import OUTPUT, claim, claim_page


@click.command()
@click.argument("file", type=PATH)
@click.option("--player", required=True, help="A name as the file has it, or enough of one.")
@click.option("--games", "most", type=COUNT, help="Go over only the first so many.")
@base_option
@click.option("--nodes", type=COUNT, default=30_000, help="About how many positions to search for each move.")
@click.option("--jobs", type=click.IntRange(1, 1024), help="Games to go over at once.  [default: one for each core]")
@click.option("--puzzles", type=OUTPUT, help="Write puzzles from the mistakes here, as PGN for a Lichess study.")
@archive_option
@report_options
def report(
    file: Path,
    player: str,
    most: int | None,
    base: str,
    nodes: int,
    jobs: int | None,
    puzzles: Path | None,
    archive: Path | None,
) -> None:
    """Go over a player's games in FILE, and find the mistakes that recur. Run it again to resume."""
    name, games = games_of([file], player, most)
    source = source_of(file, (game for game, _ in games), with_notes=False)
    study = puzzles and claim(puzzles, str(real_path(file)), name, most, source=source)
    claim_page(source)
    loaded = ready_base(base)
    precedents, pool = Archive(archive), Pool(min(jobs or os.cpu_count() or 1, len(games)))
    with Meter() as meter:
        played = go_over(games, base, nodes, pool, meter.stage("Games", len(games)))
    try:
        if study:
            found = puzzles_from(own_mistakes(played), Searcher(Evaluator(loaded), 8), nodes)
            study.write(encode(puzzles_pgn(name, found)))
    finally:
        publish(player_report(name, played, precedents))
