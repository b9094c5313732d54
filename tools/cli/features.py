"""`features`."""

import click

from ...casebase.ordinary import ordinary_positions, ordinary_samples
from ...cbr.explain.words.functions import FEATURE_MEANINGS
from ...cbr.index.measuring import measure_samples
from ...cbr.scopes.features import DISTANCES, FEATURE_NAMES, parse_feature
from .catalogue import print_entries, usual_range
from .common import json_option


@click.command()
@click.argument("names", nargs=-1)
@json_option
def features(names: tuple[str, ...]) -> None:
    """List the features that a `when` can test, with their range in nine ordinary positions out of ten."""
    boards = ordinary_positions()
    measured = [parse_feature(f"{name}@centre" if name in DISTANCES else name) for name in FEATURE_NAMES]
    values = measure_samples(ordinary_samples(), measured)[:, 0]
    entries = [
        {
            "name": name,
            "meaning": FEATURE_MEANINGS[name.rpartition(".")[2]],
            "range": [low, high],
            "example": boards[at].fen(),
        }
        for name, (low, high, at) in zip(FEATURE_NAMES, map(usual_range, values.T), strict=True)
    ]
    print_entries("feature", entries, names)
