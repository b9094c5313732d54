"""The positions in an archive that are most like a given one: the trees' leaves narrow, and the distance ranks."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import chess
import numpy as np

from ...casebase.formats.archives import SHIPPED_ARCHIVE, Record, part_paths, read_part
from ...cbr.analysis.material_words import men_of, surplus, worth
from ...cbr.errors import InputError
from ...cbr.model.likeness import BIT_WEIGHTS, board_profiles, distances, slow_bits
from .index import index_of, new_index
from .records import board_of, citation_of, year_of

CLOSE = 24  # about one central pawn and several pieces on other squares
_CANDIDATES = 40_000  # positions for each colour, times the square root of the number of parts
_SOFTENING = 0.002  # so that a bit which no position of a leaf has is unlikely there, and not impossible
_RANKED_A_GAME = 400  # positions, at most, that stand before the next game's best


@dataclass(frozen=True)
class Precedent:
    record: Record
    ply: int
    turned: bool  # its White is the Black of the position asked about
    distance: int
    number: int  # its game's, in the archive

    @functools.cached_property
    def game(self) -> chess.Board:
        return board_of(self.record)

    @functools.cached_property
    def board(self) -> chess.Board:
        """As in its game."""
        return board_of(self.record, self.ply)

    @property
    def aligned(self) -> chess.Board:
        """With the colours of the position asked about."""
        return self.board.mirror() if self.turned else self.board

    @property
    def following(self) -> list[chess.Move]:
        return self.game.move_stack[self.ply :]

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


class Archive:
    def __init__(self, folder: Path | None = None) -> None:
        self._paths = part_paths(folder or SHIPPED_ARCHIVE)
        if not self._paths:
            raise InputError(f"{folder}: is not an archive; `precedent archive add FILE --archive DIR` makes one")
        self._indexes, self._read = [index_of(path) for path in self._paths], functools.cache(read_part)
        self._arrange()

    def _arrange(self) -> None:
        leaves = np.concatenate([index.leaves for index in self._indexes])
        self._starts, self._sizes = leaves["start"].astype(np.intp), leaves["size"].astype(np.intp)
        self._parts = np.repeat(np.arange(len(self._paths)), [len(index.leaves) for index in self._indexes])
        # A leaf is ranked by how unlikely it makes the position's bits, each weighed as in the distance.
        with_it, without = (-np.log(p + _SOFTENING) * BIT_WEIGHTS for p in (leaves["shares"], 1 - leaves["shares"]))
        self._surprise, self._floor = with_it - without, without.sum(axis=1)

    def record(self, number: int) -> Record:
        return self._read(self._paths[number >> 16])[number & 0xFFFF]

    def _rows(self, leaves: np.ndarray, part: int) -> np.ndarray:
        own = np.sort(leaves[self._parts[leaves] == part])
        sizes = self._sizes[own]
        return np.arange(sizes.sum()) + np.repeat(self._starts[own] - (np.cumsum(sizes) - sizes), sizes)

    def _mend(self, leaves: np.ndarray) -> bool:
        """Whether any of those leaves was damaged. The index of its part is then made again."""
        mended = False
        for part, index in enumerate(self._indexes):
            if not index.is_sound((leaves[self._parts[leaves] == part] - np.searchsorted(self._parts, part)).tolist()):
                self._indexes[part], mended = new_index(self._paths[part]), True
        if mended:
            self._arrange()
        return mended

    def find(self, board: chess.Board, count: int, exhaustive: bool = False) -> list[Precedent]:
        """The nearest first, and one for each game."""
        keys, profiles = [], board_profiles([(board, chess.WHITE), (board, chess.BLACK)])
        for turned, (profile, bits) in enumerate(zip(profiles, slow_bits(profiles), strict=True)):
            order = (self._floor + self._surprise @ bits.astype(np.float32)).argsort()
            leaves = order[: 1 + np.searchsorted(np.cumsum(self._sizes[order]), _CANDIDATES * len(self._paths) ** 0.5)]
            if self._mend(order if exhaustive else leaves):
                return self.find(board, count, exhaustive)
            for part, index in enumerate(self._indexes):
                rows = index.positions if exhaustive else index.positions.take(self._rows(leaves, part))
                # One number that sorts by the distance, then the colour, and that still says which position it is.
                rank = (distances(rows["profile"], profile).astype(np.int64) << 1) | turned
                keys.append((rank << 48) | (part << 32) | (rows["game"].astype(np.int64) << 16) | rows["ply"])
        ranked = np.concatenate(keys)
        most = min(count * _RANKED_A_GAME, len(ranked))
        ranked = np.sort(np.partition(ranked, most - 1)[:most])
        firsts = np.sort(np.unique((ranked >> 16) & 0xFFFFFFFF, return_index=True)[1])[:count]
        return [
            Precedent(
                self.record((key >> 16) & 0xFFFFFFFF),
                key & 0xFFFF,
                bool((key >> 48) & 1),
                key >> 49,
                (key >> 16) & 0xFFFFFFFF,
            )
            for key in ranked[firsts].tolist()
        ]

    def of_other_games(self, board: chess.Board, own_game: Sequence[chess.Move]) -> list[Precedent]:
        """The nearest few. The archive may hold the very game, which is no precedent for itself."""
        return [each for each in self.find(board, 3) if each.game.move_stack != list(own_game)]

    def cite(self, board: chess.Board, own_game: Sequence[chess.Move] = ()) -> Precedent | None:
        """A close one, if there is one. Every game is a precedent for the first few moves, so none is cited there."""
        if sum(board.piece_at(square) != piece for square, piece in chess.Board().piece_map().items()) < 4:
            return None
        return next((each for each in self.of_other_games(board, own_game) if each.is_close_to(board)), None)
