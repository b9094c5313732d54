"""The smallest change of weights that makes the search agree with an author.

A score is linear in a case's settings as long as the search's line stays the same. So: search, solve a linear
programme over every line seen so far, and search again, until the search agrees.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import chess
import numpy as np
from scipy import optimize

from ...cbr.components import COMPONENTS, TERM_NUMBERS
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.model.cases import Base, Case, Function, Setting, Whose
from ...cbr.model.codes import ADD, MULTIPLY
from ...engine.searcher import Searcher
from .lines import Line, best_line

LEVEL = 15  # centipawns either side of the score wanted
_ROUNDS = 12
_MARGIN = 8
_STEP = 5  # per cent, or centipawns
_PROBE = 100
_FIXED = ("tempo", "lone_king", "drawishness")
_COSTLY = {"material": 10, "imbalance": 4}  # a per cent of these upsets far more than a per cent of another


@dataclass(frozen=True)
class _Parameter:
    """One setting, at zero when it changes nothing."""

    key: str  # as `--set` takes it
    setting: Setting | None  # None for the case's bonus
    cost: float = 1

    @property
    def is_percentage(self) -> bool:
        return self.setting is not None and self.setting.action == MULTIPLY


@dataclass(frozen=True)
class Suggestion:
    settings: dict[str, str]
    achieved: bool
    before: list[Line]
    after: list[Line]


def _component_parameters() -> list[_Parameter]:
    sides: tuple[Whose, ...] = ("us", "them")
    return [
        _Parameter(f"{whose}.{name}", Setting(whose, MULTIPLY, component.span, (1, 1)), _COSTLY.get(name, 1))
        for whose in sides
        for name, component in COMPONENTS.items()
        if name not in _FIXED
    ]


def _place_parameters(board: chess.Board, us: chess.Color, moves: Sequence[chess.Move]) -> list[_Parameter]:
    """For the man that each move moves, on the square where it lands."""
    parameters, whose = [], "us" if board.turn == us else "them"
    for move in moves:
        piece = chess.piece_name(move.promotion or board.piece_type_at(move.from_square) or chess.PAWN)
        own, ours = (chess.square_name(move.to_square ^ (0 if side else 56)) for side in (board.turn, us))
        term = TERM_NUMBERS[f"placement.{piece}_{own}"]
        parameters.append(_Parameter(f"{whose}.{piece}@{ours}", Setting(whose, ADD, range(term, term + 1), (0, 0)), 2))
    return list(dict.fromkeys(parameters))


def _turned(base: Base, case: Case, parameters: Sequence[_Parameter], amounts: Sequence[float]) -> Evaluator:
    settings, bonus = [], 0.0
    for parameter, amount in zip(parameters, amounts, strict=True):
        if parameter.setting is None:
            bonus = amount
        elif amount:
            settings.append(
                replace(parameter.setting, amounts=(1 + amount / 100 if parameter.is_percentage else amount,) * 2)
            )
    return Evaluator(replace(base, cases=(*base.cases, replace(case, function=Function(tuple(settings), bonus=bonus)))))


def _solve(parameters: Sequence[_Parameter], slopes: list[np.ndarray], floors: list[float]) -> np.ndarray | None:
    """The cheapest amounts for which each `slope . amounts` reaches its floor, in whole steps."""
    matrix, costs = np.array(slopes), [parameter.cost for parameter in parameters]
    bounds = [(0, 300)] * len(parameters) + [(0, 100 if parameter.is_percentage else 300) for parameter in parameters]
    found = optimize.linprog(costs * 2, -np.hstack([matrix, -matrix]), -np.array(floors), bounds=bounds)
    if not found.success:
        return None
    amounts = (found.x[: len(parameters)] - found.x[len(parameters) :]).round(3)
    return np.sign(amounts) * np.ceil(abs(amounts) / _STEP) * _STEP


def _suggest(
    base: Base,
    case: Case,
    parameters: list[_Parameter],
    search: Callable[[Searcher], list[Line]],
    wanted: tuple[float, float],
) -> Suggestion:
    """`wanted` is the range for the first line's score less the second's, if there is one, for the side to move."""
    amounts = np.zeros(len(parameters))
    probes = [_turned(base, case, parameters, row.tolist()) for row in (amounts, *(_PROBE * np.eye(len(parameters))))]
    slopes, floors, before, lines, achieved = [], [], [], [], False
    for attempt in range(_ROUNDS + 1):
        lines = search(Searcher(_turned(base, case, parameters, amounts.tolist()), 4))
        before, mover = before or lines, lines[0].start.turn
        value = lines[0].variation.score - sum(line.variation.score for line in lines[1:])
        achieved = wanted[0] <= value <= wanted[1]
        if achieved or attempt == _ROUNDS:
            break
        ends = [(line.end, sign) for line, sign in zip(lines, (1, -1), strict=False)]
        scores = np.array(
            [sum(p.score(e, mover) * s * (1 if e.turn == mover else -1) for e, s in ends) for p in probes]
        )
        slope, sign = (scores[1:] - scores[0]) / _PROBE, 1 if value < wanted[0] else -1
        slopes.append(sign * slope)
        floors.append(sign * (wanted[sign < 0] - value + slope @ amounts) + _MARGIN)
        # Lines from earlier rounds may no longer be the ones that matter.
        solved = next(
            (s for n in range(len(floors)) if (s := _solve(parameters, slopes[n:], floors[n:])) is not None), None
        )
        if solved is None:
            break
        amounts = solved
    changed = ((parameter, int(amount)) for parameter, amount in zip(parameters, amounts, strict=True) if amount)
    settings = {
        parameter.key: f"{100 + amount}%" if parameter.is_percentage else str(amount) for parameter, amount in changed
    }
    return Suggestion(settings, achieved, before, lines)


def prefer(base: Base, case: Case, better: chess.Move, worse: chess.Move | None, nodes: int) -> Suggestion:
    """With no worse move named, the better one is to beat all the others."""
    board = case.positions[0]
    rivals = [worse] if worse else [move for move in board.legal_moves if move != better]
    if not rivals:
        raise InputError(f"{board.san(better)} is the only legal move")
    parameters = _component_parameters() + _place_parameters(board, case.side, [better, worse] if worse else [better])

    def search(searcher: Searcher) -> list[Line]:
        return [best_line(searcher, board, nodes, better), best_line(searcher, board, nodes, *rivals)]

    return _suggest(base, case, parameters, search, (1, math.inf))


def reach_score(base: Base, case: Case, for_white: int, nodes: int) -> Suggestion:
    board, parameters = case.positions[0], [*_component_parameters(), _Parameter("bonus", None, 2)]
    score = for_white if board.turn else -for_white
    return _suggest(base, case, parameters, lambda s: [best_line(s, board, nodes)], (score - LEVEL, score + LEVEL))
