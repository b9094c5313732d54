"""Lines of text from a file that may be compressed, in any common encoding, in bounded memory."""

import bz2
import codecs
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
from contextvars import ContextVar
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import IO, Any

import zstandard

from ...cbr.errors import NOTICES, InputError
from ..formats.text import decoded, describe, is_code_page

MAX_LINE = 1_000_000
MAX_UNPACKED = 200_000_000
ENCODING_VARIABLE = "PRECEDENT_ENCODING"  # in the environment, so that worker processes have it too
_DAMAGE = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, zstandard.ZstdError, RuntimeError, struct.error)
_ZSTANDARD_FRAME = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # of data, or a skippable one
_BLOCK = 1 << 17
_MOST_SAMPLES, _SAMPLE_LENGTH = 3, 60
_COMPRESSED = (".gz", ".xz", ".bz2", ".zst", ".zip")
_PLAIN_TEXT = (".txt", "")
_LONGEST_WINDOW = 1 << 31  # that of `zstd --long=31`
# What comes before a game or a position. In UTF-16 no such run of bytes occurs, so that is never cut here.
_BEFORE_RECORD = re.compile(
    rb"\S\s*+(?=\[Event |\xef\xbb\xbf\[|(?<=[\r\n])(?:[1-8a-rB-R]{1,8}/){3})"
    rb"|[^\]\s]\s*+(?<=[\r\n])(?=\[[A-Za-z]{3,} |1\. ?[a-hN]\w+ )"
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_READING: ContextVar[tuple[str | None, list[str]]] = ContextVar("reading")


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
                self._frame = zstandard.ZstdDecompressor(max_window_size=_LONGEST_WINDOW).decompressobj()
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


def _wanted(path: Path, archive: zipfile.ZipFile, suffixes: tuple[str, ...]) -> list[zipfile.ZipInfo]:
    """The files whose names say that they are of the kind, and then any plain text. Failing both, all of them."""
    files = [each for each in archive.infolist() if not each.is_dir() and not Path(each.filename).name.startswith(".")]
    wanted = [each for ends in (suffixes, _PLAIN_TEXT) for each in files if Path(each.filename).suffix.lower() in ends]
    wanted = wanted or files
    if others := sorted({each.filename for each in files} - {each.filename for each in wanted}):
        more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
        NOTICES.warning(f"{path}: passed over {', '.join(others[:3])}{more}, by the kind of file")
    return wanted


def _unpacked(path: Path, suffixes: tuple[str, ...], stack: ExitStack) -> Iterator[Any]:
    """The file's content, or each of an archive's files. Compression is told from the bytes, not the name."""
    file = stack.enter_context(path.open("rb"))
    start = file.peek(6)
    if start.startswith(b"PK\x03\x04"):
        archive = stack.enter_context(zipfile.ZipFile(file))
        yield from (_member(archive, member) for member in _wanted(path, archive, suffixes))
    elif _ZSTANDARD_FRAME.match(start):
        yield io.BufferedReader(_Zstandard(file))
    else:
        openers = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}
        yield next((opener(file) for mark, opener in openers.items() if start.startswith(mark)), file)


@contextmanager
def _contents(path: Path, suffixes: tuple[str, ...]) -> Iterator[Iterator[Any]]:
    try:
        with ExitStack() as stack:
            yield _unpacked(path, suffixes, stack)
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


def _pieces(content: IO[bytes]) -> Iterator[bytes]:
    """Files are joined from many sources, so each game or position that has more than ASCII is a piece of its own."""
    last = b""
    for block in _blocks(content):
        block = last + block
        starts = [0] if block.isascii() else [0, *(found.end() for found in _BEFORE_RECORD.finditer(block))]
        # The last record may go on in the next block, so it waits for that.
        last = block[starts[-1] :] if len(block) - starts[-1] < _BLOCK // 2 else b""
        records = (block[start:end] for start, end in pairwise([*starts, len(block) - len(last)]) if start < end)
        for plain, run in groupby(records, bytes.isascii):
            pieces = list(run)
            yield from [b"".join(pieces)] if plain else pieces
    yield from filter(None, [last])


def checked_encoding(name: str) -> str:
    try:
        decoded(b"", encoding := codecs.lookup(name).name)
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {name[:50]!r}; give one such as cp1250, cp850 or koi8-r") from None
    return encoding


@contextmanager
def reading_as(name: str) -> Iterator[list[str]]:
    """In this thread, read what is not Unicode in the named code page or, given no name, guess.

    Whatever had to be assumed is added to the list as a sentence, for the caller to show.
    """
    assumed: list[str] = []
    token = _READING.set((checked_encoding(name) if name else None, assumed))
    try:
        yield assumed
    finally:
        _READING.reset(token)


def given_encoding() -> str | None:
    if reading := _READING.get(None):
        return reading[0]
    given = os.environ.get(ENCODING_VARIABLE)
    return checked_encoding(given) if given else None


