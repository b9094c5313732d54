"""Tune the search's margins by games, and with them a percentage for each component of a base's root function.

The same command resumes, and with more pairs goes on. It writes `margins.toml`, to replace the one in `engine/`, and
with --components `function.toml`, to be the base's root function. Confirm both with a match before keeping them.
"""

from pathlib import Path

import click
import tomlkit
from precedent.casebase.editing.bundles import bundle
from precedent.casebase.formats.files import write_text
from precedent.casebase.formats.folders import read_layer
from precedent.casebase.formats.functions import format_weights
from precedent.casebase.formats.locations import find_base
from precedent.casebase.loading import complete
from precedent.cbr.errors import InputError
from precedent.engine.margin_values import SHIPPED, shipped_margins
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.spsa import Spsa, component_parameters, scaled_root
from precedent.tools.system.parallel import Pool
from precedent.tools.system.progress import Meter


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("openings", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--base", default="standard")
@click.option("--components", is_flag=True)
@click.option("--pairs", type=click.IntRange(1), default=5000)
@click.option("--nodes", type=click.IntRange(1), default=4000)
@click.option("--rate", type=click.FloatRange(0), default=0.008, help="Steps that a parameter moves for a game won.")
@click.option("--seed", type=click.IntRange(0), default=1)
@click.option("--jobs", type=click.IntRange(1), default=1)
@click.option("--cluster", help="A Dask scheduler's address.")
def main(
    openings: Path,
    out: Path,
    base: str,
    components: bool,
    pairs: int,
    nodes: int,
    rate: float,
    seed: int,
    jobs: int,
    cluster: str | None,
) -> None:
    try:
        layer = read_layer(find_base(base))
        loaded = complete(layer)
        parameters = shipped_margins() | (component_parameters(loaded) if components else {})
        tuner, starts = Spsa(bundle(layer), parameters, nodes, rate, seed), from_file(openings, pairs, seed)[0]
        with Meter() as meter:
            values = tuner.run(starts, pairs, Pool(jobs, cluster), out, meter.stage("Pairs", pairs))
    except InputError as error:
        raise click.ClickException(str(error)) from None
    margins = tomlkit.parse(SHIPPED.read_text("utf-8"))
    for name in shipped_margins():
        margins[name]["value"] = values[name]
    write_text(out / SHIPPED.name, tomlkit.dumps(margins))
    if components:
        comment = f"The root function of {loaded.name}, with each component scaled by `scripts/spsa.py`."
        write_text(out / "function.toml", format_weights(scaled_root(loaded, values), comment, 2))
    for name, start in parameters.items():
        print(f"{name:26}{start.value:7} to {values[name]:7}  {(values[name] - start.value) / start.step:+.1f} steps")


if __name__ == "__main__":
    main()
