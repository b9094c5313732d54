"""A learned case as the file that an author would write. The file scores the same, and switches the original off."""

from collections import defaultdict

import chess

from ...cbr.cases.case import Case
from ...cbr.cases.functions import Function
from ...cbr.codes import MULTIPLY
from ...cbr.components.piece_terms import terms_of
from ...cbr.explain.words.functions import SPAN_NAMES
from ...cbr.scopes.mirroring import squares_for
from ..formats.piece_cases import man_text
from .drafting import Draft, new_text, position_text


def _settings(function: Function, turned: bool) -> dict[str, str]:
    settings = {"bonus": f"{function.bonus:g}"} if function.bonus else {}
    settings |= {"scale": f"{function.scale * 100:g}%"} if function.scale != 1 else {}
    places = defaultdict[tuple[chess.PieceType, float, float], list[str]](list)
    for setting in function.settings:
        if setting.action == MULTIPLY:
            settings[f"us.{SPAN_NAMES[setting.terms]}"] = f"{setting.amounts[0] * 100:g}%"
        elif setting.place:
            kind, square = setting.place
            places[kind, *setting.amounts].append(chess.square_name(square ^ 56 if turned else square))
    for kind, early, late in sorted(places, key=lambda key: (key[0], -key[1] - key[2])):
        squares = ",".join(places[kind, early, late])
        settings[f"us.{chess.piece_name(kind)}@{squares}"] = f"{early:g}" + f",{late:g}" * (early != late)
    return settings


def text_of_learned(case: Case) -> str:
    """No file can say a table of weights, so the copy of a case with one has only its scope and position."""
    texts = {"title": case.title, "note": case.note, "source": case.origin, "replaces": case.replaces}
    values: dict[str, str | list[str]] = {key: text for key, text in texts.items() if text}
    values["positions"] = [position_text(case.positions[0])]
    values |= {} if case.side else {"side": "black", "squares": "board"}
    values["when"] = [squares_for(case.side, test.text) for test in case.tests]
    if case.man:
        weights = zip(terms_of(case.man.kind), case.man.weights, strict=True)
        worths = {f"worth.{term}": "{:.1f},{:.1f}".format(*pair) for term, pair in weights if any(pair)}
        return new_text(Draft(values | {"man": squares_for(case.side, man_text(case.man))}, worths))
    return new_text(Draft(values, _settings(case.function, not case.side)))
