"""Where compiled code is kept between runs."""

import functools
import hashlib
import os
import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

_PROJECT = Path(__file__).resolve().parents[2]
ABOVE_THE_KERNEL = ("authoring", "learning")  # no kernel depends on these packages


def _fingerprint() -> str:
    """Numba notices an edit only in the cached function's own file, so the folder is named after all the sources."""
    facts = (_PROJECT, sys.version, platform.machine(), version("numba"), os.environ.get("NUMBA_BOUNDSCHECK"))
    digest = hashlib.sha256(repr(facts).encode())
    for package in ("cbr", "engine"):
        for source in sorted((_PROJECT / package).rglob("*.py")):
            if source.parent.name not in ABOVE_THE_KERNEL:
                digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def cache_folder() -> Path:
    """`PRECEDENT_CACHE`, or the user's cache folder, or failing both a new temporary one."""
    root = Path(os.environ.get("PRECEDENT_CACHE") or user_cache_path("precedent", appauthor=False))
    folder = root / _fingerprint()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        # Processes started from here inherit the choice, so they share one compile.
        os.environ["PRECEDENT_CACHE"] = tempfile.mkdtemp(prefix="precedent-")
        return cache_folder()
    return folder
