"""`learn`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from ...casebase import DEFAULT_BASE
from ...casebase.editing.drafting import new_text
from ...casebase.editing.editor import manifest_text
from ...casebase.formats import datasets, learned, manifest
from ...casebase.formats.checkpoints import checkpoint_path
from ...casebase.formats.files import require_new, write_folder
from ...casebase.formats.folders import read_layer
from ...casebase.formats.functions import format_weights
from ...casebase.formats.locations import HANDCRAFTED, find_base
from ...casebase.formats.text import encode
from ...casebase.loading import load_base
from ...cbr.components.view import MAX_TREES
from ...cbr.errors import InputError
from ...cbr.kernel.tree_sums import ROOT_LANE_UNIT
from ...cbr.learning.learner import Recipe
from ...cbr.learning.preferences import fit_preferences
from ...cbr.model.cases import Base, learned_count
from ...cbr.model.codes import MAX_WEIGHT
from ..progress import Meter
from ..reports.pages import Report
from ..tablebases import Tablebases
from ..text import harmless, plural
from ..training import endings, imitation
from ..training.pipeline import learn_base
from .common import COUNT, PATH, json_option, publish, ready_base, warn

_USUAL = Recipe(1000)


@dataclass(frozen=True)
class _Request:
    data: tuple[Path, ...]
    out: Path
    base: str | None
    cases: int | None
    positions: int | None
    nodes: int | None
    seed: int
    refine: bool


def _learn_forest(request: _Request, recipe: Recipe, meter: Meter) -> Report:
    start = read_layer(find_base(request.base or HANDCRAFTED))
    if request.refine and not (start.forest and start.forest.basis is not None):
        raise InputError(f"{start.name}: has no whole-board cases that --refine can start from")
    if start.case_count and not request.refine:
        warn(f"only the root function of {start.name} is used; the new base will not have its cases")
    first = Base(start.name, start.root, forest=start.forest if request.refine else None)
    dataset = datasets.Dataset(list(request.data), request.positions)
    outcome, total = learn_base(dataset, first, recipe, request.out, meter.stage), sum(dataset.sizes)
    count = learned_count(outcome.learned.forest, outcome.learned.men)
    title = f"{plural(count, 'case')} learned from {total:,} positions"
    text = manifest_text(request.out, title, None)
    write_folder(request.out, {learned.FILE: learned.learned_bytes(outcome.learned), manifest.FILE: encode(text)})
    checkpoint_path(request.out).unlink(missing_ok=True)
    (loss, root_loss), summary = outcome.losses or (None, None), [f"Wrote {request.out}: {title}."]
    if loss is not None and root_loss is not None:
        summary.append(f"Loss on games held out: {loss:.6f}, against {root_loss:.6f} with no cases.")
        if loss >= root_loss:
            warn(f"this base is no better than {start.name}'s function alone; label more, or ask for fewer cases")
    else:
        warn("no game was held out, so nothing shows that this base is better than its root; label at least 20 games")
    data = {"cases": count, "positions": total, "held_out_loss": loss, "root_held_out_loss": root_loss}
    return Report("", summary, data)


def _imitate(request: _Request, player: str, meter: Meter) -> Report:
    parent, nodes = request.base or DEFAULT_BASE, request.nodes or 5000
    training, testing = imitation.read_decisions(request.data, player, request.positions or 10_000, request.seed)
    base = ready_base(parent)
    change = fit_preferences(imitation.choices_of(base, training, meter.stage("Moves", len(training))))
    root = (np.rint((base.root + change) * ROOT_LANE_UNIT) / ROOT_LANE_UNIT).clip(-MAX_WEIGHT, MAX_WEIGHT)
    comment = harmless(f"Fitted by `precedent learn --imitate` to {len(training):,} moves of {player}.")
    text = manifest_text(request.out, f"After {player}", parent, function="imitation")
    write_folder(
        request.out, {"functions/imitation.toml": format_weights(root, comment).encode(), manifest.FILE: encode(text)}
    )
    advance = meter.stage("Testing", 2 * len(testing))
    own, usual = (imitation.move_agreement(each, testing, nodes, advance) for each in (replace(base, root=root), base))
    summary = [f"Wrote {request.out}, from {len(training):,} moves of {player}."]
    summary.append(
        f"Of {len(testing):,} moves in unseen games, at {nodes:,} nodes, "
        f"it plays {own:.1%}; {base.name} plays {usual:.1%}."
    )
    if own <= usual:
        warn(f"this base is no more like {player} than {base.name} is, in the games held out; it needs more games")
    data = {"moves": len(training), "unseen_moves": len(testing), "agreement": own, "base_agreement": usual}
    return Report("", summary, data | {"base": base.name})


def _learn_ending(request: _Request, signature: str, syzygy: str, meter: Meter) -> Report:
    ending, parent = endings.Ending.named(signature, Tablebases(syzygy)), request.base or HANDCRAFTED
    base, positions, nodes = ready_base(parent), request.positions or 20_000, request.nodes or 1000
    advance = meter.stage("Positions", positions)
    drafts = endings.learn_cases(ending, base, request.cases or 32, positions, request.seed, advance)
    files = {f"cases/{name}.toml": new_text(draft).encode() for name, draft in drafts.items()}
    text = manifest_text(request.out, f"{ending.signature}, learned from the Syzygy tables", parent)
    write_folder(request.out, files | {manifest.FILE: encode(text)})
    trials = endings.trials(ending, max(positions // 20, 1), request.seed)
    own, usual = (endings.wins_kept(each, trials, nodes) for each in (load_base(request.out.resolve()), base))
    summary = [f"Wrote {request.out}, with {plural(len(drafts), 'case')} for {ending.signature}."]
    summary.append(
        f"In {len(trials):,} won positions where a move can spoil the win, at {nodes:,} nodes, "
        f"it keeps the win in {own:,}; {base.name} keeps it in {usual:,}."
    )
    return Report(
        "", summary, {"cases": len(drafts), "trials": len(trials), "kept": own, "base_kept": usual, "base": base.name}
    )


@click.command()
@click.argument("data", nargs=-1, type=PATH)
@click.option("--out", type=PATH, required=True, help="A new folder for the base. Run again to resume.")
@click.option("--cases", type=click.IntRange(1, learned.MAX_LEARNED_CASES), help="[default: 1000; for an ending, 32]")
@click.option("--base", help="What to start from.  [default: handcrafted; to imitate, standard]")
@click.option("--positions", type=COUNT, help="Use at most this many.")
@click.option("--refine", is_flag=True, help="Keep the whole-board trees of --base, and fit them again.")
@click.option("--trees", type=click.IntRange(1, MAX_TREES), default=_USUAL.trees)
@click.option(
    "--rows",
    type=click.IntRange(1, learned.MAX_ROWS),
    default=_USUAL.rows,
    help="Cases about the whole board. The rest are each about one man.",
)
@click.option(
    "--passes", type=click.IntRange(1, 100), default=_USUAL.passes, help="Over the data, in each of three fits."
)
@click.option("--result-share", type=click.FloatRange(0, 1), default=0.0, help="The weight of results beside scores.")
@click.option("--imitate", "player", metavar="PLAYER", help="DATA is PGN: learn to prefer this player's moves.")
@click.option(
    "--ending", metavar="SIGNATURE", help="Learn readable cases for one ending, such as KRvKN, from --syzygy."
)
@click.option("--syzygy", metavar="FOLDER")
@click.option("--nodes", type=COUNT, help="To test each move with.  [default: 5000 to imitate; for an ending, 1000]")
@click.option("--seed", type=click.IntRange(0), default=1)
@json_option
def learn(
    trees: int,
    rows: int,
    passes: int,
    result_share: float,
    player: str | None,
    ending: str | None,
    syzygy: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Learn a base from the labelled positions in DATA, from a player's games, or from tablebases."""
    request = _Request(**given)
    if bool(ending) != bool(syzygy) or bool(ending) == bool(request.data) or (ending and player):
        raise click.UsageError("give DATA, or --imitate PLAYER with games, or --ending with --syzygy")
    if player and request.cases:
        raise click.UsageError("--imitate changes one function, so it takes no --cases")
    require_new(request.out)
    with Meter() as meter:
        if ending and syzygy:
            report = _learn_ending(request, ending, syzygy, meter)
        elif player:
            report = _imitate(request, player, meter)
        else:
            recipe = Recipe(
                request.cases or _USUAL.cases, trees, rows, passes, result_share=result_share, seed=request.seed
            )
            report = _learn_forest(request, recipe, meter)
    publish(report, None, as_json)
