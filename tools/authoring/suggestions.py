"""The smallest change of weights that makes the search agree with an author.

Search, change the settings by what the lines show, and search again, until the search agrees. Bonuses for men on
squares grow a step at a time. Other settings come from a linear programme over every line seen so far, since a score is
linear in them as long as the search's line stays the same.
"""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import chess
import numpy as np
from scipy import optimize

from ...casebase.ordinary import ordinary_samples
from ...cbr.analysis.structures import phase_of
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.index.induction import NARROW_ENOUGH, require_own_positions, single_out
from ...cbr.model.cases import Base, Case
from ...cbr.model.features import ENDING_PHASE
from ...cbr.model.functions import Function
from ...cbr.model.scopes import parse_test
from ...engine.searcher import Searcher
from .lines import Line, best_line
from .parameters import (
    CaseParameter,
    percentage_parameters,
    place_parameters,
    settings_text,
    with_amounts,
    with_function,
)

LEVEL = 15  # centipawns either side of the score wanted
_ROUNDS = 12
_MARGIN = 8
_STEP = 5  # per cent, or centipawns
_PROBE = 100
_LONGEST_STEP = 30  # centipawns
_MOST_RISE, _MOST_FALL, _MOST_BONUS = 100, 50, 200  # a component may be doubled or halved
_MODEST = 60  # centipawns for a man on a square
MOST_SETTINGS = 4  # in a lesson that a player would recognise
_WIDENINGS = 4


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


def _lead(lines: Sequence[Line]) -> int:
    """The first line's score less the second's, if there is one, for the side to move."""
    return lines[0].variation.score - sum(line.variation.score for line in lines[1:])


def _solve(parameters: Sequence[CaseParameter], slopes: list[np.ndarray], floors: list[float]) -> np.ndarray | None:
    """The cheapest amounts for which each `slope . amounts` reaches its floor, in whole steps."""
    matrix, costs = np.array(slopes), [parameter.cost for parameter in parameters]
    bounds = [(0, most if p.is_percentage else _MOST_BONUS) for most in (_MOST_RISE, _MOST_FALL) for p in parameters]
    found = optimize.linprog(costs * 2, -np.hstack([matrix, -matrix]), -np.array(floors), bounds=bounds)
    if not found.success:
        return None
    amounts = (found.x[: len(parameters)] - found.x[len(parameters) :]).round(3)
    return np.sign(amounts) * np.ceil(abs(amounts) / _STEP) * _STEP


class _Trials:
    """Searches of one position for a goal. Each gives its lines at the first budget where the goal is missed."""

    def __init__(self, base: Base, board: chess.Board, goal: Goal, budgets: Sequence[int]) -> None:
        self.board, self.goal, self._budgets = board, goal, budgets
        self.score = goal.score if board.turn else -goal.score  # for the side to move
        # With no worse move named, the better one is to beat all the others.
        self._rivals = [goal.worse] if goal.worse else [move for move in board.legal_moves if move != goal.better]
        if goal.better and not self._rivals:
            raise InputError(f"{board.san(goal.better)} is the only legal move")
        self.wanted = (1, math.inf) if goal.better else (self.score - LEVEL, self.score + LEVEL)  # for the lead
        self.before = self.search(Evaluator(base))

    def achieved(self, lines: Sequence[Line]) -> bool:
        return self.wanted[0] <= _lead(lines) <= self.wanted[1]

    def _lines(self, searcher: Searcher, nodes: int) -> list[Line]:
        board, better = self.board, self.goal.better
        if not better:
            return [best_line(searcher, board, nodes)]
        lines = [best_line(searcher, board, nodes, better), best_line(searcher, board, nodes, *self._rivals)]
        # A free search can differ from those held to some moves.
        if self.achieved(lines) and not self.goal.worse and (free := best_line(searcher, board, nodes)).move != better:
            return [lines[0], Line(board, replace(free.variation, score=lines[0].variation.score))]
        return lines

    def search(self, evaluator: Evaluator) -> list[Line]:
        searcher, lines = Searcher(evaluator, 4), []
        for nodes in self._budgets:
            lines = self._lines(searcher, nodes)
            if not self.achieved(lines):
                break
        return lines


