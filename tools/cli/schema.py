"""`schema`."""

import click

from ...casebase.formats.cases import case_schema
from .common import print_json


@click.command()
def schema() -> None:
    """Print a JSON Schema of case files, for an editor's completion. `init` puts one in each new base."""
    print_json(case_schema())
