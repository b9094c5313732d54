"""Laight's scheme, for a base that extends nothing: one tree over the cases' positions, with a case at each leaf.

The tree is a regression, in which each position's target is a few numbers that describe its case. So like cases stay
together, and the memory does not grow with the square of the cases, as it would with a class for each.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases.case import Case, Induction
from ..cases.similarity import board_profiles, distances, sample_profiles
from ..errors import InputError
from ..scopes.features import FINE_FEATURES
from .fitted_trees import Answers, leaves_of, tests_of
from .induced_scopes import FeatureTable, is_steered
from .measuring import measure_samples

_TARGETS, _LANDMARKS = 16, 200
# scikit-learn cannot weigh features. So a tree is grown on those that weigh more than the first of these, and a leaf
# that still has several cases grows on with those that weigh more than the next.
_FLOORS = (2, 0.1, 0)


def _targets(traits: NDArray[Any], owners: NDArray[Any]) -> NDArray[Any]:
    """For each position, the chief components of the traits of its case's first position. The case's number comes
    last, so that no two cases look the same."""
    traits = traits[np.searchsorted(owners, owners)].astype(np.float32)
    components, sizes, _ = np.linalg.svd(traits - traits.mean(axis=0), full_matrices=False)
    return np.column_stack([(components * np.sqrt(sizes))[:, :_TARGETS], owners / len(owners) / 10])


def _model(cases: int, questions_left: int | None) -> Any:
    """Under a limit on depth, a tree grows one question at a time. The question must leave neither side with more
    cases than the remaining questions can part."""
    from sklearn.tree import DecisionTreeRegressor

    if not questions_left:
        return DecisionTreeRegressor(random_state=0)
    least = min(max(cases - 2 ** (questions_left - 1), 1), cases // 2)
    return DecisionTreeRegressor(max_depth=1, min_samples_leaf=least, random_state=0)


def partition(cases: Sequence[Case], ordinary: NDArray[Any], controls: Induction) -> list[list[str]]:
    """Give each case the paths to its leaves as its tests. Ordinary positions are fitted too, each as if it belonged
    to the case most like it, so that the tree asks what sends them there."""
    table = FeatureTable(cases, FINE_FEATURES, controls)
    own = board_profiles([(board, case.side) for case in cases for board in case.positions])
    if is_steered(controls):
        guides, traits = ordinary[:0], (table.values > table.values.mean(axis=0)) * table.weights
    else:
        guides, traits = ordinary, distances(own[:, None], sample_profiles(ordinary[:_LANDMARKS]))
    nearest = np.array([*range(len(own)), *(distances(own, guide).argmin() for guide in sample_profiles(guides))])
    examples = np.vstack([table.values, measure_samples(guides, table.features)[:, 0]])
    targets = _targets(traits, table.owners)

    def grow(path: Answers, rows: NDArray[Any], floors: Sequence[float]) -> Iterator[tuple[Answers, int]]:
        values, owners = table.values[rows], table.owners[rows]
        varying = table.weights * (np.ptp(values, axis=0) > 0)
        parting = (question for question in table.first if 0 < table.answers(question, values).sum() < len(rows))
        if owners[0] == owners[-1]:
            yield path, owners[0]
        elif len(path) == controls.depth or not floors:
            one, other = cases[owners[0]], cases[owners[-1]]
            cause = f"depth is {controls.depth}" if controls.depth and varying.any() else "ignores all that parts them"
            raise InputError(
                f"{other.source}: the cases {one.name} and {other.name} cannot be told apart: [induction] {cause}"
            )
        elif question := next(parting, None):
            for answer in (False, True):
                yield from grow((*path, (question, answer)), rows[table.answers(question, values) == answer], floors)
        elif not len(columns := np.flatnonzero(varying > floors[0])):
            yield from grow(path, rows, floors[1:])
        else:
            here = np.flatnonzero(np.isin(nearest, rows))
            model = _model(len(set(owners)), controls.depth and controls.depth - len(path))
            model.fit(examples[np.ix_(here, columns)], targets[nearest[here]])
            asked = [(table.features[column], None) for column in columns]
            for more, some in leaves_of(model, asked, values[:, columns], owners):
                yield from grow((*path, *more), rows[some], floors if more else floors[1:])

    scopes: list[list[list[str]]] = [[] for _ in cases]
    for path, owner in grow((), np.arange(len(own)), _FLOORS):
        scopes[owner].append(tests_of(path))
    return [ways[0] if len(ways) == 1 else [" or ".join(f"({' and '.join(w)})" for w in ways)] for ways in scopes]
