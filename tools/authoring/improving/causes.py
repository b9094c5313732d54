"""Blaming a fault on one of the user's own cases, which is better mended than cancelled by another."""

from collections.abc import Sequence
from dataclasses import replace

from ....casebase.formats.folders import Layer
from ....cbr.cases.case import Base, Case
from ....cbr.evaluator import Evaluator
from ....cbr.explain.impact import whole_scope, without
from ....cbr.index.measuring import passing
from ....cbr.revision.regression import Residuals, Solution
from ....cbr.revision.scoring import static_scores
from .sources import Samples

_MOST_SCANNED, _MOST_SUSPECTS = 2000, 12  # of the user's cases: tested against a fault, and then scored
_SUSPECT_ROWS = 5000
_TO_BLAME = 0.5  # of a cure's gain, that taking a case away must bring


def own_cases(layer: Layer, base: Base) -> list[Case]:
    """The base's cases that were not shipped with Precedent, from whichever of its layers."""
    names = {case.name for each in layer.lineage() if not each.is_shipped for case in each.cases}
    return [case for case in base.cases if case.name in names]


def cause_of(base: Base, suspects: Sequence[Case], part: Residuals, cure: Solution, ends: Samples) -> str | None:
    """The suspect whose removal would mend most of what the cure mends, if any would."""
    ends, few = ends[part.rows], ends[part.rows[:: len(part.rows) // _SUSPECT_ROWS + 1]]
    shares = {case.name: passing(whole_scope(case), few).any(axis=1).mean() for case in suspects[-_MOST_SCANNED:]}
    gains = {}
    for case in sorted(suspects[-_MOST_SCANNED:], key=lambda case: -shares[case.name])[:_MOST_SUSPECTS]:
        if shares[case.name]:
            column = part.weighed(static_scores(Evaluator(without(base, case)), ends) - part.scores)
            # What taking it away still gains once the cure is in, it gains by mending some other fault.
            before, after = (each.solve(column[:, None]) for each in (part, replace(part, values=cure.left)))
            gains[case.name] = (before.gain - after.gain) * (before.changes[0] > 0)
    worst = max(gains, key=gains.__getitem__, default=None)
    return worst if worst and gains[worst] >= _TO_BLAME * cure.gain else None
