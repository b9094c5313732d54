"""The numbers that an author has written in a case, under the keys that `--set` takes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..formats.document import TomlTable
from ..formats.fields import ratio
from ..formats.functions import SIDES
from .squares import board_key

Amounts = tuple[float, ...]
"""One amount, or the middlegame's and the endgame's. They are in per cent or in centipawns."""


def _entries(table: TomlTable, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, given in table.values.items():
        if key == "place":
            for place in (each.values for each in table.tables(key)):
                yield f"{prefix}.{place['piece'].lower()}@{''.join(place['on'].lower().split())}", place["bonus"]
        elif isinstance(given, dict):
            yield from _entries(table.table(key), f"{prefix}.{key}")
        else:
            yield f"{prefix}.{key}", given


def numbers_in(text: str) -> dict[str, tuple[Amounts, str]]:
    """Each setting's amounts, and its unit, which is `%` or nothing. The text must be a sound case. Squares are named
    as on the board of its positions."""
    table, found = TomlTable.parse(Path(), text), {}
    entries = [(key, table.values[key]) for key in ("scale", "bonus") if key in table.values]
    for key, given in [*entries, *(each for side in (*SIDES, "worth") for each in _entries(table.table(side), side))]:
        amounts = given if isinstance(given, list) else [given]
        unit = "%" * isinstance(amounts[0], str)
        found[board_key(table.values, key)] = tuple(100 * ratio(each) if unit else each for each in amounts), unit
    return found


def amounts_text(amounts: Amounts, unit: str) -> str:
    """As `--set` takes them."""
    return ",".join(f"{amount:g}{unit}" for amount in amounts)
