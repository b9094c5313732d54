"""`diagnose`."""

from pathlib import Path

import click

from ...casebase.editing.editor import editing, own_folder
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...cbr.cases.case import Base
from ..authoring.improving import diagnosis, trials
from ..authoring.improving.causes import own_cases
from ..authoring.improving.setup import Setup
from ..authoring.improving.sources import read_positions
from ..reports.improvements import diagnosis_report
from .common import PATH, nearby_base_option, publish, ready_layer, report_options
from .judge_options import games_option, judge_options, metered, positions_option


def _save(
    name: str, base: Base, findings: list[diagnosis.Finding], setup: Setup, games: int
) -> dict[str, trials.CaseTrial]:
    """Try each draft on top of those that have been added, and add it if it helps."""
    tried = {}
    for finding in findings:
        drafted = diagnosis.with_draft(base, finding.name, finding.draft)
        tried[finding.name] = trials.try_case(drafted, drafted.cases[-1], setup, games)
        if tried[finding.name].verdict == "helps":
            with editing(name) as editor:
                base = editor.add({finding.name: editor.text_for(finding.draft)}, f"add {finding.name}")
    return tried


@click.command()
@click.argument("files", metavar="[GAMES]...", nargs=-1, type=PATH)
@nearby_base_option
@judge_options
@positions_option(diagnosis.POSITIONS)
@click.option("--findings", type=click.IntRange(1, 50), default=diagnosis.FINDINGS, help="The most to list.")
@click.option("--save", is_flag=True, help="Try each drafted case in games, and add those that help.")
@games_option
@report_options
def diagnose(
    files: tuple[Path, ...], base: str, setup: Setup, positions: int, findings: int, save: bool, games: int
) -> None:
    """List the kinds of position in which a base goes wrong, costliest first, each with a drafted case.

    The positions come from GAMES (PGN or EPD), or else from the shipped archive, and from the base's own play.
    """
    if folder := next((path for path in files if (path / "base.toml").exists()), None):
        raise click.UsageError(f"{folder} is a base, and not a file of games; give it as --base {folder}")
    layer = read_layer(own_folder(base) if save else find_base(base))
    given = read_positions(files) if files else None
    loaded = ready_layer(layer)
    with metered(setup) as setup:
        found = diagnosis.diagnose(loaded, own_cases(layer, loaded), given, setup, positions, findings)
        tried = _save(base, loaded, found.findings, setup, games) if save else None
    publish(diagnosis_report(base, found, setup, bool(files), tried))
