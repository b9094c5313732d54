"""Teaching that an ending is less won than it looks: the score is scaled down, in a scope that holds no win.

The scope starts as the defender's set-up. Positions in it are drawn at random and judged, it is narrowed to leave out
the wins, and that is repeated until a fresh sample has none. Here the stronger side is always White.
"""

import random
import re
from itertools import islice, zip_longest

import chess

from ....cbr.cases.case import Case
from ....cbr.cases.functions import Function
from ....cbr.codes import DRAWISH, DRAWN
from ....cbr.errors import InputError
from ....engine.lines import Line, best_line
from ....engine.searcher import Searcher
from ...coach.sentences import in_pawns
from .harm import harm_of
from .judges import Judge, WinFinder
from .lessons import LEVEL, Goal, Lesson, NoLessonError, as_white, lines_of, made_harmless, taught_with, with_tests
from .narrowing import narrowed
from .sampling import inside, next_to, rearrangements
from .starting_scopes import drawing_pattern, exactly, neighbourhood, set_up, signature

_SAMPLE, _PLAYED_OUT, _ENOUGH_WINS = 250, 40, 25  # positions, in one round
_ROUNDS, _MOST_JUDGED = 7, 400
_AT_ONCE, _GLANCE_NODES = 100, 10_000  # nodes


def _is_implied(test: str, added: str) -> bool:
    """Whether a test that names the very square of the king or of a lone pawn says all that `test` does."""
    if re.fullmatch(r"them\.king@([a-h][1-8],?)+ >= 1", added):
        return bool(re.fullmatch(r"them\.king_distance@.. <= 1", test))
    pawn = re.fullmatch(r"us\.pawns@([a-h][1-8]) >= 1", added)
    return bool(pawn and re.fullmatch(rf"us\.pawns@(..,{pawn[1]}|{pawn[1]},..) = 1", test))


