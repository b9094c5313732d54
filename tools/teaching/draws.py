"""Teaching that an ending is less won than it looks: the score is scaled down, in a scope that holds no win.

The scope starts as the defender's set-up. Positions in it are drawn at random and judged, it is narrowed to leave out
the wins, and that is repeated until a fresh sample has none. Here the stronger side is always White.
"""

import random
import re
from collections.abc import Iterator
from itertools import islice

import chess

from ...cbr.analysis.sentences import in_pawns
from ...cbr.model.cases import Case
from ...cbr.model.codes import DRAWISH, DRAWN
from ...cbr.model.functions import Function
from ...engine.searcher import Searcher
from ..authoring.lines import Line, best_line
from .harm import harm_of
from .judges import JUDGE_NODES, Judge, WinFinder
from .lessons import LEVEL, Goal, Lesson, NoLessonError, as_white, lines_of, made_harmless, taught_with, with_tests
from .narrowing import narrowed
from .patterns import drawing_pattern, exactly, neighbourhood, set_up, signature
from .sampling import inside, rearrangements

_SAMPLE, _ROUNDS, _MOST_JUDGED = 40, 7, 400
_MOST_PATTERNS, _MOST_TRIES, _ESCAPES = 3, 4, 8
_GLANCED, _GLANCE_NODES = 250, 10_000
_WORTHWHILE = 0.85  # what another pattern must bring the searched scores down to


def _any_of(patterns: list[list[str]]) -> list[str]:
    shared = [test for test in patterns[0] if all(test in pattern for pattern in patterns)]
    rests = [" and ".join(test for test in pattern if test not in shared) for pattern in patterns]
    return [*shared, " or ".join(f"({rest})" for rest in rests)] if all(rests) else shared


def _is_implied(test: str, added: str) -> bool:
    """Whether a test that names the very square of the king or of a lone pawn says all that `test` does."""
    if re.fullmatch(r"them\.king@([a-h][1-8],?)+ >= 1", added):
        return bool(re.fullmatch(r"them\.king_distance@.. <= 1", test))
    pawn = re.fullmatch(r"us\.pawns@([a-h][1-8]) >= 1", added)
    return bool(pawn and re.fullmatch(rf"us\.pawns@(..,{pawn[1]}|{pawn[1]},..) = 1", test))


