"""The settings that a suggestion may change, and a base with them changed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import chess

from ...cbr.components import COMPONENTS, TERM_NUMBERS
from ...cbr.evaluator import Evaluator
from ...cbr.model.cases import Base, Case
from ...cbr.model.codes import ADD, MULTIPLY
from ...cbr.model.functions import Function, Setting, Whose

# A change to the worth of the men would upset every position in the scope, and is no lesson that a player would give.
_FIXED = ("tempo", "lone_king", "drawishness", "material", "imbalance")


@dataclass(frozen=True)
class CaseParameter:
    """One setting, at zero when it changes nothing."""

    key: str  # as `--set` takes it
    setting: Setting | None  # None for the case's bonus
    cost: float = 1  # of a unit, beside a per cent of a component

    @property
    def is_percentage(self) -> bool:
        return self.setting is not None and self.setting.action == MULTIPLY


def percentage_parameters() -> list[CaseParameter]:
    sides: tuple[Whose, ...] = ("us", "them")
    return [
        CaseParameter(f"{whose}.{name}", Setting(whose, MULTIPLY, component.span, (1, 1)))
        for whose in sides
        for name, component in COMPONENTS.items()
        if name not in _FIXED
    ]


def _place(us: chess.Color, square: chess.Square, man: chess.Piece) -> CaseParameter:
    whose, kind = "us" if man.color == us else "them", chess.piece_name(man.piece_type)
    own, ours = (chess.square_name(square ^ (0 if side else 56)) for side in (man.color, us))
    term = TERM_NUMBERS[f"placement.{kind}_{own}"]
    return CaseParameter(f"{whose}.{kind}@{ours}", Setting(whose, ADD, range(term, term + 1), (0, 0)))


def place_parameters(board: chess.Board, us: chess.Color, move: chess.Move) -> list[tuple[CaseParameter, int]]:
    """The men on squares that a move changes, each with the sign of an amount that favours the move. First comes the
    man where he lands; then the men whom it moves or takes, where they stood."""
    after = board.copy(stack=False)
    after.push(move)
    old, new = board.piece_map().items(), after.piece_map().items()
    arrived, gone = (
        sorted(men, key=lambda each: (each[1].color != board.turn, -each[1].piece_type))
        for men in (new - old, old - new)
    )
    return [(_place(us, square, man), 1) for square, man in arrived[:1]] + [
        (_place(us, square, man), -1 if man.color == board.turn else 1) for square, man in gone
    ]


def with_function(base: Base, case: Case, function: Function) -> Evaluator:
    return Evaluator(replace(base, cases=(*base.cases, replace(case, function=function))))


def with_amounts(base: Base, case: Case, amounts: Mapping[CaseParameter, float]) -> Evaluator:
    settings, bonus = [], 0.0
    for parameter, amount in amounts.items():
        if parameter.setting is None:
            bonus = amount
        elif amount:
            settings.append(
                replace(parameter.setting, amounts=(1 + amount / 100 if parameter.is_percentage else amount,) * 2)
            )
    return with_function(base, case, Function(tuple(settings), bonus=bonus))


def settings_text(amounts: Mapping[CaseParameter, float]) -> dict[str, str]:
    return {
        parameter.key: f"{100 + amount:.0f}%" if parameter.is_percentage else f"{amount:.0f}"
        for parameter, amount in amounts.items()
        if amount
    }
