"""`explain`."""

from pathlib import Path

import chess
import click

from ...casebase.formats.locations import HANDCRAFTED
from ...casebase.games.archive.finding import Archive
from ...casebase.loading import load_base
from ...cbr.board.legality import read_move
from ...cbr.evaluator import Evaluator, Retrieval
from ...cbr.explain.learned_cases import named_or_titled
from ...engine.lines import best_line, lengthened
from ...engine.table_searcher import TableSearcher
from ...engine.tablebases import Tablebases
from ..coach.routes import Adviser
from ..reports.reasons import add_verdict_on, explanation_report, versus_report
from .common import (
    COUNT,
    archive_option,
    base_option,
    full_option,
    position_argument,
    publish,
    ready_base,
    report_options,
    retrieval_option,
    tables_option,
)


@click.command()
@position_argument
@base_option
@retrieval_option
@click.option("--move", help="With --versus: search two moves, and compare the ends of their lines.")
@click.option("--versus", metavar="MOVE", help="The other move. Alone, it is set against the base's own choice.")
@click.option("--nodes", type=COUNT, default=200_000, help="Positions to search, for each line.")
@click.option("--case", "case_name", metavar="NAME", help="Say why this case was not retrieved.")
@archive_option
@tables_option()
@full_option
@report_options
def explain(
    board: chess.Board,
    base: str,
    retrieval: Retrieval,
    move: str | None,
    versus: str | None,
    nodes: int,
    case_name: str | None,
    archive: Path | None,
    tables: Tablebases | None,
    full: bool,
) -> None:
    """Say why POSITION has its score: in a few sentences, and then by its cases and components."""
    moves = [read_move(board, text) if text else None for text in (move, versus)]
    evaluator = Evaluator(ready_base(base), retrieval)
    searcher = TableSearcher(evaluator, tables)
    if any(moves):
        one, other = (lengthened(searcher, best_line(searcher, board, nodes, move), nodes // 10 + 1) for move in moves)
        report = versus_report(evaluator, one, other, full)
    else:
        baseline, line = Evaluator(load_base(HANDCRAFTED)), best_line(searcher, board, nodes)
        report = explanation_report(Adviser(evaluator, line, nodes), baseline, Archive(archive), full)
    if case_name:
        add_verdict_on(report, evaluator, board, next(named_or_titled(evaluator.base, case_name)))
    publish(report)
