"""The kinds of value that a TOML file can hold. msgspec checks them, and makes the JSON Schema from them.

Each has a title, which is what an error says that the value must be.
"""

from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta, Struct

from ...cbr.codes import MAX_WEIGHT

MAX_TEXTS = 1000
_A_PERCENTAGE = 'a percentage in quotes, such as "120%", from 0% to 1000%'
_CENTIPAWNS = f"a number of centipawns from {-MAX_WEIGHT:,} to {MAX_WEIGHT:,}"
_OR_BY_PHASE = "or a list of two for the middlegame and the endgame"
_PAIR = Meta(min_length=2, max_length=2)

Schema = dict[str, Any]
Text = Annotated[str, Meta(title="text in quotes")]
Texts = Annotated[
    str | Annotated[list[str], Meta(max_length=MAX_TEXTS)],
    Meta(title=f"a list of at most {MAX_TEXTS:,} texts in quotes"),
]
Flag = Annotated[bool, Meta(title="true or false")]
Whole = Annotated[int, Meta(title="a whole number")]
AnyTable = Annotated[dict[str, Any], Meta(title="a table")]
Percentage = Annotated[
    str, Meta(title=_A_PERCENTAGE, pattern=r"^\s*0{0,6}([0-9]{1,3}(\.[0-9]{1,9})?|1000(\.0{1,9})?)\s*%\s*$")
]
Centipawns = Annotated[float, Meta(title=_CENTIPAWNS, ge=-MAX_WEIGHT, le=MAX_WEIGHT)]
PhasedPercentage = Annotated[
    Percentage | Annotated[list[Percentage], _PAIR], Meta(title=f"{_A_PERCENTAGE}, {_OR_BY_PHASE}")
]
PhasedCentipawns = Annotated[
    Centipawns | Annotated[list[Centipawns], _PAIR], Meta(title=f"{_CENTIPAWNS}, {_OR_BY_PHASE}")
]
A_TABLE, SOME_TABLES = Meta(title="a table"), Meta(title="a list of tables")


class Keys(Struct, forbid_unknown_fields=True):
    """The keys of one table. Any other is an error."""


def about(description: str) -> Meta:
    return Meta(description=description)


def between(least: int, most: int) -> Meta:
    return Meta(title=f"a whole number from {least:,} to {most:,}", ge=least, le=most)


def one_of(names: Iterable[str]) -> Meta:
    """Tell editors the names to offer. The reader checks them itself, because it accepts their other spellings."""
    return Meta(extra_json_schema={"enum": list(names)})


def any_of(names: Iterable[str]) -> Meta:
    name = {"enum": list(names)}
    return Meta(extra_json_schema={"allOf": [{"anyOf": [name, {"type": "array", "items": name}]}]})


def ratio(percentage: str) -> float:
    return float(percentage.strip().removesuffix("%")) / 100


def by_phase(given: Any) -> tuple[float, float]:
    """Return the middlegame's amount and the endgame's, as ratios if they are percentages."""
    middlegame, endgame = given if isinstance(given, list) else (given, given)
    return (ratio(middlegame), ratio(endgame)) if isinstance(middlegame, str) else (middlegame, endgame)
