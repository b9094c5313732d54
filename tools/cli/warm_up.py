"""`warm-up`."""

import time

import click

from ...cbr.native.cache import cache_folder
from .common import ready_kernel


@click.command("warm-up")
def warm_up() -> None:
    """Compile the search now, so that the first game is played at full strength."""
    start = time.perf_counter()
    ready_kernel()
    print(f"Ready after {time.perf_counter() - start:.1f} s. The compiled code is in {cache_folder()}")
