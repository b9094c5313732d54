"""Finding the cases that a base would be no worse without."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import chess
import numpy as np

from ..evaluator import Evaluator
from ..index.compile_base import compile_base
from ..index.measuring import Recorder
from ..model.cases import Base, Case
from ..model.forest import Forest
from ..model.men import ManForest
from ..model.trees import LEAF, Trees
from .arithmetic import Array
from .examples import Examples
from .losses import CENTIPAWNS_PER_LOGIT, expected_score
from .scoring import cases_reached, correction_by, corrections_by, corrections_by_men, function_table, worths_of

UNREACHABLE, REDUNDANT, HARMFUL = "unreachable", "redundant", "harmful"
_SURE = 4  # standard errors; positions from one game are not independent, so the usual two would be too few
_LEAST_EVIDENCE = 30  # positions
_NEGLIGIBLE = 0.5  # centipawns
_BATCH = 20_000
_VISITS_EXPECTED = 20  # before their absence means anything


@dataclass(frozen=True)
class Verdict:
    case: Case | int  # an authored case, or a learned case's number
    reason: str
    positions: int


def _is_sure(gain: Array | float, squares: Array | float, count: Array | int) -> Array:
    return np.asarray((count >= _LEAST_EVIDENCE) & (gain > _SURE * np.sqrt(squares)))


def prunable_authored(
    base: Base, own: Collection[str], labels: Sequence[tuple[chess.Board, int]], trust_absence: bool
) -> list[Verdict]:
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
            near = [
                c
                for c in base.cases
                if c.name not in gone and (c.name in company[case.name] or c.exclusive & case.exclusive)
            ]
            pair = (Evaluator(replace(base, cases=tuple(c for c in near if c is not left))) for left in (None, case))
            with_it, without = (np.array([each.score(board) for board, _ in met[case.name]]) for each in pair)
            wanted = expected_score(np.array([label for _, label in met[case.name] if label is not None]))
            gains = (expected_score(with_it[labelled]) - wanted) ** 2 - (
                expected_score(without[labelled]) - wanted
            ) ** 2
            idle = (with_it == without).all() and not case.hints
            reason = REDUNDANT if idle else HARMFUL if _is_sure(gains.sum(), (gains**2).sum(), len(gains)) else ""
        if reason:
            gone.add(case.name)
            verdicts.append(Verdict(case, reason, int(labelled.sum())))
    return verdicts


def _twins(forest: Trees) -> tuple[Array, Array]:
    """The nodes whose children are both leaves, and those children's cases."""
    asks, links = forest.nodes["question"], forest.nodes["next"].astype(np.int64)
    inner = np.flatnonzero(asks != LEAF)
    parents = inner[(asks[links[inner]] == LEAF) & (asks[links[inner] + 1] == LEAF)]
    return parents, links[links[parents][:, None] + (0, 1)]


def _blended(forest: Forest, pairs: Array) -> Forest:
    """Both cases of each pair given one function: their mean, weighted by support."""
    cases, support = forest.cases.copy(), forest.cases["support"][pairs] + 1e-9
    shares, rows = support / support.sum(axis=1, keepdims=True), cases["row"][pairs]
    cases["bonus"][pairs] = np.rint((cases["bonus"][pairs] * shares).sum(axis=1, keepdims=True))
    differ = rows[:, 0] != rows[:, 1]
    cases["row"][pairs[differ]] = len(forest.rows) + np.arange(differ.sum())[:, None]

    def extended(table: Array) -> Array:
        means = np.einsum("pk,pk...->p...", shares[differ], table[rows[differ]])
        return np.concatenate([table, np.rint(means).astype(table.dtype)])

    return replace(forest, cases=cases, rows=extended(forest.rows), emphasis=extended(forest.emphasis))


def prunable_learned(forest: Forest, examples: Examples, by_men: Array | float = 0) -> list[Verdict]:
    """A learned case can go only by merging with its twin. The verdict names the one with less support."""
    pairs, size = _twins(forest)[1], len(forest.cases)
    # One forest with every case twice, so that a single view can be given the merged function.
    blended = _blended(forest, pairs)
    both = replace(blended, cases=np.concatenate([forest.cases, blended.cases]))
    reached = cases_reached(forest, examples)
    parts = [correction_by(forest, examples, cases) for cases in reached]
    gradients, curvatures, _ = examples.derivatives(np.sum(parts, axis=0) + by_men)
    totals = np.zeros((4, size))
    for cases, part in zip(reached, parts, strict=True):
        for colour in range(2):
            trial = cases + size * (np.arange(len(cases)) % 2 == colour)
            change = correction_by(both, examples, trial) - part
            _tally(totals, cases[colour::2], change, gradients, curvatures)
    return _verdicts(forest, pairs, totals)


