"""`compare`."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import Any

import click

from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import HANDCRAFTED, find_base
from ...casebase.ordinary import ORDINARY
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.clock import Limits
from ..benchmark import side_by_side
from ..matches.agreement import agreement, read_labels
from ..matches.events import Event, open_journal, play_event
from ..matches.openings import near_cases
from ..matches.style import cases_in_force, style_of
from ..reports.comparisons import Comparison, comparison_report
from .common import COUNT, PATH, publish, ready_base
from .game_options import GameOptions, game_options

_SPEED_NODES = 20_000


def _pgn_for(pgn: Path | None, key: str) -> Path | None:
    return pgn if pgn is None or key == "equal_time" else pgn.with_stem(f"{pgn.stem}-{key.removeprefix('equal_')}")


@click.command()
@click.argument("base")
@click.option("--nodes", type=COUNT, default=10_000, help="Positions a move in the games at equal nodes.")
@click.option("--from-cases", is_flag=True, help="Start the games where the base's own cases apply.")
@click.option("--reference", type=PATH, help="Labelled data, or EPD with `ce`. Without it, a shipped sample.")
@game_options
def compare(base: str, nodes: int, from_cases: bool, reference: Path | None, **given: Any) -> None:
    """Is BASE better than handcrafted? Plays it at equal time and at equal nodes, and plays the base it extends."""
    options, layer = GameOptions(**given), read_layer(find_base(base))
    own_names = {case.name for case in layer.cases if any(not board.is_game_over() for board in case.positions)}
    if from_cases and options.openings:
        raise click.UsageError("--from-cases and --openings both choose the openings; give one")
    if from_cases and not own_names:
        raise InputError(f"--from-cases: {layer.name} has no cases of its own to start a game from")
    labels, bases = read_labels(reference or ORDINARY), [ready_base(base), ready_base(HANDCRAFTED)]

    timed = options.players((base, HANDCRAFTED), None, None, None)
    lineups = {
        "equal_time": timed,
        "equal_nodes": replace(options, tc=None).players((base, HANDCRAFTED), None, nodes, None),
    }
    if layer.parent and layer.parent.folder != find_base(HANDCRAFTED):
        parent = layer.parent.name if layer.parent.is_shipped else str(layer.parent.folder.resolve())
        lineups["parent"] = options.players((base, parent), None, None, None)
    events: dict[str, Event] = {key: options.event(players, [(0, 1)]) for key, players in lineups.items()}
    if from_cases:
        events = {key: replace(event, openings_name=("cases", options.seed)) for key, event in events.items()}
        openings = near_cases(bases[0], [case for case in bases[0].cases if case.name in own_names], options.seed)
    else:
        openings = options.opening_stream(events["equal_time"].pairs)[0]

    with ExitStack() as stack:
        journals = {key: open_journal(event, _pgn_for(options.pgn, key), stack) for key, event in events.items()}
        print("Measuring speed", file=sys.stderr)
        speeds = side_by_side(bases, "tree", Limits(nodes=_SPEED_NODES), repeats=1)
        tallies = {
            key: play_event(event, stream, options.pool, journals[key], key.replace("_", " ").capitalize())[0]
            for (key, event), stream in zip(events.items(), tee(openings, len(events)), strict=True)
        }
    limits = {key: str(players[0].allowance) for key, players in lineups.items()}
    games, names = tallies["equal_time"].games + tallies["equal_nodes"].games, [player.name for player in timed]
    if layer.parent and "parent" not in tallies:
        tallies["parent"], limits["parent"] = tallies["equal_time"], limits["equal_time"]
    comparison = Comparison(
        tallies,
        limits,
        {name: speed.rate for name, speed in zip(names, speeds, strict=True)},
        {name: agreement(Evaluator(each), labels) for name, each in zip(names, bases, strict=True)},
        {name: style_of(name, games) for name in names},
        cases_in_force(names[0], Evaluator(bases[0]), games),
    )
    publish(
        comparison_report(comparison, suggest_cases=bool(own_names) and not from_cases), options.html, options.as_json
    )
