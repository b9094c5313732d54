"""`analyse`."""

from pathlib import Path
from typing import Any

import chess
import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from ...casebase.formats.safe_text import harmless
from ...casebase.games.archive.finding import Archive
from ...cbr.evaluator import Evaluator, Retrieval
from ...cbr.explain import explanation
from ...engine.clock import Limits
from ...engine.lines import Line
from ...engine.results import Result, Variation
from ...engine.table_searcher import TableSearcher
from ...engine.tablebases import Tablebases
from ..coach.routes import Adviser
from ..coach.sentences import in_pawns
from ..reports.explanations import describe_cases, describe_match
from ..reports.reasons import account, coaching
from .common import (
    archive_option,
    base_option,
    full_option,
    json_option,
    limit_options,
    position_argument,
    print_json,
    ready_base,
    retrieval_option,
    tables_option,
)
from .writing import has_flag


def _line_text(board: chess.Board, variation: Variation) -> str:
    return f"{in_pawns(Line(board, variation).for_white)}  {board.variation_san(variation.moves)}"


def _line_json(board: chess.Board, variation: Variation) -> dict[str, Any]:
    sign = 1 if board.turn else -1
    score, mate = sign * variation.score, variation.mate and sign * variation.mate
    return {"score": score, "mate": mate, "depth": variation.depth, "pv": [move.uci() for move in variation.moves]}


@click.command()
@position_argument
@base_option
@retrieval_option
@limit_options(Limits(move_time=2))
@click.option("--lines", type=click.IntRange(1, 256), default=1, help="How many of the best moves to show.")
@click.option("--threads", type=click.IntRange(1, 256), default=1)
@archive_option
@tables_option()
@full_option
@json_option
def analyse(
    board: chess.Board,
    base: str,
    retrieval: Retrieval,
    limits: Limits,
    lines: int,
    threads: int,
    archive: Path | None,
    tables: Tablebases | None,
    full: bool,
) -> None:
    """Search POSITION (a FEN, startpos, or moves) and say why it has its score. With no limit, for two seconds."""
    evaluator, games = Evaluator(ready_base(base), retrieval), Archive(archive)
    status = Live(console=Console(stderr=True), transient=True)  # one line, which the answer replaces

    def progress(result: Result) -> None:
        status.update(Text(f"depth {result.best.depth}  {_line_text(board, result.best)}", no_wrap=True))

    with status:
        result = TableSearcher(evaluator, tables, 64, threads).search(board, limits, lines, progress)
    line = Line(board, result.best, result.choice)
    words, more = account(*coaching(Adviser(evaluator, line, result.nodes), games), line)
    here, there = (explanation.explain(evaluator, each, board.turn) for each in (board, line.end))
    if has_flag("json"):
        print_json(
            {"best_move": result.move and result.move.uci(), **_line_json(board, result.best)}
            | {"nodes": result.nodes, "seconds": result.seconds, "base": evaluator.base.name}
            | {"cases": here.cases, "leaf_cases": there.cases}
            | {"lines": [_line_json(board, variation) for variation in result.variations]}
            | more
        )
        return
    if result.move:
        print(f"Best move: {board.san(result.move)} (depth {result.best.depth}, {result.nodes:,} nodes)")
        print("\n".join(_line_text(board, variation) for variation in result.variations))
    else:
        print("Checkmate: there is no legal move." if board.is_check() else "Stalemate: there is no legal move.")
    print("", *map(harmless, words), sep="\n")
    if not full:
        for match in [each for each in here.matches if not each.case.ending][-3:]:
            print(f"Case here: {describe_match(match)}")
        return
    print(f"Base: {evaluator.base.name}, {evaluator.base.case_count} cases")
    for place, found in (("here", here), ("at the end of the line", there)):
        print("\n".join(f"Case {place}: {case}" for case in describe_cases(found)) or f"No case applies {place}.")
