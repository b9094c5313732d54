"""Reading text as people save it, and writing so that a crash leaves the old file or the new one."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...cbr.errors import InputError

_WESTERN = "precedent-western"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error(_WESTERN, _as_western)


def encoding_of(start: bytes) -> tuple[str, str]:
    """The codec and error handler for a file that begins so. Bytes that are not UTF-8 are read as Windows-1252."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding, "replace"
    if len(start) >= 4 and (start[0] == 0) != (start[1] == 0) and (start[2] == 0) != (start[3] == 0):
        return ("utf-16-be" if start[0] == 0 else "utf-16-le"), "replace"
    return "utf-8-sig", _WESTERN


def decode(data: bytes) -> str:
    """UTF-8, with any bytes that are not read as Windows-1252."""
    return data.decode("utf-8-sig", _WESTERN)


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
    return data.decode(*encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")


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
