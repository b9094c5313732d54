"""One case file. `CaseKeys` describes the format, for the reader and for the JSON Schema."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import chess
import msgspec
from msgspec import Meta

from ...cbr import codes
from ...cbr.board.legality import read_move, read_position
from ...cbr.cases.case import ENDING_RESULTS, Case, Expectation
from ...cbr.cases.functions import Function
from ...cbr.cases.preferences import DEFAULT_MARGIN, MAX_MARGIN, Preference, parse_steps, turn_move
from ...cbr.components import COMPONENTS
from ...cbr.scopes.conditions import contradiction_in
from ...cbr.scopes.grammar import parse_test
from ...cbr.scopes.mirroring import turn_test
from .document import TomlTable
from .fields import (
    A_TABLE,
    SOME_TABLES,
    AnyTable,
    Flag,
    Keys,
    Schema,
    Text,
    Texts,
    Whole,
    about,
    any_of,
    between,
    one_of,
)
from .functions import SIDES, FunctionKeys, function_of, side_definitions
from .manifest import Manifest
from .piece_cases import read_man

MAX_TESTS = 200
MAX_NODES = 10**9
_MAX_PREFERRED = 20
_COLOURS, _NAMINGS = ("white", "black"), ("board", "white")
_A_RANGE = "the least and the most centipawns for White, as in [-30, 30]"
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


def _checked_move(text: str) -> str:
    parse_steps(text)
    return text.strip()


class _Search(Keys):
    extend: Annotated[Texts, any_of(HINTS["extend"])] = []
    target: Annotated[Texts, any_of(HINTS["target"])] = []


class _Expect(Keys):
    position: Annotated[Text, about("By default the case's first.")] = ""
    best: Texts = []
    avoid: Texts = []
    score: Annotated[list[float], Meta(title=_A_RANGE, min_length=2, max_length=2)] = []
    case: Text = ""
    nodes: Annotated[int, between(1, MAX_NODES)] = 0


class CaseKeys(FunctionKeys, kw_only=True):
    positions: Annotated[Texts, about("Real positions, as FENs or moves.")]
    side: Annotated[Text, one_of(_COLOURS), about("Who `us` is in those positions.")] = "white"
    squares: Annotated[
        Text,
        one_of(_NAMINGS),
        about("`board` names squares as they are in the positions; `white`, as if we were White."),
    ] = "white"
    source: Annotated[Text, about("The game or the book that it is from.")] = ""
    when: Annotated[Texts, about("Tests that must all hold, such as `us.pawns@d4 = 1`.")] = []
    mirror: Annotated[Flag, about("Serve the other wing too.")] = False
    priority: Annotated[Whole, about("Higher applies later.")] = 0
    replaces: Annotated[Text, about("The learned case that is switched off wherever this one holds.")] = ""
    drawn: Annotated[Flag, about("We cannot win, so the search believes only a decisive gain from here.")] = False
    ending: Annotated[Text, one_of(ENDING_RESULTS), about("Makes it a known ending, with this result for us.")] = ""
    exceptions: Annotated[Text, about("How often that result is wrong, and who says so.")] = ""
    prefer: Annotated[Texts, about("Moves or routes to play, as `f4` or `Nf3-d2-c4`.")] = []
    margin: Annotated[int, between(0, MAX_MARGIN), about("The most centipawns that a preferred move may cost.")] = (
        DEFAULT_MARGIN
    )
    function: Annotated[Text, about("Start from this file in functions/.")] = ""
    search: Annotated[_Search, A_TABLE] = msgspec.field(default_factory=_Search)
    expect: Annotated[_Expect | list[_Expect], SOME_TABLES] = []
    man: Annotated[Text, about("Makes it a case about one piece of ours, such as `knight@5-8`.")] = ""
    worth: Annotated[
        AnyTable,
        Meta(extra_json_schema={"allOf": [{"$ref": "#/$defs/worth"}]}),
        about("With `man`: centipawns for each of its own terms."),
    ] = {}


def _without_hints(schema: Any) -> Any:
    """The titles are words for errors, and a default often only stands for a key that is absent."""
    if isinstance(schema, list):
        return list(map(_without_hints, schema))
    if not isinstance(schema, dict):
        return schema
    kept = (key for key, value in schema.items() if key != "default" and (key != "title" or isinstance(value, dict)))
    return {key: _without_hints(schema[key]) for key in kept}


def case_schema() -> Schema:
    """Editors offer completion from this. It cannot check the chess, or know the other spellings of a key."""
    definitions = _without_hints(msgspec.json.schema(CaseKeys)["$defs"] | side_definitions())
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A Precedent case"}
    return heading | definitions.pop(CaseKeys.__name__) | {"$defs": definitions}


def _expectation(table: TomlTable, first: chess.Board) -> Expectation:
    if not table.values.keys() - {"position", "nodes"}:
        raise table.error("expect", "an expectation needs at least one of best, avoid, score and case")
    keys = table.keys(_Expect)
    (board,) = table.each("position", read_position) or [first.copy()]
    best, avoid = (tuple(table.each(key, lambda text: read_move(board, text))) for key in ("best", "avoid"))
    if keys.score and not keys.score[0] <= keys.score[1]:
        raise table.error("score", f"score must be {_A_RANGE}")
    ends = [end if abs(end) < 10**9 else math.copysign(math.inf, end) for end in keys.score]
    return Expectation(board, best, avoid, (ends[0], ends[1]) if ends else None, keys.case, keys.nodes or None)


def _preference(table: TomlTable, margin: int, turned: bool) -> Preference | None:
    if moves := table.each("prefer", _checked_move, _MAX_PREFERRED):
        return Preference(tuple(map(turn_move if turned else str, moves)), margin)
    if "margin" in table.values:
        raise table.error("margin", "margin is the most that a move in `prefer` may cost, and there is none")
    return None


def _hints(table: TomlTable) -> int:
    nouns = {"extend": "kind of move", "target": "target"}
    return sum({HINTS[key][name] for key, noun in nouns.items() for name in table.names(key, noun, HINTS[key])})


def _refuse_misplaced(table: TomlTable) -> None:
    """A key that is right for another table needs moving, and a guess at its spelling would mislead."""
    for key in table.values:
        if key.partition(".")[0] in COMPONENTS or key == "place":
            raise table.error(key, f"{key} belongs under [us], [them] or [both]")
        if key in _COLOURS:
            raise table.error(key, f'write [us] or [them] for [{key}], and say who we are with side = "{key}"')
        if key in Manifest.__struct_fields__ and key not in CaseKeys.__struct_fields__:
            raise table.error(key, f"{key} belongs in base.toml")
    for inner in map(table.table, SIDES):
        if key := next((key for key in inner.values if key in CaseKeys.__struct_fields__), None):
            raise inner.error(key, f"{key} is about the whole case, so it must come above the first [table]")


def read_case(table: TomlTable, named_function: Callable[[str], Function]) -> Case:
    _refuse_misplaced(table)
    keys = table.keys(CaseKeys)
    positions, side = table.each("positions", read_position), table.names("side", "side", _COLOURS) != ["black"]
    turned = table.names("squares", "way of naming squares", _NAMINGS) == ["board"] and not side
    texts, man = table.each("when", str, MAX_TESTS), read_man(table, turned)
    when = table.each("when", lambda text: parse_test(turn_test(text) if turned else text)) if texts and not man else ()
    if not positions:
        raise table.error("positions", "a case needs at least one position in `positions`")
    if clash := contradiction_in(when):
        raise table.error("when", f"the tests contradict one another: no position has {clash}")
    with table.located("function"):
        named = named_function(keys.function) if keys.function else None
    return Case(
        name=table.path.stem,
        positions=tuple(positions),
        side=side,
        when=() if man else tuple(when) or None,
        function=Function() if man else function_of(table, keys, named, turned),
        title=keys.title,
        note=keys.note,
        mirror=keys.mirror,
        priority=keys.priority,
        hints=_hints(table.table("search")) + (codes.DRAWN | codes.DRAWISH) * keys.drawn,
        source=str(table.path),
        expectations=tuple(_expectation(inner, positions[0]) for inner in table.tables("expect")),
        origin=keys.source,
        man=man,
        replaces=keys.replaces,
        prefers=_preference(table, keys.margin, turned),
        board_squares=turned,
        ending="".join(table.names("ending", "result", ENDING_RESULTS)),
        exceptions=keys.exceptions,
    )
