"""Lines of text from a file that may be compressed, in any common encoding, in bounded memory."""

import atexit
import bz2
import gzip
import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import zstandard

from ...casebase.formats.files import describe, encoding_of
from ...cbr.errors import InputError

MAX_LINE = 1_000_000
MAX_UNPACKED = 200_000_000
_DAMAGE = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, zstandard.ZstdError, RuntimeError)
_COMPRESSED = (".gz", ".xz", ".bz2", ".zst", ".zip")


def inner_suffix(path: Path) -> str:
    """`.pgn` for `games.pgn.xz`."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


class _Zstandard(io.RawIOBase):
    """zstandard's own reader takes a truncated file for a whole one."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._frame, self._ready = file, None, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready:
            between_frames = self._frame is None or self._frame.eof
            packed = (self._frame.unused_data if self._frame and between_frames else b"") or self._file.read(1024)
            if not packed and between_frames:
                return 0
            if not packed:
                raise EOFError("it ends too soon")
            if self._frame is None or between_frames:
                self._frame = zstandard.ZstdDecompressor().decompressobj()
            self._ready = memoryview(self._frame.decompress(packed))
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size


def _unpacked(path: Path, stack: ExitStack) -> Iterator[Any]:
    """The file's content, or each of an archive's files. Compression is told from the bytes, not the name."""
    file = stack.enter_context(path.open("rb"))
    start = file.peek(6)
    if start.startswith(b"PK\x03\x04"):
        archive = stack.enter_context(zipfile.ZipFile(file))
        for member in archive.infolist():
            if not member.is_dir() and not Path(member.filename).name.startswith("."):
                yield archive.open(member)
    elif start.startswith(b"\x28\xb5\x2f\xfd"):
        yield io.BufferedReader(_Zstandard(file))
    else:
        openers = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}
        yield next((opener(file) for mark, opener in openers.items() if start.startswith(mark)), file)


@contextmanager
def _contents(path: Path) -> Iterator[Iterator[Any]]:
    try:
        with ExitStack() as stack:
            yield _unpacked(path, stack)
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: the compressed file is damaged: {error}") from None


def read_lines(path: Path) -> Iterator[str]:
    with _contents(path) as contents:
        for content in contents:
            with io.TextIOWrapper(content, *encoding_of(content.peek(4)[:4])) as text:
                for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
                    if len(line) > MAX_LINE:
                        raise InputError(f"{path}, line {number}: longer than the limit of {MAX_LINE:,} characters")
                    line = line.rstrip("\0\n")
                    if "\0" in line:
                        raise InputError(f"{path}, line {number}: not a text file")
                    # Marks turn up in mid-file where files were joined, and Ctrl-Z ends files from DOS.
                    yield line.replace("\ufeff", "").replace("\x1a", "").replace("\xa0", " ") + "\n"


def unpacked_path(path: Path) -> Path:
    """For a reader that must map its file: the path itself, or an unpacked copy that lasts until exit."""
    if path.suffix.lower() not in _COMPRESSED:
        return path
    folder = Path(tempfile.mkdtemp(prefix="precedent-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with _contents(path) as contents, (folder / path.stem).open("wb") as copy:
        for content in islice(contents, 1):
            while block := content.read(1 << 20):
                if copy.tell() + copy.write(block) > MAX_UNPACKED:
                    raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED:,} bytes; unpack it yourself")
    return folder / path.stem
