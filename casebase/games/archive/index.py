"""The index of one part of an archive: the patterns of pawns and material through which each game passes.

A game keeps one pattern for a stretch of plies, until a pawn moves, something is taken or a king castles. So the index
has a row for each stretch, and not for each position. It is made from the part alone, so it is a cache: it is named
for the part's bytes, and made again if it is missing or damaged. Its file holds a checksum and then the columns.
"""

import contextlib
import hashlib
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ....cbr.cases.similarity import Codes
from ....cbr.errors import NOTICES
from ....cbr.native.cache import cache_root
from ...formats.archives import SHIPPED_ARCHIVE, read_part
from ...formats.files import write_bytes
from .records import replay

_VERSION = b"3"  # of these columns
_COLUMNS = {"wings": "<u8", "visited": "<u8", "centre": "<u4", "material": "<u4", "ply": "<u2"}
_CHECK_BYTES = 8
_WEIGHTS = {"centre": 6, "wings": 3, "material": 3}  # near those of the likeness, for which they stand in
_CENTRE, _FLANKS = 0x00003C3C3C3C0000, 0x00C3C3C3C3C3C300

Columns = dict[str, NDArray[Any]]


def _unary(squares: NDArray[Any], most: int, bits_each: int = 1) -> NDArray[Any]:
    """So that two counts differ in more bits, the more the difference is worth."""
    return (1 << (np.minimum(np.bitwise_count(squares), most) * bits_each).astype(np.uint64)) - 1


def patterns_of(codes: Codes) -> Columns:
    """Every column but `ply`. `visited` is the squares of the pieces, to which a stretch adds as they move."""
    ones, twos, fours, black = (np.packbits(codes & bit, bitorder="little").view("<u8") for bit in (1, 2, 4, 8))
    pawns, minors, bishops = ones & ~twos & ~fours, twos & ~fours, ones & twos
    rooks, queens = fours & ~ones & ~twos, fours & ones
    centre = wings = material = np.zeros(len(codes), np.uint64)
    for own in (~black, black):
        middle, flanks, home = (pawns & own & mask for mask in (_CENTRE, _FLANKS, 0x003C000000003C00))
        # Four files of four ranks fold into 16 bits. The other pawns take the low half of each byte, for Black too.
        centre = (centre << 16) | (((middle >> 18) | (middle >> 30)) & 0xFFFF)
        rest = (flanks & (3 * chess.BB_FILE_A)) | ((flanks >> 4) & (12 * chess.BB_FILE_A))
        wings = (wings << 4) | rest | ((home & 0x3C00) >> 10) | ((home & (0x3C << 48)) << 6)
        army = _unary(queens & own, 1, 4) | (_unary(rooks & own, 2, 2) << 4) | (_unary(minors & own, 4) << 8)
        army |= (_unary(minors & ~bishops & own, 2) << 12) | (_unary(bishops & own & chess.BB_LIGHT_SQUARES, 1) << 14)
        material = (material << 16) | army | (_unary(bishops & own & chess.BB_DARK_SQUARES, 1) << 15)
    columns = {"wings": wings, "visited": twos | fours, "centre": centre, "material": material}
    return {name: column.astype(_COLUMNS[name]) for name, column in columns.items()}


@dataclass(frozen=True)
class Index:
    columns: Columns  # game by game, so that a row at ply 0 begins the next

    def gaps(self, asked: Columns) -> NDArray[np.uint16]:
        """Estimate how far each stretch's nearest position is from the one whose patterns are given."""
        gaps = np.bitwise_count(~self.columns["visited"] & asked["visited"]).astype(np.uint16)
        for name, weight in _WEIGHTS.items():
            gaps += np.bitwise_count(self.columns[name] ^ asked[name]) * np.uint8(weight)
        return gaps

    def stretches(self, rows: NDArray[np.intp]) -> list[tuple[int, int, int]]:
        """Return each row's game, its first ply, and the next stretch's, which is 0 at the end of the game."""
        plies = self.columns["ply"]
        games = np.searchsorted(np.flatnonzero(plies == 0), rows, "right") - 1
        return list(zip(games.tolist(), plies[rows].tolist(), plies[(rows + 1) % len(plies)].tolist(), strict=True))


def _build(part: Path) -> Index:
    records, boards, owners, plies, visits = read_part(part), [], [], [], []
    current, count = np.zeros(len(records), np.intp), 0  # each game's latest stretch, and their number
    for ply in replay(records):
        fresh, same = ply.games[ply.is_new_pattern], ~ply.is_new_pattern
        current[fresh], count = count + np.arange(len(fresh)), count + len(fresh)
        boards.append(ply.boards[fresh])
        owners.append(fresh)
        plies.append(np.full(len(fresh), ply.number, _COLUMNS["ply"]))
        visits.append((current[ply.games[same]], ply.targets[same]))
    columns = patterns_of(np.concatenate(boards)) | {"ply": np.concatenate(plies)}
    for rows, targets in visits:
        columns["visited"][rows] |= 1 << targets.astype(np.uint64)
    order = np.concatenate(owners).astype(np.uint16).argsort(kind="stable")
    return Index({name: column[order] for name, column in columns.items()})


def _check(path: Path, content: Any) -> bytes:
    """It covers the name too, so that another part's index cannot pass for this one."""
    return zlib.crc32(content, zlib.crc32(path.name.encode())).to_bytes(_CHECK_BYTES, "little")


def _mapped(path: Path) -> Index:
    content = np.asarray(np.memmap(path, mode="r"))
    if content[:_CHECK_BYTES].tobytes() != _check(path, content := content[_CHECK_BYTES:]):
        raise ValueError("not an index")
    widths = np.array([np.dtype(kind).itemsize for kind in _COLUMNS.values()])
    pieces = np.split(content, np.cumsum(widths)[:-1] * (len(content) // widths.sum()))
    return Index({name: piece.view(kind) for (name, kind), piece in zip(_COLUMNS.items(), pieces, strict=True)})


def index_of(part: Path) -> Index:
    folder = cache_root() / "archive" if part.parent == SHIPPED_ARCHIVE else part.parent / "index"
    path = folder / f"{part.stem}-{hashlib.sha256(_VERSION + part.read_bytes()).hexdigest()[:16]}.index"
    with contextlib.suppress(OSError):
        try:
            return _mapped(path)
        except ValueError:
            NOTICES.warning(f"{path}: this index is damaged, so it is being made again")
    index = _build(part)
    with contextlib.suppress(OSError):  # an archive that cannot be written to is indexed at each use
        folder.mkdir(parents=True, exist_ok=True)
        content = b"".join(index.columns[name].tobytes() for name in _COLUMNS)
        write_bytes(path, _check(path, content) + content)
        for stale in set(folder.glob(f"{part.stem}-*.index")) - {path}:
            stale.unlink()
    return index
