"""`bases`, `components`, `features`, `schema` and `completion`: what comes with the engine."""

from typing import Any

import chess
import click
import numpy as np
from click.shell_completion import get_completion_class
from numpy.typing import NDArray

from ...casebase import DEFAULT_BASE
from ...casebase.document import plain
from ...casebase.folders import read_layer
from ...casebase.loading import load_base
from ...casebase.locations import HANDCRAFTED, find_base, shipped_names
from ...casebase.ordinary import ordinary_positions, ordinary_samples
from ...casebase.schema import case_schema
from ...cbr.authoring.descriptions import FEATURE_MEANINGS
from ...cbr.authoring.explanation import explain
from ...cbr.components import COMPONENTS, TERMS
from ...cbr.counting import measure_samples
from ...cbr.errors import InputError, unknown
from ...cbr.evaluator import Evaluator
from ...cbr.features import FEATURE_NAMES, parse_feature
from ..reports.pages import Table, print_table
from .common import json_option, print_json

_RARE = "7k/8/5K2/8/8/8/8/R7 w - - 0 1"  # ordinary games end before a king is bare


@click.command()
@json_option
def bases(as_json: bool) -> None:
    """List the shipped bases."""
    layers = [read_layer(find_base(name)) for name in shipped_names()]
    if as_json:
        print_json(
            [
                {"name": b.name, "cases": b.case_count, "title": b.title, "default": b.name == DEFAULT_BASE}
                for b in layers
            ]
        )
    else:
        rows = [(b.name, b.title + (" (the default)" if b.name == DEFAULT_BASE else ""), b.case_count) for b in layers]
        print_table(Table("", ("Base", "Title", "Cases"), rows, words=2))


def _usual(values: NDArray[Any]) -> tuple[int, int, int]:
    """The range that holds nine values in ten, and a place where the value is high."""
    order = values.argsort(kind="stable")
    low, high, example = (order[int(share * (len(order) - 1))] for share in (0.05, 0.95, 0.99))
    return (
        round(float(values[low])),
        round(float(values[high])),
        int(example if values[example] > values[low] else order[-1]),
    )


def _publish(noun: str, entries: list[dict[str, Any]], names: tuple[str, ...], as_json: bool) -> None:
    known = {entry["name"]: entry for entry in entries}
    if strange := next((name for name in names if plain(name) not in known), None):
        raise InputError(unknown(noun, strange, known))
    chosen = [known[plain(name)] for name in names] or entries
    if as_json:
        print_json(chosen)
        return
    rows = [(each["name"], each["meaning"], each["example"], "{} to {}".format(*each["range"])) for each in chosen]
    print_table(Table("", (noun.capitalize(), "Meaning", "Example, for White", "Usual range"), rows, words=3))
    for entry in chosen if names else ():
        print(f"\n{chess.Board(entry['example'])}\n\n{' '.join(entry.get('terms', ()))}".rstrip())


@click.command()
@click.argument("names", nargs=-1)
@json_option
def components(names: tuple[str, ...], as_json: bool) -> None:
    """List the components that a case can weigh, or show some with their terms.

    The range is that of White's centipawns less Black's, by `handcrafted`, in nine ordinary positions out of ten.
    """
    boards, evaluator = [*ordinary_positions(), chess.Board(_RARE)], Evaluator(load_base(HANDCRAFTED))
    scores = np.array([[line.score for line in explain(evaluator, board).lines[:-1]] for board in boards])
    entries = []
    for component, (low, high, example) in zip(COMPONENTS.values(), map(_usual, scores.T), strict=True):
        entry = {
            "name": component.name,
            "meaning": component.meaning,
            "range": [low, high],
            "example": boards[example].fen(),
        }
        entries.append(entry | {"terms": [TERMS[term].name for term in component.span]})
    _publish("component", entries, names, as_json)


@click.command()
@click.argument("names", nargs=-1)
@json_option
def features(names: tuple[str, ...], as_json: bool) -> None:
    """List the features that a `when` can test, with their range in nine ordinary positions out of ten."""
    boards = ordinary_positions()
    measured = [parse_feature(f"{name}@centre" if name.endswith(".king_distance") else name) for name in FEATURE_NAMES]
    values = measure_samples(ordinary_samples(), measured)[:, 0]
    entries = [
        {
            "name": name,
            "meaning": FEATURE_MEANINGS[name.rpartition(".")[2]],
            "range": [low, high],
            "example": boards[at].fen(),
        }
        for name, (low, high, at) in zip(FEATURE_NAMES, map(_usual, values.T), strict=True)
    ]
    _publish("feature", entries, names, as_json)


@click.command()
def schema() -> None:
    """Print a JSON Schema of case files, for an editor's completion. `init` puts one in each new base."""
    print_json(case_schema())


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes SHELL complete commands, options, bases and cases."""
    completer = get_completion_class(shell)
    assert completer
    print(completer(context.find_root().command, {}, "precedent", "_PRECEDENT_COMPLETE").source())
