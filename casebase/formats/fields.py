"""Describing the keys of a TOML table once, so that the reader and the JSON Schema cannot disagree."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...cbr.errors import InputError, unknown
from ...cbr.model.codes import MAX_WEIGHT
from .document import Table, plain

MAX_PERCENT = 1000
_PERCENTAGE = r"^\s*([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*%\s*$"

Schema = dict[str, Any]


@dataclass(frozen=True)
class Field:
    schema: Schema
    read: Callable[[Table, str], Any]  # given the table and the key; its errors name the line
    required: bool = False

    def about(self, description: str) -> "Field":
        return replace(self, schema=self.schema | {"description": description})

    def needed(self) -> "Field":
        return replace(self, required=True)


Fields = Mapping[str, Field]


def read_fields(table: Table, fields: Fields) -> dict[str, Any]:
    """The values of the keys that the table has. Any other key is an error."""
    table.allow(fields)
    table.require(*(key for key, field in fields.items() if field.required))
    return {key: field.read(table, key) for key, field in fields.items() if key in table.values}


def schema_of(fields: Fields) -> Schema:
    return {
        "type": "object",
        "properties": {key: field.schema for key, field in fields.items()},
        "required": [key for key, field in fields.items() if field.required],
        "additionalProperties": False,
    }


def value(schema: Schema, parse: Callable[[Any, str], Any]) -> Field:
    """`parse` is given the value and the key."""

    def read(table: Table, key: str) -> Any:
        with table.located(key):
            return parse(table.values[key], key)

    return Field(schema, read)


def _ratio(given: Any, name: str) -> float:
    match = re.match(_PERCENTAGE, given) if isinstance(given, str) else None
    if not match:
        raise InputError(f'{name} must be a percentage in quotes, such as "120%", not {repr(given)[:50]}')
    if float(match[1]) > MAX_PERCENT:
        raise InputError(f"{name} is {given}, above the limit of {MAX_PERCENT}%")
    return float(match[1]) / 100


def _centipawns(given: Any, name: str) -> float:
    if type(given) not in (int, float):
        raise InputError(f"{name} must be a number of centipawns, not {repr(given)[:50]}")
    if not abs(given) <= MAX_WEIGHT:
        raise InputError(f"{name} is {str(given)[:50]}, outside the limit of {MAX_WEIGHT} centipawns either way")
    return float(given)


def _by_phase(schema: Schema, parse: Callable[[Any, str], float]) -> Field:
    def both(given: Any, name: str) -> tuple[float, float]:
        pair = given if isinstance(given, list) else [given, given]
        if len(pair) != 2:
            raise InputError(f"{name} takes one value, or two for the middlegame and the endgame")
        return parse(pair[0], name), parse(pair[1], name)

    return value({"anyOf": [schema, {"type": "array", "items": schema, "minItems": 2, "maxItems": 2}]}, both)


TEXT = Field({"type": "string"}, lambda table, key: table.get(key, str, ""))
FLAG = Field({"type": "boolean"}, lambda table, key: table.get(key, bool, False))
WHOLE = Field({"type": "integer"}, lambda table, key: table.get(key, int, 0))
PERCENTAGE = value({"type": "string", "pattern": _PERCENTAGE, "examples": ["120%"]}, _ratio)
CENTIPAWNS = value({"type": "number", "minimum": -MAX_WEIGHT, "maximum": MAX_WEIGHT}, _centipawns)
PHASED_PERCENTAGE = _by_phase(PERCENTAGE.schema, _ratio)
PHASED_CENTIPAWNS = _by_phase(CENTIPAWNS.schema, _centipawns)


def whole_between(least: int, most: int) -> Field:
    def read(table: Table, key: str) -> int:
        if not least <= (number := WHOLE.read(table, key)) <= most:
            raise table.error(key, f"{key} must be from {least:,} to {most:,}")
        return number

    return Field(WHOLE.schema | {"minimum": least, "maximum": most}, read)


def _one_or_more(schema: Schema, **limits: int) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema, **limits}]}


def texts(parse: Callable[[str], Any] = str, most: int = 1000) -> Field:
    return Field(_one_or_more(TEXT.schema, maxItems=most), lambda table, key: table.each(key, parse, most))


def _known(noun: str, text: str, names: list[str]) -> str:
    if plain(text) not in names:
        raise InputError(unknown(noun, text, names))
    return plain(text)


def choice(noun: str, names: Iterable[str]) -> Field:
    known = list(names)

    def read(table: Table, key: str) -> str:
        text = TEXT.read(table, key)
        with table.located(key):
            return _known(noun, text, known)

    return Field({"enum": known}, read)


def choices(noun: str, names: Iterable[str]) -> Field:
    known = list(names)
    return Field(_one_or_more({"enum": known}), lambda table, key: table.each(key, lambda t: _known(noun, t, known)))


def subtable(fields: Fields) -> Field:
    return Field(schema_of(fields), lambda table, key: read_fields(table.table(key), fields))


def subtables(fields: Fields) -> Field:
    """Read as pairs: each table, which can place an error, and its values."""
    return Field(
        _one_or_more(schema_of(fields)),
        lambda table, key: [(each, read_fields(each, fields)) for each in table.tables(key)],
    )
