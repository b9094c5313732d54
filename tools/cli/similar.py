"""`similar`."""

import click

from ...cbr.board.legality import read_position
from ...cbr.explain.neighbours import nearest_cases
from ..reports.bases import neighbours_report
from .common import base_option, json_option, position_argument, publish, ready_base


@click.command()
@position_argument
@base_option
@click.option("--count", type=click.IntRange(1, 1000), default=5, help="How many cases to show.")
@json_option
def similar(position: tuple[str, ...], chess960: bool, base: str, count: int, as_json: bool) -> None:
    """Find the cases nearest to POSITION by comparing it with every one, and say what makes each near."""
    board = read_position(" ".join(position), chess960)
    loaded = ready_base(base, search=False)
    publish(neighbours_report(loaded, nearest_cases(loaded, board, count)), None, as_json)
