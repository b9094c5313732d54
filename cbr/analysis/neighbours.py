"""The cases nearest to a position, found by comparing it with every one."""

from dataclasses import dataclass
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..index.compile_base import wings_of
from ..index.measuring import measure_boards, measure_samples
from ..index.profiles import PROFILE_FEATURES, profiles
from ..model.cases import Base, Case
from ..model.conditions import Condition
from .learned_cases import LearnedCase
from .wording import condition_words

_MOST_REASONS = 4


@dataclass(frozen=True)
class Neighbour:
    case: Case | LearnedCase
    us: chess.Color  # in the position asked about
    mirrored: bool
    distance: int
    alike: list[str]  # what the two share that ordinary positions seldom have
    unlike: list[str]  # what is true of the case's position and not of this one


def _words(values: NDArray[Any], columns: NDArray[Any]) -> list[str]:
    facts = ((PROFILE_FEATURES[column], int(values[column])) for column in columns[:_MOST_REASONS])
    return [condition_words(Condition(feature, None, value, value)) for feature, value in facts]


def nearest_cases(base: Base, board: chess.Board, count: int, ordinary: NDArray[Any]) -> list[Neighbour]:
    """By the same distance as retrieval by `nearest`. Each case comes once, by its nearest position and side."""
    authored = [(base.cases[n], wing, own) for n, wing in wings_of(base) for own in base.cases[n].positions]
    boards = [(own.transform(chess.flip_horizontal) if wing else own, case.side) for case, wing, own in authored]
    values = measure_boards(boards, PROFILE_FEATURES)
    if base.forest:
        learned = measure_samples(base.forest.cases["position"], PROFILE_FEATURES)
        values = np.vstack([values, learned[np.arange(len(learned)), base.forest.cases["us"]]])
    usual = measure_samples(ordinary, PROFILE_FEATURES).reshape(-1, len(PROFILE_FEATURES))
    own_values = measure_boards([(board, chess.WHITE), (board, chess.BLACK)], PROFILE_FEATURES)
    gaps = abs(profiles(base, values)[:, None].astype(np.int16) - profiles(base, own_values))
    found: dict[str, Neighbour] = {}
    for place in gaps.sum(axis=2).argsort(axis=None, kind="stable").tolist():
        if len(found) == count:
            break
        row, black = divmod(place, 2)
        case, wing = authored[row][:2] if row < len(authored) else (None, False)
        if case is None and base.forest:
            case = LearnedCase(base.forest, row - len(authored))
        if case and case.name not in found:
            gap, rarest = gaps[row, black], (usual == values[row]).mean(axis=0).argsort(kind="stable")
            alike = _words(values[row], rarest[(values[row] == own_values[black])[rarest]])
            unlike = _words(values[row], (-gap).argsort(kind="stable")[: np.count_nonzero(gap)])
            found[case.name] = Neighbour(case, not black, wing, int(gap.sum()), alike, unlike)
    return list(found.values())
