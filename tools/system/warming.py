"""Compiling the kernel once, and knowing whether that has been done."""

import functools
import gc
import hashlib
import os
import subprocess
from pathlib import Path
from typing import Any

from ...cbr.native.cache import cache_folder, remove_stale_folders
from .processes import OWN_COMMAND, dies_with_us

COMPILING = "Compiling the search for this computer. This takes up to a minute and happens once."


@functools.cache
def _mark() -> Path:
    """Numba compiles for one model of processor, so a cache that has been moved to another is not warm."""
    from llvmlite import binding

    chosen = (os.environ.get(name) for name in ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"))
    processor = repr((binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), *chosen))
    return cache_folder() / f"warm-{hashlib.sha256(processor.encode()).hexdigest()[:8]}"


def is_warm() -> bool:
    return _mark().exists()


def warm_up() -> None:
    """Compile everything that playing needs, or load it from the cache."""
    from ...cbr.board.generation import list_legal_moves
    from ...cbr.board.moves import make_move
    from ...cbr.board.position import refresh
    from ...cbr.kernel.batches import measure_batch
    from ...cbr.kernel.evaluation import evaluate, evaluate_afresh
    from ...cbr.native.compiler import load
    from ...engine.kernel.alphabeta import search

    load(refresh, make_move, list_legal_moves, measure_batch, evaluate, evaluate_afresh, search)
    if not is_warm():
        remove_stale_folders(cache_folder())
        _mark().touch()
    # A full collection of Numba's objects takes long enough to lose a bullet game.
    gc.freeze()


def compile_elsewhere(outlive: bool = True) -> None:
    """Wait for another process to compile, which keeps the GIL free here. With `outlive`, it finishes even if this
    one is closed."""
    quiet, ties = subprocess.DEVNULL, dict[str, Any](start_new_session=True) if outlive else dies_with_us()
    subprocess.run([*OWN_COMMAND, "warm-up"], stdin=quiet, stdout=quiet, stderr=quiet, check=False, **ties)
