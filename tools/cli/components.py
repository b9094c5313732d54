"""`components`."""

import chess
import click
import numpy as np

from ...casebase.formats.locations import HANDCRAFTED
from ...casebase.loading import load_base
from ...casebase.ordinary import ordinary_positions
from ...cbr.components import COMPONENTS, TERMS
from ...cbr.evaluator import Evaluator
from ...cbr.explain.explanation import explain
from .catalogue import print_entries, usual_range
from .common import json_option

_RARE = "7k/8/5K2/8/8/8/8/R7 w - - 0 1"  # ordinary games end before a king is bare


@click.command()
@click.argument("names", nargs=-1)
@json_option
def components(names: tuple[str, ...]) -> None:
    """List the components that a case can weigh, or show some with their terms.

    The range is that of White's centipawns less Black's, by `handcrafted`, in nine ordinary positions out of ten.
    """
    boards, evaluator = [*ordinary_positions(), chess.Board(_RARE)], Evaluator(load_base(HANDCRAFTED))
    scores = np.array([[line.score for line in explain(evaluator, board).lines[: len(COMPONENTS)]] for board in boards])
    entries = []
    for component, (low, high, example) in zip(COMPONENTS.values(), map(usual_range, scores.T), strict=True):
        entry = {
            "name": component.name,
            "meaning": component.meaning,
            "range": [low, high],
            "example": boards[example].fen(),
        }
        entries.append(entry | {"terms": [TERMS[term].name for term in component.span]})
    print_entries("component", entries, names)
