"""The members of a `learned.npz`, each checked as it is taken. A fault raises `KeyError` or `ValueError`."""

import json
from collections.abc import Mapping
from typing import Any

from numpy.typing import DTypeLike, NDArray

from ...cbr.errors import InputError
from .zips import parse_array

_MAX_ABOUT = 20_000_000


class Members:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files, self.about = files, json.loads(files["about.json"][:_MAX_ABOUT])

    def array(self, name: str, dtype: DTypeLike, *row_shape: int, length: int | None = None) -> NDArray[Any]:
        array = parse_array(self._files[f"{name}.npy"])
        if array.dtype != dtype or not array.ndim or array.shape[1:] != row_shape or length not in (None, len(array)):
            raise ValueError(f"{name}.npy has the wrong form")
        return array

    def texts(self, key: str) -> tuple[str, ...]:
        if not isinstance(self.about[key], list) or not all(isinstance(text, str) for text in self.about[key]):
            raise ValueError(f"its {key} are not a list of names")
        return tuple(self.about[key])

    def places(self, key: str, numbers: Mapping[str, int]) -> list[int]:
        """Today's numbers for the names that the file lists."""
        if strange := [name for name in self.texts(key) if name not in numbers]:
            raise InputError(f"it was learned with other components: this Precedent has no {strange[0][:100]!r}")
        return [numbers[name] for name in self.about[key]]
