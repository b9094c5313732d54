"""Labelled positions on disk: a folder of shards, each written whole, and a note of how they were made."""

import json
import sys
from collections.abc import Generator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, NoReturn

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...cbr.board.samples import SAMPLE, are_playable
from ...cbr.errors import NOTICES, InputError
from .files import write_bytes, write_text
from .records import Versioned, parse_record, reading
from .text import read_text
from .zips import array_bytes

# Format 1 did not say which programs made the labels, and took a teacher's centipawns as they came. Format 2 knew the
# files that were read only by their names and sizes.
FORMAT = 3
_MANIFEST, _UNFINISHED = "dataset.json", "unfinished"


class _Manifest(Versioned):
    recipe: dict[str, Any]
    programs: dict[str, str] | None = None
    inputs: dict[str, str] | None = None


class _Labelling(msgspec.Struct):
    """The settings that a resumed run takes from the recipe."""

    scale: Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)] = 1.0
    lines: Annotated[int, msgspec.Meta(gt=0)] = 1


def _manifest_of(folder: Path) -> _Manifest:
    path = folder / _MANIFEST
    if not path.exists():
        raise InputError(f"{folder}: not labelled data, because it holds no {_MANIFEST}; `precedent label` makes some")
    manifest = parse_record(path, read_text(path, 1_000_000), dict.fromkeys((1, 2, FORMAT), _Manifest))
    with reading(path):
        msgspec.convert(manifest.recipe, _Labelling)
    if manifest.recipe.get("teacher"):
        manifest.recipe.setdefault("scale", 1.0)
    return manifest


def recipe_in(folder: Path) -> dict[str, Any]:
    """The settings of the dataset there, or none if it has not been begun."""
    return _manifest_of(folder).recipe if (folder / _MANIFEST).exists() else {}


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.npy"


def _without_file_names(recipe: dict[str, Any]) -> dict[str, Any]:
    games = recipe.get("self_play")
    return recipe | {"sources": None, "self_play": games | {"openings": None} if isinstance(games, dict) else games}


def _with_file_name(role: str, recipe: dict[str, Any]) -> str:
    """A manifest knows a file only by its role, but a person knows it by its name."""
    names = {f"source file {number}": name for number, (name, _) in enumerate(recipe.get("sources", ()), 1)}
    if role == "openings":
        return f"openings {recipe['self_play']['openings']}"
    return f"source file {names[role]}" if role in names else role


def _require_same(folder: Path, begun: _Manifest, now: _Manifest) -> None:
    def refuse(difference: str) -> NoReturn:
        raise InputError(f"{folder}: holds data made {difference}; choose another folder")

    # Where the files' content was recorded, they may have been renamed since.
    settings = dict if begun.inputs is None else _without_file_names
    before, after = settings(begun.recipe), settings(now.recipe)
    if differing := [name for name in before | after if before.get(name, ...) != after.get(name, ...)]:
        refuse(f"with other settings (see {', '.join(differing)} in {_MANIFEST})")
    for then, today in ((begun.programs, now.programs or {}), (begun.inputs, now.inputs or {})):
        if then is None:
            if today:
                roles = " and ".join(_with_file_name(role, now.recipe) for role in today)
                NOTICES.warning(f"{folder} does not say which {roles} began it, so today's is assumed")
        elif then.keys() != today.keys():
            refuse(f"with other settings (see {_MANIFEST})")
        elif changed := [_with_file_name(role, now.recipe) for role in today if then[role] != today[role]]:
            refuse(f"with another version of the {' and '.join(changed)}")


def open_dataset(
    folder: Path, recipe: dict[str, Any], programs: dict[str, str] | None = None, inputs: dict[str, str] | None = None
) -> None:
    """Start a dataset, or make sure that the one there was begun with the same recipe, programs and files.

    `programs` and `inputs` hold the identity of each program and each file that decides the labels, by its role.
    """
    manifest = _Manifest(FORMAT, json.loads(json.dumps(recipe)), programs or {}, inputs or {})
    if folder.is_dir() and any(folder.iterdir()):
        _require_same(folder, begun := _manifest_of(folder), manifest)
        if begun.format == FORMAT:
            return
    folder.mkdir(parents=True, exist_ok=True)
    write_text(folder / _MANIFEST, json.dumps(msgspec.structs.asdict(manifest), indent=2) + "\n")


@contextmanager
def filling(folder: Path) -> Generator[None]:
    """Leave a mark in the folder unless the work ends, so that a part of the data is not taken for the whole."""
    (folder / _UNFINISHED).touch()
    yield
    (folder / _UNFINISHED).unlink(missing_ok=True)


def write_shard(folder: Path, number: int, samples: NDArray[Any]) -> None:
    """NumPy does not write the file itself, since its errors lose the cause, such as a full disk."""
    write_bytes(shard_path(folder, number), array_bytes(samples))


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


def discard_empty(folder: Path) -> None:
    """A run that labelled nothing must not tie its folder to its settings."""
    if not count_samples(folder):
        for path in (*_shards(folder), folder / _MANIFEST):
            path.unlink()


class Dataset:
    """The samples of some folders, read a shard at a time. Given `most`, it takes shards from all through the data."""

    def __init__(self, folders: list[Path], most: int | None = None) -> None:
        for folder in folders:
            _manifest_of(folder)
            if (folder / _UNFINISHED).exists():
                NOTICES.warning(f"{folder} is unfinished; the same `precedent label` command resumes it")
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
