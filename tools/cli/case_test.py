"""`case test`."""

from typing import Any

import click

from ...casebase.formats.safe_text import harmless, plural
from ...cbr.errors import InputError, unknown
from ...cbr.evaluator import Evaluator
from ...engine.searcher import Searcher
from ..authoring.expectations import deeper_faults, faults
from .common import COUNT, json_option, nearby_base_option, print_result, ready_base


def _fault_words(result: dict[str, Any]) -> str:
    depth = f"passes, but not at {result['nodes']:,} nodes: " if "nodes" in result else ""
    return harmless(f"{result['case']}, expectation {result['number']}: {depth}{'; '.join(result['faults'])}")


@click.command()
@click.argument("names", nargs=-1)
@nearby_base_option
@click.option("--up-to", type=COUNT, default=200_000, help="See whether each still holds at this many nodes.")
@json_option
def test(names: tuple[str, ...], base: str, up_to: int) -> None:
    """Run the `[[expect]]` entries of the cases NAMES, or of every case in the base and beneath it."""
    loaded = ready_base(base)
    cases, searcher = {case.name: case for case in loaded.cases}, Searcher(Evaluator(loaded), 2)
    if strange := next((name for name in names if name not in cases), None):
        raise InputError(f"{base}: {unknown('case', strange, cases)}")
    expectations = [(name, *each) for name in names or cases for each in enumerate(cases[name].expectations, 1)]
    failures, fragile = [], []
    for name, number, expected in expectations:
        result = {"case": name, "number": number, "fen": expected.board.fen()}
        if found := list(faults(searcher, expected)):
            failures.append(result | {"faults": found})
        elif deeper := deeper_faults(searcher, expected, up_to):
            fragile.append(result | {"faults": deeper[1], "nodes": deeper[0]})
    total, passed = len(expectations), len(expectations) - len(failures)
    lines = [*map(_fault_words, failures + fragile), f"Passed {passed:,} of {plural(total, 'expectation')}."]
    if passed:
        lines.append(f"At {up_to:,} nodes, {passed - len(fragile):,} of those still passed.")
    print_result({"total": total, "passed": passed, "failures": failures, "fragile": fragile}, *lines)
    if failures:
        raise SystemExit(1)
