"""`bases`."""

import click

from ...casebase import DEFAULT_BASE
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base, shipped_names
from ..reports.pages import ReportTable, print_table
from .common import json_option, print_json
from .writing import has_flag


@click.command()
@json_option
def bases() -> None:
    """List the shipped bases."""
    layers = [read_layer(find_base(name)) for name in shipped_names()]
    if has_flag("json"):
        print_json(
            [
                {"name": b.name, "cases": b.case_count, "title": b.title, "default": b.name == DEFAULT_BASE}
                for b in layers
            ]
        )
    else:
        rows = [(b.name, b.title + (" (the default)" if b.name == DEFAULT_BASE else ""), b.case_count) for b in layers]
        print_table(ReportTable("", ("Base", "Title", "Cases"), rows, words=2))
