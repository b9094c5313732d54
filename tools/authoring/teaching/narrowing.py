"""Adding tests to a scope until it leaves out every counterexample. On every board, we are White."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import chess
import numpy as np
from numpy.typing import NDArray

from ....cbr.index.measuring import measure_boards
from ....cbr.scopes.conditions import conditions
from ....cbr.scopes.features import parse_feature
from ....cbr.scopes.grammar import AtLeast
from .sampling import inside
from .starting_scopes import telling_features

_BEAM = 30


@dataclass(frozen=True)
class _Rule:
    steps: frozenset[int]
    charm: float  # how gladly a player would read it
    stay: NDArray[np.bool_]  # the sound positions that pass
    slip: NDArray[np.bool_]  # the counterexamples that do


def narrowed(
    tests: Sequence[str],
    kept: Sequence[chess.Board],
    sound: Sequence[chess.Board],
    unsound: Sequence[chess.Board],
    most: int = 4,
) -> list[str] | None:
    """The tests, and at `most` so many more, that all of `kept` pass, that none of `unsound` does, and that lose little
    of `sound`. None if a beam search finds no such tests."""
    if not (unsound := inside(tests, unsound)):
        return list(tests)
    charms = {parse_feature(name): charm for name, charm in telling_features(kept[0]).items()}
    own, good, bad = (
        measure_boards([(board, chess.WHITE) for board in boards], list(charms))
        for boards in (kept, [*kept, *inside(tests, sound)], unsound)
    )
    steps, stays, slips = list[tuple[AtLeast, bool]](), [], []
    for column, feature in enumerate(charms):
        # The edges nearest to the kept positions come first, so that a tie goes to the safer test.
        edges = [(edge, True) for edge in range(own[:, column].min(), bad[:, column].min(), -1)]
        edges += [(edge, False) for edge in range(own[:, column].max() + 1, bad[:, column].max() + 1)]
        steps += [(AtLeast(feature, edge), answer) for edge, answer in edges]
        stays += [(good[:, column] >= edge) == answer for edge, answer in edges]
        slips += [(bad[:, column] >= edge) == answer for edge, answer in edges]
    beam, finished = [_Rule(frozenset(), 1, np.ones(len(good), bool), np.ones(len(bad), bool))], list[_Rule]()
    for _ in range(most):
        longer = {
            rule.steps | {n}: (rule.charm * charms[step[0].feature] ** 0.5, rule.stay & stays[n], rule.slip & slips[n])
            for rule in beam
            for n, step in enumerate(steps)
            if (rule.slip & ~slips[n]).any()
        }
        rules = [_Rule(numbers, *rest) for numbers, rest in longer.items()]
        finished += [rule for rule in rules if not rule.slip.any()]
        unfinished = (rule for rule in rules if rule.slip.any())
        beam = heapq.nlargest(_BEAM, unfinished, key=lambda r: r.charm * r.stay.sum() * (1 - r.slip.mean()) ** 2)
    if not finished:
        return None
    best = max(finished, key=lambda rule: rule.charm * rule.stay.sum() * 0.9 ** len(rule.steps))
    return [*tests, *(test for each in conditions(steps[n] for n in sorted(best.steps)) for test in each.tests)]
