"""Reading all the cases of one folder."""

import contextlib
import stat
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from ...cbr.cases.case import Case, Deferred
from ...cbr.cases.functions import Function
from ...cbr.cases.preferences import Preference
from ...cbr.scopes.grammar import parse_test
from .cases import read_case
from .document import MAX_FILE_BYTES, TomlTable
from .functions import SIDES
from .memos import LEAST_CASES, Memo, key_of

_PLAIN = (
    *("side", "title", "note", "mirror", "priority", "hints", "origin", "board_squares", "replaces"),
    *("ending", "exceptions"),
)
_OF_FUNCTION = ("function", "scale", "bonus", *SIDES)


def _key(path: Path) -> str:
    """Nothing, for a file that the reader will refuse."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            with path.open("rb", buffering=0) as file:
                return key_of(file.read(min(status.st_size, MAX_FILE_BYTES) + 1))
    return ""


def _entry(case: Case, effect: str) -> list[Any]:
    when = case.when and [test.text for test in case.when]
    prefers = case.prefers and astuple(case.prefers)
    return [effect, case.epds, when, len(case.expectations), prefers, [getattr(case, name) for name in _PLAIN]]


def read_cases(
    folder: Path, files: Sequence[tuple[Path, str | None]], named_function: Callable[[str], Function]
) -> list[Case]:
    """Each from its text if one is given, or else from its file. Cases with the same effect share one function."""
    memo, functions = Memo(folder, "cases", len(files)), dict[str, Function]()

    def parsed(path: Path, text: str | None, key: str) -> Case:
        table = TomlTable.read(path) if text is None else TomlTable.parse(path, text)
        case = read_case(table, named_function)
        effect = key_of(repr([case.board_squares, *map(table.values.get, _OF_FUNCTION)]).encode(errors="replace"))
        if key and not case.man:
            functions.setdefault(effect, case.function)
            memo.put(key, lambda: _entry(case, effect))
        return case

    def read(path: Path, text: str | None) -> Case:
        key = _key(path) if text is None and len(files) >= LEAST_CASES else ""
        entry = memo.get(key)
        if entry is None or entry[0] not in functions:
            return parsed(path, text, key)
        effect, epds, when, expectations, prefers, plain = entry
        return Case(
            name=path.stem,
            positions=Deferred(len(epds), lambda: parsed(path, None, "").positions, epds),
            when=when and tuple(map(parse_test, when)),
            function=functions[effect],
            source=str(path),
            expectations=Deferred(expectations, lambda: parsed(path, None, "").expectations) if expectations else (),
            prefers=prefers and Preference(tuple(prefers[0]), prefers[1]),
            **dict(zip(_PLAIN, plain, strict=True)),
        )

    cases = [read(path, text) for path, text in files]
    memo.save()
    return cases


def case_from_text(name: str, text: str) -> Case:
    """A case that has no file yet. It can name no function."""
    return read_case(TomlTable.parse(Path(f"{name}.toml"), text), lambda _: Function())
