"""Functions on disk: the `[us]`, `[them]` and `[both]` tables of a case or of a file in `functions/`."""

import re
from collections.abc import Iterator
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..cbr.cases import MAX_WEIGHT, Function, Setting, Whose
from ..cbr.components import COMPONENTS, TERM_NUMBERS, TERMS
from ..cbr.errors import InputError, unknown
from ..cbr.features import parse_squares
from ..cbr.retrieval.arrays import ADD, ASSIGN, MULTIPLY
from .document import Table, plain

MAX_PERCENT = 1000
SIDES: tuple[Whose, ...] = ("both", "us", "them")
FUNCTION_KEYS = (*SIDES, "scale", "bonus")


def _ratio(value: Any, name: str) -> float:
    match = re.fullmatch(r"\s*([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*%\s*", value) if isinstance(value, str) else None
    if not match:
        raise InputError(f'{name} must be a percentage in quotes, such as "120%", not {repr(value)[:50]}')
    if float(match[1]) > MAX_PERCENT:
        raise InputError(f"{name} is {value}, above the limit of {MAX_PERCENT}%")
    return float(match[1]) / 100


def _centipawns(value: Any, name: str) -> float:
    if type(value) not in (int, float):
        raise InputError(f"{name} must be a number of centipawns, not {repr(value)[:50]}")
    if not abs(value) <= MAX_WEIGHT:
        raise InputError(f"{name} is {str(value)[:50]}, outside the limit of {MAX_WEIGHT} centipawns either way")
    return float(value)


def _by_phase(value: Any, name: str, action: int) -> tuple[float, float]:
    pair = value if isinstance(value, list) else [value, value]
    if len(pair) != 2:
        raise InputError(f"{name} takes one value, or two for the middlegame and the endgame")
    read = _ratio if action == MULTIPLY else _centipawns
    return read(pair[0], name), read(pair[1], name)


def _term(name: str, whose: Whose) -> range:
    """Squares in `[them]` are on the board where we are White, but the terms are each side's own."""
    square = re.fullmatch(r"(placement\.[a-z]+_[a-h])([1-8])", name)
    own_name = f"{square[1]}{9 - int(square[2])}" if square and whose == "them" else name
    if own_name not in TERM_NUMBERS:
        raise InputError(unknown("term", name, TERM_NUMBERS))
    return range(TERM_NUMBERS[own_name], TERM_NUMBERS[own_name] + 1)


def _term_setting(name: str, value: Any, whose: Whose) -> Setting:
    action = MULTIPLY if isinstance(value[0] if isinstance(value, list) and value else value, str) else ASSIGN
    return Setting(whose, action, _term(name, whose), _by_phase(value, name, action))


def _place(table: Table, whose: Whose) -> Iterator[Setting]:
    table.allow(("piece", "on", "bonus"))
    table.require("piece", "on", "bonus")
    piece, on = plain(table.get("piece", str, "")), table.get("on", str, "")
    with table.blame("piece"):
        if piece not in chess.PIECE_NAMES:
            raise InputError(unknown("piece", piece, map(chess.piece_name, chess.PIECE_TYPES)))
        squares = parse_squares(on) & ~(chess.BB_BACKRANKS if piece == "pawn" else 0)
        if not squares:
            raise InputError(f"no {piece} can stand on {on}")
        amounts = _by_phase(table.values["bonus"], "bonus", ADD)
    for square in chess.scan_forward(squares):
        yield Setting(whose, ADD, _term(f"placement.{piece}_{chess.square_name(square)}", whose), amounts)


def read_settings(table: Table, whose: Whose) -> list[Setting]:
    """Whole components first, then single terms, then `place`, however the file orders them."""
    components, terms = [], []
    for key, value in table.values.items():
        if key == "place":
            continue
        if key.partition(".")[0] not in COMPONENTS:
            raise table.error(key, unknown("component", key.partition(".")[0], [*COMPONENTS, "place"]))
        if isinstance(value, dict):
            inner = table.table(key)
            for name, amount in inner.values.items():
                with inner.blame(name):
                    terms.append(_term_setting(f"{key}.{name}", amount, whose))
            continue
        with table.blame(key):
            if key in COMPONENTS:
                components.append(Setting(whose, MULTIPLY, COMPONENTS[key].span, _by_phase(value, key, MULTIPLY)))
            else:
                terms.append(_term_setting(key, value, whose))
    return components + terms + [setting for place in table.tables("place") for setting in _place(place, whose)]


def read_function(table: Table, named: Function | None = None) -> Function:
    """The function that a table describes, on top of the named one that it starts from, if any."""
    start = named or Function()
    with table.blame("scale"):
        scale = _ratio(table.values.get("scale", "100%"), "scale")
    with table.blame("bonus"):
        bonus = _centipawns(table.values.get("bonus", 0), "bonus")
    settings = [setting for whose in SIDES for setting in read_settings(table.table(whose), whose)]
    return Function((*start.settings, *settings), named is not None, start.scale * scale, start.bonus + bonus)


def format_weights(weights: NDArray[np.float64], comment: str) -> str:
    """A function file that sets every term."""
    lines = [f"# {' '.join(line.split())}".rstrip() for line in comment.splitlines()]
    for name, component in COMPONENTS.items():
        lines += ["", f"[both.{name}]"]
        for term in component.span:
            middlegame, endgame = (round(float(weight), 1) + 0.0 for weight in weights[term])
            lines.append(f"{TERMS[term].name.partition('.')[2]} = [{middlegame}, {endgame}]")
    return "\n".join(lines) + "\n"