def _tally(totals: Array, cases: Array, change: Array, gradients: Array, curvatures: Array) -> None:
    """By case: its visits, and the sums over them of the squared change of score, the gain and its square."""
    gains = -(2 * gradients + curvatures * change / CENTIPAWNS_PER_LOGIT) * change
    for total, values in zip(totals, (np.ones(len(change)), change**2, gains, gains**2), strict=True):
        total += np.bincount(cases, values, len(total))


def _blended_men(men: ManForest, pairs: Array) -> ManForest:
    weights, cases, support = men.weights.copy(), men.cases.copy(), men.cases["support"][pairs] + 1e-9
    shares = support / support.sum(axis=1, keepdims=True)
    for values in (weights, cases["worth"]):
        values[pairs] = np.rint(np.einsum("pk,pk...->p...", shares, values[pairs]))[:, None]
    return replace(men, weights=weights, cases=cases)


def prunable_men(base: Base, examples: Examples) -> list[Verdict]:
    """As `prunable_learned`. The verdicts' numbers are places in `base.men`."""
    assert base.men
    pairs, samples, totals = _twins(base.men)[1], examples.samples, np.zeros((4, len(base.men.cases) + 1))
    table = function_table(_blended_men(base.men, pairs).weights) - function_table(base.men.weights)
    scores = corrections_by(base.forest, examples) + corrections_by_men(base.men, base.root, samples)
    gradients, curvatures, _ = examples.derivatives(scores)
    recorder = Recorder(compile_base(Base("", base.root, men=base.men), {}), 0, _BATCH)
    for first in range(0, len(samples), _BATCH):
        reached = recorder.record(samples[first : first + _BATCH])
        change, owners = worths_of(reached, table) * (1 - 2 * reached.men["view"]), first + reached.men["sample"]
        _tally(totals, reached.men["function"], change, gradients[owners], curvatures[owners])
    return _verdicts(base.men, pairs, totals[:, 1:])


def _verdicts(forest: Trees, pairs: Array, totals: Array) -> list[Verdict]:
    (visits, squares, gains, gain_squares), support = totals[:, pairs].sum(axis=2), forest.cases["support"]
    expected = support[pairs] * totals[0].sum() / max(support.sum(), 1)
    unseen = (totals[0, pairs] == 0) & (expected >= _VISITS_EXPECTED)
    reasons = np.select(
        [unseen.any(axis=1), (visits > 0) & (squares < _NEGLIGIBLE**2 * visits), _is_sure(gains, gain_squares, visits)],
        [UNREACHABLE, REDUNDANT, HARMFUL],
        "",
    )
    lesser = pairs[
        np.arange(len(pairs)), np.where(unseen.any(axis=1), unseen.argmax(axis=1), support[pairs].argmin(axis=1))
    ]
    return [Verdict(int(n), str(why), int(totals[0, n])) for n, why in zip(lesser, reasons, strict=True) if why]


def _condemned(forest: Trees, numbers: Collection[int]) -> tuple[Array, Array, Array]:
    """The parents that are to become leaves, their pairs of cases, and the one of each that is to stay."""
    parents, pairs = _twins(forest)
    doomed = np.isin(pairs, list(numbers))
    chosen = doomed.any(axis=1)
    return parents[chosen], pairs[chosen], pairs[chosen][np.arange(chosen.sum()), doomed[chosen, 0].astype(int)]


def _cut(forest: Trees, parents: Array, pairs: Array, heirs: Array) -> tuple[Array, Array, Array]:
    """The nodes and the cases that are left, and those cases' former numbers."""
    nodes, cases, kept = forest.nodes.copy(), forest.cases.copy(), np.ones(len(forest.nodes), bool)
    kept[nodes["next"][parents]] = kept[nodes["next"][parents] + 1] = False
    cases["support"][heirs] = forest.cases["support"][pairs].sum(axis=1)
    nodes["question"][parents], nodes["next"][parents] = LEAF, heirs
    nodes = nodes[kept]
    leaves = nodes["question"] == LEAF
    nodes["next"][~leaves] = (np.cumsum(kept) - 1)[nodes["next"][~leaves]]
    survivors, nodes["next"][leaves] = np.unique(nodes["next"][leaves], return_inverse=True)
    return nodes, cases[survivors], survivors


def merged(forest: Forest, condemned: Collection[int]) -> Forest:
    """Without those cases, each having been merged into its twin. The cases are numbered afresh."""
    parents, pairs, heirs = _condemned(forest, condemned)
    forest = _blended(forest, pairs)
    nodes, cases, _ = _cut(forest, parents, pairs, heirs)
    rows, cases["row"] = np.unique(cases["row"], return_inverse=True)
    return replace(forest, nodes=nodes, cases=cases, rows=forest.rows[rows], emphasis=forest.emphasis[rows])


def merged_men(men: ManForest, condemned: Collection[int]) -> ManForest:
    parents, pairs, heirs = _condemned(men, condemned)
    men = _blended_men(men, pairs)
    nodes, cases, survivors = _cut(men, parents, pairs, heirs)
    return replace(men, nodes=nodes, cases=cases, weights=men.weights[survivors])
