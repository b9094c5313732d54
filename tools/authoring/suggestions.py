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

from ...casebase.ordinary import ordinary_samples
from ...cbr.analysis.structures import phase_of
from ...cbr.components import COMPONENTS, TERM_NUMBERS
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.index.induction import NARROW_ENOUGH, require_own_positions, single_out
from ...cbr.model.cases import Base, Case, Function, Setting, Whose
from ...cbr.model.codes import ADD, MULTIPLY
from ...cbr.model.features import ENDING_PHASE
from ...cbr.model.scopes import parse_test
from ...engine.searcher import Searcher
from .lines import Line, best_line

LEVEL = 15  # centipawns either side of the score wanted
_ROUNDS = 12
_MARGIN = 8
_STEP = 5  # per cent, or centipawns
_PROBE = 100
# A change to the worth of the men would upset every position in the scope, and is no lesson that a player would give.
_FIXED = ("tempo", "lone_king", "drawishness", "material", "imbalance")
_PLACE_COST = 0.7  # of a centipawn for a man on a square, beside a per cent of a component
_MODEST = 60  # centipawns for a man on a square
MOST_SETTINGS = 4  # in a lesson that a player would recognise
_WIDENINGS = 4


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
class Goal:
    """A move to prefer, or failing one, a score for White."""

    better: chess.Move | None = None
    worse: chess.Move | None = None
    score: int = 0


@dataclass(frozen=True)
class Suggestion:
    settings: dict[str, str]
    achieved: bool
    before: list[Line]
    after: list[Line]


def _component_parameters() -> list[_Parameter]:
    sides: tuple[Whose, ...] = ("us", "them")
    return [
        _Parameter(f"{whose}.{name}", Setting(whose, MULTIPLY, component.span, (1, 1)))
        for whose in sides
        for name, component in COMPONENTS.items()
        if name not in _FIXED
    ]


def _place_parameters(board: chess.Board, us: chess.Color, moves: Sequence[chess.Move]) -> list[_Parameter]:
    """For the man that each move moves, on the square where it lands."""
    parameters, whose = [], "us" if board.turn == us else "them"
    for move in moves:
        piece = chess.piece_name(move.promotion or board.piece_type_at(move.from_square) or chess.PAWN)
        square = (
            chess.square(6 if move.to_square > move.from_square else 2, move.to_square >> 3)
            if board.is_castling(move)
            else move.to_square
        )
        own, ours = (chess.square_name(square ^ (0 if side else 56)) for side in (board.turn, us))
        term = TERM_NUMBERS[f"placement.{piece}_{own}"]
        parameters.append(
            _Parameter(f"{whose}.{piece}@{ours}", Setting(whose, ADD, range(term, term + 1), (0, 0)), _PLACE_COST)
        )
    return list(dict.fromkeys(parameters))


def _with(base: Base, case: Case, function: Function) -> Evaluator:
    return Evaluator(replace(base, cases=(*base.cases, replace(case, function=function))))


def _turned(base: Base, case: Case, parameters: Sequence[_Parameter], amounts: Sequence[float]) -> Evaluator:
    settings, bonus = [], 0.0
    for parameter, amount in zip(parameters, amounts, strict=True):
        if parameter.setting is None:
            bonus = amount
        elif amount:
            settings.append(
                replace(parameter.setting, amounts=(1 + amount / 100 if parameter.is_percentage else amount,) * 2)
            )
    return _with(base, case, Function(tuple(settings), bonus=bonus))


def _solve(parameters: Sequence[_Parameter], slopes: list[np.ndarray], floors: list[float]) -> np.ndarray | None:
    """The cheapest amounts for which each `slope . amounts` reaches its floor, in whole steps."""
    matrix, costs = np.array(slopes), [parameter.cost for parameter in parameters]
    bounds = [(0, 200)] * len(parameters) + [(0, 100 if parameter.is_percentage else 200) for parameter in parameters]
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
    # The learned cases add the same whatever the amounts, and are slow to compile.
    bare = replace(base, forest=None, men=None)
    probes = [_turned(bare, case, parameters, row.tolist()) for row in (amounts, *(_PROBE * np.eye(len(parameters))))]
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
        floors.append(
            sign * (wanted[sign < 0] - value + slope @ amounts) + _MARGIN * (1 + attempt / 3 * (wanted[1] == math.inf))
        )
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


