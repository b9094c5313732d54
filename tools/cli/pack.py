"""`pack`."""

from pathlib import Path

import click

from ...casebase.editing.bundles import pack_bytes
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import PACK_SUFFIX, find_base
from ...casebase.loading import load_base
from ..system.outputs import real_path
from .writing import OUTPUT, claim, overwrite_option


@click.command()
@click.argument("base")
@click.option("--out", type=OUTPUT, help=f"The file to write. By default the base's name, with {PACK_SUFFIX}.")
@overwrite_option
def pack(base: str, out: Path | None) -> None:
    """Put BASE, and every base beneath it, into one file that can be used wherever a base can."""
    name, folder = load_base(base).name, find_base(base)
    out = out or Path(name + PACK_SUFFIX)
    claim(out, str(real_path(folder))).write(pack_bytes(read_layer(folder)))
    print(out)
