"""`perft`."""

import time

import click

from ...cbr.board import convert
from ...cbr.board.legality import read_position
from .common import json_option, position_argument, print_json


@click.command()
@position_argument
@click.argument("depth", type=click.IntRange(0, 20))
@json_option
def perft(position: tuple[str, ...], chess960: bool, depth: int, as_json: bool) -> None:
    """Count the legal lines of DEPTH plies from POSITION, as a check on move generation."""
    board = read_position(" ".join(position), chess960)
    convert.perft(board, 0)  # loads the kernel before the timing starts
    start = time.perf_counter()
    nodes = convert.perft(board, depth)
    if as_json:
        print_json({"nodes": nodes, "depth": depth, "seconds": time.perf_counter() - start})
    else:
        print(nodes)
