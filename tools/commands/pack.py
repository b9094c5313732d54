"""`pack`."""

from pathlib import Path

import click

from ...casebase.editing.bundles import pack_bytes
from ...casebase.formats.files import write_bytes
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import PACK_SUFFIX, find_base
from .common import PATH, ready_base, require_writable


@click.command()
@click.argument("base")
@click.option("--out", type=PATH, help=f"The file to write. By default the base's name, with {PACK_SUFFIX}.")
def pack(base: str, out: Path | None) -> None:
    """Put BASE, and every base beneath it, into one file that can be used wherever a base can."""
    require_writable(out)
    name = ready_base(base, search=False).name
    out = out or Path(name + PACK_SUFFIX)
    write_bytes(out, pack_bytes(read_layer(find_base(base))))
    print(out)
