"""The positions in an archive that are most like a given one: the patterns narrow, and the distance ranks."""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product, takewhile
from pathlib import Path

import chess
import numpy as np
from numpy.typing import NDArray

from ....cbr.cases.similarity import distances, profiles_of, sample_profiles
from ....cbr.errors import InputError
from ....cbr.explain.words.material import material_lead
from ...formats.archives import MOST_PLIES, SHIPPED_ARCHIVE, ArchivedGame, ArchivePart, part_paths
from .choosing import belies, renown
from .index import Index, index_of, patterns_of
from .records import board_of, citation_of, codes_of, decoded, moves_of, samples_of, year_of

CLOSE = 20  # about one central pawn and several pieces on other squares
GAMES_FOR_PLANS = 40
_LEAST_CANDIDATES, _CANDIDATES_A_GAME = 600, 12  # stretches whose positions are ranked
_AS_NEAR = 3  # how much further than the nearest game a better-known one may be, and still be cited
_CASTLING_RIGHT = 1  # what each that differs adds to the distance
# Similar games are stored together, so ties are shuffled. Multiplying by the second undoes the first.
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

    @functools.cached_property
    def has_doubtful_result(self) -> bool:
        return belies(self.game, self.record.result)

    @property
    def standing(self) -> tuple[int, bool, bytes]:
        """Games that have this in common are equally good precedents. From the very position, they make one move."""
        return self.distance, self.turned, b"" if self.distance else self.record.moves[2 * self.ply : 2 * self.ply + 2]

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
        allowed = CLOSE * min(board.occupied.bit_count() + 4, 24) // 24
        lead = material_lead(board, chess.WHITE)
        return self.distance <= allowed and material_lead(self.aligned, chess.WHITE) == lead


@dataclass(frozen=True)
class Continuation:
    """A move that was played in one position, with the results of those games."""

    move: chess.Move
    results: Counter[str]

    @property
    def games(self) -> int:
        return self.results.total()

    def score(self, side: chess.Color) -> float | None:
        """Return that side's share of the points, in the games that have a result."""
        known, wins = self.games - self.results["*"], self.results["1-0" if side else "0-1"]
        return (wins + self.results["1/2-1/2"] / 2) / known if known else None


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
    totals, taken, keys = Counter(each.standing for each in same), Counter[object](), []
    for each in same:
        keys.append((each.turned, -totals[each.standing] / (2 * taken[each.standing] + 1)))
        taken[each.standing] += 1
    return [same[n] for n in sorted(range(len(same)), key=keys.__getitem__)]


def _best_known(equals: Sequence[Precedent]) -> Precedent:
    """Checking a result means playing the game through, so only as many are checked as need be."""
    ranked = sorted(equals, key=lambda each: -renown(each.record))
    return next((each for each in ranked if not each.has_doubtful_result), ranked[0])


def cited(guides: Sequence[Precedent], board: chess.Board) -> Precedent | None:
    """Choose the one game to cite, if any is close."""
    if not guides:
        return None
    first = guides[0]
    if first.distance:
        equals = [each for each in guides if each.distance <= first.distance + _AS_NEAR]
    else:
        equals = [each for each in guides if each.standing == first.standing]
    close = [each for each in equals[:GAMES_FOR_PLANS] if each.is_close_to(board)]
    return _best_known(close) if close else None


