"""Zip files, and NumPy arrays inside them. They may come from a stranger, so sizes are checked before anything is
unpacked, and nothing is ever unpickled."""

import io
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...cbr.errors import InputError
from .text import describe

MAX_UNPACKED = 64_000_000
_MAX_MEMBERS = 50_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


def read_zip(path: Path, limit: int = MAX_UNPACKED) -> dict[str, bytes]:
    try:
        if not path.is_file() or path.stat().st_size > limit:
            raise InputError(f"{path}: not a plain file of at most {limit:,} bytes")
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if len(members) > _MAX_MEMBERS or sum(member.file_size for member in members) > limit:
                raise InputError(f"{path}: unpacks to more than the limit of {limit:,} bytes or {_MAX_MEMBERS:,} files")
            # Other methods unpack without bound before the size is looked at.
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise InputError(f"{path}: compressed by a method other than deflate")
            return {member.filename: archive.open(member).read(member.file_size + 1) for member in members}
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {describe(error)}") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: truncated or damaged ({str(error)[:100]})") from None


def zip_bytes(files: Mapping[str, bytes], compress: bool = True) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED)
    return buffer.getvalue()


def array_bytes(array: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, (1, 0), allow_pickle=False)
    return buffer.getvalue()


def parse_array(content: bytes) -> NDArray[Any]:
    """Raises ValueError unless the header is sound and describes exactly the bytes that follow it."""
    buffer = io.BytesIO(content)
    try:
        np.lib.format.read_magic(buffer)
        shape, by_columns, dtype = np.lib.format.read_array_header_1_0(buffer)
    except Exception as error:  # NumPy's parser lets out the errors of whatever it calls
        raise ValueError("an array's header cannot be read") from error
    if dtype.hasobject or not dtype.itemsize or math.prod(shape) * dtype.itemsize != len(content) - buffer.tell():
        raise ValueError("an array is not what its header says")
    return np.frombuffer(content, dtype, offset=buffer.tell()).reshape(shape, order="F" if by_columns else "C")
