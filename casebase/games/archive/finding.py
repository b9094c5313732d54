"""The positions in an archive that are most like a given one: the patterns narrow, and the distance ranks."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product, takewhile
from pathlib import Path

import chess
import numpy as np

from ....cbr.cases.similarity import distances, profiles_of, sample_profiles
from ....cbr.errors import InputError
from ....cbr.explain.words.material import men_of, surplus, worth
from ...formats.archives import SHIPPED_ARCHIVE, ArchivedGame, ArchivePart, part_paths
from .index import Index, index_of, patterns_of
from .records import board_of, citation_of, codes_of, moves_of, samples_of, year_of

CLOSE = 20  # about one central pawn and several pieces on other squares
GAMES_FOR_PLANS = 40
_LEAST_CANDIDATES, _CANDIDATES_A_GAME = 600, 12  # stretches whose positions are ranked
_CASTLING_RIGHT = 1  # what each that differs adds to the distance
# Similar games are stored together, so rows that tie are shuffled. Multiplying by the second undoes the first.
_SHUFFLE, _UNSHUFFLE = np.uint32(0x9E3779B1), np.uint32(pow(0x9E3779B1, -1, 1 << 32))


@dataclass(frozen=True)
class Precedent:
    record: ArchivedGame
    ply: int
    turned: bool  # its White is the Black of the position asked about
    distance: int
    number: int  # its game's, in the archive

    @functools.cached_property
    def game(self) -> chess.Board:
        return board_of(self.record)

    @functools.cached_property
    def board(self) -> chess.Board:
        """Return the position as it was in its game."""
        return board_of(self.record, self.ply)

    def sequel(self, plies: int) -> list[chess.Move]:
        """The next few moves, with the colours of the position asked about. A null move ends them."""
        board, turn = self.board.copy(stack=False), 56 * self.turned
        moves = takewhile(bool, moves_of(self.record, board, self.ply, self.ply + plies))
        return [chess.Move(move.from_square ^ turn, move.to_square ^ turn, move.promotion) for move in moves]

    @property
    def aligned(self) -> chess.Board:
        """Return the position with the colours of the one asked about."""
        return self.board.mirror() if self.turned else self.board

    @property
    def following(self) -> list[chess.Move]:
        return self.game.move_stack[self.ply :]

    @property
    def aligned_result(self) -> str:
        return "-".join(self.record.result.split("-")[:: -1 if self.turned else 1])

    def is_same_as(self, board: chess.Board) -> bool:
        """The castling rights and a capture en passant count too."""
        return not self.distance and self.aligned.epd() == board.epd()

    @property
    def year(self) -> int | None:
        return year_of(self.record)

    @property
    def citation(self) -> str:
        return citation_of(self.record)

    def is_close_to(self, board: chess.Board) -> bool:
        """A position with another balance of material is no guide, however like it looks."""
        balances = [surplus(men_of(each, chess.WHITE), men_of(each, chess.BLACK)) for each in (board, self.aligned)]
        allowed = CLOSE * min(board.occupied.bit_count() + 4, 24) // 24
        return self.distance <= allowed and len({worth(ours) - worth(theirs) for ours, theirs in balances}) == 1


class _Shelf:
    """One part, with its index. Each is read when it is first needed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @functools.cached_property
    def index(self) -> Index:
        return index_of(self._path)

    @functools.cached_property
    def records(self) -> ArchivePart:
        return ArchivePart(self._path)


_shipped_shelf = functools.cache(_Shelf)


def _castling_files(board: chess.Board) -> list[int]:
    """Return each side's castling rights as a sample holds them."""
    return [board.clean_castling_rights() & 255, board.clean_castling_rights() >> 56]


def _is_game(precedent: Precedent, moves: Sequence[chess.Move]) -> bool:
    return len(precedent.record.moves) == 2 * len(moves) and precedent.game.move_stack == list(moves)


def _commonest_first(same: list[Precedent]) -> list[Precedent]:
    """Order games from one position so that, however few are taken, each next move has about its true share."""
    sequels = [(each.turned, each.record.moves[2 * each.ply : 2 * each.ply + 2]) for each in same]
    totals, taken, keys = Counter(sequels), Counter[tuple[bool, bytes]](), []
    for sequel in sequels:
        keys.append((sequel[0], -totals[sequel] / (2 * taken[sequel] + 1)))
        taken[sequel] += 1
    return [same[n] for n in sorted(range(len(same)), key=keys.__getitem__)]


