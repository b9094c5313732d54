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
_SLIPS = (
    (r"^[^\"'#]*[0-9]\s*%", 'a percentage needs quotes, as "120%"'),
    (r"=\s*(True|TRUE|False|FALSE)\b", "write true or false in small letters"),
    (r"^\s*\w+ +\w[\w ]*=", "a key cannot hold a space, so write king_attack for king attack"),
    (r"^[^=]*=\s*\[?\s*(?!true\b|false\b)[^\W\d]", "text needs quotes"),
)


@functools.lru_cache(maxsize=4096)
def plain(key: str) -> str:
    """`King Attack`, `king-attack` and `king_attack` are one name."""
    return re.sub(r"[\s-]+", "_", key.strip().lower())


def quoted(text: str) -> str:
    """A TOML string."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _hint_for(text: str, complaint: str) -> str:
    """Say how to mend a fault of TOML. tomllib gives its line only in words, and may point at the start of a value."""
    if not (place := re.search(r"at line (\d+), column (\d+)", complaint)):
        line, column = text.rstrip("\n").rpartition("\n")[2], 0
    else:
        line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    if lookalike := lookalike_in(line[column:].partition("#")[0]):
        return lookalike
    if complaint.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        return '; the key is given twice. Beside a whole component, put a part in quotes, as "mobility.knights"'
    return next((f"; {hint}" for slip, hint in _SLIPS if re.search(slip, line[:1000])), "")


def _with_lookalike(error: InputError | str, text: str) -> str:
    """The readers of positions and moves have named the character already."""
    return f"{error}{'' if '(U+' in str(error) else lookalike_in(text)}"


def _keys_within(kind: Any) -> type[Keys] | None:
    """Find the class that describes a key's table, or each table of its list."""
    if isinstance(kind, type) and issubclass(kind, Keys):
        return kind
    return next(filter(None, map(_keys_within, get_args(kind))), None)


class TomlTable:
    """`values` has every key, at any depth, in its plain spelling. `parent` gives the table that holds this one, the
    key, and which of the key's tables this is."""

    def __init__(
        self, path: Path, text: str, values: dict[str, Any], parent: "tuple[TomlTable, str, int] | None" = None
    ) -> None:
        self.path, self._text, self._parent = path, text, parent
        self._spellings: dict[str, str] = {}
        self._inner: dict[str, list[TomlTable]] = {}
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
        siblings = self._inner.setdefault(key, [])
        siblings.append(TomlTable(self.path, self._text, value, (self, key, len(siblings))))
        return siblings[-1].values

    @classmethod
    def read(cls, path: Path, limit: int = MAX_FILE_BYTES) -> "TomlTable":
        return cls.parse(path, read_text(path, limit))

    @classmethod
    def parse(cls, path: Path, text: str) -> "TomlTable":
        if _DEEP_KEY.search(text):
            raise InputError(f"{path}: keys are nested too deeply")
        try:
            return cls(path, text, tomllib.loads(text))
        except RecursionError:
            raise InputError(f"{path}: lists or tables are nested too deeply") from None
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{path}: not valid TOML: {error}{_hint_for(text, str(error))}") from None

    def _code(self) -> list[str]:
        return [line.split("#")[0] for line in self._text.split("\n")]

    def _lines_with(self, key: str) -> list[int]:
        """TOML keeps no line numbers, so find the lines, from the table's own on, that set or open the key."""
        pattern = re.compile(rf"""(?:^|[\s\[{{,.])["']?{re.escape(self._spellings.get(key, key))}["']?\s*[=.\]]""")
        lines, first = self._code(), self._first_line()
        return [number for number in range(first, len(lines)) if pattern.search(lines[number])] or [first]

    def _first_line(self) -> int:
        if not self._parent:
            return 0
        (parent, key, which), lines = self._parent, self._code()
        found = parent._lines_with(key)
        starts = [number for number in found if lines[number].lstrip().startswith("[[")]
        if not starts and len(parent.tables(key)) > 1:
            starts = [number for number in range(found[0], len(lines)) for _ in range(lines[number].count("{"))]
        return starts[which] if which < len(starts) else found[0]

    def error(self, key: str, message: str, entry: str = "") -> InputError:
        """Place a complaint at a key or, in a list that runs over several lines, at one of its entries."""
        first, lines = self._lines_with(key)[0], self._text.split("\n")
        quotations = (f'"{entry}"', f"'{entry}'") if entry else ()
        line = next((n for n in range(first, len(lines)) if any(each in lines[n] for each in quotations)), first)
        return InputError(f"{self.path}, line {line + 1}: {_with_lookalike(message, key)}")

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
                raise self.error(key, _with_lookalike(error, text), text) from None
        return parsed

    def names(self, key: str, noun: str, known: Collection[str]) -> list[str]:
        """Return the names under a key in their plain spellings, if each is known."""

        def name(text: str) -> str:
            if plain(text) not in known:
                raise InputError(unknown(noun, text, known))
            return plain(text)

        return self.each(key, name)

    def tables(self, key: str) -> list["TomlTable"]:
        return self._inner.get(key, [])

    def table(self, key: str) -> "TomlTable":
        """Return the table under a key, or an empty one."""
        return next(iter(self.tables(key)), None) or TomlTable(self.path, self._text, {}, (self, key, 0))

    def require_format(self) -> None:
        """This comes before `keys`, since a newer format may have other keys."""
        require_format(f"{self.path}, line {self._lines_with('format')[0] + 1}", self.value("format", Whole), [FORMAT])
