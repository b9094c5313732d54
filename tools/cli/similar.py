"""`similar`."""

import chess
import click

from ...casebase.loading import load_base
from ...cbr.explain.neighbours import nearest_cases
from ..reports.bases import neighbours_report
from .common import base_option, json_option, position_argument, publish


@click.command()
@position_argument
@base_option
@click.option("--count", type=click.IntRange(1, 1000), default=5, help="How many cases to show.")
@json_option
def similar(board: chess.Board, base: str, count: int) -> None:
    """Find the cases nearest to POSITION by comparing it with every one, and say what makes each near."""
    loaded = load_base(base)
    publish(neighbours_report(loaded, nearest_cases(loaded, board, count)))
