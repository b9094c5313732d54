"""`precedents`."""

from pathlib import Path

import click

from ...casebase.games.archive.finding import Archive
from ...cbr.board.legality import read_position
from ..reports.precedents import precedents_report
from .common import archive_option, position_argument, publish, report_options


@click.command()
@position_argument
@archive_option
@click.option("--count", type=click.IntRange(1, 1000), default=3, help="How many games to show.")
@report_options
def precedents(
    position: tuple[str, ...], chess960: bool, archive: Path | None, count: int, html: Path | None, as_json: bool
) -> None:
    """Find the games that reached positions most like POSITION, and the plans that were usual in them."""
    board = read_position(" ".join(position), chess960)
    publish(precedents_report(Archive(archive), board, count), html, as_json)
