"""A TOML file, read so that every complaint can name its line and no key goes unread."""

import functools
import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from ...cbr.board.legality import lookalike_in
from ...cbr.errors import InputError, unknown
from .fields import Keys, Whole
from .records import require_format
from .text import read_text

T = TypeVar("T")
K = TypeVar("K", bound=Keys)

FORMAT = 1
MAX_FILE_BYTES = 1_000_000
# tomllib takes quadratic time over a long dotted key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){30}""")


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


def _keys_within(kind: Any) -> type[Keys] | None:
    """Find the class that describes a key's table, or each table of its list."""
    if isinstance(kind, type) and issubclass(kind, Keys):
        return kind
    return next(filter(None, map(_keys_within, get_args(kind))), None)


class Table:
    """`values` has every key, at any depth, in its plain spelling."""

    def __init__(
        self, path: Path, text: str, values: dict[str, Any], parent: "tuple[Table, str] | None" = None
    ) -> None:
        self.path, self._text, self._parent = path, text, parent
        self._spellings: dict[str, str] = {}
        self._inner: dict[str, list[Table]] = {}
        self.values: dict[str, Any] = {}
        for spelling, value in values.items():
            key = plain(spelling)
            self._spellings[key] = spelling
            if key in self.values:
                raise self.error(key, f"{key} is given twice")
            items = [self._adopted(key, item) for item in (value if isinstance(value, list) else [value])]
            self.values[key] = items if isinstance(value, list) else items[0]

    def _adopted(self, key: str, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        self._inner.setdefault(key, []).append(inner := Table(self.path, self._text, value, (self, key)))
        return inner.values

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

    def value(self, key: str, kind: Any) -> Any:
        """Return one value, if it is of a kind from `fields`."""
        if key not in self.values:
            raise self.error(key, f"{key} is missing")
        try:
            return msgspec.convert(self.values[key], kind)
        except (msgspec.ValidationError, UnicodeError):
            title = [meta.title for meta in kind.__metadata__ if meta.title][-1]
            given = repr(self.values[key])[:50]
            raise self.error(key, f"{key} must be {title}, not {given}{lookalike_in(str(self.values[key]))}") from None

    def keys(self, kind: type[K]) -> K:
        """Return the whole table, if it has the keys that `kind` describes."""
        try:
            return msgspec.convert(self.values, kind)
        except (msgspec.ValidationError, UnicodeError) as error:
            self._find_fault(kind)
            raise InputError(f"{self.path}: {error}") from None

    def _find_fault(self, kind: type[Keys]) -> None:
        """msgspec's own words are for programmers, so go through the keys again to say what is wrong, and where."""
        fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
        if (stray := next((key for key in self.values if key not in fields), None)) is not None:
            raise self.error(stray, unknown("key", stray, fields))
        for key, field in fields.items():
            if inner := _keys_within(field.type):
                for table in self.tables(key):
                    table.keys(inner)
            if field.required or key in self.values:
                self.value(key, field.type)

    def each(self, key: str, parse: Callable[[str], T], most: int | None = None) -> list[T]:
        """Parse each text of a list that `keys` has checked. One text may stand for a list of one."""
        given, parsed = self.values.get(key, []), []
        texts = [given] if isinstance(given, str) else given
        if most and len(texts) > most:
            raise self.error(key, f"{key} may hold at most {most:,} entries")
        for text in texts:
            try:
                parsed.append(parse(text))
            except InputError as error:
                raise self.error(key, _with_lookalike(error, text)) from None
        return parsed

    def names(self, key: str, noun: str, known: Collection[str]) -> list[str]:
        """Return the names under a key in their plain spellings, if each is known."""

        def name(text: str) -> str:
            if plain(text) not in known:
                raise InputError(unknown(noun, text, known))
            return plain(text)

        return self.each(key, name)

    def tables(self, key: str) -> list["Table"]:
        return self._inner.get(key, [])

    def table(self, key: str) -> "Table":
        """Return the table under a key, or an empty one."""
        return next(iter(self.tables(key)), None) or Table(self.path, self._text, {}, (self, key))

    def require_format(self) -> None:
        """This comes before `keys`, since a newer format may have other keys."""
        require_format(f"{self.path}, line {self._line_of('format') + 1}", self.value("format", Whole), [FORMAT])
