"""A TOML file, read so that every complaint can name its line and no key goes unread."""

import functools
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ...cbr.board.legality import lookalike_in
from ...cbr.errors import InputError, unknown
from .text import read_text

T = TypeVar("T")

FORMAT = 1
MAX_FILE_BYTES = 1_000_000
# tomllib takes quadratic time over a long dotted key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){30}""")
_KIND_WORDS = {str: "text in quotes", int: "a whole number", bool: "true or false", list: "a list", dict: "a table"}


@functools.lru_cache(maxsize=4096)
def plain(key: str) -> str:
    """`King Attack`, `king-attack` and `king_attack` are one name."""
    return re.sub(r"[\s-]+", "_", key.strip().lower())


def quoted(text: str) -> str:
    """A TOML string."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _lookalike_at(text: str, complaint: str) -> str:
    """tomllib gives the place of a fault only in its words. It may point at the start of the value that holds it."""
    if not (place := re.search(r"at line (\d+), column (\d+)", complaint)):
        return lookalike_in(text.rstrip("\n").rpartition("\n")[2])
    line = text.split("\n")[int(place[1]) - 1]
    return lookalike_in(line[int(place[2]) - 1 :].partition("#")[0])


def _with_lookalike(error: InputError | str, text: str) -> str:
    """The readers of positions and moves have named the character already."""
    return f"{error}{'' if '(U+' in str(error) else lookalike_in(text)}"


class Table:
    def __init__(
        self, path: Path, text: str, values: dict[str, Any], parent: "tuple[Table, str] | None" = None
    ) -> None:
        self.path, self._text, self._parent = path, text, parent
        self._spellings: dict[str, str] = {}
        self.values: dict[str, Any] = {}
        for key, value in values.items():
            repeated = plain(key) in self.values
            self._spellings[plain(key)], self.values[plain(key)] = key, value
            if repeated:
                raise self.error(plain(key), f"{plain(key)} is given twice")

    @classmethod
    def read(cls, path: Path, limit: int = MAX_FILE_BYTES) -> "Table":
        return cls.parse(path, read_text(path, limit))

    @classmethod
    def parse(cls, path: Path, text: str) -> "Table":
        if _DEEP_KEY.search(text):
            raise InputError(f"{path}: keys are nested too deeply")
        try:
            return cls(path, text, tomllib.loads(text))
        except RecursionError:
            raise InputError(f"{path}: lists or tables are nested too deeply") from None
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{path}: not valid TOML: {error}{_lookalike_at(text, str(error))}") from None

    def _line_of(self, key: str) -> int:
        """TOML keeps no places, so this is the first line from the table's own that sets or opens the key."""
        pattern = re.compile(rf"""(?:^|[\s\[{{,.])["']?{re.escape(self._spellings.get(key, key))}["']?\s*[=.\]]""")
        lines = self._text.split("\n")
        first = self._parent[0]._line_of(self._parent[1]) if self._parent else 0
        return next((n for n in range(first, len(lines)) if pattern.search(lines[n].split("#")[0])), first)

    def error(self, key: str, message: str) -> InputError:
        return InputError(f"{self.path}, line {self._line_of(key) + 1}: {_with_lookalike(message, key)}")

    @contextmanager
    def located(self, key: str) -> Iterator[None]:
        """Put the key's place before any complaint raised inside."""
        try:
            yield
        except InputError as error:
            given = self.values.get(key)
            texts = [each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str)]
            raise self.error(key, _with_lookalike(error, " ".join(texts))) from None

    def allow(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self.values:
            if key not in known:
                raise self.error(key, unknown("key", key, known))

    def get(self, key: str, kind: type[T], default: T) -> T:
        value = self.values.get(key, default)
        if type(value) is not kind:
            raise self.error(
                key, f"{key} must be {_KIND_WORDS[kind]}, not {str(value)[:50]!r}{lookalike_in(str(value)[:50])}"
            )
        return value

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self.values:
                raise self.error(key, f"{key} is missing")

    def each(self, key: str, parse: Callable[[str], T], most: int = MAX_FILE_BYTES) -> list[T]:
        """A list of texts, each parsed. One text may stand for a list of one."""
        value = self.values.get(key, [])
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise self.error(key, f"{key} must be a list of texts in quotes")
        if len(texts) > most:
            raise self.error(key, f"{key} may hold at most {most:,} entries")
        parsed = []
        for text in texts:
            try:
                parsed.append(parse(text))
            except InputError as error:
                raise self.error(key, _with_lookalike(error, text)) from None
        return parsed

    def flattened(self) -> dict[str, Any]:
        """The values, with `a.b = 1` read as `"a.b" = 1`."""
        flat = {key: value for key, value in self.values.items() if not isinstance(value, dict)}
        inner = (key for key in self.values if key not in flat)
        return flat | {f"{key}.{name}": value for key in inner for name, value in self.table(key).values.items()}

    def _inner(self, key: str, values: dict[str, Any]) -> "Table":
        return Table(self.path, self._text, values, (self, key))

    def table(self, key: str) -> "Table":
        return self._inner(key, self.get(key, dict, {}))

    def tables(self, key: str) -> list["Table"]:
        value = self.values.get(key, [])
        items = [value] if isinstance(value, dict) else value
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise self.error(key, f"{key} must be a list of tables")
        return [self._inner(key, item) for item in items]

    def require_format(self) -> None:
        self.require("format")
        version = self.get("format", int, FORMAT)
        if version != FORMAT:
            advice = "it needs a newer Precedent" if version > FORMAT else "there is no such format"
            raise self.error("format", f"format {version} cannot be read: {advice}; this one reads format {FORMAT}")
