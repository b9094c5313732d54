"""What an author asks to be taught, what comes of it, and the steps that every kind of lesson shares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import chess

from ....casebase.editing.drafting import Draft, position_text
from ....casebase.ordinary import ordinary_samples
from ....cbr.cases.case import Case
from ....cbr.codes import DRAWN
from ....cbr.errors import InputError
from ....cbr.evaluator import Evaluator
from ....cbr.index.induced_scopes import single_out
from ....cbr.index.measuring import passing
from ....cbr.index.own_positions import require_own_positions
from ....cbr.scopes.grammar import formula_of, parse_test
from ....cbr.scopes.mirroring import squares_for
from ....engine.lines import Line, best_line
from ....engine.searcher import Searcher
from .harm import Harm, Trial, harm_of, try_nearby
from .judges import Judge
from .narrowing import narrowed
from .starting_scopes import material_tests, said_once

CONFIRMING_NODES = 1_000_000
LEVEL = 15  # centipawns either side of the score wanted
_NARROW = 0.002  # of ordinary positions. Small errors add up over a wide scope, and cost games
_FIRST_TEST = re.compile(r"phase >= \d+|\w+\.pawns@([c-f][3-6],?)+ = [1-9]")
_UNMOVED_PAWN = re.compile(r"us\.pawns@[a-h]2 |them\.pawns@[a-h]7 ")
_LEAST_NODES = 10_000
_ROUNDS, _MOST_ADDED = 2, 6


class NoLessonError(InputError):
    """The input was sound, but no case was found that is."""


@dataclass(frozen=True)
class Goal:
    """A move to play, or failing one, a score for White."""

    board: chess.Board
    move: chess.Move | None = None
    score: int = 0
    margin: int | None = None  # the most that the move may cost, if the author says
    nodes: int = CONFIRMING_NODES
    example: Case | None = None  # the author's own scope and side, to start from

    @property
    def budgets(self) -> list[int]:
        return sorted({min(max(self.nodes // part, _LEAST_NODES), self.nodes) for part in (100, 10, 1)})

    def is_met_by(self, line: Line) -> bool:
        return line.move == self.move if self.move else abs(line.for_white - self.score) <= LEVEL


@dataclass(frozen=True)
class Lesson:
    goal: Goal
    case: Case
    before: Line
    lines: list[Line]  # with the case, at each of the goal's budgets
    harm: Harm
    counterexamples: list[chess.Board] = field(default_factory=list)  # that the scope was narrowed to leave out
    judged: int = 0  # positions in the scope of a drawn ending, none of which was found to be won

    @property
    def holds_at(self) -> list[int]:
        return [nodes for nodes, line in zip(self.goal.budgets, self.lines, strict=True) if self.goal.is_met_by(line)]

    @property
    def draft(self) -> Draft:
        goal, case, function = self.goal, self.case, self.case.function
        verdict = f"it is {goal.score:+d} for White" if goal.score else "it is level"
        values = {
            "note": f"Taught that {f'{goal.board.san(goal.move)} is the move' if goal.move else verdict} here.",
            "positions": [position_text(board) for board in case.positions],
            "side": chess.COLOR_NAMES[case.side],
            "squares": "board",
            "when": [squares_for(case.side, test.text) for test in case.tests],
        }
        values |= {"mirror": True} if case.mirror else {}
        values |= {"drawn": True} if case.hints & DRAWN else {}
        if case.prefers:
            values |= {"prefer": case.prefers.moves_for(case.side), "margin": case.prefers.margin}
        settings = {"scale": f"{function.scale:.0%}"} if function.scale != 1 else {}
        settings |= {"bonus": f"{function.bonus:.0f}"} if function.bonus else {}
        wanted = (
            {"best": [goal.board.san(goal.move)]} if goal.move else {"score": [goal.score - LEVEL, goal.score + LEVEL]}
        )
        held = self.holds_at
        return Draft(values, settings, {}, [wanted | {"nodes": held[(len(held) - 1) // 2]}] if held else [])


def as_white(board: chess.Board, us: chess.Color) -> chess.Board:
    """The board on which a case's tests name their squares. Turning it twice gives the original."""
    return board.copy(stack=False) if us else board.mirror()


def with_tests(case: Case, tests: Sequence[str]) -> Case:
    return replace(case, when=tuple(map(parse_test, dict.fromkeys(tests))))


def lines_of(searcher: Searcher, goal: Goal) -> list[Line]:
    return [best_line(searcher, goal.board, nodes) for nodes in goal.budgets]


def taught_with(judge: Judge, case: Case) -> Searcher:
    require_own_positions([case])
    base = judge.searcher.evaluator.base
    return Searcher(Evaluator(replace(base, cases=(*base.cases, case))), 4)


def induced_scope(judge: Judge, case: Case, share: float = _NARROW, context: Sequence[str] = ()) -> Case:
    """The material, the central pawns and `context`, and then only as much of what singles out the case's position
    as it takes to leave that share of ordinary ones."""
    samples = ordinary_samples()
    rest = single_out([case], samples, judge.searcher.evaluator.base.induction, share=share)[0]
    rest = [test for test in rest if " v " not in test and not test.split()[0].endswith(".queens")]
    rest = [test for test in rest if not _UNMOVED_PAWN.match(test)]
    first = [test for test in rest if _FIRST_TEST.fullmatch(test)]
    tests = [*material_tests(as_white(case.positions[0], case.side)), *first, *context]
    for test in rest:
        if passing(formula_of(map(parse_test, tests)), samples).mean() > share:
            tests.append(test)
    return with_tests(case, said_once(tests))


def made_harmless(judge: Judge, case: Case) -> tuple[Case, Harm, list[chess.Board]]:
    """Narrows the scope to leave out each position where the case brings a much worse move, and gives those too."""
    trials = list[Trial]()
    for _ in range(_ROUNDS):
        fresh = try_nearby(taught_with(judge, case), case, judge, [trial.board.epd() for trial in trials])
        trials += fresh
        if not any(trial.is_worse for trial in fresh):
            break
        # A position of the archive may have the colours reversed, so each is looked at from both sides.
        sound, unsound = (
            [as_white(t.board, side) for t in trials if t.is_worse == worse for side in chess.COLORS]
            for worse in (False, True)
        )
        own, tests = as_white(case.positions[0], case.side), [test.text for test in case.tests]
        case = with_tests(case, narrowed(tests, own, sound, unsound, _MOST_ADDED) or tests)
    evaluator = taught_with(judge, case).evaluator
    still = [t for t in trials if any(match.case.name == case.name for match in evaluator.matches(t.board))]
    left_out = [trial.board for trial in trials if trial.is_worse and trial not in still]
    return case, harm_of(still, judge.name(case.positions[0])), left_out
