"""`case suggest`."""

from dataclasses import replace
from typing import Any

import chess
import click

from ...casebase.editing.drafting import position_text
from ...casebase.formats.safe_text import for_shell
from ...casebase.loading import load_base
from ...casebase.ordinary import ordinary_samples
from ...cbr.board.legality import read_position
from ...cbr.index.induced_scopes import single_out
from ...cbr.index.measuring import holds_in
from ...cbr.scopes.grammar import formula_of, parse_test
from ..reports.explanations import scope_words, tests_for
from . import case_options
from .common import json_option, nearby_base_option, print_result, warn


@click.command()
@nearby_base_option
@case_options.position_options
@case_options.scope_options
@click.option("--unlike", multiple=True, metavar="POSITION", help="One that the scope should leave out; repeatable.")
@json_option
def suggest(base: str, unlike: tuple[str, ...], **flags: Any) -> None:
    """Propose a scope from example positions, and save nothing."""
    if not (boards := case_options.boards_from(flags)):
        raise click.UsageError("give --position, or --from-pgn with --after")
    controls, others = load_base(base).induction, [read_position(text) for text in unlike]
    case = case_options.example_case(boards, flags["side"] != "black", flags)
    if not case.when:
        case = replace(case, when=tuple(map(parse_test, single_out([case], ordinary_samples(), controls, others)[0])))
    for board in others:
        if holds_in(formula_of(case.tests), board, case.side):
            warn(f"no test of the pawns, kings or material leaves out {board.fen()}")
    words = ["precedent", "case", "add", "NAME", "--base", base, "--side", chess.COLOR_NAMES[case.side]]
    words += [word for board in boards for word in ("--position", position_text(board))]
    words += [word for test in tests_for(case, case.side) for word in ("--when", test)]
    data = {"when": [test.text for test in case.tests], "command": for_shell(*words)}
    print_result(data, f"Scope: {scope_words(case)}.", "", for_shell(*words))
