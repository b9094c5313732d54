"""Labelled positions on disk: a folder of shards, each written whole, and a note of how they were made."""

import json
import sys
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...cbr.board.samples import SAMPLE, are_playable
from ...cbr.errors import NOTICES, InputError
from .files import replacing, write_text
from .records import Versioned, parse_record, reading
from .text import read_text

FORMAT = 2  # format 1 did not say which programs made the labels, and took a teacher's centipawns as they came
_MANIFEST = "dataset.json"


class _Manifest(Versioned):
    recipe: dict[str, Any]
    programs: dict[str, str] | None = None


class _Labelling(msgspec.Struct):
    """The settings that a resumed run takes from the recipe."""

    scale: Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)] = 1.0
    lines: Annotated[int, msgspec.Meta(gt=0)] = 1


def _manifest_of(folder: Path) -> tuple[dict[str, Any], dict[str, str] | None]:
    """The recipe, and the programs' identities if they were recorded."""
    path = folder / _MANIFEST
    if not path.exists():
        raise InputError(f"{folder}: not labelled data, because it holds no {_MANIFEST}; `precedent label` makes some")
    manifest = parse_record(path, read_text(path, 1_000_000), {1: _Manifest, FORMAT: _Manifest})
    with reading(path):
        msgspec.convert(manifest.recipe, _Labelling)
    return {"scale": 1.0} | manifest.recipe if manifest.recipe.get("teacher") else manifest.recipe, manifest.programs


def recipe_in(folder: Path) -> dict[str, Any]:
    """The settings of the dataset there, or none if it has not been begun."""
    return _manifest_of(folder)[0] if (folder / _MANIFEST).exists() else {}


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.npy"


def open_dataset(folder: Path, recipe: dict[str, Any], programs: dict[str, str] | None = None) -> None:
    """Start a dataset, or make sure that the one there was begun with the same recipe and the same programs.

    `programs` holds the identity of each that decides the labels, by its role.
    """
    programs = programs or {}
    if folder.is_dir() and any(folder.iterdir()):
        begun, makers = _manifest_of(folder)
        if begun != json.loads(json.dumps(recipe)):
            raise InputError(f"{folder}: holds data made with other settings (see {_MANIFEST}); choose another folder")
        if makers is not None:
            if changed := " and ".join(role for role, identity in programs.items() if makers.get(role) != identity):
                raise InputError(
                    f"{folder}: holds data made by another version of the {changed}; choose another folder"
                )
            return
        if programs:
            NOTICES.warning(f"{folder} does not say which {' and '.join(programs)} began it, so today's is assumed")
    folder.mkdir(parents=True, exist_ok=True)
    manifest = {"format": FORMAT, "recipe": recipe, "programs": programs}
    write_text(folder / _MANIFEST, json.dumps(manifest, indent=2) + "\n")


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
    """The samples of some folders, read a shard at a time. Given `most`, it takes shards from all through the data."""

    def __init__(self, folders: list[Path], most: int | None = None) -> None:
        for folder in folders:
            _manifest_of(folder)
        sizes = {path: len(read_shard(path)) for folder in folders for path in _shards(folder)}
        if not (total := sum(sizes.values())):
            raise InputError(f"{', '.join(map(str, folders))}: holds no positions")
        self._paths, self.sizes, self._checked = list[Path](), list[int](), set[int]()
        wanted, taken = min(most or total, total), 0
        for (path, size), passed in zip(sizes.items(), accumulate(sizes.values()), strict=True):
            if taken * total < wanted * passed or wanted == total:
                self._paths.append(path)
                self.sizes.append(min(size, wanted - taken))
                taken += self.sizes[-1]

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
