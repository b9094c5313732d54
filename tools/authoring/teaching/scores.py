"""Teaching a score where no scale will do: the case gives a bonus."""

from dataclasses import replace

from ....cbr.cases.case import Case
from ....cbr.cases.functions import Function
from ....engine.lines import Line
from ...coach.sentences import in_pawns
from .judges import Judge
from .lessons import Goal, Lesson, NoLessonError, induced_scope, lines_of, made_harmless, taught_with

_MOST_BONUS = 300  # centipawns
_WIDE = 0.01  # of ordinary positions. A search must stay in the scope for some moves, for the bonus to count


def teach_score(goal: Goal, name: str, judge: Judge, usual: list[Line]) -> Lesson:
    """The bonus is the whole difference and no more. A larger one might make the search agree here, but only by
    misjudging every other position in the scope."""
    line = usual[-1]
    if abs(gap := goal.score - line.for_white) > _MOST_BONUS:
        raise NoLessonError(
            f"the engine's score is {abs(gap)} centipawns away, and a lesson gives at most {_MOST_BONUS}: it expects "
            f"{goal.board.variation_san(line.variation.moves[:8])}. If that line is wrong, teach the better move in it"
        )
    case = replace(goal.example or Case(name, (goal.board,), goal.board.turn), name=name, source=name)
    case = replace(case, function=Function(bonus=gap if case.side else -gap))
    case, harm, left_out = made_harmless(judge, case if case.when else induced_scope(judge, case, _WIDE))
    lines = lines_of(taught_with(judge, case), goal)
    if 2 * abs(goal.score - lines[-1].for_white) > abs(gap):
        raise NoLessonError(
            f"a bonus here would bring the score only to {in_pawns(lines[-1].for_white)}, since the search leaves such "
            f"positions by {goal.board.variation_san(lines[-1].variation.moves[:8])}. Teach a move with --best, or "
            "write a wider case with `precedent case add`"
        )
    return Lesson(goal, case, line, lines, harm, left_out)
