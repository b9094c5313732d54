"""Where compiled code is kept between runs: a folder for each install and each version of the kernel's sources."""

import contextlib
import functools
import hashlib
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

_PROJECT = Path(__file__).resolve().parents[2]
_KERNEL = ("cbr/native/*", "cbr/board/*", "cbr/components/*", "cbr/kernel/*", "cbr/model/codes", "engine/*")
_PYTHON_ONLY = {
    "board": ("convert", "legality", "samples"),
    "engine": ("clock", "fallback", "levels", "margin_values", "results", "searcher", "thread", "wdl"),
}
_UNUSED_FOR = 30 * 24 * 3600  # seconds, after which another install's folder is taken to be abandoned


def kernel_sources() -> list[Path]:
    """The files on which compiled code in other files can depend. The layout test checks that none is missing."""
    paths = sorted(path for pattern in _KERNEL for path in _PROJECT.glob(f"{pattern}.py"))
    return [path for path in paths if path.stem not in _PYTHON_ONLY.get(path.parent.name, ())]


def _folder_name() -> str:
    """Numba notices an edit only in the cached function's own file, so the name changes with any kernel source."""
    install = (_PROJECT, sys.version, platform.machine(), version("numba"), os.environ.get("NUMBA_BOUNDSCHECK"))
    contents = (repr(install).encode(), b"".join(path.read_bytes() for path in kernel_sources()))
    return "-".join(hashlib.sha256(content).hexdigest()[:8] for content in contents)


@functools.cache
def cache_root() -> Path:
    """`PRECEDENT_CACHE`, or the user's cache folder, or failing both a new temporary one."""
    root = Path(os.environ.get("PRECEDENT_CACHE") or user_cache_path("precedent", appauthor=False))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        # Processes started from here inherit the choice, so they share one compile.
        root = Path(tempfile.mkdtemp(prefix="precedent-"))
        os.environ["PRECEDENT_CACHE"] = str(root)
    return root


@functools.cache
def cache_folder() -> Path:
    folder = cache_root() / _folder_name()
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
