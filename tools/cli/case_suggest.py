"""`case suggest`."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import chess
import click

from ...casebase.editing.drafting import Draft, position_text
from ...casebase.ordinary import ordinary_samples
from ...cbr.board.legality import read_move, read_position
from ...cbr.cases.case import Base, Case
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.index.induced_scopes import single_out
from ...cbr.index.own_positions import failed_tests, require_own_positions
from ...cbr.scopes.grammar import parse_test
from ...cbr.scopes.mirroring import squares_for
from ...engine.searcher import Searcher
from ..authoring.expectations import DEFAULT_NODES
from ..reports.explanations import scope_words, tests_for
from . import case_options
from .common import COUNT, json_option, nearby_base_option, print_json, ready_base, warn

_NAME = "NAME"


def _scoped(base: Base, case: Case, unlike: Sequence[chess.Board]) -> Case:
    if not case.when:
        case = replace(
            case, when=tuple(map(parse_test, single_out([case], ordinary_samples(), base.induction, unlike)[0]))
        )
    require_own_positions([case])
    for board, failed in zip(unlike, failed_tests([case] * len(unlike), [(b, case.side) for b in unlike]), strict=True):
        if not failed[0]:
            warn(f"no test of the pawns, kings or material leaves out {board.fen()}")
    return case


def _command(base: str, case: Case, draft: Draft, avoid: str | None) -> str:
    words = ["precedent", "case", "add", _NAME, "--base", base, "--side", chess.COLOR_NAMES[case.side]]
    for flag, values in (
        ("--position", map(position_text, case.positions)),
        ("--when", tests_for(case, case.side)),
        ("--set", map("=".join, draft.settings.items())),
        ("--prefer", draft.values.get("prefer", ())),
        ("--margin", [str(case.prefers.margin)] if case.prefers else ()),
        ("--avoid", [avoid] if avoid else ()),
    ):
        words += [word for value in values for word in (flag, value)]
    return shlex.join(words + [f"--{key}" for key in ("mirror", "drawn") if draft.values.get(key)])


@click.command()
@nearby_base_option
@case_options.position_options
@case_options.side_option
@case_options.when_option
@case_options.squares_option
@click.option("--unlike", multiple=True, metavar="POSITION", help="One that the scope should leave out; repeatable.")
@click.option("--best", "--better", "better", metavar="MOVE", help="Propose a case that plays this move.")
@click.option("--than", "worse", metavar="MOVE", help="The move that the case is to avoid.")
@case_options.margin_option
@click.option("--level", is_flag=True, help="Propose a case by which the first position is level.")
@click.option("--score", type=click.IntRange(-2000, 2000), help="Or by which it has this score for White.")
@click.option("--nodes", type=COUNT, default=DEFAULT_NODES, help="The deepest search at which it must hold.")
@json_option
def suggest(
    base: str,
    side: str | None,
    when: tuple[str, ...],
    squares: str | None,
    unlike: tuple[str, ...],
    better: str | None,
    worse: str | None,
    margin: int | None,
    level: bool,
    score: int | None,
    nodes: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Propose a scope from example positions, or a lesson as `teach` would, and save nothing."""
    from ..authoring.teaching.finding import find_lesson
    from ..authoring.teaching.judges import Judge
    from ..authoring.teaching.lessons import AgreesError, Goal
    from ..reports.lessons import lesson_report

    boards, score = case_options.boards_from(flags), 0 if level else score
    if not boards:
        raise click.UsageError("give --position, or --from-pgn with --after")
    if (worse and not better) or (better and score is not None):
        raise click.UsageError("give --best, with or without --than, or else --level or --score")
    move, rival = (read_move(boards[0], text) if text else None for text in (better, worse))
    if move and move == rival:
        raise InputError("--best and --than are the same move")
    us, judges = boards[0].turn if move and not side else side != "black", bool(move) or score is not None
    if move and us != boards[0].turn:
        raise InputError(f"a case prefers moves for `us`, so give --side {chess.COLOR_NAMES[not us]}")
    loaded, own_squares = ready_base(base, search=judges), not us and squares != "white"
    scope = tuple(parse_test(squares_for(not own_squares, text)) for text in when)
    case = Case("the examples", tuple(boards), us, scope or None, source="--position", board_squares=own_squares)
    shapes_scope = bool(when or unlike or boards[1:])
    case = _scoped(loaded, case, [read_position(text) for text in unlike])
    draft, achieved, words = Draft(), None, [f"Scope: {scope_words(case)}."]
    if judges:
        goal = Goal(boards[0], move, score or 0, margin, nodes, case if shapes_scope else None)
        try:
            lesson = find_lesson(goal, _NAME, Judge(Searcher(Evaluator(loaded), 4)))
            case, draft, words = lesson.case, lesson.draft, lesson_report(lesson).summary
            achieved = goal.is_met_by(lesson.lines[-1])
        except AgreesError as agreement:
            achieved, words = True, [*words, f"No change is needed: {agreement}."]
    command = _command(base, case, draft, worse)
    if as_json:
        found = {"when": [test.text for test in case.tests], "set": draft.settings, "achieved": achieved}
        print_json(found | {"prefer": draft.values.get("prefer", []), "command": command})
    else:
        print(*words, "", command, sep="\n")
    if achieved is False:
        raise InputError("the search does not agree even then, since its line leaves the scope")
