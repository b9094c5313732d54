"""`gui-setup`."""

import contextlib
from pathlib import Path

import click

from ...casebase.editing.drafting import name_from
from ...casebase.formats.locations import lasting_name
from ..authoring.launchers import launcher
from .common import ready_base
from .writing import OUTPUT, claim, overwrite_option


@click.command("gui-setup")
@click.argument("base")
@click.option("--name", help="What the GUI is to call the engine.")
@click.option("--out", type=OUTPUT, default=Path(), help="The folder for the launcher.")
@overwrite_option
def gui_setup(base: str, name: str | None, out: Path) -> None:
    """Compile the search, write a launcher that plays with BASE, and print the path to give a chess GUI."""
    loaded, place = ready_base(base), lasting_name(base)
    suffix, content = launcher(place, name or f"Precedent {loaded.name}")
    out.mkdir(parents=True, exist_ok=True)
    path = out.resolve() / f"precedent-{name_from(loaded.name)}{suffix}"
    claim(path, place).write(content)
    with contextlib.suppress(PermissionError):  # some file systems keep no such flag
        path.chmod(0o755)
    print(path)
