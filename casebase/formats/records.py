"""Reading the records that Precedent writes for itself. Each says its format, and msgspec checks its shape."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from ...cbr.errors import InputError

T = TypeVar("T")


class Versioned(msgspec.Struct):
    format: int


def require_format(place: object, version: int, known: Collection[int]) -> None:
    if version not in known:
        advice = "it needs a newer Precedent" if version > max(known) else "there is no such format"
        raise InputError(
            f"{place}: format {str(version)[:20]} cannot be read: {advice}; this one reads up to format {max(known)}"
        )


@contextmanager
def reading(path: Path | str, remedy: str = "") -> Iterator[None]:
    """Report a `ValueError` as damage to the file, and a `KeyError` as a member that it lacks."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, RecursionError, msgspec.ValidationError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:150]
        cause = "it is cut short, or is not JSON" if isinstance(error, json.JSONDecodeError) else cause
        raise InputError(f"{path}: damaged ({cause}){remedy and '; '}{remedy}") from None


def parse(content: str | bytes, kind: type[T]) -> T:
    """The standard parser is used because msgspec's refuses the escapes that stand for undecodable file names."""
    return msgspec.convert(json.loads(content), kind)


def parse_record(path: Path, content: str | bytes, kinds: Mapping[int, type[T]], remedy: str = "") -> T:
    """Read JSON as the kind of record that its `format` names."""
    with reading(path, remedy):
        values = json.loads(content)
        version = msgspec.convert(values, Versioned).format
        require_format(path, version, kinds)
        return msgspec.convert(values, kinds[version])