def _prefer(base: Base, case: Case, goal: Goal, budgets: Sequence[int]) -> Suggestion:
    """With no worse move named, the better one is to beat all the others."""
    board, better, worse = case.positions[0], goal.better, goal.worse
    assert better
    rivals = [worse] if worse else [move for move in board.legal_moves if move != better]
    if not rivals:
        raise InputError(f"{board.san(better)} is the only legal move")
    usual = worse or best_line(Searcher(Evaluator(base), 4), board, budgets[0], *rivals).move or rivals[0]
    places = _place_parameters(board, case.side, [better, usual])

    def search(searcher: Searcher) -> list[Line]:
        """At the first budget where it fails. A free search can differ from those held to some moves."""
        lines = []
        for nodes in budgets:
            lines = [best_line(searcher, board, nodes, better), best_line(searcher, board, nodes, *rivals)]
            if lines[0].variation.score <= lines[1].variation.score:
                break
            if not worse and (free := best_line(searcher, board, nodes)).move != better:
                return [lines[0], Line(board, replace(free.variation, score=lines[0].variation.score))]
        return lines

    # That a man belongs on a square is the plainest lesson, so it is tried alone first.
    found = _suggest(base, case, places, search, (1, math.inf))
    if found.achieved and all(abs(int(amount)) <= _MODEST for amount in found.settings.values()):
        return found
    broader = _suggest(base, case, _component_parameters() + places, search, (1, math.inf))
    return found if found.achieved and (not broader.achieved or len(broader.settings) > MOST_SETTINGS) else broader


def _reach_score(base: Base, case: Case, for_white: int, budgets: Sequence[int]) -> Suggestion:
    board = case.positions[0]
    score = for_white if board.turn else -for_white

    def search(searcher: Searcher) -> list[Line]:
        lines = []
        for nodes in budgets:
            lines = [best_line(searcher, board, nodes)]
            if abs(lines[0].variation.score - score) > LEVEL:
                break
        return lines

    before = after = search(Searcher(Evaluator(base), 4))
    usual, percent = before[0].variation.score, 100
    # An advantage in an ending that is less than it looks is a matter of scale, and not of any one component.
    if phase_of(board) <= ENDING_PHASE and usual * score >= 0 and abs(usual) > abs(score) + LEVEL:
        for _ in range(_ROUNDS // 3):
            percent = min(round(percent * max(abs(score), LEVEL / 2) / max(abs(after[0].variation.score), 1)), 100)
            after = search(Searcher(_with(base, case, Function(scale=percent / 100)), 4))
            if abs(after[0].variation.score - score) <= LEVEL:
                return Suggestion({"scale": f"{percent}%"}, True, before, after)
        return Suggestion({"scale": f"{percent}%"}, False, before, after)
    parameters = [*_component_parameters(), _Parameter("bonus", None, 2)]
    return _suggest(base, case, parameters, search, (score - LEVEL, score + LEVEL))


def propose(
    base: Base,
    case: Case,
    goal: Goal | None,
    budgets: Sequence[int],
    unlike: Sequence[chess.Board] = (),
    share: float = NARROW_ENOUGH,
) -> tuple[Case, Suggestion | None]:
    """The case with a scope, induced unless it has one, and the change that reaches the goal at each budget."""
    given, found = case.when, None
    for attempt in range(_WIDENINGS):
        if attempt and found:
            # The search has probably walked out of the scope, so the next must hold where its lines end.
            case = replace(case, positions=(*case.positions, *(line.end for line in found.after)))
        try:
            tests = given or tuple(
                map(parse_test, single_out([case], ordinary_samples(), base.induction, unlike, share)[0])
            )
        except InputError:
            if found:  # nothing is left that the positions share
                break
            raise
        if attempt and tests == case.when:
            break
        case = replace(case, when=tests)
        require_own_positions([case])
        if goal:
            found = _prefer(base, case, goal, budgets) if goal.better else _reach_score(base, case, goal.score, budgets)
        if given or not found or (found.achieved and len(found.settings) <= MOST_SETTINGS):
            break
    return case, found
