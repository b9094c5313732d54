"""`case list` and `case show`."""

import contextlib
import textwrap
from itertools import islice

import click

from ...casebase.formats.folders import toml_files
from ...casebase.formats.locations import find_base
from ...casebase.formats.safe_text import harmless, plural
from ...casebase.loading import load_base
from ...cbr.cases.case import is_off
from ...cbr.errors import InputError
from ...cbr.explain.learned_cases import learned_cases, listed_title, named_or_titled
from ..reports.bases import case_json, case_report, is_inherited_ending, owner_of
from ..reports.pages import Outline, ReportTable, print_table
from .common import COUNT, json_option, nearby_base_option, print_json, publish
from .writing import has_flag

_MOST_LEARNED_SHOWN = 50
_MOST_NAMESAKES = 3
_NOTE_SHOWN = 70  # characters


def _names(context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    with contextlib.suppress(InputError):
        names = toml_files(find_base(context.params.get("base") or ".") / "cases")
        return [name for name in names if name.startswith(start)]
    return []


case_argument = click.argument("name", shell_complete=_names)


def _start_of(note: str) -> str:
    lines = textwrap.wrap(harmless(note), _NOTE_SHOWN)
    return "".join(lines[:1]) + " ..." * (len(lines) > 1)


@click.command("list")
@nearby_base_option
@click.option("--limit", type=COUNT, help="List only this many learned cases, those with most support.")
@json_option
def list_cases(base: str, limit: int | None) -> None:
    """List a base's cases: the authored ones in the order they apply, then the learned.

    As text, the rules for endings follow the other authored cases, and 50 learned ones are listed.
    """
    loaded = load_base(base)
    inherited = {each.name: owner_of(each) for each in loaded.cases if is_inherited_ending(loaded, each)}
    cases = [case for case in loaded.cases if case.positions and not case.learned and case.name not in inherited]
    cases += islice(learned_cases(loaded), limit or (None if has_flag("json") else _MOST_LEARNED_SHOWN))
    if has_flag("json"):
        print_json([case_json(each) for each in cases])
        return
    # Induced rules have no priority, and there are so many that they would bury the named endings.
    cases.sort(key=lambda case: (bool(case.learned), bool(case.ending) and not case.priority))
    rows = [
        (
            each.name,
            f"met {each.learned.support:,} times" if each.learned else owner_of(each),
            ("Original gone: " if each.orphaned else "Switched off: " * is_off(each))
            + (listed_title(loaded, each) if each.learned else each.title or _start_of(each.note))
            + f" (from {each.origin})" * bool(each.origin and not each.learned),
        )
        for each in cases
    ]
    print_table(ReportTable("", ("Case", "From", "About"), rows, words=3))
    if more := loaded.case_count - len(cases) - len(inherited):
        print(f"and {plural(more, 'more learned case')}; --limit shows more")
    if inherited:
        owner = next(iter(inherited.values()))
        print(f"It also has {plural(len(inherited), 'known ending')}, which `case list --base {owner}` lists.")


@click.command()
@case_argument
@nearby_base_option
@click.option("--weights", is_flag=True, help="List every weight of a learned case, its copy, or one about a piece.")
@click.option("--file", "as_file", is_flag=True, help="Also print a learned case as its file would be.")
@json_option
def show(name: str, base: str, weights: bool, as_file: bool) -> None:
    """Show the case NAME in words. NAME may also be a title, such as "Benko pressure"."""
    loaded = load_base(base)
    found, *others = islice(named_or_titled(loaded, name), 1 + _MOST_NAMESAKES)
    report = case_report(loaded, found, weights, as_file)
    if others:
        listed = [Outline(f"{each.name}: {listed_title(loaded, each)}") for each in others]
        report.outlines.append(Outline("Other common cases with this title", listed))
    publish(report)
