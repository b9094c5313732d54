"""Adding tests to a scope until it leaves out every counterexample. On every board, we are White."""

import math
from collections.abc import Sequence

import chess
import numpy as np

from ....cbr.index.fitted_trees import leaves_of, tests_of
from ....cbr.index.measuring import measure_boards
from ....cbr.scopes.features import parse_feature
from .sampling import inside
from .starting_scopes import telling_features

_TREES = 60
_FEATURES_TRIED = 0.3  # the share that a node chooses from, so that the trees differ
_PER_TEST = 0.9  # one more test must keep a tenth more of the sound positions


def narrowed(
    tests: Sequence[str], own: chess.Board, sound: Sequence[chess.Board], unsound: Sequence[chess.Board], most: int = 4
) -> list[str] | None:
    """The tests, and at `most` so many more, that `own` passes, that none of `unsound` does, and that lose little of
    `sound`. Each of many trees offers the way to the leaf that holds `own`. None if no such leaf is clean."""
    if not (unsound := inside(tests, unsound)):
        return list(tests)
    from sklearn.tree import DecisionTreeClassifier  # slow to import, and most lessons never come here

    sound = [own, *inside(tests, sound)]
    charms = {parse_feature(name): charm for name, charm in telling_features(own).items()}
    values = measure_boards([(board, chess.WHITE) for board in (*sound, *unsound)], list(charms))
    is_sound, asked, offers = np.arange(len(values)) < len(sound), [(feature, None) for feature in charms], []
    for seed in range(_TREES):
        # The counterexamples together outweigh the sound positions, by more in some trees than in others.
        weights = np.where(is_sound, 1, 3 ** (seed % 4) * len(sound) / len(unsound))
        weights[0] += len(sound) / 4
        tree = DecisionTreeClassifier(max_depth=most, max_features=_FEATURES_TRIED, random_state=seed)
        leaves = leaves_of(tree.fit(values, is_sound, weights), asked, values)
        path, rows = next((path, rows) for path, rows in leaves if rows[0] == 0)
        if is_sound[rows].all():
            charm = math.prod(_PER_TEST * charms[question.feature] ** 0.5 for question, _ in path)
            offers.append((charm * len(rows), tests_of(path)))
    return [*tests, *max(offers)[1]] if offers else None
