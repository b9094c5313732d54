"""`analyse`, `explain`, `similar` and `perft`: commands about one position."""

import sys
import time
from pathlib import Path
from typing import Any

import chess
import click

from ...casebase.loading import load_base
from ...casebase.locations import HANDCRAFTED
from ...casebase.ordinary import ordinary_samples
from ...cbr.authoring import explanation
from ...cbr.authoring.learned_cases import find_case
from ...cbr.authoring.neighbours import nearest_cases
from ...cbr.board import convert
from ...cbr.board.legality import read_move, read_position
from ...cbr.cases import Case
from ...cbr.evaluator import Evaluator, Retrieval
from ...engine.clock import Limits
from ...engine.results import Result, Variation
from ...engine.searcher import Searcher
from ..authoring.lines import best_line
from ..reports.bases import neighbours_report
from ..reports.explanations import describe_cases
from ..reports.reasons import add_verdict_on, explanation_report, versus_report
from .common import (
    COUNT,
    base_option,
    json_option,
    limit_options,
    print_json,
    publish,
    ready_base,
    report_options,
    require_writable,
    retrieval_option,
    together,
)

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
    here, there = (explanation.explain(evaluator, each, board.turn) for each in (board, end))
    if as_json:
        print_json(
            {"best_move": result.move and result.move.uci(), **_line_json(board, result.best)}
            | {"nodes": result.nodes, "seconds": result.seconds, "base": evaluator.base.name}
            | {"cases": here.cases, "leaf_cases": there.cases}
            | {"lines": [_line_json(board, variation) for variation in result.variations]}
        )
        return
    if result.move:
        print(f"Best move: {board.san(result.move)} (depth {result.best.depth}, {result.nodes:,} nodes)")
        print("\n".join(_line_text(board, variation) for variation in result.variations))
    else:
        print("Checkmate: there is no legal move." if board.is_check() else "Stalemate: there is no legal move.")
    print(f"Base: {evaluator.base.name}, {evaluator.base.case_count} cases")
    for place, found in (("here", here), ("at the end of the line", there)):
        print("\n".join(f"Case {place}: {case}" for case in describe_cases(found)) or f"No case applies {place}.")


@click.command()
@position_argument
@base_option
@retrieval_option
@click.option("--move", help="With --versus: search two moves, and compare the ends of their lines.")
@click.option("--versus", metavar="MOVE", help="The other move. Alone, it is set against the base's own choice.")
@click.option("--nodes", type=COUNT, default=200_000, help="Positions to search for each of the two moves.")
@click.option("--case", "case_name", metavar="NAME", help="Say why this case was not retrieved.")
@report_options
def explain(
    position: tuple[str, ...],
    chess960: bool,
    base: str,
    retrieval: Retrieval,
    move: str | None,
    versus: str | None,
    nodes: int,
    case_name: str | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Show which cases govern POSITION, and what each component adds to its score."""
    require_writable(html)
    board = read_position(" ".join(position), chess960)
    moves = [read_move(board, text) if text else None for text in (move, versus)]
    evaluator = Evaluator(ready_base(base, search=any(moves)), retrieval)
    if any(moves):
        searcher = Searcher(evaluator)
        report = versus_report(evaluator, *(best_line(searcher, board, nodes, first) for first in moves))
    else:
        report = explanation_report(evaluator, Evaluator(load_base(HANDCRAFTED)), board)
    if case_name:
        case = find_case(evaluator.base, case_name)
        add_verdict_on(report, evaluator, board, case if isinstance(case, Case) else case.as_case())
    publish(report, html, as_json)


@click.command()
@position_argument
@base_option
@click.option("--count", type=click.IntRange(1, 1000), default=5, help="How many cases to show.")
@json_option
def similar(position: tuple[str, ...], chess960: bool, base: str, count: int, as_json: bool) -> None:
    """Find the cases nearest to POSITION by comparing it with every one, and say what makes each near."""
    board = read_position(" ".join(position), chess960)
    loaded = ready_base(base, search=False)
    publish(neighbours_report(loaded, nearest_cases(loaded, board, count, ordinary_samples())), None, as_json)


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
