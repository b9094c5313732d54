"""A JSON Schema of a case file, from which editors offer completion. The reader has the last word."""

from typing import Any

import chess

from ..cbr.cases import MAX_WEIGHT
from ..cbr.components import COMPONENTS, TERMS
from .cases import HINTS


def _table(properties: dict[str, Any], *required: str, **more: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False, **more}


def _use(name: str, description: str = "") -> dict[str, Any]:
    return {"$ref": f"#/definitions/{name}"} | ({"description": description} if description else {})


def _or_pair(name: str) -> dict[str, Any]:
    return {"anyOf": [_use(name), {"type": "array", "items": _use(name), "minItems": 2, "maxItems": 2}]}


def _side() -> dict[str, Any]:
    place = {"piece": {"enum": chess.PIECE_NAMES[1:]}, "on": {"type": "string"}, "bonus": _or_pair("centipawns")}
    properties: dict[str, Any] = {"place": {"type": "array", "items": _table(place, *place)}}
    for name, component in COMPONENTS.items():
        terms = _table({TERMS[term].name.partition(".")[2]: _use("term") for term in component.span})
        properties[name] = {"description": component.meaning, "anyOf": [_or_pair("percentage"), terms]}
    return _table(properties, patternProperties={rf"^({'|'.join(COMPONENTS)})\.": _use("term")})


def case_schema() -> dict[str, Any]:
    text, whole = {"type": "string"}, {"type": "integer"}
    expectation = {"position": text, "best": _use("texts"), "avoid": _use("texts"), "case": text, "nodes": whole}
    expectation["score"] = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
    properties = {
        "title": text,
        "note": text | {"description": "Why the case is as it is."},
        "positions": _use("texts", "Real positions, as FENs or moves."),
        "side": {"enum": ["white", "black"], "description": "Who `us` is in those positions."},
        "when": _use("texts", "Tests that must all hold, such as `us.pawns@d4 = 1`."),
        "mirror": {"type": "boolean", "description": "Serve the other wing too."},
        "priority": whole | {"description": "Higher applies later."},
        "function": text | {"description": "Start from this file in functions/."},
        "scale": _use("percentage", "Of the whole score: 20% says nearly drawn."),
        "bonus": _use("centipawns", "For us."),
        **{side: _use("side") for side in ("us", "them", "both")},
        "search": _table({key: {"type": "array", "items": {"enum": list(names)}} for key, names in HINTS.items()}),
        "expect": {"type": "array", "items": _table(expectation)},
    }
    definitions = {
        "texts": {"anyOf": [text, {"type": "array", "items": text}]},
        "percentage": text | {"pattern": r"^\s*[0-9]+(\.[0-9]+)?\s*%\s*$", "examples": ["120%"]},
        "centipawns": {"type": "number", "minimum": -MAX_WEIGHT, "maximum": MAX_WEIGHT},
        "term": {"anyOf": [_or_pair("percentage"), _or_pair("centipawns")]},
        "side": _side(),
    }
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A Precedent case"}
    return heading | _table(properties, "positions", definitions=definitions)
