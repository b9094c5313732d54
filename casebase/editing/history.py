"""The edits that can be undone and redone.

`.edits/undo.json` holds two stacks of numbers. Each number is a step: a zip of what the files held before it, with a
digest of what it left in them. Taking a step leaves its reverse on the other stack, all in one transaction.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...cbr.errors import InputError
from ..formats.folders import SCOPES_FILE
from ..formats.records import Versioned, parse, parse_record, reading
from ..formats.text import read_text
from ..formats.transactions import EDITABLE, HISTORY, MAX_RECORD, Changes, commit, locked, require_of_base, step_name
from ..formats.zips import read_zip, zip_bytes

FORMAT = 2
LENGTH = 100
_ABOUT, _SCOPES_LEFT = "step.json", "scopes-left"

Direction = Literal["undo", "redo"]
_Number = Annotated[int, Meta(gt=0, lt=10**9)]


@dataclass(frozen=True)
class _Step:
    description: str
    formers: Changes
    marks: dict[str, str]  # of the files as it left them
    scopes_left: bytes | None = None  # in full, since a load may add to that file afterwards

    def packed(self) -> bytes:
        about = json.dumps({"edit": self.description, "files": self.marks}).encode()
        files = {_ABOUT: about, _SCOPES_LEFT: self.scopes_left, **self.formers}
        return zip_bytes({name: content for name, content in files.items() if content is not None})


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _mark(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


class _Stacks(Versioned):
    undo: list[_Number]
    redo: list[_Number]


class _Former(Struct):
    was: bytes | None
    now: str


class _LastEdit(Versioned):
    """Format 1 held the last edit alone."""

    edit: str
    files: dict[str, _Former]


class _About(Struct):
    edit: str
    files: dict[str, str]


_KINDS: dict[int, type[_LastEdit | _Stacks]] = {1: _LastEdit, FORMAT: _Stacks}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with reading(path):
            yield
    except InputError as error:
        raise InputError(f"{error}; deleting {path.parent} gives up the history, and changes no case") from None


class _History:
    """The two stacks of steps. The caller holds the base's lock, and nothing is written until `commit`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._changed = folder, dict[str, _Step | None]()
        self.stacks: dict[Direction, list[int]] = {"undo": [], "redo": []}
        if (path := folder / HISTORY).exists():
            with _reading(path):
                self._read(path)

    def _read(self, path: Path) -> None:
        record = parse_record(path, read_text(path, MAX_RECORD), _KINDS)
        if isinstance(record, _Stacks):
            self.stacks = {"undo": record.undo, "redo": record.redo}
            return
        formers = {name: each.was for name, each in record.files.items()}
        require_of_base(path, formers, EDITABLE)
        self.push("undo", _Step(record.edit, formers, {name: each.now for name, each in record.files.items()}))

    def push(self, direction: Direction, step: _Step) -> None:
        number = max(self.stacks["undo"] + self.stacks["redo"], default=0) + 1
        self.stacks[direction].append(number)
        self._changed[step_name(number)] = step

    def pop(self, direction: Direction) -> _Step:
        name = step_name(self.stacks[direction].pop())
        unwritten, self._changed[name] = self._changed.get(name), None
        if unwritten:
            return unwritten
        with _reading(path := self._folder / name):
            files = read_zip(path, MAX_RECORD)
            about = parse(files[_ABOUT], _About)
            formers = {name: files.get(name) for name in about.files}
            require_of_base(path, formers, EDITABLE)
            return _Step(about.edit, formers, about.files, files.get(_SCOPES_LEFT))

    def forget(self, direction: Direction, keeping: int) -> None:
        while len(self.stacks[direction]) > keeping:
            self._changed[step_name(self.stacks[direction].pop(0))] = None

    def commit(self, changes: Changes, description: str, way_back: Direction) -> None:
        formers = {name: _content(self._folder / name) for name in changes}
        marks = {name: _mark(content) for name, content in changes.items()}
        self.push(way_back, _Step(description, formers, marks, changes.get(SCOPES_FILE)))
        index = json.dumps({"format": FORMAT, **self.stacks}).encode()
        steps = {name: step.packed() if step else None for name, step in self._changed.items()}
        commit(self._folder, {**steps, HISTORY: index, **changes})


def record(folder: Path, changes: Changes, description: str) -> None:
    """Make an edit that can be undone. The caller holds the base's lock."""
    history = _History(folder)
    history.forget("redo", 0)
    history.forget("undo", LENGTH - 1)
    history.commit(changes, description, "undo")


def _entries(scopes: bytes | None) -> dict[bytes, bytes]:
    """The text of each scope, by the line that names its case. The heading has no such line."""
    entries: dict[bytes, bytes] = {}
    for text in re.split(rb"(?=\n\[\[scope\]\])", scopes) if scopes else ():
        key = named[0] if (named := re.search(rb"(?m)^case = .*", text)) else text if entries else b""
        entries[key] = entries.get(key, b"") + text
    return entries


def _merged_scopes(step: _Step, present: bytes) -> bytes | None:
    """The former scopes with what has changed since, as when a case was written by hand. None if the two clash."""
    if _mark(step.scopes_left) != step.marks[SCOPES_FILE]:
        return None
    former, left, now = map(_entries, (step.formers[SCOPES_FILE], step.scopes_left, present))
    since = [key for key in now | left if now.get(key) != left.get(key)]
    if any(former.get(key) not in (left.get(key), now.get(key)) for key in since):
        return None
    heading = now[b""] if b"" in since else former.get(b"", now[b""])
    kept = [text for key, text in former.items() if key and key not in since]
    return b"".join([heading, *kept, *(now.get(key, b"") for key in since if key)])


def take_step(folder: Path, direction: Direction, overwrite: bool = False) -> str:
    """Undo or redo one edit, and return its description. What `overwrite` replaces, the opposite step brings back."""
    with locked(folder):
        history = _History(folder)
        if not history.stacks[direction]:
            raise InputError(f"{folder}: there is no edit to {direction}")
        step = history.pop(direction)
        changes = dict(step.formers)
        for name, former in step.formers.items():
            present = _content(folder / name)
            if _mark(present) in (step.marks[name], _mark(former)):
                continue
            if name == SCOPES_FILE and present and (merged := _merged_scopes(step, present)):
                changes[name] = merged
            elif not overwrite:
                raise InputError(
                    f"{folder / name}: has changed since ({step.description}), so nothing was {direction}ne; "
                    f"`precedent case {direction} --overwrite` replaces it all the same"
                )
        history.commit(changes, step.description, "redo" if direction == "undo" else "undo")
    return step.description
