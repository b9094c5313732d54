"""`case suggest`."""

import shlex
from typing import Any

import chess
import click

from ...casebase.editing.drafting import position_text
from ...cbr.board.legality import read_move, read_position
from ...cbr.errors import InputError
from ...cbr.index.induction import failed_tests
from ...cbr.model.cases import Case
from ...cbr.model.scopes import parse_test
from ...cbr.model.turning import squares_for
from ..authoring.expectations import DEFAULT_NODES
from ..reports.explanations import scope_words, tests_for
from . import case_options
from .common import COUNT, json_option, nearby_base_option, print_json, ready_base, warn


@click.command()
@nearby_base_option
@case_options.position_options
@case_options.side_option
@case_options.when_option
@case_options.squares_option
@click.option("--unlike", multiple=True, metavar="POSITION", help="One that the scope should leave out; repeatable.")
@click.option("--better", metavar="MOVE", help="Propose weights by which this move is the better one.")
@click.option("--than", "--worse", "worse", metavar="MOVE", help="The worse move. By default, the base's own choice.")
@click.option("--level", is_flag=True, help="Propose weights by which the first position is level.")
@click.option("--score", type=click.IntRange(-2000, 2000), help="Or by which it has this score for White.")
@click.option("--nodes", type=COUNT, default=DEFAULT_NODES, help="Positions to search for each line.")
@json_option
def suggest(
    base: str,
    side: str | None,
    when: tuple[str, ...],
    squares: str | None,
    unlike: tuple[str, ...],
    better: str | None,
    worse: str | None,
    level: bool,
    score: int | None,
    nodes: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Propose a `when` from example positions, and the smallest change of weights from a judgement of the first."""
    from ..authoring import suggestions

    boards, others, score = (
        case_options.boards_from(flags),
        [read_position(text) for text in unlike],
        0 if level else score,
    )
    if not boards:
        raise click.UsageError("give --position, or --pgn with --move")
    if (worse and not better) or (better and score is not None):
        raise click.UsageError("give --better, with or without --than, or else --level or --score")
    moves = [read_move(boards[0], text) if text else None for text in (better, worse)]
    if better and moves[0] == moves[1]:
        raise InputError("--better and --than are the same move")
    loaded = ready_base(base, search=bool(better) or score is not None)
    scope = tuple(parse_test(squares_for(side != "black" or squares == "white", text)) for text in when)
    case = Case(
        "the examples",
        tuple(boards),
        side != "black",
        scope or None,
        source="--position",
        board_squares=side == "black" and squares != "white",
    )
    goal = suggestions.Goal(moves[0], moves[1], score or 0) if better or score is not None else None
    case, found = suggestions.propose(loaded, case, goal, [nodes], others)
    for board, failed in zip(others, failed_tests([case] * len(others), [(b, case.side) for b in others]), strict=True):
        if not failed[0]:
            warn(f"no test of the pawns, kings or material leaves out {board.fen()}")
    settings = found.settings if found else {}
    tests = [test.text for test in case.when or ()]
    words = ["precedent", "case", "add", "NAME", "--base", base, "--side", chess.COLOR_NAMES[case.side]]
    changes = {squares_for(case.side, key): amount for key, amount in settings.items()}
    for flag, values in (
        ("--position", map(position_text, boards)),
        ("--when", tests_for(case, case.side)),
        ("--set", map("=".join, changes.items())),
    ):
        words += [word for value in values for word in (flag, value)]
    if as_json:
        print_json({"when": tests, "set": settings, "achieved": found and found.achieved, "command": shlex.join(words)})
    else:
        print(f"Scope: {scope_words(case)}.")
        for when_seen, lines in (("Now", found.before), ("With the change", found.after)) if found else ():
            print(f"{when_seen}: {', '.join(f'{line.san} {line.for_white:+d}' for line in lines)}, for White.")
        if found:
            print(f"Change: {', '.join(map(' = '.join, changes.items())) or 'none'}.")
        print(f"\n{shlex.join(words)}")
    if found and not found.achieved:
        raise InputError(
            "no change of weights was found that gets there: the lines may be tactical, or leave the scope"
        )
