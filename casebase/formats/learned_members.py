"""The members of a `learned.npz`, each checked as it is taken. A fault raises `KeyError` or `ValueError`."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import DTypeLike, NDArray

from ...cbr.errors import InputError
from .records import Versioned
from .zips import parse_array


class About(Versioned):
    """What `about.json` holds in every format."""

    terms: list[str]


class Members:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def array(self, name: str, dtype: DTypeLike, *row_shape: int, length: int | None = None) -> NDArray[Any]:
        array = parse_array(self._files[f"{name}.npy"])
        if array.dtype != dtype or not array.ndim or array.shape[1:] != row_shape or length not in (None, len(array)):
            raise ValueError(f"{name}.npy has the wrong form")
        return array


def numbers_for(names: Sequence[str], numbers: Mapping[str, int]) -> list[int]:
    """Return today's numbers for the names that the file lists."""
    if strange := [name for name in names if name not in numbers]:
        raise InputError(f"it was learned with other components: this Precedent has no {strange[0][:100]!r}")
    return [numbers[name] for name in names]
