"""What each component costs a base in time, and what it is worth in games."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from precedent.casebase.editing.bundles import bundle
from precedent.casebase.formats.folders import read_layer
from precedent.casebase.formats.locations import find_base
from precedent.casebase.loading import load_base
from precedent.cbr.components import COMPONENTS
from precedent.engine.clock import Limits
from precedent.tools.matches.benchmark import side_by_side
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.spsa import Perturbation, play_trial, scaled_root
from precedent.tools.matches.statistics import score_of
from precedent.tools.system.parallel import Pool
from precedent.tools.system.progress import Meter
from scipy.optimize import curve_fit

# Without any one of these a base cannot play at all, or cannot finish a game.
_NEEDED = ("material", "placement", "lone_king", "drawishness")
_STUDIED = [name for name in COMPONENTS if name not in _NEEDED]
_SHARE_LEFT_OUT = 0.2
_NEGLIGIBLE = 1e-9  # the kernel rounds such a weight to zero, but still counts its component

base_option = click.option("--base", default="large")


@click.group(help=__doc__, context_settings={"show_default": True})
def main() -> None:
    pass


@main.command()
@base_option
@click.option("--nodes", type=click.IntRange(1), default=20_000)
@click.option("--repeats", type=click.IntRange(1), default=3)
def cost(base: str, nodes: int, repeats: int) -> None:
    """Print the share of a search's time that is saved by not counting each component, and by counting none of them.
    The two searches that are compared visit the very same nodes."""
    loaded = load_base(base)
    for title, names in [*((name, [name]) for name in _STUDIED), ("all of these", _STUDIED)]:
        root = scaled_root(loaded, dict.fromkeys(names, 0))
        bases = [replace(loaded, root=root + extra) for extra in (0, _NEGLIGIBLE * (root == 0))]
        skipped, counted = side_by_side(bases, "tree", Limits(nodes=nodes), repeats)
        assert skipped.nodes == counted.nodes, "skipping a component changed the search"
        print(f"{title:16} {1 - skipped.seconds / counted.seconds:6.1%}", flush=True)


@main.command()
@click.argument("openings", type=click.Path(exists=True, path_type=Path))
@base_option
@click.option("--pairs", type=click.IntRange(len(_STUDIED) + 1), default=4000)
@click.option("--nodes", type=click.IntRange(1), default=2000)
@click.option("--seed", type=click.IntRange(0), default=1)
@click.option("--jobs", type=click.IntRange(1), default=1)
def worth(openings: Path, base: str, pairs: int, nodes: int, seed: int, jobs: int) -> None:
    """Print the Elo that each component is worth at equal nodes, with its 95% margin. In each pair of games both
    players lack some components at random, so every game tells of several. The rest are not fitted again."""
    bundled, starts = bundle(read_layer(find_base(base))), from_file(openings, pairs, seed)[0]
    has = np.random.default_rng(seed).random((pairs, 2, len(_STUDIED))) >= _SHARE_LEFT_OUT
    percentages = [[dict(zip(_STUDIED, side, strict=True)) for side in pair] for pair in (100 * has).tolist()]
    trials = (Perturbation(n, bundled, (one, other), next(starts), nodes) for n, (one, other) in enumerate(percentages))
    scores = np.zeros(pairs)
    with Meter() as meter, Pool(jobs).run(play_trial, trials) as outcomes:
        advance = meter.stage("Pairs", pairs)
        for number, lead in outcomes:
            scores[number] = 0.5 + lead / 4
            advance(1)
    extra, expected = has[:, 0].astype(float) - has[:, 1], np.vectorize(score_of)
    elos, covariance = curve_fit(lambda _, *elos: expected(extra @ elos), None, scores, np.ones(len(_STUDIED)))
    for name, elo, variance in zip(_STUDIED, elos, np.diag(covariance), strict=True):
        print(f"{name:16} {elo:+5.0f} ± {1.96 * variance**0.5:.0f}")


main()
