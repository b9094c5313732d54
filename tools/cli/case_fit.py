"""`case fit`."""

from dataclasses import replace

import click

from ...casebase.editing.drafting import Draft
from ...casebase.editing.editor import Editor, editing, own_folder
from ...casebase.formats.folders import read_layer
from ...cbr.errors import InputError
from ..authoring.improving import fitting
from ..authoring.improving.setup import Setup
from ..reports.improvements import fit_report
from ..system.progress import Meter
from .case_reading import case_argument
from .common import json_option, own_base_option, publish, ready_base
from .judge_options import judge_options, positions_option


@click.command()
@case_argument
@own_base_option
@judge_options
@positions_option(fitting.POSITIONS)
@click.option("--only", multiple=True, metavar="KEY", help="Fit just this setting; repeatable.")
@click.option("--save", is_flag=True, help="Write the values that the data supports.")
@json_option
def fit(
    name: str,
    base: str,
    teacher: str | None,
    syzygy: str | None,
    jobs: int | None,
    seed: int,
    positions: int,
    only: tuple[str, ...],
    save: bool,
    as_json: bool,
) -> None:
    """Find the best values for the settings of the case NAME, from positions in its scope."""
    folder, setup = own_folder(base), Setup.of(teacher, syzygy, jobs, seed)
    loaded = ready_base(base)
    text = fitting.own_text(Editor(folder), loaded, name)
    with Meter() as meter:
        found = fitting.fit_case(
            read_layer(folder), loaded, name, text, replace(setup, stage=meter.stage), only, positions
        )
    if save and found.settings:
        with editing(base) as editor:
            if name not in editor.paths or editor.text_of(name) != text:
                raise InputError(f"{name} was changed by something else during the fit, so nothing was written")
            editor.change(name, text, Draft(settings=found.settings))
    publish(fit_report(name, found, setup, save and bool(found.settings)), None, as_json)
