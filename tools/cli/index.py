"""`index`."""

import click

from ...casebase.editing.editor import editing
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...casebase.formats.safe_text import plural
from ...casebase.induced import scope_cases
from ...casebase.loading import complete, load_base
from ...casebase.ordinary import ordinary_positions
from ...cbr.cases.case import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.explain.drawing import draw_index
from ...cbr.index.overrides import replaced_nodes
from ..reports.bases import index_report
from .common import nearby_base_option, print_result, publish, report_options, warn


def _checked(name: str) -> Base:
    """Nothing is written."""
    layer = read_layer(find_base(name))
    scopes = [scope_cases(each) for each in layer.lineage()]
    if missing := [case for scoped in scopes for case in scoped.induced]:
        raise InputError(f"{name}: no scope is written down for {', '.join(missing[:5])}; run `precedent index`")
    return complete(layer, scopes[-1])


def _require_retrieved(evaluator: Evaluator) -> None:
    for case in (case for case in evaluator.base.cases if case.has_prototypes):
        for board in case.positions:
            if all(match.case is not case for match in evaluator.matches(board)):
                raise InputError(f"{case.source}: its own position no longer retrieves it; run `index --reinduce`")


@click.command()
@nearby_base_option
@click.option("--check", is_flag=True, help="Only verify the base, and write nothing.")
@click.option("--reinduce", is_flag=True, help="Induce every scope afresh. This may move any induced case's borders.")
@click.option("--accept", is_flag=True, help="Record the present revision of the shipped base that this one extends.")
@click.option("--levels", type=click.IntRange(0, 12), default=3, help="How far down to draw the trees.")
@report_options
def index(base: str, check: bool, reinduce: bool, accept: bool, levels: int) -> None:
    """Rebuild a base's index, and show it with each case's share of ordinary positions."""
    if check and (reinduce or accept):
        raise click.UsageError("--check writes nothing, so it cannot go with --reinduce or --accept")
    if accept or reinduce:
        with editing(base) as editor:
            if accept:
                editor.accept_revision()
            if reinduce:
                editor.apply({}, "reinduce", afresh=True)
    loaded = _checked(base) if check else load_base(base)
    evaluator = Evaluator(loaded)
    _require_retrieved(evaluator)
    replacing = {case.name for copies in replaced_nodes(loaded).values() for case in copies}
    for case in loaded.cases:
        if case.replaces and not (case.man or case.orphaned) and case.name not in replacing:
            warn(f"{case.source} replaces {case.replaces}, but {loaded.name} has no such learned case to switch off")
    if check:
        data = {"base": loaded.name, "cases": loaded.case_count, "sound": True}
        print_result(data, f"{loaded.name} is sound: {plural(loaded.case_count, 'case')}.")
    else:
        report = index_report(loaded, draw_index(evaluator, ordinary_positions(), levels))
        report.summary += [f"{loaded.name} now records the present revision of the base that it extends."] * accept
        publish(report)
