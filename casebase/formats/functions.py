"""Functions on disk: the `[us]`, `[them]` and `[both]` tables of a case or of a file in `functions/`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import chess
import numpy as np
from numpy.typing import NDArray

from ...cbr.components import COMPONENTS, PART_SPANS, TERM_NUMBERS, TERMS
from ...cbr.errors import InputError, unknown
from ...cbr.model.codes import ADD, ASSIGN, MULTIPLY
from ...cbr.model.features import parse_squares
from ...cbr.model.functions import Function, Setting, Whose
from ...cbr.model.turning import turn_words
from .document import Table
from .fields import (
    CENTIPAWNS,
    PERCENTAGE,
    PHASED_CENTIPAWNS,
    PHASED_PERCENTAGE,
    TEXT,
    Field,
    Schema,
    choice,
    schema_of,
    subtables,
)

SIDES: tuple[Whose, ...] = ("both", "us", "them")
_PLACES = subtables(
    {
        "piece": choice("piece", map(chess.piece_name, chess.PIECE_TYPES)).needed(),
        "on": TEXT.needed(),
        "bonus": PHASED_CENTIPAWNS.needed(),
    }
)


def _term(name: str, whose: Whose) -> range:
    """Squares in `[them]` are on the board where we are White, but the terms are each side's own."""
    square = re.fullmatch(r"(placement\.[a-z]+_[a-h])([1-8])", name)
    own_name = f"{square[1]}{9 - int(square[2])}" if square and whose == "them" else name
    if own_name not in TERM_NUMBERS:
        raise InputError(unknown("term", name, [*TERM_NUMBERS, *PART_SPANS]))
    return range(TERM_NUMBERS[own_name], TERM_NUMBERS[own_name] + 1)


def _term_setting(table: Table, key: str, name: str, whose: Whose) -> Setting:
    """A percentage scales the term, and a number sets it. A part, like a component, takes only a percentage."""
    if name in PART_SPANS and name not in TERM_NUMBERS:
        return Setting(whose, MULTIPLY, PART_SPANS[name], PHASED_PERCENTAGE.read(table, key))
    given = table.values[key]
    scales = isinstance(given[0] if isinstance(given, list) and given else given, str)
    with table.located(key):
        terms = _term(name, whose)
    amounts = (PHASED_PERCENTAGE if scales else PHASED_CENTIPAWNS).read(table, key)
    return Setting(whose, MULTIPLY if scales else ASSIGN, terms, amounts)


def _place(table: Table, place: dict[str, Any], whose: Whose) -> Iterator[Setting]:
    piece = place["piece"]
    with table.located("on"):
        squares = parse_squares(place["on"]) & ~(chess.BB_BACKRANKS if piece == "pawn" else 0)
        if not squares:
            raise InputError(f"no {piece} can stand on {place['on']}")
    for square in chess.scan_forward(squares):
        yield Setting(whose, ADD, _term(f"placement.{piece}_{chess.square_name(square)}", whose), place["bonus"])


def read_settings(table: Table, whose: Whose) -> list[Setting]:
    """Whole components first, then parts and single terms, then `place`, however the file orders them."""
    components, terms = [], []
    for key, given in table.values.items():
        if key == "place":
            continue
        if key.partition(".")[0] not in COMPONENTS:
            raise table.error(key, unknown("component", key.partition(".")[0], [*COMPONENTS, "place"]))
        if isinstance(given, dict):
            inner = table.table(key)
            terms += [_term_setting(inner, name, f"{key}.{name}", whose) for name in inner.values]
        elif key in COMPONENTS:
            components.append(Setting(whose, MULTIPLY, COMPONENTS[key].span, PHASED_PERCENTAGE.read(table, key)))
        else:
            terms.append(_term_setting(table, key, key, whose))
    return (
        components
        + terms
        + [each for inner, place in _PLACES.read(table, "place") for each in _place(inner, place, whose)]
    )


def side_definitions() -> Schema:
    """What `read_settings` accepts. It is long, so the schema holds it once and the three tables refer to it."""
    term = {"$ref": "#/definitions/term"}
    properties = {"place": _PLACES.schema}
    for name, component in COMPONENTS.items():
        terms = {TERMS[number].name.partition(".")[2]: term for number in component.span}
        parts = {part.name.partition(".")[2]: PHASED_PERCENTAGE.schema for part in component.parts if "." in part.name}
        terms = parts | terms
        inner = {"type": "object", "properties": terms, "additionalProperties": False}
        properties[name] = {"description": component.meaning, "anyOf": [PHASED_PERCENTAGE.schema, inner]}
    side = schema_of({}) | {"properties": properties, "patternProperties": {rf"^({'|'.join(COMPONENTS)})\.": term}}
    return {"side": side, "term": {"anyOf": [PHASED_PERCENTAGE.schema, PHASED_CENTIPAWNS.schema]}}


_SIDE = Field({"$ref": "#/definitions/side"}, lambda table, key: read_settings(table.table(key), cast(Whose, key)))
FUNCTION_FIELDS = {
    "title": TEXT,
    "note": TEXT.about("Why it is as it is."),
    "scale": PERCENTAGE.about("Of the whole score: 20% says nearly drawn."),
    "bonus": CENTIPAWNS.about("For us."),
    **dict.fromkeys(SIDES, _SIDE),
}


def _turned(setting: Setting) -> Setting:
    name = TERMS[setting.terms[0]].name
    if len(setting.terms) > 1 or not name.startswith("placement."):
        return setting
    term = TERM_NUMBERS[turn_words(name)]
    return replace(setting, terms=range(term, term + 1))


def function_of(values: dict[str, Any], named: Function | None = None, turned: bool = False) -> Function:
    """From the values of `FUNCTION_FIELDS`, on top of the named function that it starts from, if any."""
    start, own = named or Function(), (setting for whose in SIDES for setting in values.get(whose, ()))
    settings = (*start.settings, *(map(_turned, own) if turned else own))
    return Function(
        settings, named is not None, start.scale * values.get("scale", 1), start.bonus + values.get("bonus", 0)
    )


def format_weights(weights: NDArray[np.float64], comment: str, places: int = 1) -> str:
    """A function file that sets every term."""
    lines = [f"# {' '.join(line.split())}".rstrip() for line in comment.splitlines()]
    for name, component in COMPONENTS.items():
        lines += ["", f"[both.{name}]"]
        for term in component.span:
            middlegame, endgame = (round(float(weight), places) + 0.0 for weight in weights[term])
            lines.append(f"{TERMS[term].name.partition('.')[2]} = [{middlegame}, {endgame}]")
    return "\n".join(lines) + "\n"
