"""`analyse`, `explain` and `perft`: commands about one position."""

import sys
import time
from typing import Any

import chess
import click

from ...cbr import explanation
from ...cbr.board import convert
from ...cbr.board.legality import read_position
from ...cbr.evaluator import Evaluator, Match, Retrieval
from ...engine.clock import Limits
from ...engine.results import Result, Variation
from ...engine.searcher import Searcher
from ..reports.explanations import describe_match, explanation_json, explanation_text
from .common import base_option, json_option, limit_options, print_json, ready_base, retrieval_option, together

position_argument = together(
    click.argument("position", nargs=-1, required=True),
    click.option("--chess960", is_flag=True, help="Read castling rights such as KQkq as Chess960's."),
)


def _for_white(board: chess.Board, variation: Variation) -> tuple[int, int | None]:
    sign = 1 if board.turn else -1
    return sign * variation.score, variation.mate and sign * variation.mate


def _line_text(board: chess.Board, variation: Variation) -> str:
    score, mate = _for_white(board, variation)
    return f"{f'{score / 100:+.2f}' if mate is None else f'#{mate}'}  {board.variation_san(variation.moves)}"


def _line_json(board: chess.Board, variation: Variation) -> dict[str, Any]:
    score, mate = _for_white(board, variation)
    return {"score": score, "mate": mate, "depth": variation.depth, "pv": [move.uci() for move in variation.moves]}


def _names(matches: list[Match]) -> list[str]:
    return list(dict.fromkeys(match.case.name for match in matches))


@click.command()
@position_argument
@base_option
@retrieval_option
@limit_options
@click.option("--lines", type=click.IntRange(1, 256), default=1, help="How many of the best moves to show.")
@click.option("--threads", type=click.IntRange(1, 256), default=1)
@json_option
def analyse(
    position: tuple[str, ...],
    chess960: bool,
    base: str,
    retrieval: Retrieval,
    depth: int | None,
    nodes: int | None,
    seconds: float | None,
    lines: int,
    threads: int,
    as_json: bool,
) -> None:
    """Search POSITION (a FEN, startpos, or moves) and name the cases used. With no limit, for two seconds."""
    board = read_position(" ".join(position), chess960)
    evaluator = Evaluator(ready_base(base), retrieval)

    def progress(result: Result) -> None:
        if result.seconds > 0.2 and not as_json:
            print(f"depth {result.best.depth}  {_line_text(board, result.best)}", file=sys.stderr)

    limits = Limits(depth, nodes, move_time=seconds or (None if depth or nodes else 2))
    result = Searcher(evaluator, 64, threads).search(board, limits, lines, progress)
    end = board.copy()
    for move in result.best.moves:
        end.push(move)
    here, there = evaluator.matches(board), evaluator.matches(end)
    if as_json:
        print_json(
            {"best_move": result.move and result.move.uci(), **_line_json(board, result.best)}
            | {"nodes": result.nodes, "seconds": result.seconds, "base": evaluator.base.name}
            | {"cases": _names(here), "leaf_cases": _names(there)}
            | {"lines": [_line_json(board, variation) for variation in result.variations]}
        )
        return
    if result.move:
        print(f"Best move: {board.san(result.move)} (depth {result.best.depth}, {result.nodes:,} nodes)")
        print("\n".join(_line_text(board, variation) for variation in result.variations))
    else:
        print("Checkmate: there is no legal move." if board.is_check() else "Stalemate: there is no legal move.")
    print(f"Base: {evaluator.base.name}, {evaluator.base.case_count} cases")
    for place, matches in (("here", here), ("at the end of the line", there)):
        print("\n".join(f"Case {place}: {describe_match(match)}" for match in matches) or f"No case applies {place}.")


@click.command()
@position_argument
@base_option
@retrieval_option
@json_option
def explain(position: tuple[str, ...], chess960: bool, base: str, retrieval: Retrieval, as_json: bool) -> None:
    """Show which cases govern POSITION, and what each component adds to its score."""
    board = read_position(" ".join(position), chess960)
    found = explanation.explain(Evaluator(ready_base(base), retrieval), board)
    if as_json:
        print_json({"fen": board.fen(), **explanation_json(found)})
    else:
        print(f"{board}\n\n{board.fen()}\n\n{explanation_text(found)}")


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
