"""The state of a long piece of learning, kept as a hidden file in the folder that it is to fill."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...cbr.errors import InputError
from .files import write_bytes
from .records import reading
from .zips import array_bytes, parse_array, read_zip, zip_bytes

FORMAT = 1
_MAX_BYTES = 4_000_000_000


def checkpoint_path(folder: Path) -> Path:
    return folder / ".checkpoint"


class Checkpoint:
    def __init__(self, folder: Path, settings: object, *data: NDArray[Any]) -> None:
        """`settings` holds only literals, so that its text does not change when a class does."""
        digest = hashlib.sha256(repr(settings).encode())
        for array in data:
            digest.update(array.view("u1").data)
        self.path, self._mark = checkpoint_path(folder), f"format {FORMAT} {digest.hexdigest()}".encode()

    def read(self) -> dict[str, NDArray[Any]] | None:
        if not self.path.exists():
            return None
        files = read_zip(self.path, _MAX_BYTES)
        if files.pop("mark", b"") != self._mark:
            raise InputError(f"{self.path}: is from other data or settings; choose another folder, or delete it")
        with reading(self.path, "delete it to start again"):
            return {name: parse_array(content) for name, content in files.items()}

    def write(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        files = {"mark": self._mark} | {name: array_bytes(array) for name, array in arrays.items()}
        write_bytes(self.path, zip_bytes(files, compress=False))
