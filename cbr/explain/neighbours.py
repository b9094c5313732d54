"""The cases nearest to a position, found by comparing it with every one."""

from dataclasses import dataclass

import chess
import numpy as np

from ..cases.case import Base, Case
from ..cases.similarity import board_profiles, distances, sample_profiles
from ..codes import TREES
from ..index.compile_base import wings_of
from .learned_cases import learned_case
from .words.differences import compare


@dataclass(frozen=True)
class Neighbour:
    case: Case
    us: chess.Color  # in the position asked about
    mirrored: bool
    distance: int
    alike: list[str]
    unlike: list[str]  # what is true of the case's position and not of this one


def nearest_cases(base: Base, board: chess.Board, count: int) -> list[Neighbour]:
    """Find the nearest cases about the whole board. Each comes once, by its nearest position and side. An author's come
    first, since the position of a learned case or a known ending is only one of very many that it serves."""
    authored = [(base.cases[n], wing, own) for n, wing in wings_of(base) for own in base.cases[n].positions]
    boards = [(own.transform(chess.flip_horizontal) if wing else own, case.side) for case, wing, own in authored]
    profiles = board_profiles(boards)
    if base.learned:
        facts = base.learned.facts
        profiles = np.vstack([profiles, sample_profiles(facts["position"], facts["us"] > 0)])
    gaps = distances(profiles[:, None], board_profiles([(board, chess.WHITE), (board, chess.BLACK)])).ravel()
    found: dict[str, Neighbour] = {}
    is_illustration = np.ones(len(profiles), bool)
    is_illustration[: len(authored)] = [bool(case.learned or case.ending) for case, _, _ in authored]
    for place in np.lexsort((gaps, is_illustration.repeat(2))).tolist():
        row, black = divmod(place, 2)
        if row < len(authored):
            case, wing, own = *authored[row][:2], boards[row][0]
        else:
            assert base.learned
            case, wing = learned_case(base.learned, TREES + row - len(authored)), False
            own = case.positions[0]
        if case.name not in found:
            words = compare(board, own.mirror() if case.side == bool(black) else own)
            found[case.name] = Neighbour(case, not black, wing, int(gaps[place]), *words)
        if len(found) == count:
            break
    return list(found.values())