def encoding_hint() -> str:
    """Give words about `--encoding`, for the error about a file in which nothing was found."""
    return f" when read with --encoding {given}" if (given := given_encoding()) else ""


def _tell(path: Path, assumption: str) -> None:
    if reading := _READING.get(None):
        reading[1].append(assumption)
    else:
        NOTICES.warning(f"{path}: {assumption}; if that is wrong, name the code page with --encoding")


def _letters(text: str) -> set[str]:
    return {letter for letter in set(text) if not letter.isascii()}


class _Samples:
    """Lines that were read in one encoding. They are chosen for different letters, so that a wrong one may be seen."""

    def __init__(self, path: Path, encoding: str) -> None:
        self._path, self._encoding, self._lacks_bytes = path, encoding, False
        self._quoted, self._waiting = set[str](), dict[str, str]()  # letters, and a line for each of the others

    def add(self, text: str, lacks_bytes: bool) -> None:
        self._lacks_bytes |= lacks_bytes
        for line in re.findall(r"[^ \t\r\n][^\r\n]*", text):
            if first := _NOT_ASCII.search(line):
                start = max(min(first.start() - _SAMPLE_LENGTH // 2, len(line) - _SAMPLE_LENGTH), 0)
                sample = line[start : start + _SAMPLE_LENGTH]
                for letter in _letters(sample) - self._quoted:
                    self._waiting.setdefault(letter, sample)

    def tell(self, lead: str) -> None:
        """Quote the lines with most letters that have not been quoted yet, if there are any."""
        chosen = list[str]()
        while self._waiting and len(chosen) < _MOST_SAMPLES:
            chosen.append(max(sorted(self._waiting.values()), key=lambda line: len(_letters(line) - self._quoted)))
            self._quoted |= _letters(chosen[-1])
            self._waiting = {letter: line for letter, line in self._waiting.items() if letter not in self._quoted}
        self._waiting.clear()
        if chosen:
            lacking, quotes = ", which lacks some of its bytes" * self._lacks_bytes, " and ".join(map(repr, chosen))
            _tell(self._path, f"{lead} was read as {self._encoding}{lacking}, as in {quotes}")


def _texts(path: Path, content: IO[bytes]) -> Iterator[str]:
    """A guess is told at once, since the reader may stop early. Samples from later games are told at the end."""
    given, samples, has_zeros = given_encoding(), dict[str, _Samples](), False
    for piece in _pieces(content):
        text, encoding = decoded(piece, given)
        # These encodings write every ASCII letter with a zero byte, and would turn other text into nonsense.
        has_zeros = has_zeros or b"\0" in piece
        if given and not has_zeros and all(name.lower().startswith(("utf-16", "utf-32")) for name in (given, encoding)):
            raise InputError(
                f"{path}: is not in {given}, which --encoding names; leave that out, or name a code page such as cp1250"
            )
        lost = text.count("\ufffd") > piece.count("\ufffd".encode()) and "\0" not in text
        guessed = not given and is_code_page(piece, encoding) and "\0" not in text
        if lost or guessed:
            is_first = encoding not in samples
            samples.setdefault(encoding, _Samples(path, encoding)).add(text, lost)
            if is_first:
                samples[encoding].tell("what is not Unicode")
        yield text
    for later in samples.values():
        later.tell("later text too")


def _lines_of(texts: Iterator[str]) -> Iterator[str]:
    """Yield lines without their ends. A line past the limit is given as soon as that is known."""
    newlines, unfinished = io.IncrementalNewlineDecoder(None, translate=True), ""
    for text in texts:
        *lines, unfinished = (unfinished + newlines.decode(text)).split("\n")
        yield from lines + [unfinished] * (len(unfinished) > MAX_LINE)
    yield from filter(None, [unfinished])


def read_lines(path: Path, suffixes: tuple[str, ...] = (".pgn", ".epd", ".fen")) -> Iterator[str]:
    """`suffixes` say which of a zip's files are wanted."""
    with _contents(path, suffixes) as contents:
        for content in contents:
            for number, line in enumerate(_lines_of(_texts(path, content)), 1):
                if len(line) > MAX_LINE:
                    raise InputError(f"{path}, line {number}: longer than the limit of {MAX_LINE:,} characters")
                line = line.rstrip("\0")
                if "\0" in line:
                    raise InputError(f"{path}, line {number}: not a text file")
                # Marks turn up in mid-file where files were joined, and Ctrl-Z ends files from DOS.
                yield line.replace("\ufeff", "").replace("\x1a", "").replace("\xa0", " ") + "\n"


def mapped(path: Path) -> mmap.mmap:
    """A file's content in memory that the system pages. Any unpacked copy has no name, so none is ever left behind."""
    with _contents(path, (".bin",)) as contents, ExitStack() as stack:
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
