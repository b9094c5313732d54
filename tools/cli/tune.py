"""`tune`."""

from pathlib import Path

import click

from ...casebase.editing.editor import manifest_text
from ...casebase.formats import datasets, manifest
from ...casebase.formats.checkpoints import checkpoint_path
from ...casebase.formats.files import require_new, write_folder
from ...casebase.formats.functions import format_weights
from ...casebase.formats.text import encode
from ...cbr.learning.streaming import Thinned
from ..system.progress import Meter
from ..training.pipeline import tune_function
from .common import COUNT, PATH, json_option, print_result


@click.command()
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, required=True, help="A new folder for the tuned base.")
@click.option("--positions", type=COUNT, help="At most this many, from all through the data.")
@click.option("--result-share", type=click.FloatRange(0, 1), default=0.0, help="The weight of results beside scores.")
@click.option("--steps", type=click.IntRange(1, 10_000), default=30, help="Steps of the optimiser.")
@json_option
def tune(data: tuple[Path, ...], out: Path, positions: int | None, result_share: float, steps: int) -> None:
    """Fit one function to labelled positions, and write it as a base. The same command resumes."""
    require_new(out)
    dataset = datasets.Dataset(list(data))
    shards = Thinned(dataset, positions) if positions else dataset
    with Meter() as meter:
        fit = tune_function(shards, result_share, steps, out, meter.stage)
    comment = f"Middlegame and endgame weights, fitted by `precedent tune` to {sum(shards.sizes):,} positions."
    weights, text = format_weights(fit.weights, comment), manifest_text(out, "A tuned function", None, function="tuned")
    write_folder(out, {"functions/tuned.toml": weights.encode(), manifest.FILE: encode(text)})
    checkpoint_path(out).unlink(missing_ok=True)
    held_out = f", and {fit.held_out_loss:.6f} on games held out" if fit.held_out_loss is not None else ""
    print_result(
        {"positions": sum(shards.sizes), "loss": fit.loss, "held_out_loss": fit.held_out_loss},
        f"Wrote {out}. Mean squared error of the expected score: {fit.loss:.6f}{held_out}.",
    )