class Archive:
    def __init__(self, folder: Path | None = None) -> None:
        self._shelves = [(_Shelf if folder else _shipped_shelf)(path) for path in part_paths(folder or SHIPPED_ARCHIVE)]
        if not self._shelves:
            raise InputError(f"{folder}: is not an archive; `precedent archive add FILE --archive DIR` makes one")

    def record(self, number: int) -> ArchivedGame:
        try:
            return self._shelves[number >> 16].records[number & 0xFFFF]
        except IndexError:
            raise InputError("that game is not in this archive") from None

    def _candidates(self, views: list[chess.Board], most: int) -> list[tuple[int, bool, int, int]]:
        """The stretches with the nearest patterns: each one's game, whether it is turned, and its plies."""
        keys, edge, asked = [], 0xFFFF, [patterns_of(codes_of(view)[None]) for view in views]
        for (part, shelf), turned in product(enumerate(self._shelves), (0, 1)):
            gaps = shelf.index.gaps(asked[turned])
            rows = np.flatnonzero(gaps < edge)
            shuffled = (rows.astype(np.uint32) * _SHUFFLE).astype(np.int64)
            keys.append((gaps[rows].astype(np.int64) << 48) | (turned << 47) | (shuffled << 15) | part)
            if sum(map(len, keys)) > most:
                keys = [np.partition(np.concatenate(keys), most - 1)[:most]]
                edge = (keys[0][-1] >> 48) + 1
        best, found = np.concatenate(keys), []
        for part, shelf in enumerate(self._shelves):
            own = best[best & 0x7FFF == part]
            rows = ((own >> 15).astype(np.uint32) * _UNSHUFFLE).astype(np.intp)
            stretches = shelf.index.stretches(rows) if len(own) else []
            turns = ((own >> 47) & 1).astype(bool).tolist()
            found += [((part << 16) | game, t, *plies) for t, (game, *plies) in zip(turns, stretches, strict=True)]
        return found

    def find(self, board: chess.Board, count: int, candidates: int = _LEAST_CANDIDATES) -> list[Precedent]:
        """The nearest first, and one for each game."""
        views = [board, board.mirror()]
        found = self._candidates(views, max(candidates, _CANDIDATES_A_GAME * count))
        records = [self.record(number) for number, *_ in found]
        cut = [
            replace(r, moves=r.moves[: 2 * end - 2]) if end else r for r, (*_, end) in zip(records, found, strict=True)
        ]
        samples, (numbers, turned, starts, _) = samples_of(cut, 0), map(np.array, zip(*found, strict=True))
        plies = np.arange(len(samples)) - np.searchsorted(samples["game"], samples["game"])
        inside = plies >= starts[samples["game"]]
        samples, plies = samples[inside], plies[inside]
        owners, own = samples["game"], profiles_of(np.array([*map(codes_of, views)]), [not each.turn for each in views])
        sides = turned[owners].astype(np.intp)
        gaps = distances(sample_profiles(samples), own[sides]).astype(np.intp)
        # The rights of a game that starts from a set position are not followed.
        rights = np.bitwise_count(samples["castling"] ^ np.array([*map(_castling_files, views)], np.uint8)[sides])
        gaps += _CASTLING_RIGHT * rights.sum(axis=1, dtype=np.intp) * np.array([not r.fen for r in records])[owners]
        order = np.lexsort((plies, numbers[owners], sides, gaps))
        firsts = order[np.sort(np.unique(numbers[owners][order], return_index=True)[1])]
        nearest = [
            Precedent(records[owners[n]], int(plies[n]), bool(sides[n]), int(gaps[n]), int(numbers[owners[n]]))
            for n in firsts
        ]
        same = [each for each in nearest if not each.distance]
        return [*_commonest_first(same), *nearest[len(same) :]][:count]

    def of_other_games(self, board: chess.Board, own_game: Sequence[chess.Move]) -> list[Precedent]:
        """The nearest few. The archive may hold the very game, which is no precedent for itself."""
        return [each for each in self.find(board, 3) if not _is_game(each, own_game)]

    def guides(self, board: chess.Board, own_game: Sequence[chess.Move] = ()) -> list[Precedent]:
        """The nearest games. Every game is a precedent for the first few moves, so there are none there."""
        if (
            board.is_game_over()
            or sum(board.piece_at(square) != piece for square, piece in chess.Board().piece_map().items()) < 4
        ):
            return []
        found = self.find(board, GAMES_FOR_PLANS)
        return [each for each in found if not _is_game(each, own_game)]

    def cite(self, board: chess.Board, own_game: Sequence[chess.Move] = ()) -> Precedent | None:
        """A close one, if there is one."""
        return next((each for each in self.guides(board, own_game)[:3] if each.is_close_to(board)), None)
