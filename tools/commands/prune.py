"""`prune`."""

from pathlib import Path

import click
import numpy as np

from ...casebase.editing.editor import editing, own_folder
from ...casebase.formats import datasets, learned
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...casebase.ordinary import ORDINARY
from ...cbr.analysis.learned_cases import learned_case
from ...cbr.board.samples import from_boards
from ...cbr.learning import pruning
from ...cbr.learning.examples import Examples
from ...cbr.learning.scoring import corrections_by_men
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
@click.option("--positions", type=COUNT, default=2_000_000, help="Judge learned cases on at most this many.")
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
    names, others = [each.case.name for each in verdicts if isinstance(each.case, Case)], {}
    removals = dict.fromkeys(names)
    if (layer.folder / learned.FILE).exists():
        stored = learned.read_learned(layer.folder / learned.FILE, layer.root)
        forest, men, samples = stored.forest, stored.men, _samples(data or ORDINARY, positions)
        examples = Examples(samples, loaded.root, forest.questions, 0, lambda _: None)
        whole = pruning.prunable_learned(forest, examples, corrections_by_men(men, loaded.root, samples))
        single = pruning.prunable_men(loaded, examples) if men else []
        verdicts += whole + single
        numbers, man_numbers = ([v.case for v in some if isinstance(v.case, int)] for some in (whole, single))
        names += [learned_case(loaded, n).name for n in (*numbers, *(len(forest.cases) + n for n in man_numbers))]
        if whole or single:
            left = pruning.merged(forest, numbers), men and pruning.merged_men(men, man_numbers)
            others[learned.FILE] = learned.learned_bytes(learned.Learned(*left, stored.root))
    if verdicts and not dry_run:
        with editing(base) as editor:
            editor.apply(removals, "prune", others)
    rows = [(name, each.reason, each.positions) for name, each in zip(names, verdicts, strict=True)]
    summary = [f"{'Would remove' if dry_run else 'Removed'} {plural(len(rows), 'case')}."]
    found = [dict(zip(("case", "reason", "positions"), row, strict=True)) for row in rows]
    table = Table("", ("Case", "Reason", "Positions"), rows[:_MOST_SHOWN], words=2)
    publish(Report("", summary, {"dry_run": dry_run, "cases": found}, [table]), None, as_json)
