"""`bases` and `components`: what comes with the engine."""

import click

from ...casebase import DEFAULT_BASE
from ...casebase.folders import find_base, read_layer, shipped_names
from ...cbr.components import COMPONENTS, TERMS
from ..reports.pages import Table, print_table
from .common import json_option, print_json


@click.command()
@json_option
def bases(as_json: bool) -> None:
    """List the shipped bases."""
    layers = [read_layer(find_base(name)) for name in shipped_names()]
    if as_json:
        print_json(
            [
                {"name": b.name, "cases": b.case_count, "title": b.title, "default": b.name == DEFAULT_BASE}
                for b in layers
            ]
        )
    else:
        rows = [(b.name, b.title + (" (the default)" if b.name == DEFAULT_BASE else ""), b.case_count) for b in layers]
        print_table(Table("", ("Base", "Title", "Cases"), rows, words=2))


@click.command()
@json_option
def components(as_json: bool) -> None:
    """List the components that a case can weigh. With --json, their terms too."""
    shelf = COMPONENTS.values()
    if as_json:
        print_json([{"name": c.name, "meaning": c.meaning, "terms": [TERMS[t].name for t in c.span]} for c in shelf])
    else:
        rows = [(c.name, c.meaning, len(c.span)) for c in shelf]
        print_table(Table("", ("Component", "Meaning", "Terms"), rows, words=2))
