"""Changing a base's files all together or not at all.

Every new file is first written in full under `.edits/`, so a full disk changes nothing. Then a plan of the renames is
put in place, which commits the edit: if the process dies after that, whoever next opens the base carries the plan out.
"""

import errno
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ...cbr.errors import InputError
from .files import failure_at, inherit_access, write_bytes, write_drafts, write_text
from .locations import unpacked_store
from .records import Versioned, parse_record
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


class _Plan(Versioned):
    files: dict[str, bool]  # by path: whether it is written or removed


def step_name(number: int) -> str:
    return f"{_FOLDER}/step-{number}.zip"


@contextmanager
def locked(folder: Path, patience: float = _PATIENCE) -> Iterator[None]:
    """One edit at a time. The system frees the lock of a process that dies."""
    from filelock import FileLock

    if unpacked_store() in folder.parents:
        raise PermissionError(errno.EACCES, "the unpacked copy of a pack cannot be edited", str(folder))
    (folder / _FOLDER).mkdir(exist_ok=True)
    with FileLock(folder / _FOLDER / "lock", timeout=patience):
        _carry_out(folder)
        yield


def finish_edit(folder: Path) -> None:
    """Before a base is read, wait for an edit that is half made, or complete it if its process has died."""
    if (folder / _PLAN).exists():
        with locked(folder):
            pass


def require_of_base(record: Path, names: Iterable[str], allowed: re.Pattern[str], sequel: str = "") -> None:
    """A damaged record of an edit must not reach any other file."""
    if strange := next((name for name in names if not allowed.fullmatch(name)), None):
        raise InputError(f"{record}: damaged, since {strange[:100]!r} is no file of a base{sequel}")


def _put_in_place(draft: Path, path: Path) -> None:
    """A case may be a link to one that several bases share, perhaps on another disk, where no rename can reach."""
    if path.is_symlink() and path.is_file() and path.resolve().suffix.lower() in (".toml", ".npz"):
        write_bytes(path, draft.read_bytes())
        draft.unlink()
    else:
        inherit_access(draft, path)
        draft.replace(path)


def _carry_out(folder: Path) -> None:
    """Puts the planned files in place. The caller holds the base's lock.

    It can be repeated, because a draft that has been renamed is no longer there.
    """
    path = folder / _PLAN
    if not path.exists():
        return
    remedy = "delete it to give up that unfinished edit"
    steps = parse_record(path, read_text(path, MAX_RECORD), {FORMAT: _Plan}, remedy).files
    require_of_base(path, steps, _WRITABLE, f"; {remedy}")
    for number, (name, written) in enumerate(steps.items()):
        if not written:
            (folder / name).unlink(missing_ok=True)
        elif (draft := folder / _DRAFTS / str(number)).exists():
            _put_in_place(draft, folder / name)
    path.unlink()


def commit(folder: Path, changes: Changes) -> None:
    """Makes all the changes or, after a crash, none. The caller holds the base's lock."""
    steps = {_IGNORE: b"*\n", **changes}
    plan = {"format": FORMAT, "files": {name: content is not None for name, content in steps.items()}}
    drafts = folder / _DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)
    try:
        for name in steps:
            (folder / name).parent.mkdir(exist_ok=True)
        write_drafts(drafts, {str(number): each for number, each in enumerate(steps.values()) if each is not None})
        write_text(folder / _PLAN, json.dumps(plan))
        _carry_out(folder)
    except OSError as error:
        raise failure_at(folder, error) from None
    finally:
        if not (folder / _PLAN).exists():
            shutil.rmtree(drafts, ignore_errors=True)
