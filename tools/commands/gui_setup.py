"""`gui-setup`."""

import contextlib
from pathlib import Path

import click

from ...casebase.editing.drafting import name_from
from ...casebase.formats.files import write_text
from ...casebase.formats.locations import shipped_names
from ..authoring.launchers import launcher
from .common import PATH, ready_base


@click.command("gui-setup")
@click.argument("base")
@click.option("--name", help="What the GUI is to call the engine.")
@click.option("--out", type=PATH, default=Path(), help="The folder for the launcher.")
def gui_setup(base: str, name: str | None, out: Path) -> None:
    """Compile the search, write a launcher that plays with BASE, and print the path to give a chess GUI."""
    loaded, place = ready_base(base), base if base in shipped_names() else str(Path(base).expanduser().resolve())
    suffix, text = launcher(place, name or f"Precedent {loaded.name}")
    out.mkdir(parents=True, exist_ok=True)
    path = out.resolve() / f"precedent-{name_from(loaded.name)}{suffix}"
    write_text(path, text)
    with contextlib.suppress(PermissionError):  # some file systems keep no such flag
        path.chmod(0o755)
    print(path)
