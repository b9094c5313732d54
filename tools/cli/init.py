"""`init`."""

from pathlib import Path

import click

from ...casebase import DEFAULT_BASE
from ...casebase.editing.editor import create_base
from ...casebase.formats.safe_text import for_shell
from .common import PATH

_NOTHING = ("none", "nothing", "")


@click.command()
@click.argument("folder", type=PATH)
@click.option("--extends", default=DEFAULT_BASE, help="The base to build on, or `none` for a tree of your cases alone.")
@click.option("--title", default="")
def init(folder: Path, extends: str, title: str) -> None:
    """Make FOLDER a new base, with no cases of its own yet."""
    create_base(folder, None if extends.lower() in _NOTHING else extends, title)
    print(f"Made {folder}. Add a case with: precedent case add NAME --base {for_shell(folder)}")
