"""Reading text as people save it, and writing so that a crash leaves the old file or the new one."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...cbr.errors import InputError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(data: bytes) -> str:
    """The one place where a user's bytes become text."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    return data.decode(found["encoding"] or "utf-8", "replace")


def encode(text: str) -> bytes:
    """UTF-8. Bytes of a command line that the locale could not read are read now, as a file's would be."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        lone = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text)
        return decode(lone.encode(errors="surrogateescape")).encode()


def describe(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def read_text(path: Path, limit: int) -> str:
    """A whole file of at most `limit` bytes, with plain line ends."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a plain file")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} bytes")
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it has been wholly written."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, encode(text))


def require_new(folder: Path) -> None:
    """Hidden files, such as a checkpoint or a repository, may be there already."""
    if folder.exists() and (not folder.is_dir() or any(path.name[0] != "." for path in folder.iterdir())):
        raise InputError(f"{folder}: already exists; choose a new folder")
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{folder}: cannot be made, because {nearest} is not a folder that may be written to")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """A new folder. The file that marks it as whole should come last."""
    require_new(folder)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / name, content)