def _measured(
    records: Sequence[ArchivedGame], starts: Sequence[int], turned: Sequence[bool], board: chess.Board
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """For each position of each record from its start on, give the record's place, the ply, and the distance."""
    samples, views = samples_of(records, 0), [board, board.mirror()]
    plies = np.arange(len(samples)) - np.searchsorted(samples["game"], samples["game"])
    inside = plies >= np.array(starts)[samples["game"]]
    samples, plies = samples[inside], plies[inside]
    owners, own = samples["game"], profiles_of(np.array([*map(codes_of, views)]), [not each.turn for each in views])
    sides = np.array(turned, np.intp)[owners]
    gaps = distances(sample_profiles(samples), own[sides]).astype(np.intp)
    rights = np.bitwise_count(samples["castling"] ^ np.array([*map(_castling_files, views)], np.uint8)[sides])
    gaps += _CASTLING_RIGHT * rights.sum(axis=1, dtype=np.intp)
    return owners.astype(np.intp), plies, gaps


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

    def _ranked(self, board: chess.Board, candidates: int) -> list[Precedent]:
        """Rank the games of so many stretches. Games that are equally near come in an order as good as random."""
        found = self._candidates([board, board.mirror()], candidates)
        numbers, turned, starts, ends = zip(*found, strict=True)
        records = [self.record(number) for number in numbers]
        cut = [replace(r, moves=r.moves[: 2 * end - 2]) if end else r for r, end in zip(records, ends, strict=True)]
        owners, plies, gaps = _measured(cut, starts, turned, board)
        games, sides = np.array(numbers, np.uint32)[owners], np.array(turned)[owners]
        order = np.lexsort((plies, games * _SHUFFLE, sides, gaps))
        firsts = order[np.sort(np.unique(games[order], return_index=True)[1])]
        nearest = [
            Precedent(records[owners[n]], int(plies[n]), bool(sides[n]), int(gaps[n]), int(games[n])) for n in firsts
        ]
        same = [each for each in nearest if not each.distance]
        return [*_commonest_first(same), *nearest[len(same) :]]

    def find(self, board: chess.Board, count: int, candidates: int = _LEAST_CANDIDATES) -> list[Precedent]:
        """Find a fair sample of the nearest games, the nearest first."""
        return self._ranked(board, max(candidates, _CANDIDATES_A_GAME * count))[:count]

    def examples(self, board: chess.Board, count: int, own_game: Sequence[chess.Move] = ()) -> list[Precedent]:
        """Find games to show. They are as near as those that `find` gives, but are the best known among their equals.

        The archive may hold `own_game`, which is no precedent for itself.
        """
        ranked = self._ranked(board, max(_LEAST_CANDIDATES, _CANDIDATES_A_GAME * count))
        ranked, equals, chosen = [each for each in ranked if not _is_game(each, own_game)], defaultdict(list), []
        for each in ranked:
            equals[each.standing].append(each)
        for each in ranked[:count]:
            chosen.append(_best_known(equals[each.standing]))
            equals[each.standing].remove(chosen[-1])
        return chosen

    def guides(self, board: chess.Board, own_game: Sequence[chess.Move] = ()) -> list[Precedent]:
        """Rank the nearest games. Every game is a precedent for the first few moves, so there are none there."""
        moved = sum(board.piece_at(square) != piece for square, piece in chess.Board().piece_map().items())
        if board.is_game_over() or moved < 4:
            return []
        return [each for each in self._ranked(board, _LEAST_CANDIDATES) if not _is_game(each, own_game)]

    def continuations(self, board: chess.Board) -> list[Continuation]:
        """Count the moves played in all the games that reached this very position, the commonest first."""
        asked, plays = patterns_of(codes_of(board)[None]), Counter[tuple[str, str, bytes, int]]()
        for shelf in self._shelves:
            rows = np.flatnonzero(shelf.index.gaps(asked) == 0)
            stretches = shelf.index.stretches(rows) if len(rows) else []
            plays.update((*shelf.records.play_of(game, end or MOST_PLIES), start) for game, start, end in stretches)
        if not plays:
            return []
        # Thousands of games open alike, so each way of playing is replayed only once.
        records = [ArchivedGame("", "", "", "", result, fen, moves) for result, fen, moves, _ in plays]
        owners, plies, gaps = _measured(records, [start for *_, start in plays], [False] * len(plays), board)
        owners, firsts = np.unique(owners[gaps == 0], return_index=True)
        counts, results = list(plays.values()), defaultdict[bytes, Counter[str]](Counter)
        for owner, ply in zip(owners.tolist(), plies[gaps == 0][firsts].tolist(), strict=True):
            results[records[owner].moves[2 * ply : 2 * ply + 2]][records[owner].result] += counts[owner]
        moves = ((decoded(int.from_bytes(code, "little")), own) for code, own in sorted(results.items()))
        found = [Continuation(board.parse_san(board.san(move)), own) for move, own in moves if board.is_legal(move)]
        return sorted(found, key=lambda each: -each.games)
