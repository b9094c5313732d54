"""Text as people save it."""

import re
from pathlib import Path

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
