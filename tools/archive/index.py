"""The index of one part of an archive: its positions, sorted into the leaves of an induction tree.

It is made from the part alone, so it is a cache: it is named for the part's bytes, and made again if it is missing.
"""

import contextlib
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...casebase.formats.archives import SHIPPED_ARCHIVE, read_part
from ...casebase.formats.files import replacing
from ...cbr.model.likeness import BIT_WEIGHTS, WORDS, profiles_of, slow_bits
from ...cbr.native.cache import cache_root
from .records import replay

_VERSION = b"1"  # of the likeness and of these arrays
_POSITIONS_A_LEAF = 250
_SAMPLED_A_LEAF = 16
_AXES = 24
_BLOCK = 50_000

POSITION = np.dtype([("profile", "<u8", WORDS), ("game", "<u2"), ("ply", "<u2")])
LEAF = np.dtype([("start", "<u4"), ("size", "<u4"), ("shares", "<f4", len(BIT_WEIGHTS))])


@dataclass(frozen=True)
class Index:
    positions: NDArray[Any]
    leaves: NDArray[Any]  # `shares` is how many of the leaf's positions have each slow bit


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
        leaf["shares"] = slow_bits(positions["profile"][leaf["start"] :][: leaf["size"]]).mean(axis=0)
    return Index(positions, leaves)


def _mapped(paths: list[Path]) -> Index:
    positions, leaves = (np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)) for path in paths)
    if (positions.dtype, leaves.dtype) != (POSITION, LEAF) or leaves["size"].sum() != len(positions):
        raise ValueError("not an index")
    return Index(positions, leaves)


def index_of(part: Path) -> Index:
    folder = cache_root() / "archive" if part.parent == SHIPPED_ARCHIVE else part.parent / "index"
    digest = hashlib.sha256(_VERSION + part.read_bytes()).hexdigest()[:16]
    paths = [folder / f"{part.stem}-{digest}-{name}.npy" for name in ("positions", "leaves")]
    with contextlib.suppress(OSError, ValueError, EOFError):
        return _mapped(paths)
    index = _build(part)
    with contextlib.suppress(OSError):  # an archive that cannot be written to is indexed at each use
        folder.mkdir(parents=True, exist_ok=True)
        for stale in folder.glob(f"{part.stem}-*.npy"):
            stale.unlink()
        for path, array in zip(paths, (index.positions, index.leaves), strict=True):
            with replacing(path) as file:
                np.save(file, array)
        return _mapped(paths)
    return index
