"""`review`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ...casebase.formats.text import encode
from ...casebase.games.archive.finding import Archive
from ...casebase.games.pgn import count_games, numbered_games, read_game
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.searcher import Searcher
from ...engine.tablebases import Tablebases
from ..coach.reviews import HASH_MEGABYTES, review_game, threads_for
from ..reports.pages import Outline, Report
from ..reports.reviews import annotated_pgn, review_report, unreviewed
from ..system.outputs import real_path, source_of
from ..system.processes import find_command
from ..system.progress import Meter
from ..training.teacher import Teacher, running_teacher
from .common import COUNT, PATH, archive_option, base_option, publish, ready_base, report_options, tables_option, warn
from .writing import OUTPUT, claim, claim_page, claimed_page

_MOST_COUNTED = 10_000


def _which(context: click.Context, parameter: click.Parameter, text: Any) -> int | None:
    return None if text.lower() == "all" else COUNT.convert(text, parameter, context)


def _joined(reports: list[Report]) -> Report:
    whole = Report("Reviewed games", [], {"games": [report.data for report in reports]})
    for report in reports:
        mistakes = [Outline(f"{move}  {words}") for move, _, words in report.tables[0].rows]
        whole.outlines.append(Outline(report.summary[0], [*map(Outline, report.summary[1:]), *mistakes]))
        whole.curves += [replace(curve, title=report.title) for curve in report.curves]
        whole.tables.append(replace(report.tables[1], title=f"{report.title}. {report.tables[1].title}"))
    return whole


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--game", "number", default="1", callback=_which, metavar="N", help="Which of the file's games, or `all`."
)
@base_option
@click.option("--nodes", type=COUNT, default=100_000, help="About how many positions to search for each move.")
@click.option("--jobs", type=click.IntRange(1, 1024), help="Threads to search with.  [default: one for each core]")
@click.option("--teacher", metavar="PROGRAM", help="A UCI engine to set the base against. By default, its own search.")
@click.option("--teacher-nodes", type=COUNT, default=20_000)
@tables_option("Grade the ending's moves against these tables.")
@click.option("--pgn", type=OUTPUT, help="Write the annotated game here.")
@archive_option
@report_options
def review(
    file: Path,
    number: int | None,
    base: str,
    nodes: int,
    jobs: int | None,
    teacher: str | None,
    teacher_nodes: int,
    tables: Tablebases | None,
    pgn: Path | None,
    archive: Path | None,
) -> None:
    """Go over a game in FILE: its mistakes, their reasons, and the endings that it reached."""
    numbered = {number: read_game(file, number)} if number else dict(numbered_games(file))
    games = list(numbered.values())
    source = pgn and source_of(file, map(unreviewed, games), with_notes=True)
    annotated = pgn and claim(pgn, str(real_path(file)), number, source=source)
    if claimed_page():
        claim_page(source_of(file, games, with_notes=False))
    total = count_games(file, _MOST_COUNTED + 1) if file.is_file() else 0
    if not any(game.board.move_stack for game in games):
        raise InputError(f"{file}: {f'game {number} has no' if number else 'no game has any'} moves")
    if pgn and not number and len(games) < total <= _MOST_COUNTED:
        warn(f"{pgn} will lack the games that cannot be read, so keep {file}")
    tutor = Teacher(find_command(teacher), f"nodes {teacher_nodes}") if teacher else None
    loaded, precedents, texts, reports = ready_base(base), Archive(archive), [], []
    with Meter() as meter, running_teacher(tutor) as running:
        advance = meter.stage("Positions", sum(len(game.board.move_stack) + 1 for game in games))
        evaluator, threads = Evaluator(loaded), max(threads_for(game.board, jobs) for game in games)
        searchers = [Searcher(evaluator.twin(), HASH_MEGABYTES) for _ in range(threads)]
        for place, game in numbered.items():
            steps = review_game(game.board, searchers, nodes, running, tables, advance)
            texts += [annotated_pgn(game, steps, loaded.name)] if annotated else []
            reports.append(report := review_report(game, steps, loaded.name, teacher or "its own search", precedents))
            if total > 1:
                of = f"more than {_MOST_COUNTED:,}" if total > _MOST_COUNTED else f"{total:,}"
                report.summary[0] = f"{report.title}, game {place:,} of {of}. {report.summary[0]}"
    try:
        if annotated:
            annotated.write(encode("".join(texts)))
    finally:
        publish(reports[0] if number else _joined(reports))
