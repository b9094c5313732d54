"""The keys of a case about one piece: `man`, `when`, `bonus` and `[worth]`."""

import chess

from ...cbr.cases.case import Man
from ...cbr.components.piece_terms import PIECE_TERM_COUNT, PIECE_UNIT, terms_of
from ...cbr.errors import InputError, unknown
from ...cbr.scopes.conditions import places_text
from ...cbr.scopes.features import parse_squares
from ...cbr.scopes.grammar import parse_test
from ...cbr.scopes.mirroring import turn_test
from .document import TomlTable
from .fields import PhasedCentipawns, by_phase
from .functions import PIECES

MAX_WORTH = 32_000 // PIECE_UNIT
_OF_WHOLE_BOARD = ("us", "them", "both", "scale", "function", "search", "mirror", "priority", "prefer", "margin")


def man_text(man: Man) -> str:
    return chess.piece_name(man.kind) + ("" if man.squares == chess.BB_ALL else f"@{places_text(man.squares)}")


def read_man(table: TomlTable, turned: bool) -> Man | None:
    values, worth = table.values, table.table("worth")
    if "man" not in values:
        if "worth" in values:
            raise table.error("worth", "worth is only for a case about one piece, which needs `man`")
        return None
    if stray := next((key for key in _OF_WHOLE_BOARD if key in values), None):
        raise table.error(stray, f"a case about one piece cannot have {stray}; give it a `bonus` or a [worth] table")
    turn = turn_test if turned else str
    name, _, places = turn(values["man"].lower()).partition("@")
    with table.located("man"):
        if name.strip() not in chess.PIECE_NAMES:
            raise InputError(unknown("man", name, PIECES))
        kind, squares = chess.PIECE_NAMES.index(name.strip()), parse_squares(places) if places else chess.BB_ALL
    weights, terms = [(0.0, 0.0)] * PIECE_TERM_COUNT, terms_of(kind)
    for term in worth.values:
        if term not in terms:
            raise worth.error(term, unknown(f"term of a {name}", term, terms))
        weights[terms.index(term)] = by_phase(worth.value(term, PhasedCentipawns))
    middlegame, endgame = weights[terms.index("bonus")]
    weights[terms.index("bonus")] = middlegame + values.get("bonus", 0), endgame + values.get("bonus", 0)
    if max(abs(weight) for pair in weights for weight in pair) > MAX_WORTH:
        raise table.error("man", f"no term of one piece may be worth more than {MAX_WORTH:,} centipawns either way")
    tests = table.each("when", lambda text: parse_test(turn(text), about_piece=True))
    return Man(kind, squares, tuple(tests), tuple(weights))
