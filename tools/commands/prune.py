"""`prune`."""

from pathlib import Path

import click
import numpy as np

from ...casebase.editing.editor import editing, own_folder
from ...casebase.formats import datasets, learned
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...casebase.ordinary import ORDINARY
from ...cbr.analysis.learned_cases import LearnedCase
from ...cbr.board.samples import from_boards
from ...cbr.learning import pruning
from ...cbr.learning.examples import Examples
from ...cbr.model.cases import Case
from ...cbr.model.codes import MAX_WEIGHT
from ..matches.agreement import read_labels
from ..reports.pages import Report, Table
from ..text import plural
from .common import COUNT, PATH, json_option, publish, ready_base

_MOST_SHOWN = 100


def _samples(data: Path, most: int) -> np.ndarray:
    if data.is_dir():
        return datasets.read_samples([data], most)
    labels = read_labels(data)
    samples = from_boards([board for board, _ in labels])
    samples["score"] = np.clip([score if board.turn else -score for board, score in labels], -MAX_WEIGHT, MAX_WEIGHT)
    return samples


@click.command()
@click.argument("data", type=PATH, required=False)
@click.option("--base", default=".", help="The base to prune. Only its own cases are judged.")
@click.option("--positions", type=COUNT, default=2_000_000, help="EvalState learned cases on at most this many.")
@click.option("--dry-run", is_flag=True, help="Only list the cases.")
@json_option
def prune(data: Path | None, base: str, positions: int, dry_run: bool, as_json: bool) -> None:
    """Remove the cases that are unreachable, redundant or harmful. `case undo` brings them back.

    DATA is a folder from `label`, or EPD with `ce`. Without it, 2,000 ordinary positions judge, and a case is not
    called unreachable merely because they miss it.
    """
    layer = read_layer(find_base(base) if dry_run else own_folder(base))
    loaded, verdicts = ready_base(base, search=False), []
    if layer.cases:
        verdicts += pruning.prunable_authored(
            loaded, {c.name for c in layer.cases}, read_labels(data or ORDINARY), bool(data)
        )
    forest = layer.forest if (layer.folder / learned.FILE).exists() else None
    if forest:
        examples = Examples(_samples(data or ORDINARY, positions), loaded.root, forest.questions, 0, lambda _: None)
        verdicts += pruning.prunable_learned(forest, examples)
    numbers = [each.case for each in verdicts if isinstance(each.case, int)]
    names = [each.case.name for each in verdicts if isinstance(each.case, Case)]
    if verdicts and not dry_run:
        with editing(base) as editor:
            others = {}
            if forest and numbers:
                root = learned.read_forest(layer.folder / learned.FILE, layer.root)[1]
                others[learned.FILE] = learned.forest_bytes(pruning.merged(forest, numbers), root)
            editor.apply(dict.fromkeys(names), "prune", others)
    names += [LearnedCase(forest, number).name for number in numbers if forest]
    rows = [(name, each.reason, each.positions) for name, each in zip(names, verdicts, strict=True)]
    summary = [f"{'Would remove' if dry_run else 'Removed'} {plural(len(rows), 'case')}."]
    found = [dict(zip(("case", "reason", "positions"), row, strict=True)) for row in rows]
    table = Table("", ("Case", "Reason", "Positions"), rows[:_MOST_SHOWN], words=2)
    publish(Report("", summary, {"dry_run": dry_run, "cases": found}, [table]), None, as_json)
