"""Openings for games: from a file, generated, or near a base's cases."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

import chess

from ...casebase.formats.locations import HANDCRAFTED
from ...casebase.games.positions import is_finished, read_openings
from ...casebase.loading import load_base
from ...cbr.cases.case import Base, Case
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.clock import Limits
from ...engine.searcher import Searcher
from .games import Opening

_PLIES = 8
_CHOICES = 6
_SLACK = 45  # how much worse than the best a chosen move may be, in centipawns
_LEVEL = 60
_TRIES = 30
_MOST_MISSES = 200


class _RandomOpener:
    """Plays reasonable moves at random."""

    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.searcher = Searcher(Evaluator(load_base(HANDCRAFTED)), 1)

    def play_on(self, start: chess.Board, plies: int) -> chess.Board:
        board = start.copy()
        for _ in range(plies):
            lines = self.searcher.search(board, Limits(depth=3), _CHOICES).variations
            if lines[0].moves:
                board.push(self.chance.choice([v for v in lines if v.score >= lines[0].score - _SLACK]).moves[0])
        return board


def from_file(path: Path, count: int, seed: int | None, plies: int | None = None) -> tuple[Iterator[Opening], bool]:
    """The openings, which come round again if there are too few, and whether any is Chess960."""
    openings = [Opening.of(board) for board in read_openings(path, count, seed, plies)]
    return cycle(openings), any(opening.chess960 for opening in openings)


def generated(seed: int, plies: int | None = None) -> Iterator[Opening]:
    """Different positions after that many plies, which a short search finds level. If they run out, they come again."""
    opener, found, misses = _RandomOpener(seed), dict[str, Opening](), 0
    while misses < _MOST_MISSES:
        board, misses = opener.play_on(chess.Board(), plies or _PLIES), misses + 1
        if board.epd() in found or is_finished(board):
            continue
        if abs(opener.searcher.search(board, Limits(depth=7)).best.score) <= _LEVEL:
            found[board.epd()], misses = Opening.of(board), 0
            yield found[board.epd()]
    if not found:
        raise InputError(f"no level opening of {plies} plies was found; ask for fewer")
    yield from cycle(found.values())


def near_cases(base: Base, cases: Sequence[Case], seed: int) -> Iterator[Opening]:
    """Each case's own positions in turn, then positions a few moves on in which that case still applies."""
    opener, evaluator, seen = _RandomOpener(seed), Evaluator(base), set()
    starts = [(case.name, board) for case in cases for board in case.positions if not is_finished(board)]
    for name, start in cycle(starts):
        board = start
        for attempt in range(_TRIES if start.epd() in seen else 0):
            near = opener.play_on(start, 1 + attempt // 3)
            applies = any(match.case.name == name for match in evaluator.matches(near))
            if applies and near.epd() not in seen and not is_finished(near):
                board = near
                break
        seen.add(board.epd())
        yield Opening.of(board)
