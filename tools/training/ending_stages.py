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
_NOTES = {
    "start": "White's win comes in stages.",
    "nearer": "White's win is nearer than the other cases make it.",
    "further": "White's win is further off than the other cases make it.",
}


def _next_stage(finder: RuleFinder, errors: NDArray[Any], chance: np.random.Generator) -> list[Cut]:
    """Find the rule whose positions are most underrated, or most overrated."""

    def saving(cuts: list[Cut]) -> float:
        here = finder.covered(cuts)
        return errors[here].sum() ** 2 / max(here.sum() * (1 - here.mean()), 1)

    # A bonus of b saves 2b * (error - b / 2) in each position, and a useful b is about one standard deviation.
    gains = [sign * errors - errors.std() / 3 for sign in (1, -1)]
    found = [*map(finder.best, gains), *(finder.best_by_chance(each, chance) for each in gains if each.max() > 0)]
    return sorted(max(found, key=saving))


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
    chance = np.random.default_rng(0)
    while len(rules) < count - 1:
        cuts = _next_stage(finder, wanted - bonuses @ columns, chance)
        if not 0 < (here := finder.covered(cuts)).mean() < 1 or cuts in rules:
            break
        rules.append(cuts)
        columns.append(here * scales)
        bonuses = np.linalg.lstsq(np.transpose(columns), wanted, rcond=None)[0]
    if not rules:
        return []
    # The ending as a whole must stay worth what it was, or the search would steer for it, or away from it.
    bonuses[0], drafts = -(bonuses[1:] @ columns[1:]).mean() / scales.mean(), []
    for cuts, column, bonus in zip([[], *rules], columns, bonuses, strict=True):
        kind = "start" if not cuts else "nearer" if bonus > 0 else "further"
        values: dict[str, Any] = {"title": ending.title, "ending": UNCLEAR, "note": _NOTES[kind]}
        values |= {"positions": to_fens(samples[np.flatnonzero(column)[:1]]), "when": questions.scope(cuts)}
        drafts.append((kind, Draft(values, {"bonus": str(round(bonus))})))
    return drafts
