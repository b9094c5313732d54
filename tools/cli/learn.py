"""`learn`."""

from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import click

from ...casebase import DEFAULT_BASE
from ...casebase.editing.drafting import new_text
from ...casebase.editing.editor import manifest_text
from ...casebase.formats import datasets, learned, manifest
from ...casebase.formats.archives import SHIPPED_ARCHIVE, part_paths
from ...casebase.formats.checkpoints import checkpoint_path
from ...casebase.formats.files import require_new, write_folder
from ...casebase.formats.folders import read_layer
from ...casebase.formats.functions import format_weights
from ...casebase.formats.locations import HANDCRAFTED, find_base
from ...casebase.formats.safe_text import harmless, plural
from ...casebase.formats.text import encode
from ...casebase.loading import load_base
from ...cbr.cases.case import Base
from ...cbr.codes import MAX_WEIGHT
from ...cbr.errors import InputError
from ...cbr.learning.learner import Recipe
from ...cbr.learning.preferences import fit_preferences
from ...engine.tablebases import Tablebases
from ..reports.pages import Report
from ..system.progress import Meter
from ..training import endings, imitation
from ..training.ending_positions import Ending, small_positions
from ..training.pipeline import learn_base
from .common import COUNT, PATH, archive_option, json_option, publish, ready_base, warn

_USUAL_CASES = 1000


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
    passes: int
    result_share: float
    archive: Path | None


def _start_of(request: _Request) -> tuple[Base, int]:
    """What to learn on top of, and how many cases to ask for."""
    layer = read_layer(find_base(request.base or HANDCRAFTED))
    kept = layer.learned if request.refine else None
    if request.refine and not kept:
        raise InputError(
            f"{layer.name}: has no patterns to refine; without --refine, its root function is the start of a new base"
        )
    if kept and (request.cases or len(kept)) < len(kept):
        raise InputError(
            f"{layer.name}: --refine keeps all its {len(kept):,} learned cases, so --cases cannot be fewer"
        )
    if left_out := layer.case_count - len(kept or ()):
        warn(f"the new base will not have {plural(left_out, 'case')} of {layer.name}{', being authored' * bool(kept)}")
    start = Base(layer.name, layer.root, learned=layer.learned, induction=layer.induction)
    return start, request.cases or len(kept or ()) or _USUAL_CASES


def _archive_parts(request: _Request) -> list[Path]:
    if not (parts := part_paths(request.archive or SHIPPED_ARCHIVE)):
        raise InputError(f"{request.archive}: holds no games; `precedent archive add` makes an archive")
    return parts


def _learn_patterns(request: _Request, meter: Meter) -> Report:
    (start, cases), dataset = _start_of(request), datasets.Dataset(list(request.data), request.positions)
    parts = _archive_parts(request)
    recipe, total = Recipe(cases, request.passes, request.result_share, request.seed), sum(dataset.sizes)
    outcome = learn_base(dataset, start, request.refine, recipe, parts, request.out, meter.stage)
    count, content = len(outcome.cases), learned.learned_bytes(outcome.root, outcome.cases)
    title = f"{plural(count, 'case')} learned from {total:,} positions"
    text = manifest_text(request.out, title, None) + manifest.induction_text(start.induction)
    write_folder(request.out, {learned.FILE: content, manifest.FILE: encode(text)})
    checkpoint_path(request.out).unlink(missing_ok=True)
    summary, data = [f"Wrote {request.out}: {title}."], {"cases": count, "positions": total}
    if losses := outcome.losses:
        # A function that was fitted with cases is poor without them, so it would be a flattering rival.
        rival = f"for {start.name}" if start.learned else "with no cases"
        summary.append(f"Loss on games held out: {losses.new:.6f}, against {losses.start:.6f} {rival}.")
        if losses.new >= losses.start:
            advice = (
                "keep that one, or refine it on far more new data"
                if request.refine
                else "label more, or ask for fewer cases"
            )
            warn(f"this base is no better than {start.name}, since its loss is not lower; {advice}")
    else:
        warn("no game was held out, so nothing shows that this base is better than its root; label at least 20 games")
    keys = ("held_out_loss", "base_held_out_loss", "root_held_out_loss")
    return Report("", summary, data | dict(zip(keys, astuple(losses) if losses else [None] * 3, strict=True)))


def _imitate(request: _Request, player: str, meter: Meter) -> Report:
    parent, nodes = request.base or DEFAULT_BASE, request.nodes or 5000
    training, testing = imitation.read_decisions(request.data, player, request.positions or 10_000, request.seed)
    base = ready_base(parent)
    change = fit_preferences(imitation.choices_of(base, training, meter.stage("Moves", len(training))))
    root = (base.root + change).round(1).clip(-MAX_WEIGHT, MAX_WEIGHT)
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
    ending, tables, parent = Ending.named(signature), Tablebases(syzygy), request.base or HANDCRAFTED
    base, positions, nodes = ready_base(parent), request.positions or 20_000, request.nodes or 1000
    study = endings.EndingStudy(
        ending, tables, small_positions(_archive_parts(request), len(ending.men) + 1), request.seed
    )
    cases = request.cases or 32
    plan = endings.EndingPlan(positions, cases - cases // 2, cases // 2)
    drafts = endings.learn_cases(study, base, plan, meter.stage("Positions", positions))
    if not drafts:
        raise InputError(
            f"no sound rule for {ending.signature} improves on {base.name} in {plural(positions, 'position')}; "
            "try more --positions"
        )
    files = {f"cases/{name}.toml": new_text(draft).encode() for name, draft in drafts.items()}
    text = manifest_text(request.out, f"{ending.signature}, learned from the Syzygy tables", parent)
    write_folder(request.out, files | {manifest.FILE: encode(text)})
    trials = endings.trials(study, max(positions // 20, 1))
    own, usual = (endings.wins_kept(each, trials, nodes) for each in (load_base(request.out.resolve()), base))
    if own < usual:
        warn(f"this base keeps fewer wins than {base.name}; try more --positions and --cases")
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
@click.option("--cases", type=click.IntRange(1, learned.MAX_CASES), help="At most.  [default: 1000; for an ending, 32]")
@click.option("--base", help="What to start from.  [default: handcrafted; to imitate, standard]")
@click.option("--positions", type=COUNT, help="At most this many, from all through the data.")
@click.option("--refine", is_flag=True, help="Keep every learned case of --base, and fit them again.")
@click.option("--passes", type=click.IntRange(1, 100), default=1, help="Over the data, in each of two fits.")
@click.option("--result-share", type=click.FloatRange(0, 1), default=0.0, help="The weight of results beside scores.")
@click.option("--imitate", "player", metavar="PLAYER", help="DATA is PGN: learn to prefer this player's moves.")
@click.option(
    "--ending", metavar="SIGNATURE", help="Learn readable cases for one ending, such as KRvKN, from --syzygy."
)
@click.option("--syzygy", metavar="FOLDER")
@click.option("--nodes", type=COUNT, help="To test each move with.  [default: 5000 to imitate; for an ending, 1000]")
@archive_option
@click.option("--seed", type=click.IntRange(0), default=1)
@json_option
def learn(player: str | None, ending: str | None, syzygy: str | None, **given: Any) -> None:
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
            report = _learn_patterns(request, meter)
    publish(report)
