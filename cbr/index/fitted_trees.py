"""Reading a tree that scikit-learn has fitted, as questions about features."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..scopes.conditions import conditions
from ..scopes.features import Feature
from ..scopes.grammar import AtLeast

Answers = tuple[tuple[AtLeast, bool], ...]


def tests_of(path: Answers) -> list[str]:
    return [test for condition in conditions(path) for test in condition.tests]


def leaves_of(
    model: Any, asked: Sequence[tuple[Feature, Feature | None]], values: NDArray[Any], owners: Any = None
) -> Iterator[tuple[Answers, NDArray[Any]]]:
    """Send the rows of `values` down the tree, and yield each leaf's path with the numbers of its rows. A column is a
    feature, less another if one is given. A question that parts no rows is left out, and so is one below a node whose
    rows all have the same owner."""
    tree, waiting = model.tree_, [(0, Answers(), np.arange(len(values)))]
    while waiting:
        node, path, rows = waiting.pop()
        if tree.children_left[node] < 0 or (owners is not None and np.ptp(owners[rows]) == 0):
            yield path, rows
            continue
        feature, minus = asked[tree.feature[node]]
        question = AtLeast(feature, math.floor(tree.threshold[node]) + 1, minus)
        yes = values[rows, tree.feature[node]] >= question.threshold
        for answer, child in ((True, tree.children_right[node]), (False, tree.children_left[node])):
            if len(some := rows[yes == answer]):
                waiting.append((child, (*path, (question, answer)) if len(some) < len(rows) else path, some))
