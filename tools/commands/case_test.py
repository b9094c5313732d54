"""`case test`."""

import click

from ...cbr.errors import InputError, unknown
from ...cbr.evaluator import Evaluator
from ...engine.searcher import Searcher
from ..authoring.expectations import faults
from ..text import harmless, plural
from .common import json_option, nearby_base_option, print_json, ready_base


@click.command()
@click.argument("names", nargs=-1)
@nearby_base_option
@json_option
def test(names: tuple[str, ...], base: str, as_json: bool) -> None:
    """Run the `[[expect]]` entries of the cases NAMES, or of every case in the base and beneath it."""
    loaded = ready_base(base)
    cases, searcher = {case.name: case for case in loaded.cases}, Searcher(Evaluator(loaded), 2)
    if strange := next((name for name in names if name not in cases), None):
        raise InputError(f"{base}: {unknown('case', strange, cases)}")
    results = [
        {"case": name, "number": number, "fen": expected.board.fen(), "faults": list(faults(searcher, expected))}
        for name in names or cases
        for number, expected in enumerate(cases[name].expectations, 1)
    ]
    failures = [result for result in results if result["faults"]]
    if as_json:
        print_json({"total": len(results), "passed": len(results) - len(failures), "failures": failures})
    else:
        for failure in failures:
            print(harmless(f"{failure['case']}, expectation {failure['number']}: {'; '.join(failure['faults'])}"))
        print(f"Passed {len(results) - len(failures):,} of {plural(len(results), 'expectation')}.")
    if failures:
        raise SystemExit(1)
