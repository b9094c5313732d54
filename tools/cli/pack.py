"""`pack`."""

from pathlib import Path

import click

from ...casebase.editing.bundles import pack_bytes
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import PACK_SUFFIX, find_base
from ...casebase.loading import complete
from ..system.outputs import real_path
from .writing import OUTPUT, claim, overwrite_option


@click.command()
@click.argument("base")
@click.option("--out", type=OUTPUT, help=f"The file to write. By default the base's name, with {PACK_SUFFIX}.")
@overwrite_option
def pack(base: str, out: Path | None) -> None:
    """Put BASE, and every base beneath it, into one file that can be used wherever a base can."""
    layer = read_layer(find_base(base))
    complete(layer)  # checks the base, and writes down any scope that has to be induced
    out = out or Path(layer.name + PACK_SUFFIX)
    # A pack from before an upgrade is all that is left of the shipped cases of that time.
    revision = next((each.revision for each in reversed(layer.lineage()) if each.is_shipped), None)
    claim(out, str(real_path(layer.folder)), revision).write(pack_bytes(layer))
    print(out)
