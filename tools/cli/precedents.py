"""`precedents`."""

from pathlib import Path

import chess
import click

from ...casebase.games.archive.finding import Archive
from ..reports.precedents import precedents_report
from .common import archive_option, position_argument, publish, report_options


@click.command()
@position_argument
@archive_option
@click.option("--count", type=click.IntRange(1, 1000), default=3, help="How many games to show.")
@report_options
def precedents(board: chess.Board, archive: Path | None, count: int) -> None:
    """Find the games that reached positions most like POSITION, and the plans that were usual in them."""
    publish(precedents_report(Archive(archive), board, count))
