"""Inducing scopes for cases whose authors gave none. scikit-learn chooses the questions."""

from collections.abc import Iterator, Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from .cases import Case
from .errors import InputError
from .evaluator import measure
from .features import BROAD_FEATURES, FILE_FEATURES, FINE_FEATURES, PAWN_FEATURES, parse_feature
from .scopes import features_in, holds

_TIERS = (BROAD_FEATURES, FILE_FEATURES + PAWN_FEATURES, FINE_FEATURES)
_NAMES = [name for tier in _TIERS for name in tier]
_SLOW_COUNT = len(_NAMES) - len(FINE_FEATURES)
_NARROW_ENOUGH = 0.03  # of ordinary positions
_MOST_TESTS = 8

_Path = tuple[str, ...]


def _values(positions: Sequence[tuple[chess.Board, chess.Color]]) -> NDArray[np.int16]:
    return measure(positions, [parse_feature(name) for name in _NAMES])


def _fit(values: NDArray[Any], labels: NDArray[Any], **options: Any) -> Any:
    import warnings

    from sklearn.tree import DecisionTreeClassifier

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # one class a case is the point
        return DecisionTreeClassifier(criterion="entropy", random_state=0, **options).fit(values, labels).tree_


def _leaves(values: NDArray[Any], owners: NDArray[Any], rows: NDArray[Any], tier: int) -> Iterator[tuple[_Path, Any]]:
    """The paths that part the rows' owners, turning to finer features only where broader ones fail."""
    if tier == len(_TIERS) or len(set(owners[rows])) == 1:
        yield (), rows
        return
    first = sum(map(len, _TIERS[:tier]))
    tree = _fit(values[rows, first : first + len(_TIERS[tier])], owners[rows])
    waiting: list[tuple[int, _Path, NDArray[Any]]] = [(0, (), rows)]
    while waiting:
        node, path, here = waiting.pop()
        if tree.children_left[node] < 0:
            yield from ((path + rest, leaf) for rest, leaf in _leaves(values, owners, here, tier + 1))
            continue
        column, most = first + tree.feature[node], int(tree.threshold[node])
        low = values[here, column] <= most
        waiting.append((tree.children_right[node], (*path, f"{_NAMES[column]} >= {most + 1}"), here[~low]))
        waiting.append((tree.children_left[node], (*path, f"{_NAMES[column]} <= {most}"), here[low]))


def _own_values(cases: Sequence[Case]) -> tuple[NDArray[np.int16], NDArray[np.intp]]:
    """A row for each position of each case, and its case's number. Two cases may not share a row."""
    owners = np.array([number for number, case in enumerate(cases) for _ in case.positions])
    values = _values([(board, case.side) for case in cases for board in case.positions])
    first_owner: dict[bytes, int] = {}
    for row, owner in zip(values, owners, strict=True):
        other = first_owner.setdefault(row.tobytes(), owner)
        if other != owner:
            raise InputError(
                f"{cases[owner].source}: the cases {cases[other].name} and {cases[owner].name} cannot be told apart, "
                "because they have the same position; change one, or give each a `when`"
            )
    return values, owners


def partition(cases: Sequence[Case]) -> list[list[str]]:
    """Laight's scheme: one tree over the cases' positions. A case's tests are the paths to its leaves."""
    values, owners = _own_values(cases)
    paths: list[list[_Path]] = [[] for _ in cases]
    for path, rows in _leaves(values, owners, np.arange(len(owners)), 0):
        paths[owners[rows[0]]].append(path)
    return [list(own[0]) if len(own) == 1 else [" or ".join(f"({' and '.join(p)})" for p in own)] for own in paths]


def _single_out(case: Case, own: NDArray[np.int16], ordinary: NDArray[np.int16]) -> list[str]:
    low, high = own.min(axis=0), own.max(axis=0)
    passes = np.hstack([ordinary >= low, ordinary <= high])
    sides = ((">=", low), ("<=", high))
    tests = [f"{_NAMES[column]} {sign} {limit}" for sign, limits in sides for column, limit in enumerate(limits)]
    samples = np.vstack([passes, np.ones_like(passes[:1])])
    is_own = np.arange(len(samples)) == len(passes)
    enough = max(2, round(_NARROW_ENOUGH * len(passes)))
    tree = _fit(samples, is_own, class_weight="balanced", max_depth=_MOST_TESTS, min_samples_split=enough)
    chosen, node = [], 0
    while tree.children_right[node] >= 0:
        chosen.append(tree.feature[node])
        node = tree.children_right[node]
    if passes[:, chosen].all(axis=1).mean() > 0.5:
        raise InputError(
            f"{case.source}: the positions of {case.name} share nothing that ordinary positions lack; give it a `when`"
        )
    return [tests[column] for column in chosen]


def single_out(cases: Sequence[Case], ordinary: Sequence[chess.Board]) -> list[list[str]]:
    """For each case, a few slow tests that all its positions pass and few ordinary positions do."""
    values, owners = _own_values(cases)
    background = _values([(board, colour) for board in ordinary for colour in chess.COLORS])[:, :_SLOW_COUNT]
    return [_single_out(case, values[owners == n, :_SLOW_COUNT], background) for n, case in enumerate(cases)]


def require_own_positions(cases: Sequence[Case]) -> None:
    """Each case's positions must pass its tests, on one wing or, with `mirror`, on the other."""
    positions = [(case, board) for case in cases for board in case.positions]
    features = list({f: None for case in cases for test in case.when or () for f in features_in(test.formula)})
    features += [feature.mirrored() for feature in features]
    columns = {feature: column for column, feature in enumerate(features)}
    for (case, board), row in zip(positions, measure([(b, c.side) for c, b in positions], features), strict=True):
        failed = [t for t in case.when or () if not holds(t.formula, lambda f, row=row: int(row[columns[f]]))]
        on_other_wing = case.mirror and all(
            holds(test.formula, lambda f, row=row: int(row[columns[f.mirrored()]])) for test in case.when or ()
        )
        if failed and not on_other_wing:
            raise InputError(
                f"{case.source}: the case's own position {board.fen()!r} fails the test {failed[0].text[:100]!r} "
                f"with {chess.COLOR_NAMES[case.side]} as us"
            )
