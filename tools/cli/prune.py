"""`prune`."""

from pathlib import Path

import click
import numpy as np

from ...casebase.editing.editor import editing, own_folder
from ...casebase.formats import datasets, learned
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...casebase.formats.safe_text import harmless, plural
from ...casebase.loading import complete
from ...casebase.ordinary import ORDINARY
from ...cbr.board.samples import from_boards
from ...cbr.codes import MAX_WEIGHT
from ...cbr.errors import InputError, unknown
from ...cbr.learning import pruning
from ..matches.agreement import read_labels
from ..reports.pages import Report, ReportTable
from . import case_options
from .common import COUNT, PATH, json_option, publish, warn

_MOST_SHOWN = 100
_WORDS = {pruning.UNREACHABLE: "never reached in this data"}  # other data may well reach it


def _samples(data: Path, most: int) -> np.ndarray:
    if data.is_dir():
        return datasets.read_samples([data], most)
    labels = read_labels(data)
    samples = from_boards([board for board, _ in labels])
    samples["score"] = np.clip([score if board.turn else -score for board, score in labels], -MAX_WEIGHT, MAX_WEIGHT)
    return samples


def _confirmed(verdicts: dict[str, pruning.PruningVerdict]) -> list[str]:
    answers, answer, chosen = click.Choice(["yes", "no", "all", "none"], False), "", list[str]()
    for name, each in verdicts.items():
        if answer not in ("all", "none"):
            judged = f"{each.reason}, judged on {plural(each.positions, 'position')}"
            question = f"{name} is {_WORDS.get(each.reason, judged)}. Remove it"
            answer = click.prompt(harmless(question), "no", type=answers, err=True)
        chosen += [name] if answer in ("yes", "all") else []
    return chosen


def _chosen(verdicts: dict[str, pruning.PruningVerdict], named: tuple[str, ...], dry_run: bool) -> list[str]:
    """The authored cases that are to go. A note or a rare ending may be worth more to its author than the data show."""
    if sound := next((name for name in named if name not in verdicts), None):
        raise InputError(f"nothing is found against {sound}, so nothing was removed; `case remove` removes any case")
    if named or dry_run:
        return [name for name in verdicts if name in named]
    return _confirmed(verdicts) if case_options.at_terminal() else []


def _report(gone: list[pruning.PruningVerdict], kept: list[pruning.PruningVerdict], dry_run: bool) -> Report:
    summary = [f"{'Would remove' if dry_run else 'Removed'} {plural(len(gone), 'case')}."]
    if kept:
        summary.append(
            f"{'Would keep' if dry_run else 'Kept'} {plural(len(kept), 'authored case')}. "
            "An authored case goes only if --case names it, or you confirm it at a terminal."
        )
    tables = [
        ReportTable(
            title,
            ("Case", "Reason", "Positions"),
            [(each.name, _WORDS.get(each.reason, each.reason), each.positions) for each in some[:_MOST_SHOWN]],
            words=2,
        )
        for title, some in (("", gone), ("Would keep" if dry_run else "Kept", kept))
    ]
    return Report("", summary, {"dry_run": dry_run}, tables)


@click.command()
@click.argument("data", type=PATH, required=False)
@click.option("--base", default=".", help="The base to prune. Only its own cases are judged.")
@click.option("--positions", type=COUNT, default=2_000_000, help="At most this many, from all through the data.")
@click.option("--case", "named", multiple=True, metavar="NAME", help="An authored case that may go; repeatable.")
@click.option("--dry-run", is_flag=True, help="Only list the cases.")
@json_option
def prune(data: Path | None, base: str, positions: int, named: tuple[str, ...], dry_run: bool) -> None:
    """Remove the cases that are redundant, harmful or never reached in the data. `case undo` brings them back.

    An authored case goes only if --case names it, or you confirm it at a terminal. Otherwise it is listed and kept.

    DATA is a folder from `label`, or EPD with `ce`. Without it, 2,000 ordinary positions judge, and an authored case
    is not listed merely because they miss it.
    """
    layer = read_layer(find_base(base) if dry_run else own_folder(base))
    own = {case.name for case in layer.cases}
    if strange := next((name for name in named if name not in own), None):
        raise InputError(f"{base}: {unknown('case', strange, own)} (--case names one of the base's own authored cases)")
    loaded, authored = complete(layer), []
    if own:
        authored = pruning.prunable_authored(loaded, own, read_labels(data or ORDINARY), bool(data))
    doubted = {each.name: each for each in authored}
    names, others = _chosen(doubted, named, dry_run), {}
    verdicts, removals = [doubted.pop(name) for name in names], dict.fromkeys(names)
    if (layer.folder / learned.FILE).exists():
        stored = learned.read_learned(layer.folder / learned.FILE, layer.root)
        if not stored.cases:
            warn(f"the learned cases of {layer.name} are not patterns, and so cannot be pruned")
        elif weak := pruning.prunable_learned(stored.cases, loaded.root, _samples(data or ORDINARY, positions)):
            verdicts += weak
            others[learned.FILE] = learned.learned_bytes(stored.root, pruning.pruned(stored.cases, weak))
    if verdicts and not dry_run:
        with editing(base) as editor:
            editor.apply(removals, "prune", others)
    kept = list(doubted.values())
    report = _report(verdicts, kept, dry_run)
    # For a dry run that names no case, the JSON's `cases` are all those that could go.
    listed = (kept + verdicts, []) if dry_run and not named else (verdicts, kept)
    for key, some in zip(("cases", "kept"), listed, strict=True):
        report.data[key] = [{"case": each.name, "reason": each.reason, "positions": each.positions} for each in some]
    publish(report)
