"""`bench`."""

from typing import Any

import click

from ...casebase.formats.learned import MAX_CASES
from ...cbr.evaluator import Retrieval
from ...engine.clock import Limits
from ..matches import benchmark
from ..system.processes import find_command, find_program
from .common import base_option, json_option, limit_options, print_result, ready_base, retrieval_option


@click.command()
@base_option
@retrieval_option
@limit_options(Limits(benchmark.DEFAULT_DEPTH))
@click.option("--threads", type=click.IntRange(1, 256), default=1)
@click.option("--peers", is_flag=True, help=f"Also time whichever are installed of {', '.join(benchmark.PEERS)}.")
@click.option("--peer", "named", multiple=True, metavar="PROGRAM", help="Also time this UCI engine.")
@click.option("--retrieval-cost", is_flag=True, help="Also measure the share of the time that retrieval takes.")
@click.option(
    "--synthetic", type=click.IntRange(2, MAX_CASES), metavar="CASES", help="Add this many random learned cases."
)
@json_option
def bench(
    base: str,
    retrieval: Retrieval,
    limits: Limits,
    threads: int,
    peers: bool,
    named: tuple[str, ...],
    retrieval_cost: bool,
    synthetic: int | None,
) -> None:
    """Time a search of fixed positions. With one thread and no time limit, the node count is always the same."""
    installed = filter(None, map(find_program, benchmark.PEERS if peers else ()))
    programs = [*map(find_command, named), *((program,) for program in installed)]
    loaded = ready_base(base)
    if synthetic:
        loaded = benchmark.with_synthetic_cases(loaded, synthetic)
    speed = benchmark.own_speed(loaded, retrieval, limits, threads)
    report: dict[str, Any] = {"base": loaded.name, "cases": loaded.case_count, "governed": speed.governed}
    report |= {"peers": {}} if peers else {}
    lines = [f"Base {loaded.name}: {loaded.case_count} cases, governing {speed.governed:.0%} of the leaves"]
    if retrieval_cost:
        fixed = Limits(nodes=speed.nodes // benchmark.POSITION_COUNT)
        share = report["retrieval_share"] = benchmark.retrieval_share(loaded, retrieval, fixed)
        lines.append(f"Retrieving and applying cases takes {share:.1%} of the time")
    if programs:
        each = max(speed.seconds / benchmark.POSITION_COUNT, 0.2)
        ours, found = benchmark.beside_peers(loaded, retrieval, programs, each)
        rates = {name: theirs.rate for name, theirs in found.items() if theirs.nodes}
        report |= {"peers": rates, "ratios": {name: ours.rate / rate for name, rate in rates.items()}}
        lines += [
            f"{name}: {rate:,} a second; ours is {ours.rate / rate:.2f} times that" for name, rate in rates.items()
        ]
    totals = {"nodes": speed.nodes, "seconds": speed.seconds, "nps": speed.rate}
    print_result(totals | report, *lines, f"{speed.nodes} nodes {speed.rate} nps")
