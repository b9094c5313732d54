"""Changing a base's files all together or not at all.

Every new file is first written in full under `.edits/`, so a full disk changes nothing. Then a plan of the renames is
put in place, which commits the edit: if the process dies after that, whoever next opens the base carries the plan out.
"""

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
HISTORY = f"{_FOLDER}/undo.json"
_IGNORE = f"{_FOLDER}/.gitignore"
_PATIENCE = 600
MAX_RECORD = 300_000_000
EDITABLE = re.compile(r"base\.toml|scopes\.toml|learned\.npz|cases/[^/\\:\0.][^/\\:\0]*")
_WRITABLE = re.compile(rf"{EDITABLE.pattern}|\.edits/(\.gitignore|undo\.json|step-[0-9]+\.zip)")

Changes = Mapping[str, bytes | None]
"""By path within the base: the new content, or None to remove the file."""


def step_name(number: int) -> str:
    return f"{_FOLDER}/step-{number}.zip"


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
    """Puts the planned files in place. The caller holds the base's lock.

    It can be repeated, because a draft that has been renamed is no longer there.
    """
    path = folder / _PLAN
    if not path.exists():
        return
    try:
        plan = json.loads(read_text(path, MAX_RECORD))
        steps = [(name, bool(written)) for name, written in plan["files"].items()]
        sound = plan["format"] == FORMAT and all(_WRITABLE.fullmatch(name) for name, _ in steps)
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


def _write_fully(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def commit(folder: Path, changes: Changes) -> None:
    """Makes all the changes or, after a crash, none. The caller holds the base's lock."""
    steps = {_IGNORE: b"*\n", **changes}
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
