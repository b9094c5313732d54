"""Rules that say whether an ending is won or drawn, induced from the tables and written as ordinary cases.

Rules are taken one at a time, always the one that most improves the scores as the base and the earlier rules leave
them, so none is spent on what the base already knows.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray

from ...casebase.editing.drafting import Draft
from ...cbr.board.samples import from_boards, to_fens
from ...cbr.cases.case import DRAWN_ENDING, WON
from ...cbr.evaluator import Evaluator
from ...cbr.learning.rules import Cut, RuleFinder
from ...engine.tablebases import Tablebases
from .ending_checks import TABLES, Exceptions, Tactics, claimed_result
from .ending_positions import Ending, result_for_white, scores_and_scales
from .ending_questions import Questionnaire

_MOST_TESTS = 8
_DRAWN_SCALE, _WON_BONUS = 0.03, 150
# An exception costs this much, beside a gain of about 1 for each position that a rule puts right. One that a short
# search sees through does less harm.
_EXCEPTION_COST, _TACTIC_COST = 15, 3
_MOST_EXCEPTIONS, _MOST_WITH_TACTICS = 0.02, 0.05  # as shares of the held-out positions
_LEAST_CHECKED, _LEAST_GAIN = 20, 8  # held-out positions in which a rule must hold, and what it must gain in the rest
_CLEAR_WIN, _HALF_WRONG = 400, 50  # centipawns: enough for a win, and half as bad as a draw's score can be
# A drawn rule also holds down the search's score where it is our move, even if the position itself is scored well.
_HOLD, _HOLD_MISJUDGED = 0.25, 1.5
_SLIGHT = 0.02  # a gain that is not worth the time to count
_WIN_WEIGHT = 3  # how much worse it is to misjudge a win than a draw
_MOST_LOST = 0.005  # as a share of the positions
_RETRIES = 8  # rules of one kind that may fail their check before that kind is given up


class Rule(NamedTuple):
    ending: str  # won or drawn
    cuts: list[Cut]


def _loss(scores: NDArray[Any], results: NDArray[Any]) -> NDArray[Any]:
    short_of_a_win = np.clip(1 - scores * results / _CLEAR_WIN, 0, 2)
    return np.where(results, _WIN_WEIGHT * short_of_a_win**2, scores**2 / (scores**2 + _HALF_WRONG**2))


class JudgedPositions:
    """Positions of an ending, with White as us: their results, and their scores as the rules so far leave them."""

    def __init__(self, ending: Ending, evaluator: Evaluator, tables: Tablebases) -> None:
        self.ending, self.questions = ending, Questionnaire(ending)
        self._evaluator, self._tables, self._tactics = evaluator, tables, Tactics(evaluator)
        self.samples, self.results = from_boards([]), np.zeros(0, int)
        self.tactical = np.zeros(0, bool)  # a short search finds the win, so no rule needs to
        self._first_scores, self._first_scales = np.zeros(0), np.zeros(0)
        self.playing_on = np.zeros((2, 0))  # the scores and scales without any case that says drawn
        self._holds = np.zeros(0)  # what it is worth to tell the search that we cannot win
        self.add([])

    def add(self, boards: Sequence[chess.Board], misjudged: bool = False) -> None:
        """Add positions, and forget the rules. `misjudged` says that they are from lines that a search got wrong."""
        results = [result_for_white(self._tables, board) for board in boards]
        tactical = [bool(result) and self._tactics.see(b, result) for b, result in zip(boards, results, strict=True)]
        scores, scales = scores_and_scales(self._evaluator, boards)
        self.playing_on = np.hstack([self.playing_on, scores_and_scales(self._evaluator, boards, plays_on=True)])
        self.samples = np.append(self.samples, from_boards(boards))
        self.results = np.append(self.results, np.array(results, int))
        self.tactical = np.append(self.tactical, np.array(tactical, bool))
        self._holds = np.append(self._holds, [b.turn * (_HOLD_MISJUDGED if misjudged else _HOLD) for b in boards])
        self.scores = self._first_scores = np.append(self._first_scores, scores)
        self._scales = self._first_scales = np.append(self._first_scales, scales)
        self._ruled = np.zeros(len(self.samples), bool)  # a rule already covers it
        self.answers = self.questions.answers(self.samples)
        self.finder = RuleFinder(self.answers, _MOST_TESTS)

    @property
    def is_one_sided(self) -> bool:
        """Whether they hardly ever win, but by a short tactic."""
        return int(np.count_nonzero((self.results == -1) & ~self.tactical)) <= _MOST_LOST * len(self.results)

    def adjust(self, bonus: int, factors: NDArray[Any]) -> None:
        """Take account of cases that add this bonus everywhere, and scale each position by its factor."""
        self.scores, self._scales = (self.scores + bonus * self._scales) * factors, self._scales * factors

    def _scores_if(self, ending: str) -> NDArray[Any]:
        return self.scores + _WON_BONUS * self._scales if ending == WON else self.scores * _DRAWN_SCALE

    def gains(self, ending: str) -> NDArray[Any]:
        """What calling each position won, or drawn, would gain or lose."""
        gains = _loss(self.scores, self.results) - _loss(self._scores_if(ending), self.results)
        gains += self._holds * (ending != WON)
        gains[self.tactical | self._ruled | (gains < _SLIGHT)] = 0
        costs = np.where(self.tactical, _TACTIC_COST, _EXCEPTION_COST)
        return np.where(self.results == claimed_result(ending), gains, -costs)

    def gain(self, rule: Rule) -> float:
        return float(self.gains(rule.ending)[self.finder.covered(rule.cuts)].sum())

    def exceptions(self, rule: Rule) -> Exceptions:
        here = self.finder.covered(rule.cuts)
        wrong = here & (self.results != claimed_result(rule.ending))
        return Exceptions(int(here.sum()), int(wrong.sum()), int((wrong & self.tactical).sum()))

    def example(self, rule: Rule) -> list[str]:
        right = self.finder.covered(rule.cuts) & (self.results == claimed_result(rule.ending)) & ~self.tactical
        return to_fens(self.samples[right][:1])

    def apply(self, rule: Rule) -> None:
        here = self.finder.covered(rule.cuts)
        self._ruled |= here
        self.scores = np.where(here, self._scores_if(rule.ending), self.scores)
        self._scales = np.where(here & (rule.ending != WON), _DRAWN_SCALE * self._scales, self._scales)


def _take(rule: Rule, fitted: JudgedPositions, held_out: JudgedPositions) -> bool:
    """Apply the rule, if it gains enough and holds in the positions that it was not fitted to."""
    found = held_out.exceptions(rule)
    is_sound = found.wrong <= min(
        _MOST_EXCEPTIONS * found.positions + found.tactical, _MOST_WITH_TACTICS * found.positions
    )
    if is_taken := is_sound and found.positions >= _LEAST_CHECKED and fitted.gain(rule) >= _LEAST_GAIN:
        fitted.apply(rule)
        held_out.apply(rule)
    return is_taken


def _rules(former: Sequence[Rule], fitted: JudgedPositions, held_out: JudgedPositions) -> Iterator[Rule]:
    """Yield the former rules, fitted again, and then new ones. A rule gains less as others are taken, so the next of
    its kind is sought only when it may be the best."""
    for ending, cuts in former:
        if _take(rule := Rule(ending, fitted.finder.improved(cuts, fitted.gains(ending))), fitted, held_out):
            yield rule
    heap = [(-np.inf, ending, list[Cut](), False) for ending in (DRAWN_ENDING, WON)]
    failures = {ending: list[list[Cut]]() for ending in (DRAWN_ENDING, WON)}
    while heap and heap[0][0] <= -_LEAST_GAIN:
        loss, ending, cuts, is_fresh = heapq.heappop(heap)
        if not is_fresh:
            gains = fitted.gains(ending)
            for failure in failures[ending]:  # these positions earn nothing, so that the search looks elsewhere
                gains[fitted.finder.covered(failure) & (gains > 0)] = 0
            cuts = fitted.finder.best(gains)
            heapq.heappush(heap, (-gains[fitted.finder.covered(cuts)].sum(), ending, cuts, True))
            continue
        if _take(Rule(ending, cuts), fitted, held_out):
            yield Rule(ending, cuts)
        else:
            failures[ending].append(cuts)
        if len(failures[ending]) <= _RETRIES:
            heapq.heappush(heap, (loss, ending, cuts, False))


def induce_rules(former: Sequence[Rule], fitted: JudgedPositions, held_out: JudgedPositions, most: int) -> list[Rule]:
    return list(islice(_rules(former, fitted, held_out), most))


def draft_of(rule: Rule, fitted: JudgedPositions, held_out: JudgedPositions) -> Draft:
    values: dict[str, Any] = {"title": fitted.ending.title, "ending": rule.ending}
    values |= {"exceptions": held_out.exceptions(rule).words(TABLES)}
    values |= {"positions": fitted.example(rule), "when": fitted.questions.scope(rule.cuts)}
    values |= {"mirror": True} if fitted.questions.mirror else {}
    if rule.ending == WON:
        return Draft(values, {"bonus": str(_WON_BONUS)})
    # From a case that says `drawn`, the search looks only for our wins. It would miss theirs, as in Saavedra's study.
    return Draft(values | ({"drawn": True} if fitted.is_one_sided else {}), {"scale": f"{_DRAWN_SCALE:.0%}"})
