"""Options and output that several commands share."""

import glob
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...casebase import DEFAULT_BASE
from ...casebase.formats import manifest
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base, shipped_names
from ...casebase.formats.safe_text import harmless
from ...casebase.formats.text import encode
from ...casebase.loading import complete
from ...cbr.cases.case import Base
from ...cbr.evaluator import RETRIEVALS
from ...engine.kernel.scores import MAX_DEPTH
from ...engine.tablebases import Tablebases
from ..reports.pages import Report, print_report, to_html
from ..system.warming import COMPILING, is_warm, warm_up
from .writing import claimed, html_option, overwrite_option

Decorator = Callable[[Any], Any]


class Amount(click.ParamType):
    """A positive number. Its range only guards against overflow, so the help does not show it."""

    def __init__(self, name: str, limits: click.IntRange | click.FloatRange) -> None:
        self.name, self._limits = name, limits

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        amount = self._limits.convert(value, param, ctx)
        return self.fail("must be a number", param, ctx) if math.isnan(amount) else amount


PATH = click.Path(path_type=Path)
COUNT = Amount("count", click.IntRange(1, 10**15))
SECONDS = Amount("seconds", click.FloatRange(0.001, 1e7))
DEPTH = click.IntRange(1, MAX_DEPTH)


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _bases(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    folders = (str(Path(path).parent) for path in glob.glob(f"{glob.escape(start)}*/base.toml"))  # noqa: PTH207
    own = (f"./{folder}" if folder in shipped_names() else folder for folder in folders)
    return [*(name for name in shipped_names() if name.startswith(start)), *own]


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
report_options = together(html_option, overwrite_option, json_option)
base_option = click.option(
    "--base", default=DEFAULT_BASE, help="A shipped base's name, a base's folder, or a pack.", shell_complete=_bases
)
nearby_base_option = click.option(
    "--base",
    default=lambda: "." if Path(manifest.FILE).exists() else DEFAULT_BASE,
    show_default=f"the current folder if it is a base, or else {DEFAULT_BASE}",
    help="A shipped base's name, a base's folder, or a pack.",
    shell_complete=_bases,
)
own_base_option = click.option("--base", default=".", help="The folder of your base.", shell_complete=_bases)
retrieval_option = click.option(
    "--retrieval", type=click.Choice(RETRIEVALS), default="tree", help="Find cases by the index, or by distance."
)
archive_option = click.option(
    "--archive", type=PATH, help="A folder made by `archive add`.  [default: the shipped games]"
)
syzygy_option = click.option(
    "--syzygy",
    "tables",
    metavar="FOLDER",
    callback=lambda _context, _parameter, folder: Tablebases(folder) if folder else None,
    help="Take the result of an ending from these tables, where they reach.",
)
full_option = click.option("--full", is_flag=True, help="Give every case and every line of the score.")
pool_options = together(
    click.option("--jobs", type=click.IntRange(1, 1024), default=1, help="How many to run at once."),
    click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."),
)
limit_options = together(
    click.option("--depth", type=DEPTH, help="Plies to search."),
    click.option("--nodes", type=COUNT, help="Positions to search."),
    click.option("--time", "--movetime", "seconds", type=SECONDS, help="Seconds to search."),
)


def warn(*messages: str) -> None:
    for message in messages:
        print(f"Note: {harmless(message)}", file=sys.stderr)


def ready_kernel() -> None:
    if not is_warm():
        print(COMPILING, file=sys.stderr)
    warm_up()


def ready_base(name: str, search: bool = True) -> Base:
    """The base is read before the kernel is loaded, so that a mistake in it is reported without a wait."""
    layer = read_layer(find_base(name))
    if search:
        ready_kernel()
    return complete(layer)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def publish(report: Report, html: Path | None, as_json: bool) -> None:
    """If either the printing or the page fails, the other is still done."""
    try:
        if as_json:
            print_json(report.data)
        else:
            print_report(report)
    finally:
        if html:
            claimed(html).write(encode(to_html(report)))


position_argument = together(
    click.argument("position", nargs=-1, required=True),
    click.option("--chess960", is_flag=True, help="Read castling rights such as KQkq as Chess960's."),
)
