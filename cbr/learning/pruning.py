"""Finding the cases that a base would be no worse without."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import chess
import numpy as np

from ..cases.case import Base
from ..cases.learned import LearnedCases
from ..codes import TREES
from ..evaluator import Evaluator
from ..index.compile_learned import bare_trees
from .descent import new_work, scores_by
from .losses import Array, expected_score
from .parameters import batches_of, model_of
from .streaming import Samples

UNREACHABLE, REDUNDANT, HARMFUL = "unreachable", "redundant", "harmful"
_SURE = 4  # standard errors; positions from one game are not independent, so the usual two would be too few
_LEAST_EVIDENCE = 30  # positions
_NEGLIGIBLE = 0.5  # centipawns
_VISITS_EXPECTED = 20  # before their absence means anything


@dataclass(frozen=True)
class PruningVerdict:
    name: str
    reason: str
    positions: int


def _loss_saved(with_it: Array, without: Array, wanted: Array) -> Array:
    return (expected_score(with_it) - wanted) ** 2 - (expected_score(without) - wanted) ** 2


def _is_sure(gain: Array | float, squares: Array | float, count: Array | int) -> Array:
    return np.asarray((count >= _LEAST_EVIDENCE) & (gain > _SURE * np.sqrt(squares)))


def prunable_authored(
    base: Base, own: Collection[str], labels: Sequence[tuple[chess.Board, int]], trust_absence: bool
) -> list[PruningVerdict]:
    """Each case is judged without those already condemned, so two that only repeat each other do not both go.

    One that the labels never reach is unreachable only if `trust_absence`, since a small sample misses rare endings.
    """
    evaluator, met, company = Evaluator(base), defaultdict(list), defaultdict(set)
    examples = [(board, None) for case in base.cases if case.name in own for board in case.positions]
    for board, label in [*labels, *examples]:
        names = {match.case.name for match in evaluator.matches(board)}
        for name in names:
            met[name].append((board, label))
            company[name] |= names
    verdicts, gone = [], set[str]()
    for case in (case for case in base.cases if case.name in own):
        labelled = np.array([label is not None for _, label in met[case.name]], bool)
        if not len(labelled) or (trust_absence and not labelled.any()):
            reason = UNREACHABLE
        else:
            kept = (c for c in base.cases if c.name not in gone)
            near = [c for c in kept if c.name in company[case.name] or c.exclusive & case.exclusive]
            pair = (Evaluator(replace(base, cases=tuple(c for c in near if c is not left))) for left in (None, case))
            with_it, without = (np.array([each.score(board) for board, _ in met[case.name]]) for each in pair)
            wanted = expected_score(np.array([label for _, label in met[case.name] if label is not None]))
            gains = _loss_saved(with_it[labelled], without[labelled], wanted)
            idle = (with_it == without).all() and not (case.hints or case.replaces or case.prefers)
            reason = REDUNDANT if idle else HARMFUL if _is_sure(gains.sum(), (gains**2).sum(), len(gains)) else ""
        if reason:
            gone.add(case.name)
            verdicts.append(PruningVerdict(case.name, reason, int(labelled.sum())))
    return verdicts


def _trials(learned: LearnedCases, root: Array, samples: Samples) -> Array:
    """Try each node's removal on the views whose deepest case it is. Returns how many there are, and the sums of the
    squared change of score, of the loss that is saved, and of that saving's square."""
    model, work, totals = model_of(learned, root), new_work(len(learned.nodes)), np.zeros((4, len(learned.nodes)))
    for _, batch in batches_of(samples, bare_trees(learned), 0):
        scores = scores_by(model, work, batch)
        for tree, colour in np.ndindex(TREES, 2):
            cases, fewer = batch.cases[colour::2, tree], batch.cases.copy()
            fewer[colour::2, tree] = np.maximum(model.parents[cases], tree)
            without = scores_by(model, work, batch._replace(cases=fewer))
            gains = _loss_saved(scores, without, batch.wanted)
            for total, values in zip(totals, (None, (without - scores) ** 2, gains, gains**2), strict=True):
                total += np.bincount(cases, values, len(total))
    return totals


def prunable_learned(learned: LearnedCases, root: Array, samples: Samples) -> list[PruningVerdict]:
    """Only a case with none beneath it can go. Its positions then stop at its parent."""
    visits, squares, gains, gain_squares = _trials(learned, root, samples)[:, TREES:]
    support, (first, stop) = learned.facts["support"], learned.children(np.arange(TREES, len(learned.nodes)))
    most = max(int(support.max(initial=0)), 1)
    expected = support * (learned.summed_up(np.append(np.zeros(TREES), visits))[TREES:].max(initial=0) / most)
    reasons = np.select(
        [
            first < stop,
            (visits == 0) & (expected >= _VISITS_EXPECTED),
            (visits >= _LEAST_EVIDENCE) & (squares < _NEGLIGIBLE**2 * visits),
            _is_sure(gains, gain_squares, visits),
        ],
        ["", UNREACHABLE, REDUNDANT, HARMFUL],
        "",
    )
    return [
        PruningVerdict(learned.pattern(TREES + case).name, str(reasons[case]), int(visits[case]))
        for case in np.flatnonzero(reasons != "").tolist()
    ]


def pruned(learned: LearnedCases, verdicts: Sequence[PruningVerdict]) -> LearnedCases:
    kept = np.ones(len(learned.nodes), bool)
    kept[[node for verdict in verdicts if (node := learned.named(verdict.name)) is not None]] = False
    return learned.only(kept)
