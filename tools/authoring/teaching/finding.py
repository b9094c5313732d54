"""Choosing the kind of lesson that a goal calls for."""

from ....cbr.codes import DRAWN
from ....cbr.errors import InputError
from ....cbr.explain.words.structures import is_ending
from ...coach.sentences import in_pawns
from .draws import teach_draw
from .judges import Judge
from .lessons import Goal, Lesson, NoLessonError, lines_of
from .moves import teach_move
from .scores import teach_score


def _require_untaught(goal: Goal, judge: Judge) -> None:
    """A second lesson on one position would undo the first, or add to it."""
    for case in (match.case for match in judge.searcher.evaluator.matches(goal.board)):
        moves = case.prefers and goal.move not in judge.searcher.evaluator.preferred(goal.board)
        speaks = moves if goal.move else case.function.bonus or case.function.scale != 1
        if speaks and goal.board.epd() in case.epds:
            raise NoLessonError(
                f"the case {case.name} was made for this very position; change it with `precedent case edit "
                f"{case.name}`, or remove it first"
            )
        if case.hints & DRAWN and not goal.move:
            raise NoLessonError(
                f"the case {case.name} calls this position drawn. Narrow its `when` with `precedent case edit "
                f"{case.name}`, or remove it and teach it again with --teacher"
            )


def find_lesson(goal: Goal, name: str, judge: Judge) -> Lesson:
    usual = lines_of(judge.searcher, goal)
    deepest = usual[-1]
    if not deepest.move:
        raise InputError("the game is over in that position")
    if not goal.is_met_by(deepest):
        _require_untaught(goal, judge)
    if goal.move:
        return teach_move(goal, goal.move, name, judge, usual)
    if goal.is_met_by(deepest):
        raise NoLessonError(
            f"the base already agrees: it plays {deepest.san}, at {in_pawns(deepest.for_white)} for White"
        )
    if deepest.variation.mate:
        raise NoLessonError(f"the engine finds a forced mate: {goal.board.variation_san(deepest.variation.moves)}")
    # An advantage in an ending that is less than it looks is a matter of scale.
    if is_ending(goal.board) and deepest.for_white * goal.score >= 0 and abs(deepest.for_white) > abs(goal.score):
        return teach_draw(goal, name, judge, usual)
    return teach_score(goal, name, judge, usual)
