"""The smallest change of weights that makes the search agree with an author.

Search, change the settings by what the lines show, and search again, until the search agrees. Bonuses for men on
squares grow a step at a time. Other settings come from a linear programme over every line seen so far, since a score is
linear in them as long as the search's line stays the same.
"""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import chess
import numpy as np
from scipy import optimize

from ...casebase.ordinary import ordinary_samples
from ...cbr.analysis.structures import phase_of
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.index.induction import NARROW_ENOUGH, require_own_positions, single_out
from ...cbr.model.cases import Base, Case, Function
from ...cbr.model.features import ENDING_PHASE
from ...cbr.model.scopes import parse_test
from ...engine.searcher import Searcher
from .lines import Line, best_line
from .parameters import Parameter, component_parameters, place_parameters, settings_text, with_amounts, with_function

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


_Search = Callable[[Searcher], list[Line]]


def _lead(lines: Sequence[Line]) -> int:
    """The first line's score less the second's, if there is one, for the side to move."""
    return lines[0].variation.score - sum(line.variation.score for line in lines[1:])


class _Slopes:
    """What a unit of a parameter adds to the lead, at the ends of the lines."""

    def __init__(self, base: Base, case: Case) -> None:
        # The learned cases add the same whatever the amounts, and are slow to compile.
        bare = replace(base, forest=None, men=None)
        self._plain = with_amounts(bare, case, {})
        self._probe = functools.cache(lambda parameter: with_amounts(bare, case, {parameter: _PROBE}))

    def of(self, parameters: Iterable[Parameter], lines: Sequence[Line]) -> np.ndarray:
        mover, ends = lines[0].start.turn, [(line.end, sign) for line, sign in zip(lines, (1, -1), strict=False)]

        def lead(evaluator: Evaluator) -> int:
            return sum(evaluator.score(end, mover) * (sign if end.turn == mover else -sign) for end, sign in ends)

        return (np.array([lead(self._probe(parameter)) for parameter in parameters]) - lead(self._plain)) / _PROBE


def _suggest_places(base: Base, case: Case, better: chess.Move, search: _Search) -> Suggestion:
    """Raise one bonus at a time, for the better move or against its present rival. A bonus that the lines' ends do not
    show may still serve, by drawing the search to other lines, which a linear programme cannot foresee."""
    board, slopes, amounts = case.positions[0], _Slopes(base, case), dict[Parameter, float]()
    before = lines = search(Searcher(Evaluator(base), 4))
    while _lead(lines) <= 0:
        against = place_parameters(board, case.side, lines[1].variation.moves[0])[:1]
        choices = [
            (parameter, sign)
            for parameter, sign in place_parameters(board, case.side, better) + [(p, -s) for p, s in against]
            if 0 <= sign * amounts.get(parameter, 0) < _MODEST and len({*amounts, parameter}) <= MOST_SETTINGS
        ]
        if not choices:
            break
        gains = slopes.of((parameter for parameter, _ in choices), lines) * [sign for _, sign in choices]
        parameter, sign = choices[int((gains > 0.1).argmax())]
        step = min(_STEP * math.ceil((_MARGIN - _lead(lines)) / _STEP), _LONGEST_STEP)
        amounts[parameter] = sign * min(abs(amounts.get(parameter, 0)) + step, _MODEST)
        lines = search(Searcher(with_amounts(base, case, amounts), 4))
    achieved = _lead(lines) > 0
    # An early step may have been made needless by a later one.
    for parameter in list(amounts) if achieved else ():
        fewer = {each: amount for each, amount in amounts.items() if each != parameter}
        if fewer and _lead(without := search(Searcher(with_amounts(base, case, fewer), 4))) > _MARGIN:
            amounts, lines = fewer, without
    return Suggestion(settings_text(amounts), achieved, before, lines)


def _solve(parameters: Sequence[Parameter], slopes: list[np.ndarray], floors: list[float]) -> np.ndarray | None:
    """The cheapest amounts for which each `slope . amounts` reaches its floor, in whole steps."""
    matrix, costs = np.array(slopes), [parameter.cost for parameter in parameters]
    bounds = [(0, most if p.is_percentage else _MOST_BONUS) for most in (_MOST_RISE, _MOST_FALL) for p in parameters]
    found = optimize.linprog(costs * 2, -np.hstack([matrix, -matrix]), -np.array(floors), bounds=bounds)
    if not found.success:
        return None
    amounts = (found.x[: len(parameters)] - found.x[len(parameters) :]).round(3)
    return np.sign(amounts) * np.ceil(abs(amounts) / _STEP) * _STEP


def _suggest(
    base: Base, case: Case, parameters: list[Parameter], search: _Search, wanted: tuple[float, float]
) -> Suggestion:
    """`wanted` is the range for the lead."""
    amounts, probes = dict.fromkeys(parameters, 0.0), _Slopes(base, case)
    slopes, floors, before, lines, achieved = [], [], [], [], False
    for attempt in range(_ROUNDS + 1):
        lines = search(Searcher(with_amounts(base, case, amounts), 4))
        before, value = before or lines, _lead(lines)
        achieved = wanted[0] <= value <= wanted[1]
        if achieved or attempt == _ROUNDS:
            break
        slope, sign = probes.of(parameters, lines), 1 if value < wanted[0] else -1
        slopes.append(sign * slope)
        lacking = wanted[sign < 0] - value + slope @ list(amounts.values())
        floors.append(sign * lacking + _MARGIN * (1 + attempt / 3 * (wanted[1] == math.inf)))
        # Lines from earlier rounds may no longer be the ones that matter.
        solved = next(
            (s for n in range(len(floors)) if (s := _solve(parameters, slopes[n:], floors[n:])) is not None), None
        )
        if solved is None:
            break
        amounts = dict(zip(parameters, solved.tolist(), strict=True))
    return Suggestion(settings_text(amounts), achieved, before, lines)


def _prefer(base: Base, case: Case, goal: Goal, budgets: Sequence[int]) -> Suggestion:
    """With no worse move named, the better one is to beat all the others."""
    board, better, worse = case.positions[0], goal.better, goal.worse
    assert better
    rivals = [worse] if worse else [move for move in board.legal_moves if move != better]
    if not rivals:
        raise InputError(f"{board.san(better)} is the only legal move")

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
    found = _suggest_places(base, case, better, search)
    return found if found.achieved else _suggest(base, case, component_parameters(), search, (1, math.inf))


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
            after = search(Searcher(with_function(base, case, Function(scale=percent / 100)), 4))
            if abs(after[0].variation.score - score) <= LEVEL:
                return Suggestion({"scale": f"{percent}%"}, True, before, after)
        return Suggestion({"scale": f"{percent}%"}, False, before, after)
    parameters = [*component_parameters(), Parameter("bonus", None, 2)]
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
