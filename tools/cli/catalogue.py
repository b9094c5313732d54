"""The table that `components` and `features` share."""

from typing import Any

import chess
from numpy.typing import NDArray

from ...casebase.formats.document import plain
from ...cbr.errors import InputError, unknown
from ..reports.pages import ReportTable, print_table
from .common import print_json
from .writing import has_flag


def usual_range(values: NDArray[Any]) -> tuple[int, int, int]:
    """The range that holds nine values in ten, and a position where the value is high."""
    order = values.argsort(kind="stable")
    low, high, example = (order[int(share * (len(order) - 1))] for share in (0.05, 0.95, 0.99))
    return (
        round(float(values[low])),
        round(float(values[high])),
        int(example if values[example] > values[low] else order[-1]),
    )


def print_entries(noun: str, entries: list[dict[str, Any]], names: tuple[str, ...]) -> None:
    known = {entry["name"]: entry for entry in entries}
    if strange := next((name for name in names if plain(name) not in known), None):
        raise InputError(unknown(noun, strange, known))
    chosen = [known[plain(name)] for name in names] or entries
    if has_flag("json"):
        print_json(chosen)
        return
    rows = [(each["name"], each["meaning"], each["example"], "{} to {}".format(*each["range"])) for each in chosen]
    print_table(ReportTable("", (noun.capitalize(), "Meaning", "Example, for White", "Usual range"), rows, words=3))
    for entry in chosen if names else ():
        print(f"\n{chess.Board(entry['example'])}\n\n{' '.join(entry.get('terms', ()))}".rstrip())
