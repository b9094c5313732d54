"""Where compiled code is kept between runs: a folder for each install and each version of the kernel's sources."""

import contextlib
import functools
import hashlib
import os
import platform
import re
import shutil
import stat
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

_PROJECT = Path(__file__).resolve().parents[2]
_KERNEL = (
    "cbr/native/*",
    "cbr/board/*",
    "cbr/codes",
    "cbr/components/*",
    "cbr/questions/*",
    "cbr/kernel/*",
    "engine/kernel/*",
)
_UNUSED_FOR = 30 * 24 * 3600  # seconds, after which another install's folder is taken to be abandoned
_NAMES_TRIED = 100


def kernel_sources() -> list[Path]:
    """The files on which compiled code in other files can depend. The layout test checks that none is missing."""
    return sorted(path for pattern in _KERNEL for path in _PROJECT.glob(f"{pattern}.py"))


def _folder_name() -> str:
    """Numba notices an edit only in the cached function's own file, so the name changes with any kernel source."""
    install = (_PROJECT, sys.version, platform.machine(), version("numba"), os.environ.get("NUMBA_BOUNDSCHECK"))
    contents = (repr(install).encode(), b"".join(path.read_bytes() for path in kernel_sources()))
    return "-".join(hashlib.sha256(content).hexdigest()[:8] for content in contents)


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _is_private(folder: Path) -> bool:
    """Windows has no such modes, but gives each user a temporary folder of their own."""
    status = folder.lstat()
    ours = sys.platform == "win32" or (status.st_uid == os.geteuid() and stat.S_IMODE(status.st_mode) == stat.S_IRWXU)
    return stat.S_ISDIR(status.st_mode) and ours


def _private_root() -> Path:
    """A temporary folder that every run by this user finds again.

    Whoever can write to the cache can run code as us, so a name that is not a folder of ours alone is passed over.
    """
    user = "cache" if sys.platform == "win32" else os.geteuid()
    for attempt in range(_NAMES_TRIED):
        folder = Path(tempfile.gettempdir()) / f"precedent-{user}-{attempt}"
        with contextlib.suppress(FileExistsError):
            folder.mkdir(stat.S_IRWXU)
        if _is_private(folder):
            return folder
    raise OSError("there is no private folder for compiled code; set PRECEDENT_CACHE to one that you can write to")


@functools.cache
def cache_root() -> Path:
    """`PRECEDENT_CACHE`, or the user's cache folder, or failing both a private one among the temporary files."""
    chosen = os.environ.get("PRECEDENT_CACHE")
    root = Path(chosen) if chosen else user_cache_path("precedent", appauthor=False)
    # For a user with no home the tilde stays in the path, which would lead somewhere new from every folder.
    return root if (chosen or root.is_absolute()) and _is_writable(root) else _private_root()


@functools.cache
def cache_folder() -> Path:
    folder = cache_root() / _folder_name()
    if not _is_writable(folder):  # as after a first run under sudo
        folder = _private_root() / folder.name
        folder.mkdir(exist_ok=True)
    with contextlib.suppress(OSError):
        os.utime(folder)  # marks it as in use
    return folder


def remove_stale_folders(current: Path) -> None:
    """Remove this install's folders for other sources, and any that nothing has used for a month."""
    for folder in current.parent.iterdir():
        with contextlib.suppress(OSError):
            if folder == current or not re.fullmatch(r"[0-9a-f]{8}-?[0-9a-f]{8}", folder.name):
                continue
            superseded = folder.name[:9] == current.name[:9]
            # Older versions kept the journals of unfinished matches here.
            if (superseded or time.time() - folder.stat().st_mtime > _UNUSED_FOR) and not any(folder.glob("*.journal")):
                shutil.rmtree(folder)
