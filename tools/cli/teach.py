"""`teach`."""

from typing import Any

import chess
import click

from ...casebase.editing.editor import Editor, editing, own_folder
from ...cbr.board.legality import read_move
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.searcher import Searcher
from ..authoring.improving.setup import Setup
from ..authoring.teaching.finding import find_lesson
from ..authoring.teaching.lessons import CONFIRMING_NODES, Goal, NoLessonError
from ..reports.lessons import lesson_report
from .case_options import example_case, margin_option, scope_options
from .common import COUNT, json_option, own_base_option, position_argument, publish, ready_base


@click.command()
@position_argument
@click.option("--best", metavar="MOVE", help="The move that it should play.")
@click.option("--level", is_flag=True, help="It should find the position level.")
@click.option("--score", type=click.IntRange(-2000, 2000), help="It should find this score for White, in centipawns.")
@margin_option
@scope_options
@own_base_option
@click.option("--name", required=True, help="For the new case.")
@click.option("--note", help="Why, in your own words.")
@click.option("--nodes", type=COUNT, default=CONFIRMING_NODES, help="The deepest search at which it must hold.")
@click.option("--teacher", metavar="PROGRAM", help="A UCI engine to judge harm by. By default, this one.")
@click.option("--syzygy", metavar="FOLDER", help="Judge harm by these tables, where they reach.")
@json_option
def teach(
    board: chess.Board,
    best: str | None,
    level: bool,
    score: int | None,
    margin: int | None,
    base: str,
    name: str,
    note: str | None,
    nodes: int,
    teacher: str | None,
    syzygy: str | None,
    **scope: Any,
) -> None:
    """Say what the engine gets wrong in POSITION, and save a case that mends it, if a sound one can be found.

    The case's scope starts from the tests given with --when, or else from the position.
    """
    if bool(best) + level + (score is not None) != 1:
        raise click.UsageError("give one of --best, --level and --score")
    if margin is not None and not best:
        raise click.UsageError("--margin is the most that the move of --best may cost")
    if not scope["when"] and (scope["side"] or scope["squares"]):
        raise click.UsageError("--side and --squares say how to read the tests of --when")
    editor = Editor(own_folder(base))
    us = board.turn if best and not scope["side"] else scope["side"] != "black"
    if best and us != board.turn:
        raise InputError(f"a case prefers moves for `us`, so give --side {chess.COLOR_NAMES[board.turn]}")
    example = example_case([board], us, scope) if scope["when"] else None
    goal = Goal(board, read_move(board, best) if best else None, score or 0, margin, nodes, example)
    editor.require_free(name)
    with Setup.of(teacher, syzygy).judge(Searcher(Evaluator(ready_base(base)), 4), "nodes 30000") as judge:
        try:
            lesson = find_lesson(goal, name, judge)
        except NoLessonError as error:
            raise InputError(f"nothing was written: {error}") from None
    draft = lesson.draft
    draft.values.update({"note": note} if note else {})
    with editing(base) as editor:
        editor.add({name: editor.text_for(draft)}, f"teach {name}")
    report = lesson_report(lesson)
    report.summary[0] = f"Added {name}. {report.summary[0]}"
    publish(report)