class _Survey:
    """The patterns that have been accepted for a case, and the positions judged on the way."""

    def __init__(self, judge: Judge, finder: WinFinder, case: Case) -> None:
        self._judge, self._finder, self._case, self._chance = judge, finder, case, random.Random(0)
        self._seen = set[str]()
        self.patterns: list[list[str]] = []
        self.drawn: list[chess.Board] = []
        self.won: list[chess.Board] = []

    @property
    def is_spent(self) -> bool:
        """Whether so much has been judged that only the narrowest scope is still worth the author's wait."""
        return len(self._seen) >= _MOST_JUDGED

    def widest(self, board: chess.Board) -> list[str]:
        return drawing_pattern(board, step_back=self._judge.outside(board) is not None)

    def taught(self, *more: list[str]) -> Searcher:
        return taught_with(self._judge, with_tests(self._case, _any_of([*self.patterns, *more])))

    def _glance(self, searcher: Searcher, board: chess.Board) -> int:
        return best_line(searcher, board, _GLANCE_NODES).for_white

    def _is_clean(self, tests: list[str], start: chess.Board) -> bool:
        """A wide sample is glanced at, for quick wins that the lesson would hide. If it has none, a part is judged in
        earnest: half at random, and half what looks most like a win. A win that the pupil sees too does no harm."""
        pupil, usual, before = self.taught(tests), self._judge.searcher, len(self.won)
        boards = [board for board in rearrangements(tests, start, self._chance) if board.epd() not in self._seen]
        scores, decisive = dict[int, int](), self._finder.decisive
        self._chance.shuffle(boards)
        for number, board in enumerate(boards[:_GLANCED]):
            if 0 <= (score := self._glance(usual, board)) < decisive:
                scores[number] = score
            elif score >= decisive > self._glance(pupil, board):
                self.won.append(board)
        likeliest = sorted(scores, key=lambda number: -scores[number])
        chosen = dict.fromkeys(number for pair in zip(scores, likeliest, strict=True) for number in pair)
        for board in (
            boards[number] for number in islice(chosen, _SAMPLE if len(self.won) == before else _SAMPLE // 4)
        ):
            self._seen.add(board.epd())
            won = self._finder.win_from(board, pupil, self._case.name)
            (self.won if won else self.drawn).append(won or board)
        return len(self.won) == before

    def hoped(self, start: chess.Board, first: list[str]) -> list[str] | None:
        """`first`, with the tests that leave out the wins found so far, if a few will do."""
        if not (tests := narrowed(first, [start], self.drawn, self.won)):
            return None
        return [test for test in tests if not any(_is_implied(test, added) for added in tests[len(first) :])]

    def pattern(self, start: chess.Board, *firsts: list[str]) -> list[str] | None:
        """The first of those scopes that can be narrowed until a fresh sample holds no win."""
        for first in firsts:
            for _ in range(_ROUNDS if first is firsts[-1] or not self.is_spent else 0):
                if not (tests := self.hoped(start, first)):
                    break
                if self._is_clean(tests, start):
                    return tests
        return None

    def _escapes(self, lines: list[Line]) -> Iterator[chess.Board]:
        """Where the lines first go outside the scope, with the stronger side to move."""
        for line in lines:
            board = line.start.copy(stack=False)
            for move in line.variation.moves[: 8 * (line.for_white > LEVEL)]:
                board.push(move)
                if board.turn and signature(board) == signature(line.start) and not board.is_check():
                    yield from [board.copy(stack=False)] * (not inside(_any_of(self.patterns), [board]))

    def widen(self, start: chess.Board) -> None:
        """The attacker may force the defender out of one set-up. Adds those into which it can safely go."""
        probes, tried = [start, *inside(self.patterns[0], self.drawn)[:5]], set[str]()

        def searched(*more: list[str]) -> tuple[int, list[Line]]:
            searcher = self.taught(*more)
            lines = [best_line(searcher, board, JUDGE_NODES // 2) for board in probes]
            return sum(max(line.for_white - LEVEL, 0) for line in lines), lines

        for _ in range(_MOST_TRIES):
            excess, lines = searched()
            escapes = islice((board for board in self._escapes(lines) if board.epd() not in tried), _ESCAPES)
            scopes = ((self.hoped(b, self.widest(b)) or self.hoped(b, set_up(b)), b) for b in escapes)
            hopes = [(searched(tests)[0], board) for tests, board in scopes if tests]
            least, best = min(hopes, key=lambda hope: hope[0], default=(excess, start))
            if self.is_spent or len(self.patterns) == _MOST_PATTERNS or least >= _WORTHWHILE * excess:
                return
            tried.add(best.epd())
            if self._finder.win_from(best, self.taught(set_up(best)), self._case.name) != best:
                found = self.pattern(best, self.widest(best), set_up(best))
                self.patterns += [found] if found and searched(found)[0] < _WORTHWHILE * excess else []


def teach_draw(goal: Goal, name: str, judge: Judge, usual: list[Line]) -> Lesson:
    board, deepest, us = goal.board, usual[-1], usual[-1].for_white > 0
    start, looks = as_white(board, us), max(abs(line.for_white) for line in usual)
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
    survey, given = _Survey(judge, finder, case), goal.example
    firsts = [[signature(start), *(test.text for test in given.tests)]] if given and given.side == us else []
    firsts += [survey.widest(start), set_up(start), neighbourhood(start)]
    survey.patterns.append(survey.pattern(start, *firsts) or exactly(start))
    if not goal.score:
        survey.widen(start)
    case = with_tests(case, _any_of(survey.patterns))
    harm, wins = harm_of([], judge.name(board)), [as_white(won, us) for won in survey.won]
    # The engine misjudges these positions, so it is no judge of the moves that change in them.
    if judge.outside(board) is not None:
        case, harm, thrown_away = made_harmless(judge, case)
        wins += thrown_away
    judged = len(inside([test.text for test in case.tests], survey.drawn))
    return Lesson(goal, case, deepest, lines_of(taught_with(judge, case), goal), harm, wins, judged)
