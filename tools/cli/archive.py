"""`archive`."""

from dataclasses import asdict
from pathlib import Path

import click

from ...casebase.formats.safe_text import harmless, plural
from ...casebase.games.archive.adding import add_games
from ..system.progress import Meter
from .common import PATH, json_option, print_result


@click.group()
def archive() -> None:
    """Keep a collection of games in which to find precedents."""


@archive.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--archive", "folder", type=PATH, required=True, help="The archive's folder, made if need be.")
@json_option
def add(files: tuple[Path, ...], folder: Path) -> None:
    """Add the games in the PGN files FILES. Those already there are left out, so run it again to resume."""
    with Meter() as meter:
        tally = add_games(folder, files, meter.stage("Games", None))
    repeats = f", leaving out {plural(tally.duplicates, 'duplicate')}" if tally.duplicates else ""
    mended = f" Corrected the names in {plural(tally.corrected, 'game')}." if tally.corrected else ""
    summary = f"Added {plural(tally.added, 'game')}{repeats}.{mended} {folder} now holds {tally.games:,}."
    print_result(asdict(tally), harmless(summary))
