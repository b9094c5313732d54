"""`init`, `index`, `pack` and `gui-setup`: commands about a whole base."""

import contextlib
from collections import Counter
from pathlib import Path

import click

from ...casebase import DEFAULT_BASE
from ...casebase.bundles import pack_bytes
from ...casebase.drafting import name_from
from ...casebase.editing import create_base, editing
from ...casebase.files import write_bytes, write_text
from ...casebase.folders import read_layer
from ...casebase.induced import scope_cases
from ...casebase.loading import complete
from ...casebase.locations import PACK_SUFFIX, find_base, shipped_names
from ...casebase.ordinary import ordinary_positions, ordinary_samples
from ...cbr.authoring.reasons import index_tree, learned_trees
from ...cbr.cases import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ..authoring.launchers import launcher
from ..reports.bases import index_report
from ..reports.words import plural
from .common import PATH, nearby_base_option, print_json, publish, ready_base, report_options, require_writable, warn

_NOTHING = ("none", "nothing", "")


@click.command()
@click.argument("folder", type=PATH)
@click.option("--extends", default=DEFAULT_BASE, help="The base to build on, or `none` for a tree of your cases alone.")
@click.option("--title", default="")
def init(folder: Path, extends: str, title: str) -> None:
    """Make FOLDER a new base, with no cases of its own yet."""
    create_base(folder, None if extends.lower() in _NOTHING else extends, title)
    print(f"Made {folder}. Add a case with: precedent case add NAME --base {folder}")


def _checked(name: str) -> Base:
    """Nothing is written."""
    layer = read_layer(find_base(name))
    warn(*layer.notices())
    scopes = [scope_cases(each) for each in layer.lineage()]
    if missing := [case for scoped in scopes for case in scoped.induced]:
        raise InputError(f"{name}: no scope is written down for {', '.join(missing[:5])}; run `precedent index`")
    return complete(layer, scopes[-1])


def _shares(base: Base) -> dict[str, float]:
    """Of the ordinary positions. Every case must also be retrieved by its own."""
    evaluator, boards = Evaluator(base), ordinary_positions()
    for case in base.cases:
        for board in case.positions:
            if all(match.case is not case for match in evaluator.matches(board)):
                raise InputError(f"{case.source}: its own position no longer retrieves it; run `index --reinduce`")
    counts = Counter(name for board in boards for name in {match.case.name for match in evaluator.matches(board)})
    return {case.name: counts[case.name] / len(boards) for case in base.cases if case.positions}


@click.command()
@nearby_base_option
@click.option("--check", is_flag=True, help="Only verify the base, and write nothing.")
@click.option("--reinduce", is_flag=True, help="Induce every scope afresh. This may move any induced case's borders.")
@click.option("--accept", is_flag=True, help="Record the present revision of the shipped base that this one extends.")
@click.option("--levels", type=click.IntRange(0, 12), default=3, help="How far down to show the learned trees.")
@report_options
def index(base: str, check: bool, reinduce: bool, accept: bool, levels: int, html: Path | None, as_json: bool) -> None:
    """Rebuild a base's index, and show it with each case's share of ordinary positions."""
    require_writable(html)
    if check and (reinduce or accept):
        raise click.UsageError("--check writes nothing, so it cannot go with --reinduce or --accept")
    if accept or reinduce:
        with editing(base) as editor:
            if accept:
                editor.accept_revision()
            if reinduce:
                editor.apply({}, "reinduce", afresh=True)
    loaded = _checked(base) if check else ready_base(base, search=False)
    shares, samples = _shares(loaded), ordinary_samples()
    if not check:
        report = index_report(loaded, index_tree(loaded, samples), learned_trees(loaded, samples, levels), shares)
        publish(report, html, as_json)
    elif as_json:
        print_json({"base": loaded.name, "cases": loaded.case_count, "sound": True})
    else:
        print(f"{loaded.name} is sound: {plural(loaded.case_count, 'case')}.")


@click.command()
@click.argument("base")
@click.option("--out", type=PATH, help=f"The file to write. By default the base's name, with {PACK_SUFFIX}.")
def pack(base: str, out: Path | None) -> None:
    """Put BASE, and every base beneath it, into one file that can be used wherever a base can."""
    require_writable(out)
    name = ready_base(base, search=False).name
    out = out or Path(name + PACK_SUFFIX)
    write_bytes(out, pack_bytes(read_layer(find_base(base))))
    print(out)


@click.command("gui-setup")
@click.argument("base")
@click.option("--name", help="What the GUI is to call the engine.")
@click.option("--out", type=PATH, default=Path(), help="The folder for the launcher.")
def gui_setup(base: str, name: str | None, out: Path) -> None:
    """Compile the search, write a launcher that plays with BASE, and print the path to give a chess GUI."""
    loaded, place = ready_base(base), base if base in shipped_names() else str(Path(base).expanduser().resolve())
    suffix, text = launcher(place, name or f"Precedent {loaded.name}")
    out.mkdir(parents=True, exist_ok=True)
    path = out.resolve() / f"precedent-{name_from(loaded.name)}{suffix}"
    write_text(path, text)
    with contextlib.suppress(PermissionError):  # some file systems keep no such flag
        path.chmod(0o755)
    print(path)
