"""Changing a base's files all together or not at all, and so that the last change can be undone.

Every new file is first written in full under `.edits/`, so a full disk changes nothing. Then a plan of the renames is
put in place, which commits the edit: if the process dies after that, whoever next opens the base carries the plan out.
"""

import base64
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ...cbr.errors import InputError
from .text import read_text

FORMAT = 1
_FOLDER = ".edits"
_DRAFTS, _PLAN = f"{_FOLDER}/drafts", f"{_FOLDER}/plan.json"
_OWN_FILES = (f"{_FOLDER}/.gitignore", f"{_FOLDER}/undo.json")
_PATIENCE = 600
_MAX_RECORD = 300_000_000
_EDITABLE = re.compile(r"base\.toml|scopes\.toml|learned\.npz|cases/[^/\\:\0.][^/\\:\0]*")

Changes = Mapping[str, bytes | None]
"""By path within the base: the new content, or None to remove the file."""


@contextmanager
def locked(folder: Path, patience: float = _PATIENCE) -> Iterator[None]:
    """One edit at a time. The system frees the lock of a process that dies."""
    from filelock import FileLock

    (folder / _FOLDER).mkdir(exist_ok=True)
    with FileLock(folder / _FOLDER / "lock", timeout=patience):
        _carry_out(folder)
        yield


def finish_edit(folder: Path) -> None:
    """Before reading a base: wait for an edit that is half made, or complete it if its process has died."""
    if (folder / _PLAN).exists():
        with locked(folder):
            pass


def _carry_out(folder: Path) -> None:
    """Hold the lock. It can be repeated, because a draft that has been renamed is no longer there."""
    path = folder / _PLAN
    if not path.exists():
        return
    try:
        plan = json.loads(read_text(path, _MAX_RECORD))
        steps = [(name, bool(written)) for name, written in plan["files"].items()]
        sound = plan["format"] == FORMAT and all(name in _OWN_FILES or _EDITABLE.fullmatch(name) for name, _ in steps)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        sound, steps = False, []
    if not sound:
        raise InputError(f"{path}: damaged, or from a newer Precedent; delete it to give up that unfinished edit")
    for number, (name, written) in enumerate(steps):
        if not written:
            (folder / name).unlink(missing_ok=True)
        elif (draft := folder / _DRAFTS / str(number)).exists():
            draft.replace(folder / name)
    path.unlink()


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _mark(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def _write_fully(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def commit(folder: Path, changes: Changes, description: str) -> None:
    """Hold the lock."""
    formers = {name: _content(folder / name) for name in changes}
    files = {
        name: {"was": None if former is None else base64.b64encode(former).decode(), "now": _mark(changes[name])}
        for name, former in formers.items()
    }
    record = json.dumps({"format": FORMAT, "edit": description, "files": files}).encode()
    steps = dict(zip(_OWN_FILES, (b"*\n", record), strict=True)) | dict(changes)
    plan = {"format": FORMAT, "files": {name: content is not None for name, content in steps.items()}}
    drafts = folder / _DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)
    try:
        drafts.mkdir()
        for number, (name, content) in enumerate(steps.items()):
            if content is not None:
                (folder / name).parent.mkdir(exist_ok=True)
                _write_fully(drafts / str(number), content)
        _write_fully(drafts / "plan", json.dumps(plan).encode())
        (drafts / "plan").replace(folder / _PLAN)
        _carry_out(folder)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    finally:
        if not (folder / _PLAN).exists():
            shutil.rmtree(drafts, ignore_errors=True)


def undo(folder: Path) -> str:
    """Put back what the last edit changed, and return its description. Undoing is an edit too, so it can be undone."""
    path = folder / _FOLDER / "undo.json"
    with locked(folder):
        if not path.exists():
            raise InputError(f"{folder}: there is no edit to undo")
        try:
            record = json.loads(read_text(path, _MAX_RECORD))
            if record["format"] != FORMAT:
                raise InputError(f"{path}: format {record['format']} cannot be read; this one reads format {FORMAT}")
            files, description = record["files"], str(record["edit"])
            formers = {n: None if each["was"] is None else base64.b64decode(each["was"]) for n, each in files.items()}
            allowed = {name: (files[name]["now"], _mark(formers[name])) for name in files}
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{path}: damaged") from None
        for name, marks in allowed.items():
            if not _EDITABLE.fullmatch(name):
                raise InputError(f"{path}: damaged, since {name[:100]!r} is no file of a base")
            if _mark(_content(folder / name)) not in marks:
                raise InputError(
                    f"{folder / name}: has changed since the last edit ({description}); nothing was undone"
                )
        commit(folder, formers, f"undo {description}")
    return description
