"""`review`."""

import contextlib
from pathlib import Path

import click

from ...casebase.formats.files import write_text
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.searcher import Searcher
from ..formats.pgn import read_game
from ..processes import find_command
from ..progress import Meter
from ..reports.reviews import annotated_pgn, review_report
from ..reviewing import review_game
from ..tablebases import Tablebases
from ..training.teacher import Teacher, TeacherProcess
from .common import COUNT, PATH, base_option, publish, ready_base, report_options, require_writable


@click.command()
@click.argument("file", type=PATH)
@click.option("--game", "number", type=COUNT, default=1, help="Which of the file's games.")
@base_option
@click.option("--nodes", type=COUNT, default=100_000, help="Positions to search for each move.")
@click.option("--teacher", metavar="PROGRAM", help="A UCI engine to set the base against. By default, its own search.")
@click.option("--teacher-nodes", type=COUNT, default=20_000)
@click.option("--syzygy", metavar="FOLDER", help="Grade the ending's moves against these tables.")
@click.option("--pgn", type=PATH, help="Write the annotated game here.")
@report_options
def review(
    file: Path,
    number: int,
    base: str,
    nodes: int,
    teacher: str | None,
    teacher_nodes: int,
    syzygy: str | None,
    pgn: Path | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Go over a game in FILE: its scores, its mistakes, and the case in force at each move."""
    paths = [path.resolve() for path in (file, pgn, html) if path]
    if len(set(paths)) < len(paths):
        raise InputError("the game, --pgn and --html must be different files")
    require_writable(pgn)
    require_writable(html)
    game, tables = read_game(file, number), Tablebases(syzygy) if syzygy else None
    if not game.board.move_stack:
        raise InputError(f"{file}: game {number} has no moves")
    tutor = Teacher(find_command(teacher), f"nodes {teacher_nodes}") if teacher else None
    loaded = ready_base(base)
    with Meter() as meter, TeacherProcess(tutor) if tutor else contextlib.nullcontext() as running:
        advance = meter.stage("Positions", len(game.board.move_stack) + 1)
        steps = review_game(game.board, Searcher(Evaluator(loaded), 4), nodes, running, tables, advance)
    if pgn:
        write_text(pgn, annotated_pgn(game, steps, loaded.name))
    publish(review_report(game, steps, loaded.name, teacher or "its own search"), html, as_json)
