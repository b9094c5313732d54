"""Functions on disk: the `[us]`, `[them]` and `[both]` tables of a case or of a file in `functions/`."""

from collections.abc import Iterator
from typing import Annotated

import chess
import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from ...cbr.cases.functions import OTHER_SIDE, Function, Setting, Whose
from ...cbr.codes import ADD, ASSIGN, MULTIPLY
from ...cbr.components import COMPONENTS, PART_SPANS, TERM_NUMBERS, TERMS
from ...cbr.components.piece_terms import PAWN_TERMS, PIECE_TERMS
from ...cbr.errors import InputError, unknown
from ...cbr.scopes.features import parse_squares
from .document import TomlTable
from .fields import (
    SOME_TABLES,
    AnyTable,
    Centipawns,
    Keys,
    Percentage,
    PhasedCentipawns,
    PhasedPercentage,
    Schema,
    Text,
    about,
    by_phase,
    one_of,
    ratio,
)

SIDES: tuple[Whose, ...] = ("both", "us", "them")
PIECES = [chess.piece_name(kind) for kind in chess.PIECE_TYPES]


class _Place(Keys):
    piece: Annotated[Text, one_of(PIECES)]
    on: Text
    bonus: PhasedCentipawns


_Places = Annotated[_Place | list[_Place], SOME_TABLES]
_Side = Annotated[AnyTable, Meta(extra_json_schema={"allOf": [{"$ref": "#/$defs/side"}]})]


class FunctionKeys(Keys, kw_only=True):
    title: Text = ""
    note: Annotated[Text, about("Why it is as it is.")] = ""
    scale: Annotated[Percentage, about("Of the whole score: 20% says nearly drawn.")] = "100%"
    bonus: Annotated[Centipawns, about("For us.")] = 0.0
    both: _Side = {}
    us: _Side = {}
    them: _Side = {}


def _term(name: str) -> range:
    if name not in TERM_NUMBERS:
        raise InputError(unknown("term", name, [*TERM_NUMBERS, *PART_SPANS]))
    return range(TERM_NUMBERS[name], TERM_NUMBERS[name] + 1)


def _term_setting(table: TomlTable, key: str, name: str, whose: Whose) -> Setting:
    """A percentage scales the term, and a number sets it. A part, like a component, takes only a percentage."""
    if name in PART_SPANS and name not in TERM_NUMBERS:
        return Setting(whose, MULTIPLY, PART_SPANS[name], by_phase(table.value(key, PhasedPercentage)))
    given = table.values[key]
    scales = isinstance(given[0] if isinstance(given, list) and given else given, str)
    with table.located(key):
        terms = _term(name)
    amounts = by_phase(table.value(key, PhasedPercentage if scales else PhasedCentipawns))
    return Setting(whose, MULTIPLY if scales else ASSIGN, terms, amounts)


def _place(table: TomlTable, whose: Whose) -> Iterator[Setting]:
    place = table.keys(_Place)
    piece, bonus = table.names("piece", "piece", PIECES)[0], by_phase(place.bonus)
    with table.located("on"):
        squares = parse_squares(place.on) & ~(chess.BB_BACKRANKS if piece == "pawn" else 0)
        if not squares:
            raise InputError(f"no {piece} can stand on {place.on}")
    for square in chess.scan_forward(squares):
        yield Setting(whose, ADD, _term(f"placement.{piece}_{chess.square_name(square)}"), bonus)


def read_settings(table: TomlTable, whose: Whose) -> list[Setting]:
    """List whole components first, then parts and single terms, then `place`, however the file orders them."""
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
            ratios = by_phase(table.value(key, PhasedPercentage))
            components.append(Setting(whose, MULTIPLY, COMPONENTS[key].span, ratios))
        else:
            terms.append(_term_setting(table, key, key, whose))
    places = [setting for inner in table.tables("place") for setting in _place(inner, whose)]
    if "place" in table.values:
        table.value("place", _Places)
    # Squares in `[them]` are on the board where we are White, but the terms are each side's own.
    return [each.reflected(OTHER_SIDE) if whose == "them" else each for each in components + terms + places]


def side_definitions() -> Schema:
    """Describe what `read_settings` accepts. That is long, so the schema holds it once and refers to it."""
    (percentage, centipawns, places), found = msgspec.json.schema_components(
        [PhasedPercentage, PhasedCentipawns, _Places]
    )
    term, share = {"$ref": "#/$defs/term"}, {"$ref": "#/$defs/percentage"}
    closed, properties = {"type": "object", "additionalProperties": False}, {"place": places}
    for name, component in COMPONENTS.items():
        terms = {TERMS[number].name.partition(".")[2]: term for number in component.span}
        parts = {part.name.partition(".")[2]: share for part in component.parts if "." in part.name}
        properties[name] = {"description": component.meaning, "anyOf": [share, closed | {"properties": parts | terms}]}
    side = closed | {"properties": properties, "patternProperties": {rf"^({'|'.join(COMPONENTS)})\.": term}}
    worth = closed | {"properties": {name: {"$ref": "#/$defs/centipawns"} for name in PAWN_TERMS + PIECE_TERMS}}
    amounts = {"percentage": percentage, "centipawns": centipawns, "term": {"anyOf": [percentage, centipawns]}}
    return found | amounts | {"side": side, "worth": worth}


def function_of(table: TomlTable, keys: FunctionKeys, named: Function | None = None, turned: bool = False) -> Function:
    """Build the function that a file gives, on top of the named one that it starts from, if any."""
    start, own = named or Function(), [each for whose in SIDES for each in read_settings(table.table(whose), whose)]
    settings = (*start.settings, *(each.reflected(OTHER_SIDE) if turned else each for each in own))
    return Function(settings, named is not None, start.scale * ratio(keys.scale), start.bonus + keys.bonus)


def format_weights(weights: NDArray[np.float64], comment: str, places: int = 1) -> str:
    """A function file that sets every term."""
    lines = [f"# {' '.join(line.split())}".rstrip() for line in comment.splitlines()]
    for name, component in COMPONENTS.items():
        lines += ["", f"[both.{name}]"]
        for term in component.span:
            middlegame, endgame = (round(float(weight), places) + 0.0 for weight in weights[term])
            lines.append(f"{TERMS[term].name.partition('.')[2]} = [{middlegame}, {endgame}]")
    return "\n".join(lines) + "\n"
