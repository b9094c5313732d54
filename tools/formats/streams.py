"""Lines of text from a file that may be compressed, in any common encoding, in bounded memory."""

import bz2
import copy
import gzip
import io
import lzma
import mmap
import os
import re
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import zstandard

from ...casebase.formats.text import decode, describe
from ...cbr.errors import InputError

MAX_LINE = 1_000_000
MAX_UNPACKED = 200_000_000
_DAMAGE = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, zstandard.ZstdError, RuntimeError, struct.error)
_ZSTANDARD_FRAME = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # of data, or a skippable one
_BLOCK = 1 << 17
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


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    """zipfile unpacks bzip2 and LZMA without bound, so those members are read as they are stored, and streamed."""
    if member.compress_type not in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        return archive.open(member)
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC  # which is that of the unpacked bytes
    packed = archive.open(stored)
    if member.compress_type == zipfile.ZIP_BZIP2:
        return bz2.open(packed)
    bits, size = struct.unpack("<4xBI", packed.read(9))
    settings = {"id": lzma.FILTER_LZMA1, "dict_size": size, "lc": bits % 9, "lp": bits // 9 % 5, "pb": bits // 45}
    return lzma.open(packed, format=lzma.FORMAT_RAW, filters=[settings])


def _unpacked(path: Path, stack: ExitStack) -> Iterator[Any]:
    """The file's content, or each of an archive's files. Compression is told from the bytes, not the name."""
    file = stack.enter_context(path.open("rb"))
    start = file.peek(6)
    if start.startswith(b"PK\x03\x04"):
        archive = stack.enter_context(zipfile.ZipFile(file))
        for member in archive.infolist():
            if not member.is_dir() and not Path(member.filename).name.startswith("."):
                yield _member(archive, member)
    elif _ZSTANDARD_FRAME.match(start):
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
    except MemoryError:
        raise InputError(f"{path}: needs more memory to unpack than there is") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: the compressed file is damaged: {error}") from None


def _blocks(content: IO[bytes]) -> Iterator[bytes]:
    """Each ends after an even number of bytes, of which the last two are ASCII, so no encoding has a character cut."""
    while block := content.read(_BLOCK):
        rest = bytearray(block[-2:])
        while not rest[-2:].isascii() and len(rest) < _BLOCK and (pair := content.read(2)):
            rest += pair
        yield block[:-2] + rest


def _lines_of(content: IO[bytes]) -> Iterator[str]:
    """Without their ends. A line past the limit is given as soon as that is known."""
    newlines, unfinished = io.IncrementalNewlineDecoder(None, translate=True), ""
    for block in _blocks(content):
        *lines, unfinished = (unfinished + newlines.decode(decode(block))).split("\n")
        yield from lines + [unfinished] * (len(unfinished) > MAX_LINE)
    yield from filter(None, [unfinished])


def read_lines(path: Path) -> Iterator[str]:
    with _contents(path) as contents:
        for content in contents:
            for number, line in enumerate(_lines_of(content), 1):
                if len(line) > MAX_LINE:
                    raise InputError(f"{path}, line {number}: longer than the limit of {MAX_LINE:,} characters")
                line = line.rstrip("\0")
                if "\0" in line:
                    raise InputError(f"{path}, line {number}: not a text file")
                # Marks turn up in mid-file where files were joined, and Ctrl-Z ends files from DOS.
                yield line.replace("\ufeff", "").replace("\x1a", "").replace("\xa0", " ") + "\n"


def mapped(path: Path) -> mmap.mmap:
    """A file's content in memory that the system pages. Any unpacked copy has no name, so none is ever left behind."""
    with _contents(path) as contents, ExitStack() as stack:
        if not path.is_file() and path.exists():
            raise InputError(f"{path}: not a plain file")
        if path.suffix.lower() in _COMPRESSED:
            file = stack.enter_context(tempfile.TemporaryFile())
            for content in islice(contents, 1):
                while block := content.read(_BLOCK):
                    if file.tell() + file.write(block) > MAX_UNPACKED:
                        raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED:,} bytes; unpack it yourself")
            file.flush()
        else:
            file = stack.enter_context(path.open("rb"))
        if not os.fstat(file.fileno()).st_size:
            raise InputError(f"{path}: is empty")
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
