"""Labelled positions on disk: a folder of shards, each written whole, and a note of how they were made."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...cbr.board.samples import SAMPLE, are_playable
from ...cbr.errors import InputError
from .files import replacing, write_text
from .text import read_text

FORMAT = 1
_MANIFEST = "dataset.json"


def _recipe_of(folder: Path) -> Any:
    path = folder / _MANIFEST
    if not path.exists():
        raise InputError(f"{folder}: not labelled data, because it holds no {_MANIFEST}; `precedent label` makes some")
    try:
        manifest = json.loads(read_text(path, 1_000_000))
        version, recipe = manifest["format"], manifest["recipe"]
    except (json.JSONDecodeError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: damaged") from None
    if version != FORMAT:
        raise InputError(f"{path}: format {version} cannot be read; this Precedent reads format {FORMAT}")
    return recipe


def recipe_in(folder: Path) -> dict[str, Any]:
    """The settings of the dataset there, or none if it has not been begun."""
    recipe = _recipe_of(folder) if (folder / _MANIFEST).exists() else {}
    return recipe if isinstance(recipe, dict) else {}


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.npy"


def open_dataset(folder: Path, recipe: dict[str, Any]) -> None:
    """Start a dataset, or make sure that the one there was begun with the same recipe."""
    if folder.is_dir() and any(folder.iterdir()):
        if _recipe_of(folder) != json.loads(json.dumps(recipe)):
            raise InputError(f"{folder}: holds data made with other settings (see {_MANIFEST}); choose another folder")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        write_text(folder / _MANIFEST, json.dumps({"format": FORMAT, "recipe": recipe}, indent=2) + "\n")


def write_shard(folder: Path, number: int, samples: NDArray[Any]) -> None:
    with replacing(shard_path(folder, number)) as file:
        np.save(file, samples, allow_pickle=False)


def read_shard(path: Path) -> NDArray[Any]:
    try:
        # Mapped, so that a header which claims more than the file holds allocates nothing.
        samples = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError, EOFError):
        raise InputError(f"{path}: truncated or damaged; delete it and label again") from None
    if samples.dtype != SAMPLE or samples.ndim != 1:
        raise InputError(f"{path}: not a shard of labelled positions")
    return samples


def _shards(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*.npy"))


def count_samples(folder: Path) -> int:
    return sum(len(read_shard(path)) for path in _shards(folder))


class Dataset:
    """The first `most` samples of some folders, read a shard at a time."""

    def __init__(self, folders: list[Path], most: int | None = None) -> None:
        self._paths, self.sizes, self._checked, total = list[Path](), list[int](), set[int](), 0
        for folder in folders:
            _recipe_of(folder)
            for path in _shards(folder):
                if most is None or total < most:
                    self._paths.append(path)
                    self.sizes.append(len(read_shard(path)[: most and most - total]))
                    total += self.sizes[-1]
        if not total:
            raise InputError(f"{', '.join(map(str, folders))}: holds no positions")

    def read(self, number: int) -> NDArray[Any]:
        path = self._paths[number]
        samples = np.array(read_shard(path)[: self.sizes[number]])
        if number not in self._checked and not are_playable(samples):
            raise InputError(f"{path}: holds an impossible position; delete it and label again")
        self._checked.add(number)
        return samples


def read_samples(folders: list[Path], most: int | None = None) -> NDArray[Any]:
    dataset = Dataset(folders, most)
    return np.concatenate([dataset.read(number) for number in range(len(dataset.sizes))])