class _Survey:
    """The search for a case's scope, and the positions judged on the way."""

    def __init__(self, judge: Judge, finder: WinFinder, case: Case, has_outside_judge: bool) -> None:
        self._judge, self._finder, self._case, self._chance = judge, finder, case, random.Random(0)
        self._seen, self._has_outside_judge = set[str](), has_outside_judge
        self.drawn: list[chess.Board] = []
        self.won: list[chess.Board] = []

    @property
    def _is_spent(self) -> bool:
        """Whether so much has been judged that only the narrowest scope is still worth the author's wait."""
        return len(self._seen) >= _MOST_JUDGED * (_SAMPLE // _PLAYED_OUT if self._has_outside_judge else 1)

    def _pupil(self, tests: list[str]) -> Searcher:
        """It searches with the lesson even inside the scope, as it does when it looks in from outside."""
        pupil = taught_with(self._judge, with_tests(self._case, tests))
        pupil.plays_on = False
        return pupil

    def _judged(self, board: chess.Board, pupil: Searcher) -> None:
        self._seen.add(board.epd())
        won = self._finder.win_from(board, pupil, self._case.name)
        (self.won if won else self.drawn).append(won or board)

    def _sample(self, tests: list[str], start: chess.Board) -> list[chess.Board]:
        """Every other position is next to a win that has been left out, since that is where the next is likeliest."""
        kinds = [next_to(tests, self.won, self._chance), rearrangements(tests, start, self._chance)]
        for boards in kinds:
            self._chance.shuffle(boards)
        mixed = {board.epd(): board for pair in zip_longest(*kinds) for board in pair if board}
        return [board for epd, board in mixed.items() if epd not in self._seen]

    def _is_clean(self, tests: list[str], start: chess.Board) -> bool:
        """Judge a fresh sample. A win does no harm only if the pupil sees it at once, since deep in a search it has no
        time for more. The engine is a slow judge, so it glances at them all and looks in earnest at a part: half at
        random, and half what looks most like a win."""
        pupil, before, scores = self._pupil(tests), len(self.won), dict[int, int]()
        fresh = self._sample(tests, start)
        hidden = (board for board in fresh if best_line(pupil, board, _AT_ONCE).for_white < self._finder.decisive)
        boards = list(islice(hidden, _SAMPLE))
        for number, board in enumerate(boards):
            if len(self.won) - before >= _ENOUGH_WINS:
                break
            if self._has_outside_judge:
                self._judged(board, pupil)
            elif (score := best_line(self._judge.searcher, board, _GLANCE_NODES).for_white) >= self._finder.too_high:
                self.won.append(board)
            elif score >= 0:
                scores[number] = score
        likeliest = sorted(scores, key=lambda number: -scores[number])
        chosen = dict.fromkeys(number for pair in zip(scores, likeliest, strict=True) for number in pair)
        for number in islice(chosen, _PLAYED_OUT if len(self.won) == before else _PLAYED_OUT // 4):
            self._judged(boards[number], pupil)
        return len(self.won) == before

    def _hoped(self, start: chess.Board, first: list[str]) -> list[str] | None:
        """`first`, with the tests that leave out the wins found so far, if a few will do."""
        if not (tests := narrowed(first, start, self.drawn, self.won)):
            return None
        return [test for test in tests if not any(_is_implied(test, added) for added in tests[len(first) :])]

    def pattern(self, start: chess.Board, *firsts: list[str]) -> list[str] | None:
        """The first of those scopes that can be narrowed until a fresh sample holds no win."""
        for first in firsts:
            for _ in range(_ROUNDS if first is firsts[-1] or not self._is_spent else 0):
                if not (tests := self._hoped(start, first)):
                    break
                if self._is_clean(tests, start):
                    return tests
        return None


def _require_holdable(start: chess.Board, pupil: Searcher, finder: WinFinder) -> None:
    if finder.is_converted(start, pupil):
        raise NoLessonError(
            "the engine played it out, and won every time, even against a defender who had had the lesson. If you are "
            "sure that it is drawn, give a better judge with --teacher or --syzygy"
        )


def teach_draw(goal: Goal, name: str, judge: Judge, usual: list[Line]) -> Lesson:
    board, deepest, us = goal.board, usual[-1], usual[-1].for_white > 0
    start, looks = as_white(board, us), max(abs(line.for_white) for line in usual)
    if (given := goal.example) and given.side != us:
        raise InputError(f"in a draw, `us` is the side that is trying to win, so give --side {chess.COLOR_NAMES[us]}")
    finder = WinFinder(judge, start, looks)
    if finder.disputes and not goal.score:
        if judge.outcome(board) is not None:
            raise NoLessonError("by the tablebases it is won")
        raise NoLessonError(
            f"the teacher scores it {in_pawns((judge.teachers_score(board) or 0) * (1 if board.turn else -1))} for "
            "White. It may not know this fortress; if you are sure of it, teach it without --teacher"
        )
    most = max(looks, abs(judge.searcher.evaluator.score(board)))
    scale = max(round(goal.score / deepest.for_white, 2) if goal.score else int(50 * LEVEL / most) / 100, 0.01)
    hints = 0 if goal.score else DRAWN | DRAWISH
    case = Case(name, (board,), us, function=Function(scale=scale), mirror=True, hints=hints, source=name)
    has_outside_judge = judge.outside(start) is not None
    if not (has_outside_judge or goal.score):
        _require_holdable(start, taught_with(judge, with_tests(case, drawing_pattern(start))), finder)
    survey = _Survey(judge, finder, case, has_outside_judge)
    firsts = [[signature(start), *(test.text for test in given.tests)]] if given else []
    firsts += [drawing_pattern(start, step_back=has_outside_judge), set_up(start), neighbourhood(start)]
    case = with_tests(case, survey.pattern(start, *firsts) or exactly(start))
    harm, wins = harm_of([], judge.name(board)), [as_white(won, us) for won in survey.won]
    # The engine misjudges these positions, so it is no judge of the moves that change in them.
    if has_outside_judge:
        case, harm, thrown_away = made_harmless(judge, case)
        wins += thrown_away
    judged = len(inside([test.text for test in case.tests], survey.drawn))
    return Lesson(goal, case, deepest, lines_of(taught_with(judge, case), goal), harm, wins, judged)
