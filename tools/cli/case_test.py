"""`case test`."""

import click

from ...casebase.formats.safe_text import harmless, plural
from ...cbr.errors import InputError, unknown
from ...cbr.evaluator import Evaluator
from ...engine.searcher import Searcher
from ..authoring.expectations import deeper_faults, faults
from .common import COUNT, json_option, nearby_base_option, print_json, ready_base


@click.command()
@click.argument("names", nargs=-1)
@nearby_base_option
@click.option("--up-to", type=COUNT, default=200_000, help="See whether each still holds at this many nodes.")
@json_option
def test(names: tuple[str, ...], base: str, up_to: int, as_json: bool) -> None:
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
    fragile = [
        result | {"nodes": found[0], "faults": found[1]}
        for result in results
        if not result["faults"]
        and (found := deeper_faults(searcher, cases[result["case"]].expectations[result["number"] - 1], up_to))
    ]
    if as_json:
        print_json(
            {"total": len(results), "passed": len(results) - len(failures), "failures": failures, "fragile": fragile}
        )
    else:
        for failure in failures:
            print(harmless(f"{failure['case']}, expectation {failure['number']}: {'; '.join(failure['faults'])}"))
        for each in fragile:
            heading = "{case}, expectation {number}: passes, but not at {nodes:,} nodes".format(**each)
            print(harmless(f"{heading}: {'; '.join(each['faults'])}"))
        print(f"Passed {len(results) - len(failures):,} of {plural(len(results), 'expectation')}.")
        if len(results) > len(failures):
            print(f"At {up_to:,} nodes, {len(results) - len(failures) - len(fragile):,} of those still passed.")
    if failures:
        raise SystemExit(1)