class _Solver:
    """Finds the settings for one case, which has its scope."""

    def __init__(self, base: Base, case: Case, trials: _Trials) -> None:
        self._base, self._case, self._trials = base, case, trials
        # The learned cases are slow to compile, and change these slopes too little to matter to a first guess.
        bare = replace(base, learned=None, older=None)
        self._plain = with_amounts(bare, case, {})
        self._probe = functools.cache(lambda parameter: with_amounts(bare, case, {parameter: _PROBE}))

    def _search(self, amounts: Mapping[CaseParameter, float]) -> list[Line]:
        return self._trials.search(with_amounts(self._base, self._case, amounts))

    def _suggestion(self, settings: dict[str, str], lines: list[Line]) -> Suggestion:
        return Suggestion(settings, self._trials.achieved(lines), self._trials.before, lines)

    def _slopes(self, parameters: Iterable[CaseParameter], lines: Sequence[Line]) -> np.ndarray:
        """What a unit of each parameter adds to the lead, at the ends of the lines."""
        mover, ends = lines[0].start.turn, [(line.end, sign) for line, sign in zip(lines, (1, -1), strict=False)]

        def lead(evaluator: Evaluator) -> int:
            return sum(evaluator.score(end, mover) * (sign if end.turn == mover else -sign) for end, sign in ends)

        return (np.array([lead(self._probe(parameter)) for parameter in parameters]) - lead(self._plain)) / _PROBE

    def _without_needless(self, amounts: dict[CaseParameter, float], lines: list[Line]) -> Suggestion:
        """An early step may have been made needless by a later one."""
        for parameter in list(amounts):
            fewer = {each: amount for each, amount in amounts.items() if each != parameter}
            if fewer and _lead(without := self._search(fewer)) > _MARGIN:
                amounts, lines = fewer, without
        return self._suggestion(settings_text(amounts), lines)

    def _by_places(self, better: chess.Move) -> Suggestion:
        """Raise one bonus at a time, for the better move or against its present rival. A bonus that the lines' ends do
        not show may still serve, by drawing the search to other lines, which a linear programme cannot foresee."""
        board, us, lines, amounts = (
            self._trials.board,
            self._case.side,
            self._trials.before,
            dict[CaseParameter, float](),
        )
        in_favour = place_parameters(board, us, better)
        while _lead(lines) <= 0:
            against, favouring = place_parameters(board, us, lines[1].variation.moves[0])[0]
            choices = [
                (parameter, sign)
                for parameter, sign in [*in_favour, (against, -favouring)]
                if 0 <= sign * amounts.get(parameter, 0) < _MODEST and len({*amounts, parameter}) <= MOST_SETTINGS
            ]
            if not choices:
                return self._suggestion(settings_text(amounts), lines)
            gains = self._slopes((parameter for parameter, _ in choices), lines) * [sign for _, sign in choices]
            parameter, sign = choices[int((gains > 0.1).argmax())]
            step = min(_STEP * math.ceil((_MARGIN - _lead(lines)) / _STEP), _LONGEST_STEP)
            amounts[parameter] = sign * min(abs(amounts.get(parameter, 0)) + step, _MODEST)
            lines = self._search(amounts)
        return self._without_needless(amounts, lines)

    def _by_programme(self, parameters: list[CaseParameter]) -> Suggestion:
        wanted, lines, amounts = self._trials.wanted, self._trials.before, dict.fromkeys(parameters, 0.0)
        slopes, floors = [], []
        growth = 1 / 3 if self._trials.goal.better else 0  # a score can be overshot, but a move's lead cannot
        for attempt in range(_ROUNDS):
            if self._trials.achieved(lines):
                break
            slope, sign = self._slopes(parameters, lines), 1 if _lead(lines) < wanted[0] else -1
            slopes.append(sign * slope)
            lacking = wanted[sign < 0] - _lead(lines) + slope @ list(amounts.values())
            floors.append(sign * lacking + _MARGIN * (1 + attempt * growth))
            # Lines from earlier rounds may no longer be the ones that matter.
            solutions = (_solve(parameters, slopes[first:], floors[first:]) for first in range(len(floors)))
            if (solved := next((each for each in solutions if each is not None), None)) is None:
                break
            amounts = dict(zip(parameters, solved.tolist(), strict=True))
            lines = self._search(amounts)
        return self._suggestion(settings_text(amounts), lines)

    def _by_scale(self) -> Suggestion:
        lines, percent, aim = self._trials.before, 100, max(abs(self._trials.score), LEVEL / 2)
        for _ in range(_ROUNDS // 3):
            percent = min(round(percent * aim / max(abs(_lead(lines)), 1)), 100)
            lines = self._trials.search(with_function(self._base, self._case, Function(scale=percent / 100)))
            if self._trials.achieved(lines):
                break
        return self._suggestion({"scale": f"{percent}%"}, lines)

    def solve(self) -> Suggestion:
        trials = self._trials
        if trials.goal.better:
            # That a man belongs on a square is the plainest lesson, so it is tried alone first.
            found = self._by_places(trials.goal.better)
            return found if found.achieved else self._by_programme(percentage_parameters())
        # An advantage in an ending that is less than it looks is a matter of scale, and not of any one component.
        usual = _lead(trials.before)
        if (
            phase_of(trials.board) <= ENDING_PHASE
            and usual * trials.score >= 0
            and abs(usual) > abs(trials.score) + LEVEL
        ):
            return self._by_scale()
        return self._by_programme([*percentage_parameters(), CaseParameter("bonus", None, 2)])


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
    trials = goal and _Trials(base, case.positions[0], goal, budgets)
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
        found = trials and _Solver(base, case, trials).solve()
        if given or not found or (found.achieved and len(found.settings) <= MOST_SETTINGS):
            break
    return case, found
