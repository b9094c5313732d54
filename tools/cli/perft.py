"""`perft`."""

import time

import chess
import click

from ...cbr.board import convert
from .common import json_option, position_argument, print_result


@click.command()
@position_argument
@click.argument("depth", type=click.IntRange(0, 20))
@json_option
def perft(board: chess.Board, depth: int) -> None:
    """Count the legal lines of DEPTH plies from POSITION, as a check on move generation."""
    convert.perft(board, 0)  # loads the kernel before the timing starts
    start = time.perf_counter()
    nodes = convert.perft(board, depth)
    print_result({"nodes": nodes, "depth": depth, "seconds": time.perf_counter() - start}, str(nodes))
