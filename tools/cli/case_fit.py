"""`case fit`."""

import click

from ...casebase.editing.drafting import Draft
from ...casebase.editing.editor import Editor, editing, own_folder
from ...casebase.formats.folders import read_layer
from ...cbr.errors import InputError
from ..authoring.improving import fitting
from ..authoring.improving.setup import Setup
from ..reports.improvements import fit_report
from .case_reading import case_argument
from .common import json_option, own_base_option, publish, ready_layer
from .judge_options import judge_options, metered, positions_option


@click.command()
@case_argument
@own_base_option
@judge_options
@positions_option(fitting.POSITIONS)
@click.option("--only", multiple=True, metavar="KEY", help="Fit just this setting; repeatable.")
@click.option("--save", is_flag=True, help="Write the values that the data supports.")
@json_option
def fit(name: str, base: str, setup: Setup, positions: int, only: tuple[str, ...], save: bool) -> None:
    """Find the best values for the settings of the case NAME, from positions in its scope."""
    layer = read_layer(own_folder(base))
    loaded = ready_layer(layer)
    text = fitting.own_text(Editor(layer.folder), loaded, name)
    with metered(setup) as setup:
        found = fitting.fit_case(layer, loaded, name, text, setup, only, positions)
    if save and found.settings:
        with editing(base) as editor:
            if name not in editor.paths or editor.text_of(name) != text:
                raise InputError(f"{name} was changed by something else during the fit, so nothing was written")
            editor.change(name, text, Draft(settings=found.settings))
    publish(fit_report(name, found, setup, save and bool(found.settings)))
