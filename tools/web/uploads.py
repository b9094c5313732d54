"""Games that a person pastes, or chooses as a file."""

import base64
import binascii
import contextlib
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ...casebase.formats.safe_text import plural
from ...casebase.formats.text import encode
from ...casebase.games import pgn
from ...cbr.errors import InputError
from .notices import noticed, sentence
from .state import BadRequestError, Upload

T = TypeVar("T")
_PACKINGS = (".zip", ".gz", ".bz2", ".xz", ".zst")
_MOST_FAULTS = 3


def chosen_file(name: str, in_base_64: str) -> Upload:
    try:
        return Upload(base64.b64decode(in_base_64, validate=True), name)
    except binascii.Error:
        raise BadRequestError from None


def pasted(text: str) -> Upload:
    return Upload(encode(text), "")


@dataclass
class LentFiles:
    paths: list[Path]
    notes: list[str]  # what the readers noticed, as sentences. It is filled when the files are given back


@contextlib.contextmanager
def as_files(uploads: Sequence[Upload]) -> Iterator[LentFiles]:
    """Lend the uploads to the commands' readers as files. Their errors and notices lose the temporary paths."""
    with tempfile.TemporaryDirectory() as folder, noticed() as notices:
        lent = LentFiles([], [])
        for number, upload in enumerate(uploads):
            packing = next((suffix for suffix in _PACKINGS if upload.name.lower().endswith(suffix)), "")
            lent.paths.append(Path(folder) / f"games-{number}.pgn{packing}")
            lent.paths[-1].write_bytes(upload.content)
        any_path = "|".join(re.escape(str(path)) for path in lent.paths)

        def without_paths(message: str) -> str:
            return re.sub(any_path, "it", re.sub(f"(?:{any_path})[:,] ", "", message))

        try:
            yield lent
        except InputError as error:
            raise InputError(without_paths(str(error))) from None
        lent.notes += [sentence(without_paths(each)) for each in notices]


def readable(texts: Iterable[pgn.GameText], read: Callable[[pgn.GameText], T]) -> tuple[list[T], list[str]]:
    """Return the games that can be read, and what is wrong with each of the others."""
    games, faults = list[T](), list[str]()
    for text in texts:
        try:
            games.append(read(text))
        except InputError as error:
            faults.append(f"in {text.place}, {error}")
    return games, faults


def unread_words(faults: Sequence[str]) -> list[str]:
    return [f"{plural(len(faults), 'game')} could not be read: {'; '.join(faults[:_MOST_FAULTS])}."] * bool(faults)
