"""Finding a lesson: a scope, the smallest change that holds as the search deepens, and a measure of its harm."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import chess

from ...casebase.editing.drafting import Draft, position_text
from ...casebase.ordinary import ordinary_positions
from ...cbr.analysis.tracing import shares_governed
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.model.cases import Base, Case
from ...cbr.model.conditions import places_text
from ...cbr.model.scopes import parse_test
from ...cbr.model.turning import squares_for
from ...engine.searcher import Searcher
from ..authoring.lines import Line, best_line
from ..authoring.suggestions import LEVEL, MOST_SETTINGS, Goal, Suggestion, propose
from .harm import Harm, Judge, measure_harm

CONFIRMING_NODES = 1_000_000
_LEAST_NODES = 10_000
# Shares of ordinary positions. Small errors that thirty positions cannot show add up over a wide scope, and cost games.
_NARROW, _WIDEST = 0.002, 0.005
_BLUNDER = 0.25  # of a point


class NoLessonError(InputError):
    """The input was sound, but no case was found that is."""


@dataclass(frozen=True)
class Lesson:
    draft: Draft
    case: Case
    before: Line
    after: Line
    budgets: list[int]
    harm: Harm


def _narrower(board: chess.Board, us: chess.Color, favoured: chess.Color) -> Iterator[list[str]]:
    """More tests, for a scope that took in too much: the king stays near its square, and then the heavy pieces on
    their lines. They are about the side that the lesson favours, since the other would simply step out of them."""
    seen, colour, side = board if us else board.mirror(), favoured == us, "us" if favoured == us else "them"
    yield (tests := [f"{side}.king_distance@{chess.square_name(seen.king(colour) or 0)} <= 1"])
    for kind in (chess.QUEEN, chess.ROOK):
        for square in seen.pieces(kind, colour):
            # A rook holds the line that it shares with a pawn.
            file, rank = chess.BB_FILES[square & 7], chess.BB_RANKS[square >> 3]
            tests.append(f"{side}.{chess.piece_name(kind)}s@{places_text(file if file & seen.pawns else rank)} >= 1")
    yield tests


def _draft(case: Case, goal: Goal, found: Suggestion, nodes: int) -> Draft:
    board, us = case.positions[0], case.side
    aim = (
        f"{board.san(goal.better)} is best"
        if goal.better
        else f"it is {goal.score:+d} for White"
        if goal.score
        else "it is level"
    )
    values = {"note": f"Taught that {aim} here.", "positions": [position_text(board)], "side": chess.COLOR_NAMES[us]}
    values |= {"squares": "board", "when": [squares_for(us, test.text) for test in case.when or ()]}
    wanted = {"best": [board.san(goal.better)]} if goal.better else {"score": [goal.score - LEVEL, goal.score + LEVEL]}
    settings = {squares_for(us, key): amount for key, amount in found.settings.items()}
    return Draft(values, settings, {}, [wanted | {"nodes": nodes}])


def _holds(line: Line, goal: Goal) -> bool:
    return line.move == goal.better if goal.better else abs(line.for_white - goal.score) <= LEVEL


def _require_teachable(board: chess.Board, goal: Goal, lines: list[Line], judge: Judge) -> None:
    if not lines[-1].move:
        raise InputError("the game is over in that position")
    if all(_holds(line, goal) for line in lines):
        raise NoLessonError(f"the base already agrees: it plays {lines[-1].san}, at {lines[-1].for_white:+d} for White")
    if goal.better and judge.after(board, lines[-1].move) - judge.after(board, goal.better) >= _BLUNDER:
        refutation = best_line(judge.searcher, board, CONFIRMING_NODES // 5, goal.better).variation.moves[:6]
        raise NoLessonError(
            f"{judge.name(board)} finds that move much worse than {lines[-1].san}: {board.variation_san(refutation)}"
        )


def _harm_of(taught: Base, case: Case, goal: Goal, judge: Judge) -> Harm:
    """Raises if it is too much to accept."""
    if (share := shares_governed(taught, ordinary_positions())[case.name]) > _WIDEST:
        raise NoLessonError(f"it holds only with a scope that takes in {share:.1%} of all positions, which is too wide")
    # An author who corrects a score says that the engine misjudges such positions, so its old search is no judge
    # alone. A move then counts as worse only so far as a deeper search with the lesson agrees.
    judges = [judge] if goal.better else [judge, replace(judge, searcher=Searcher(Evaluator(taught), 4))]
    harm = measure_harm(taught, case.name, case.positions[0], judges)
    if not harm.is_tolerable:
        example = "".join(f", as in {fen}" for fen in harm.worse[:1])
        raise NoLessonError(f"every lesson found does harm in other positions, by {harm.judge}{example}")
    return harm


def find_lesson(
    board: chess.Board, goal: Goal, name: str, nodes: int, judge: Judge, tried: Callable[[Draft], Base]
) -> Lesson:
    """`tried` gives the base with a draft saved as `name`, so that what is checked is what is written."""
    base = judge.searcher.evaluator.base
    budgets = sorted({min(max(nodes // part, _LEAST_NODES), nodes) for part in (100, 10, 1)})
    usual = [best_line(judge.searcher, board, each) for each in budgets]
    _require_teachable(board, goal, usual, judge)
    before = next(line for line in usual[::-1] if not _holds(line, goal))
    widest, found = propose(base, Case(name, (board,), board.turn, source=name), goal, budgets, share=_NARROW)
    narrower = _narrower(board, board.turn, board.turn if goal.better else goal.score > before.for_white)
    case, trouble = widest, NoLessonError("no change of weights gets there: the lines may be tactical")
    while found and found.achieved:
        if (count := len(found.settings)) > MOST_SETTINGS:
            raise NoLessonError(f"it would take {count} changes of weight, which is no lesson that a player would know")
        draft = _draft(case, goal, found, budgets[len(budgets) // 2])
        taught = tried(draft)
        searcher = Searcher(Evaluator(taught), 4)
        lines = [best_line(searcher, board, each) for each in budgets]
        if not all(_holds(line, goal) for line in lines):
            raise NoLessonError("another case of the base undoes it")
        try:
            return Lesson(draft, case, before, lines[-1], budgets, _harm_of(taught, case, goal, judge))
        except NoLessonError as error:
            trouble = error
        if not (more := next(narrower, None)):
            break
        when = (*(widest.when or ()), *map(parse_test, more))
        case, found = propose(base, replace(widest, positions=(board,), when=when), goal, budgets)
    raise trouble
