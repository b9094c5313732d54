"""Compiling the kernel once, and knowing whether that has been done."""

import gc
import subprocess

from ..cbr.native.cache import cache_folder, remove_stale_folders
from .processes import OWN_COMMAND

COMPILING = "Compiling the search for this computer. This takes up to a minute and happens once."


def is_warm() -> bool:
    return (cache_folder() / "warm").exists()


def warm_up() -> None:
    """Compile everything that playing needs, or load it from the cache."""
    from ..cbr.board.generation import list_legal_moves
    from ..cbr.board.moves import make_move
    from ..cbr.board.position import refresh
    from ..cbr.kernel.batches import measure_batch
    from ..cbr.kernel.evaluation import evaluate, weigh_components
    from ..cbr.native.compiler import load
    from ..engine.alphabeta import search

    load(refresh, make_move, list_legal_moves, measure_batch, evaluate, weigh_components, search)
    if not is_warm():
        remove_stale_folders(cache_folder())
        (cache_folder() / "warm").touch()
    # A full collection of Numba's objects takes long enough to lose a bullet game.
    gc.freeze()


def compile_elsewhere() -> None:
    """Wait for another process to compile. It keeps the GIL free here, and finishes even if this one is closed."""
    quiet = subprocess.DEVNULL
    subprocess.run(
        [*OWN_COMMAND, "warm-up"], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True, check=False
    )
