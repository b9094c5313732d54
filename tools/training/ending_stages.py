"""The stages of a long win, induced from the tables' distances and written as ordinary cases.

Where nearly every position is won, a verdict is no help. Each stage is a rule with a bonus, and together they make the
score rise as the win comes nearer, so that a search can follow it.
"""

from collections.abc import Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ...casebase.editing.drafting import Draft
from ...cbr.board.samples import from_boards, to_fens
from ...cbr.cases.case import UNCLEAR
from ...cbr.evaluator import Evaluator
from ...cbr.learning.rules import Cut, RuleFinder
from .ending_positions import Ending, scores_and_scales
from .ending_questions import Questionnaire

_MOST_TESTS = 4
_LEAST_WORTH = 2  # centipawns for each ply, however little the base's own score follows the distance


def _next_stage(finder: RuleFinder, errors: NDArray[Any]) -> list[Cut]:
    """Find the rule whose positions are most underrated, or most overrated."""

    def saving(cuts: list[Cut]) -> float:
        here = finder.covered(cuts)
        return errors[here].sum() ** 2 / max(here.sum() * (1 - here.mean()), 1)

    # A bonus of b saves 2b * (error - b / 2) in each position, and a useful b is about one standard deviation.
    return max((finder.best(sign * errors - errors.std() / 3) for sign in (1, -1)), key=saving)


def stage_drafts(
    ending: Ending, boards: Sequence[chess.Board], plies: Sequence[int], evaluator: Evaluator, count: int
) -> list[tuple[str, Draft]]:
    """`boards` are won for White, each in so many `plies`. Return the kind and the case of at most `count` stages."""
    questions, samples = Questionnaire(ending), from_boards(boards)
    finder = RuleFinder(questions.answers(samples), _MOST_TESTS)
    scores, scales = scores_and_scales(evaluator, boards)
    # The target keeps the spread of the base's own scores, so that the search's margins still suit it.
    worth = max(scores.std() / max(np.std(plies), 1), _LEAST_WORTH) * 1.5
    wanted = -worth * np.array(plies) - scores
    rules, columns, bonuses = list[list[Cut]](), [np.ones(len(boards))], np.array([wanted.mean()])
    while len(rules) < count:
        cuts = _next_stage(finder, wanted - bonuses @ columns)
        if not 0 < (here := finder.covered(cuts)).mean() < 1 or cuts in rules:
            break
        rules.append(cuts)
        columns.append(here * scales)
        bonuses = np.linalg.lstsq(np.transpose(columns), wanted, rcond=None)[0]
    drafts = []
    for cuts, column, bonus in zip(rules, columns[1:], bonuses[1:], strict=True):
        values: dict[str, Any] = {"title": ending.title, "ending": UNCLEAR}
        values["note"] = f"White's win is {'nearer' if bonus > 0 else 'further off'} when these tests hold."
        values |= {"positions": to_fens(samples[np.flatnonzero(column)[:1]]), "when": questions.scope(cuts)}
        drafts.append(("nearer" if bonus > 0 else "further", Draft(values, {"bonus": str(round(bonus))})))
    return drafts
