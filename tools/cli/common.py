"""Options and output that several commands share."""

import functools
import glob
import inspect
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...casebase import DEFAULT_BASE
from ...casebase.formats import manifest
from ...casebase.formats.folders import Layer, read_layer
from ...casebase.formats.locations import find_base, shipped_names
from ...casebase.formats.safe_text import harmless
from ...casebase.formats.text import encode
from ...casebase.loading import complete
from ...cbr.board.legality import read_position
from ...cbr.cases.case import Base
from ...cbr.evaluator import RETRIEVALS
from ...engine.clock import Limits
from ...engine.kernel.scores import MAX_DEPTH
from ...engine.tablebases import Tablebases
from ..reports.pages import Report, print_report, to_html
from ..system.warming import COMPILING, is_warm, warm_up
from .writing import OUTPUT, claim_page, claimed_page, has_flag, overwrite_option, shared_flag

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


def _prepared(step: Callable[[dict[str, Any]], None]) -> Decorator:
    """Have `step` work on a command's arguments before it starts. The step of the lowest decorator runs first."""

    def decorate(command: Any) -> Any:
        function, steps = inspect.unwrap(command), [*getattr(command, "steps", ()), step]

        @functools.wraps(command)
        def called(**given: Any) -> None:
            for each in steps:
                each(given)
            function(**given)

        vars(called)["steps"] = steps
        return called

    return decorate


def gathered(name: str, make: Callable[..., object], *options: Decorator) -> Decorator:
    """Options that reach the command as one argument, `name`. `make` is given the values that its parameters name."""

    def gather(given: dict[str, Any]) -> None:
        given[name] = make(**{key: given.pop(key) for key in inspect.signature(make).parameters})

    return together(_prepared(gather), *options)


def _claim_page(given: dict[str, Any]) -> None:
    """The page is claimed before the command starts, so no command can forget to."""
    claim_page()
    del given["html"]


def _bases(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    folders = (str(Path(path).parent) for path in glob.glob(f"{glob.escape(start)}*/base.toml"))  # noqa: PTH207
    own = (f"./{folder}" if folder in shipped_names() else folder for folder in folders)
    return [*(name for name in shipped_names() if name.startswith(start)), *own]


json_option = shared_flag("--json", "Print the result as JSON.")
report_options = together(
    _prepared(_claim_page),
    click.option("--html", type=OUTPUT, help="Also write the report as one self-contained page."),
    overwrite_option,
    json_option,
)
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
full_option = click.option("--full", is_flag=True, help="Give every case and every line of the score.")
position_argument = gathered(
    "board",
    lambda position, chess960: read_position(" ".join(position), chess960),
    click.argument("position", nargs=-1, required=True),
    click.option("--chess960", is_flag=True, help="Read castling rights such as KQkq as Chess960's."),
)


def tables_option(text: str = "Take the result of an ending from these tables, where they reach.") -> Decorator:
    option = click.option("--syzygy", metavar="FOLDER", help=text)
    return gathered("tables", lambda syzygy: Tablebases(syzygy) if syzygy else None, option)


def limit_options(usual: Limits) -> Decorator:
    """`usual` applies only if no limit at all is given."""
    return gathered(
        "limits",
        lambda depth, nodes, seconds: Limits(depth, nodes, move_time=seconds) if depth or nodes or seconds else usual,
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


def ready_layer(layer: Layer) -> Base:
    """The base is read before the kernel is loaded, so that a mistake in it is reported without a wait."""
    ready_kernel()
    return complete(layer)


def ready_base(name: str) -> Base:
    return ready_layer(read_layer(find_base(name)))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_result(data: Any, *lines: str) -> None:
    """Print the data if `--json` was given, and otherwise the lines."""
    if has_flag("json"):
        print_json(data)
    else:
        print(*lines, sep="\n")


def publish(report: Report) -> None:
    """If either the printing or the page fails, the other is still done."""
    try:
        if has_flag("json"):
            print_json(report.data)
        else:
            print_report(report)
    finally:
        if page := claimed_page():
            page.write(encode(to_html(report)))
