"""The controls of a draft. The draft is its text: a control changes one thing in the text, and is read back from it."""

import re
from collections.abc import Collection

import chess

from ...casebase.editing.drafting import Draft
from ...cbr.cases.case import Case
from ...cbr.cases.preferences import DEFAULT_MARGIN
from ...cbr.codes import DRAWN, MULTIPLY
from ...cbr.components import COMPONENTS
from ..reports.explanations import tests_for
from .state import BadRequestError

SLIDERS = {
    name: component
    for name, component in COMPONENTS.items()
    if name not in ("tempo", "lone_king", "drawishness", "imbalance")
}
_OUR_TURN = r"\bus\.(?:to_move|is_engine)(?:\s*[<>!=]+\s*\d+)?"
_NEUTRAL = {"bonus": "0", "scale": "100"} | dict.fromkeys(SLIDERS, "100")


def control_values(case: Case) -> dict[str, str | bool]:
    """Return the value of each control, by its name."""
    function, prefers = case.function, case.prefers
    ratios = {
        each.terms: each.amounts[0] for each in function.settings if (each.whose, each.action) == ("us", MULTIPLY)
    }
    moves = prefers.moves_for(case.side) if prefers else []
    return {
        **{"title": case.title, "note": case.note, "side": chess.COLOR_NAMES[case.side], "mirror": case.mirror},
        **{"prefer": " ".join(moves), "margin": str(prefers.margin if prefers else DEFAULT_MARGIN)},
        **{"bonus": f"{function.bonus:g}", "scale": f"{100 * function.scale:.0f}", "drawn": bool(case.hints & DRAWN)},
        **{name: f"{100 * ratios.get(component.span, 1):.0f}" for name, component in SLIDERS.items()},
    }


def _square_test(case: Case, name: str) -> str:
    if not (piece := case.positions[0].piece_at(chess.parse_square(name))):
        return f"men@{name} = 0"
    kind = chess.piece_name(piece.piece_type) + "s" * (piece.piece_type != chess.KING)
    return f"{'us' if piece.color == case.side else 'them'}.{kind}@{name} = 1"


def picked_squares(case: Case) -> list[str]:
    return [name for name in chess.SQUARE_NAMES if _square_test(case, name) in tests_for(case, case.side)]


def _for_the_other_side(test: str) -> str:
    """The same fact about the board, said by the other side. Only `us` can be to move, so that is negated instead."""

    def swapped(found: re.Match[str]) -> str:
        if found["side"]:
            return "them." if found["side"].lower() == "us" else "us."
        return found["negated"] or f"(not {found[0]})"

    return re.sub(rf"\(not (?P<negated>{_OUR_TURN})\)|{_OUR_TURN}|\b(?P<side>us|them)\.", swapped, test, flags=re.I)


def change_for(case: Case, keys: Collection[str], control: str, value: str) -> Draft:
    """`keys` are those at the top of the text. Without `when`, the case's tests were induced."""
    has_tests = "when" in keys
    if control == "square" and value in chess.SQUARE_NAMES:
        tests, test = tests_for(case, case.side) * has_tests, _square_test(case, value)
        tests = [each for each in tests if each != test] + [test] * (test not in tests)
        return Draft({"when": tests}) if tests else Draft(unset=["when"])
    if control in _NEUTRAL:
        key, amount = f"us.{control}" if control in SLIDERS else control, value + "%" * (control != "bonus")
        is_set = control_values(case)[control] != _NEUTRAL[control]
        return Draft(unset=[key] * is_set) if value in ("", _NEUTRAL[control]) else Draft(settings={key: amount})
    if control == "prefer":
        moves = value.replace(",", " ").split()
        return Draft({"prefer": moves}) if moves else Draft(unset=[key for key in ("prefer", "margin") if key in keys])
    if control == "margin":
        return Draft({"margin": int(value) if value.isdecimal() and len(value) < 9 else value})
    if control in ("mirror", "drawn"):
        return Draft({control: value == "true"})
    if control == "side":
        is_other = has_tests and value != chess.COLOR_NAMES[case.side]
        tests = {"when": list(map(_for_the_other_side, tests_for(case, case.side)))} if is_other else {}
        return Draft({"side": value} | tests)
    if control in ("title", "note"):
        return Draft({control: value})
    raise BadRequestError
