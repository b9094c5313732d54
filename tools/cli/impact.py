"""`impact`."""

from dataclasses import replace
from pathlib import Path

import chess
import click

from ...casebase.games.positions import read_sample
from ...casebase.ordinary import ordinary_positions
from ...cbr.cases.case import Base, Case, switched_off
from ...cbr.evaluator import Evaluator
from ...cbr.explain.explanation import explain
from ...cbr.explain.impact import Impact, measure_impact, without
from ...cbr.explain.learned_cases import find_case
from ...engine.lines import best_line
from ...engine.searcher import Searcher
from ..authoring.improving.setup import Setup
from ..authoring.improving.trials import try_case
from ..authoring.teaching.habits import habits_of
from ..reports.impacts import ChangedMove, add_habits, impact_report
from ..reports.improvements import trial_json, trial_lines
from ..reports.pages import Bars
from .case_reading import case_argument
from .common import COUNT, PATH, nearby_base_option, publish, ready_base, report_options
from .judge_options import games_option, judge_options, metered

_MOST_SEARCHED = 30


def _changed_moves(base: Base, found: Impact, nodes: int) -> tuple[list[ChangedMove], int]:
    searchers = [Searcher(Evaluator(each), 2) for each in (without(base, found.case), base)]
    chosen, changed = sorted(found.governed, key=lambda each: not each.is_own)[:_MOST_SEARCHED], []
    for each in chosen:
        old, new = (best_line(searcher, each.board, nodes).move for searcher in searchers)
        changed += [(each, old, new)] if old and new and old != new else []
    return changed, len(chosen)


def _component_bars(base: Base, case: Case) -> Bars:
    board = case.positions[0] if case.positions else chess.Board()
    new, old = ({x.name: x.score for x in explain(Evaluator(b), board).lines[:-1]} for b in (base, without(base, case)))
    rows = [(name, (score, old.get(name, 0.0))) for name, score in new.items() if abs(score - old.get(name, 0)) >= 0.5]
    return Bars("What moves in its own position, in centipawns for White", ("With it", "Without it"), rows)


@click.command()
@case_argument
@nearby_base_option
@click.option("--sample", type=PATH, help="PGN or EPD to measure on, instead of 2,000 ordinary positions.")
@click.option(
    "--first", "positions", type=COUNT, default=5000, help="Take only this many from the start of the sample."
)
@click.option("--nodes", type=COUNT, default=10_000, help="Positions to search for each best move.")
@judge_options
@games_option
@report_options
def impact(name: str, base: str, sample: Path | None, positions: int, nodes: int, setup: Setup, games: int) -> None:
    """Show what the case NAME does, and judge by moves and games whether it helps."""
    boards = read_sample(sample, positions) if sample else ordinary_positions()[:positions]
    loaded = ready_base(base)
    case = find_case(loaded, name)
    if case.learned and loaded.learned:
        # Its copy beside a case that switches it off: without the copy, the base is as if it had never been learned.
        case = replace(case, learned=None)
        loaded = replace(loaded, cases=(replace(switched_off(case), name=""), case, *loaded.cases))
    found = measure_impact(loaded, case, boards)
    report = impact_report(found, *_changed_moves(loaded, found, nodes), _component_bars(loaded, case))
    add_habits(report, *habits_of(loaded, found, max(nodes // 2, 1)))
    with metered(setup) as setup:
        trial = try_case(loaded, case, setup, games)
    report.closing, report.data = trial_lines(case.name, trial), report.data | trial_json(trial)
    publish(report)
