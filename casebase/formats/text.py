"""Text as people save it."""

import contextlib
import re
from pathlib import Path

from ...cbr.errors import NOTICES, InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Other pages must be named. A few names do not tell the Central European, Baltic or Asian ones from the Western one,
# which is PGN's own, so with those among the choices Western games are misread.
_CODE_PAGES = ("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256")


def decoded(data: bytes, code_page: str | None = None) -> tuple[str, str]:
    """The one place where a user's bytes become text: the text, and the encoding in which it was read.

    `code_page` is that of anything that is not Unicode. Without it, that is guessed.
    """
    import chardet

    pages = (code_page,) if code_page else _CODE_PAGES
    found = chardet.detect(
        data, include_encodings=_UNICODE + pages, max_bytes=len(data) + 1, no_match_encoding=pages[0]
    )
    encoding = found["encoding"] or pages[0]
    return data.decode(encoding, "replace"), encoding


def is_code_page(data: bytes, encoding: str) -> bool:
    """Whether these bytes, which `decoded` read in that encoding, are something other than Unicode."""
    return not data.isascii() and not encoding.lower().startswith("utf")


def decode(data: bytes) -> str:
    """Decode a command's few words, which are too few to guess a code page from."""
    return decoded(data, _CODE_PAGES[0])[0]


def encode(text: str) -> bytes:
    """UTF-8. Bytes of a command line that the locale could not read are read now, as a file's would be."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        lone = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text)
        return decode(lone.encode(errors="surrogateescape")).encode()


def rewritten(path: Path, text: str) -> bytes:
    """The new text of a user's file. A file in a code page stays in it, so that a wrong guess garbles nothing."""
    old, encoding = decoded(data := path.read_bytes())
    if not is_code_page(data, encoding):
        return encode(text)
    with contextlib.suppress(UnicodeError):
        if old.encode(encoding) == data:
            return text.encode(encoding)
    raise InputError(f"{path}: was read as {encoding}, which cannot hold all its text; save it as UTF-8 first")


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
    text, encoding = decoded(data)
    if is_code_page(data, encoding):
        NOTICES.warning(f"{path}: is not Unicode, and was read as {encoding}; if that is wrong, save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
