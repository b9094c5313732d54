"""Where positions come from: the user's files, the shipped archive, and the base's own play.

Half of the archive's games serve to find and fit cases. The other half serve only to judge them.
"""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any, Literal

import chess
import numpy as np
from numpy.typing import NDArray

from ....casebase.formats.archives import SHIPPED_ARCHIVE, ArchivedGame, ArchivePart, part_paths
from ....casebase.games import epd
from ....casebase.games.archive.adding import Added, records_in
from ....casebase.games.archive.records import samples_of
from ....casebase.games.positions import is_pgn
from ....cbr.board.samples import SAMPLE, from_boards, from_positions, to_board
from ....cbr.errors import NOTICES
from ....cbr.evaluator import Evaluator
from ....cbr.index.measuring import passing
from ....cbr.scopes.grammar import Formula
from ...training.labelling import BOOK_PLIES
from ...training.self_play import Sampler

Samples = NDArray[Any]
Purpose = Literal["learning", "judging"]

MOST_GAMES, MOST_LINES = 5000, 100_000  # read from one file
_SLICES = 64  # of the archive. It keeps like games together, so a slice takes every 64th
_SLICE_GAMES = 10_000  # game numbers set aside for each slice
_OWN_GAMES = 1 << 30  # the number of the first game that the base plays itself
_FROM_A_MASTERS_GAME = 3
_PLAY_DEPTH = 3
_APPROACH = 4  # plies before a scope in which the search can choose whether to enter it
_GAMES_A_ROUND = 100
_LEAST_NEW = 20  # positions in a round of games; with fewer, the scope has been used up


def read_positions(paths: Sequence[Path]) -> Samples:
    """Every position in the user's games, after the opening, and in their files of positions."""
    parts, games = [], 0
    for path in paths:
        if is_pgn(path):
            records = list(islice(records_in(path, Added()), MOST_GAMES + 1))
            if records:
                parts.append(_past_the_book(records[:MOST_GAMES], games))
            most, is_cut, games = f"{MOST_GAMES:,} games", len(records) > MOST_GAMES, games + len(records)
        else:
            boards = [record.board for record in islice(epd.read_records(path), MOST_LINES + 1)]
            parts.append(from_boards(boards[:MOST_LINES]))
            parts[-1]["game"] = games + np.arange(len(parts[-1]))
            most, is_cut, games = f"{MOST_LINES:,} positions", len(boards) > MOST_LINES, games + len(boards)
        if is_cut:
            NOTICES.warning(f"{path}: only its first {most} are used")
    return np.concatenate([np.zeros(0, SAMPLE), *parts])


def _places_in_games(games: NDArray[Any]) -> NDArray[np.int64]:
    """Number the rows of each game from 0. The games must be in order."""
    return np.arange(len(games)) - np.searchsorted(games, games)


def _past_the_book(records: Sequence[ArchivedGame], first: int) -> Samples:
    """The positions of games that are numbered from `first`. One that starts from a set position has no opening."""
    samples = samples_of(records, first)
    has_book = np.array([not record.fen for record in records])[samples["game"] - first]
    return samples[_places_in_games(samples["game"]) >= BOOK_PLIES * has_book]


@functools.cache
def _archive() -> list[ArchivePart]:
    return [ArchivePart(path) for path in part_paths(SHIPPED_ARCHIVE)]


def archive_slices(purpose: Purpose, seed: int) -> Iterator[Samples]:
    """Every position of about 2,000 games at a time."""
    half = np.arange(_SLICES // 2) + _SLICES // 2 * (purpose == "judging")
    for number in np.random.default_rng(seed).permutation(half).tolist():
        records = [part[place] for part in _archive() for place in range(number, len(part), _SLICES)]
        yield _past_the_book(records, number * _SLICE_GAMES)


def some_of_each_game(samples: Samples, most: int, chance: np.random.Generator) -> Samples:
    shuffled = samples[np.lexsort((chance.random(len(samples)), samples["game"]))]
    return shuffled[_places_in_games(shuffled["game"]) < most]


class Unseen:
    """Lets each position through only once."""

    def __init__(self) -> None:
        self._seen = set[bytes]()

    def __call__(self, samples: Samples) -> Samples:
        kept = []
        for number, row in enumerate(np.column_stack([samples["board"], samples["side"]])):
            if (key := row.tobytes()) not in self._seen:
                self._seen.add(key)
                kept.append(number)
        return samples[kept]


def masters_positions(wanted: int, seed: int) -> Samples:
    """A few from each game. Asking for more gives the same ones first."""
    chance, unseen, slices = np.random.default_rng(seed), Unseen(), archive_slices("learning", seed)
    return first_of((unseen(some_of_each_game(each, _FROM_A_MASTERS_GAME, chance)) for each in slices), wanted)


def own_games(evaluator: Evaluator, starts: Samples, chance: np.random.Generator) -> Iterator[Samples]:
    """The quiet positions of one quick game after another, each from one of the starts."""
    sampler = Sampler(evaluator.twin())
    for number in count(_OWN_GAMES):
        start, random_plies, seed = (int(chance.integers(most)) for most in (len(starts), 3, 1 << 62))
        sampled, points = sampler.play(to_board(starts[start]), random_plies, _PLAY_DEPTH, seed)
        samples = from_positions(sampled.positions[sampled.on_game_line])
        samples["game"], samples["result"] = number, round(2 * points)
        yield samples


def _in_or_near(scope: Formula, samples: Samples) -> Samples:
    inside, games = passing(scope, samples).max(axis=1), samples["game"]
    near = inside.copy()
    for plies in range(1, _APPROACH + 1):
        near[:-plies] |= inside[plies:] & (games[plies:] == games[:-plies])
    return samples[near]


def positions_in(
    scope: Formula, own: Sequence[chess.Board], evaluator: Evaluator, purpose: Purpose, seed: int, per_game: int
) -> Iterator[Samples]:
    """Batches of different positions that are in a scope or about to enter it. No two batches share a game.

    When the archive has no more, the base plays on from those that it had, and from the case's `own` positions.
    """
    chance, unseen = np.random.default_rng([seed, purpose == "judging"]), Unseen()
    found = [from_boards(own)]
    for samples in archive_slices(purpose, seed):
        found.append(unseen(some_of_each_game(_in_or_near(scope, samples), per_game, chance)))
        yield found[-1]
    starts = np.concatenate(found)
    games = own_games(evaluator, starts[passing(scope, starts).any(axis=1)], chance)
    while passing(scope, starts).any():
        samples = _in_or_near(scope, np.concatenate(list(islice(games, _GAMES_A_ROUND))))
        yield (new := unseen(some_of_each_game(samples, per_game, chance)))
        if len(new) < _LEAST_NEW:
            return


def in_batches(parts: Iterable[Samples], size: int) -> Iterator[Samples]:
    """Cut the positions into batches of about that size, keeping each game's together."""
    waiting = np.zeros(0, SAMPLE)
    for part in parts:
        waiting = np.concatenate([waiting, part])
        while len(waiting) >= size:
            end = size + int((waiting["game"][size:] == waiting["game"][size - 1]).cumprod().sum())
            yield waiting[:end]
            waiting = waiting[end:]
    if len(waiting):
        yield waiting


def first_of(parts: Iterator[Samples], wanted: int) -> Samples:
    return next(in_batches(parts, wanted), np.zeros(0, SAMPLE)) if wanted > 0 else np.zeros(0, SAMPLE)
