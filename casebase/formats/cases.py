"""One case file. `CASE_FIELDS` describes the format, for the reader and for the JSON Schema."""

import math
from collections.abc import Callable
from typing import Any

import chess

from ...cbr.board.legality import read_move, read_position
from ...cbr.errors import InputError
from ...cbr.model import codes
from ...cbr.model.cases import Case, Expectation
from ...cbr.model.conditions import contradiction_in
from ...cbr.model.functions import Function
from ...cbr.model.preferences import DEFAULT_MARGIN, MAX_MARGIN, Preference, parse_steps, turn_move
from ...cbr.model.scopes import parse_test
from ...cbr.model.turning import turn_test
from . import fields
from .document import Table
from .fields import FLAG, TEXT, WHOLE, Schema
from .functions import FUNCTION_FIELDS, function_of, side_definitions
from .men import MAN_FIELDS, read_man

MAX_TESTS = 200
MAX_POSITIONS = 1000
MAX_NODES = 10**9
_MAX_PREFERRED = 20
HINTS = {
    "extend": {
        "checks": codes.EXTEND_CHECKS,
        "recaptures": codes.EXTEND_RECAPTURES,
        "passed_pawns": codes.EXTEND_PASSED_PAWNS,
    },
    "target": {
        "king": codes.TARGET_KING,
        "trapped_piece": codes.TARGET_TRAPPED_PIECE,
        "pinned_piece": codes.TARGET_PINNED_PIECE,
        "passed_pawn": codes.TARGET_PASSED_PAWN,
    },
}


def _score_range(ends: Any, _key: str) -> tuple[float, float]:
    numbers = isinstance(ends, list) and len(ends) == 2 and all(type(end) in (int, float) for end in ends)
    if not numbers or not ends[0] <= ends[1]:
        raise InputError("score must be the least and the most centipawns for White, as in [-30, 30]")
    low, high = (end if abs(end) < 10**9 else math.inf if end > 0 else -math.inf for end in ends)
    return low, high


def _checked_move(text: str) -> str:
    parse_steps(text)
    return text.strip()


_EXPECT_FIELDS = {
    "position": TEXT.about("By default the case's first."),
    "best": fields.texts(),
    "avoid": fields.texts(),
    "score": fields.value({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}, _score_range),
    "case": TEXT,
    "nodes": fields.whole_between(1, MAX_NODES),
}
CASE_FIELDS = (
    FUNCTION_FIELDS
    | MAN_FIELDS
    | {
        "positions": fields.texts(read_position, MAX_POSITIONS).about("Real positions, as FENs or moves.").needed(),
        "side": fields.choice("side", ("white", "black")).about("Who `us` is in those positions."),
        "squares": fields.choice("way of naming squares", ("board", "white")).about(
            "`board` names squares as they are in the positions; `white`, as if we were White."
        ),
        "source": TEXT.about("The game or the book that it is from."),
        "when": fields.texts(most=MAX_TESTS).about("Tests that must all hold, such as `us.pawns@d4 = 1`."),
        "mirror": FLAG.about("Serve the other wing too."),
        "priority": WHOLE.about("Higher applies later."),
        "replaces": TEXT.about("The learned case that is switched off wherever this one holds."),
        "drawn": FLAG.about("We cannot win, so the search believes only a decisive gain from here."),
        "prefer": fields.texts(_checked_move, _MAX_PREFERRED).about("Moves or routes to play, as `f4` or `Nf3-d2-c4`."),
        "margin": fields.whole_between(0, MAX_MARGIN).about("The most centipawns that a preferred move may cost."),
        "function": TEXT.about("Start from this file in functions/."),
        "search": fields.subtable(
            {
                "extend": fields.choices("kind of move", HINTS["extend"]),
                "target": fields.choices("target", HINTS["target"]),
            }
        ),
        "expect": fields.subtables(_EXPECT_FIELDS),
    }
)


def case_schema() -> Schema:
    """From which editors offer completion. It cannot check the chess, or know the other spellings of a key."""
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A Precedent case"}
    return heading | fields.schema_of(CASE_FIELDS) | {"definitions": side_definitions()}


def _expectation(table: Table, values: dict[str, Any], first: chess.Board) -> Expectation:
    if not values.keys() - {"position", "nodes"}:
        raise table.error("expect", "an expectation needs at least one of best, avoid, score and case")
    with table.located("position"):
        board = read_position(values["position"]) if "position" in values else first.copy()
    best, avoid = (tuple(table.each(key, lambda text: read_move(board, text))) for key in ("best", "avoid"))
    return Expectation(board, best, avoid, values.get("score"), values.get("case", ""), values.get("nodes"))


def _preference(table: Table, values: dict[str, Any], turned: bool) -> Preference | None:
    if not values.get("prefer"):
        if "margin" in values:
            raise table.error("margin", "margin is the most that a move in `prefer` may cost, and there is none")
        return None
    return Preference(tuple(map(turn_move if turned else str, values["prefer"])), values.get("margin", DEFAULT_MARGIN))


def read_case(table: Table, named_function: Callable[[str], Function]) -> Case:
    values = fields.read_fields(table, CASE_FIELDS)
    positions, name, side = values["positions"], values.get("function"), values.get("side") != "black"
    turned = values.get("squares") == "board" and not side
    man = read_man(table, values, turned)
    when = () if man else table.each("when", lambda text: parse_test(turn_test(text) if turned else text))
    if not positions:
        raise table.error("positions", "a case needs at least one position in `positions`")
    if clash := contradiction_in(when):
        raise table.error("when", f"the tests contradict one another: no position has {clash}")
    with table.located("function"):
        named = named_function(name) if name else None
    return Case(
        name=table.path.stem,
        positions=tuple(positions),
        side=side,
        when=() if man else tuple(when) or None,
        function=Function() if man else function_of(values, named, turned),
        title=values.get("title", ""),
        note=values.get("note", ""),
        mirror=values.get("mirror", False),
        priority=values.get("priority", 0),
        hints=sum({HINTS[key][hint] for key, hints in values.get("search", {}).items() for hint in hints})
        + (codes.DRAWN | codes.DRAWISH) * values.get("drawn", False),
        source=str(table.path),
        expectations=tuple(_expectation(inner, own, positions[0]) for inner, own in values.get("expect", ())),
        origin=values.get("source", ""),
        man=man,
        replaces=values.get("replaces", ""),
        prefers=_preference(table, values, turned),
        board_squares=turned,
    )
