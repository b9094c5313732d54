"""The index of one part of an archive: its positions, sorted into the leaves of an induction tree.

It is made from the part alone, so it is a cache: it is named for the part's bytes, and made again if it is missing or
damaged. Its file holds a checksum of the leaves, their number, the leaves and the positions. Each leaf has the checksum
of its own positions, so a query checks all that it uses without reading the rest.
"""

import contextlib
import hashlib
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...casebase.formats.archives import SHIPPED_ARCHIVE, read_part
from ...casebase.formats.files import replacing
from ...cbr.errors import NOTICES
from ...cbr.model.likeness import BIT_WEIGHTS, WORDS, profiles_of, slow_bits
from ...cbr.native.cache import cache_root
from .records import replay

_VERSION = b"2"  # of the likeness and of these arrays
_POSITIONS_A_LEAF = 250
_SAMPLED_A_LEAF = 16
_AXES = 24
_BLOCK = 50_000
_HEADER = struct.Struct("<II")

POSITION = np.dtype([("profile", "<u8", WORDS), ("game", "<u2"), ("ply", "<u2")])
LEAF = np.dtype([("start", "<u4"), ("size", "<u4"), ("check", "<u4"), ("shares", "<f4", len(BIT_WEIGHTS))])


@dataclass(frozen=True)
class Index:
    positions: NDArray[Any]
    leaves: NDArray[Any]  # `shares` is how many of the leaf's positions have each slow bit
    _checked: set[int] = field(default_factory=set)

    def is_sound(self, numbers: Iterable[int]) -> bool:
        """Whether the positions of those leaves are as they were written."""
        for number in set(numbers) - self._checked:
            if zlib.crc32(_positions_of(self.leaves[number], self.positions)) != self.leaves[number]["check"]:
                return False
            self._checked.add(number)
        return True


def _positions_of(leaf: Any, positions: NDArray[Any]) -> Any:
    return positions[leaf["start"] :][: leaf["size"]]


def _leaf_numbers(profiles: NDArray[np.uint64]) -> NDArray[np.intp]:
    """A regression tree that predicts a position's principal components keeps like positions together."""
    from sklearn.tree import DecisionTreeRegressor

    count = len(profiles) // _POSITIONS_A_LEAF
    if count < 2:
        return np.zeros(len(profiles), np.intp)
    bits = slow_bits(profiles[np.random.default_rng(0).choice(len(profiles), count * _SAMPLED_A_LEAF, False)])
    scaled = (bits - bits.mean(axis=0, dtype=np.float32)) * np.sqrt(BIT_WEIGHTS)
    axes = np.linalg.eigh(scaled.T @ scaled)[1][:, -_AXES:]
    tree = DecisionTreeRegressor(max_leaf_nodes=count, min_samples_leaf=4, max_features=0.3, random_state=0)
    tree.fit(bits, scaled @ axes)
    return np.concatenate([tree.apply(slow_bits(profiles[n : n + _BLOCK])) for n in range(0, len(profiles), _BLOCK)])


def _build(part: Path) -> Index:
    plies = []
    for ply, games, boards, turns in replay(read_part(part)):
        plies.append(rows := np.zeros(len(games), POSITION))
        rows["profile"], rows["game"], rows["ply"] = profiles_of(boards, turns), games, ply
    positions = np.concatenate(plies)
    numbers = _leaf_numbers(positions["profile"])
    positions, sizes = positions[numbers.argsort(kind="stable")], np.unique(numbers, return_counts=True)[1]
    leaves = np.zeros(len(sizes), LEAF)
    leaves["start"], leaves["size"] = np.cumsum(sizes) - sizes, sizes
    for leaf in leaves:
        own = _positions_of(leaf, positions)
        leaf["shares"], leaf["check"] = slow_bits(own["profile"]).mean(axis=0), zlib.crc32(own)
    return Index(positions, leaves)


def _check(path: Path, leaves: Any) -> int:
    """It covers the name too, so that another part's index cannot pass for this one."""
    return zlib.crc32(leaves, zlib.crc32(path.name.encode()))


def _mapped(path: Path) -> Index:
    content = np.asarray(np.memmap(path, mode="r"))
    check, count = _HEADER.unpack(content[: _HEADER.size].tobytes())
    end = _HEADER.size + count * LEAF.itemsize
    leaves, positions = content[_HEADER.size : end].view(LEAF), content[end:].view(POSITION)
    if check != _check(path, leaves) or leaves["size"].sum() != len(positions):
        raise ValueError("not an index")
    return Index(positions, leaves)


def _path_for(part: Path) -> Path:
    folder = cache_root() / "archive" if part.parent == SHIPPED_ARCHIVE else part.parent / "index"
    return folder / f"{part.stem}-{hashlib.sha256(_VERSION + part.read_bytes()).hexdigest()[:16]}.index"


def new_index(part: Path) -> Index:
    """For a part whose index is missing or damaged."""
    if (path := _path_for(part)).exists():
        NOTICES.warning(f"{path}: this index is damaged, so it is being made again")
    index = _build(part)
    with contextlib.suppress(OSError):  # an archive that cannot be written to is indexed at each use
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(_HEADER.pack(_check(path, index.leaves), len(index.leaves)))
            file.writelines([index.leaves.tobytes(), index.positions.tobytes()])
        for stale in set(path.parent.glob(f"{part.stem}-*")) - {path}:
            stale.unlink()
        return _mapped(path)
    return index


def index_of(part: Path) -> Index:
    path = _path_for(part)
    with contextlib.suppress(OSError, ValueError, struct.error):
        return _mapped(path)
    return new_index(part)
