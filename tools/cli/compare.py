"""`compare`."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from itertools import tee
from pathlib import Path

import click

from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import HANDCRAFTED, find_base
from ...casebase.games.positions import is_finished
from ...casebase.ordinary import ORDINARY
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.clock import Limits
from ..authoring.improving.setup import Setup
from ..authoring.improving.trials import GAMES, try_case
from ..matches.agreement import agreement, read_labels
from ..matches.benchmark import side_by_side
from ..matches.events import Event, open_journal, play_event
from ..matches.openings import near_cases
from ..matches.style import cases_in_force, style_of
from ..reports.comparisons import Comparison, comparison_report
from .common import COUNT, PATH, publish, ready_base, ready_layer
from .game_options import GameOptions, game_options
from .judge_options import metered, teacher_option

_SPEED_NODES = 20_000
_MOST_JUDGED = 50  # cases
_QUICK_GAMES = 30  # by which each case is judged, for every game of a match


def _pgn_for(pgn: Path | None, key: str) -> Path | None:
    return pgn if pgn is None or key == "equal_time" else pgn.with_stem(f"{pgn.stem}-{key.removeprefix('equal_')}")


@click.command()
@click.argument("base")
@click.option("--nodes", type=COUNT, default=10_000, help="Positions a move in the games at equal nodes.")
@click.option("--from-cases", is_flag=True, help="Start the games where the base's own cases apply.")
@click.option("--reference", type=PATH, help="Labelled data, or EPD with `ce`. Without it, a shipped sample.")
@teacher_option
@game_options
def compare(
    base: str, nodes: int, from_cases: bool, reference: Path | None, teacher: str | None, options: GameOptions
) -> None:
    """Is BASE better than handcrafted? Plays it, and the base that BASE extends, at equal time and equal nodes."""
    layer = read_layer(find_base(base))
    own_names = {case.name for case in layer.cases if any(not is_finished(board) for board in case.positions)}
    if from_cases and (options.openings or options.opening_plies):
        raise click.UsageError("--from-cases chooses the openings, so it takes no --openings or --opening-plies")
    if from_cases and not own_names:
        raise InputError(f"--from-cases: {layer.name} has no cases of its own to start a game from")
    labels, bases = read_labels(reference or ORDINARY), [ready_layer(layer), ready_base(HANDCRAFTED)]
    setup = Setup.of(teacher, options.syzygy, None, abs(options.seed))

    timed = options.players((base, HANDCRAFTED), Limits())
    untimed = replace(options, tc=None, ponder=False)
    names = [player.name for player in timed]
    lineups = {"equal_time": timed, "equal_nodes": untimed.players((base, HANDCRAFTED), Limits(nodes=nodes))}
    if layer.parent:
        parent = layer.parent.name if layer.parent.is_shipped else str(layer.parent.folder.resolve())
        if layer.parent.folder != find_base(HANDCRAFTED):
            lineups["parent"] = options.players((base, parent), Limits())
            lineups["parent_nodes"] = untimed.players((base, parent), Limits(nodes=nodes))
            names.append(lineups["parent"][1].name)
            bases.append(ready_base(parent))
        if own_names and not from_cases:
            lineups["scopes"] = untimed.players((base, parent), Limits(nodes=nodes))
    events: dict[str, Event] = {key: options.event(players, [(0, 1)]) for key, players in lineups.items()}
    in_scopes = [key for key in events if from_cases or key == "scopes"]
    events |= {key: replace(events[key], openings_name=("cases", options.seed)) for key in in_scopes}
    own = [case for case in bases[0].cases if case.name in own_names]
    near = near_cases(bases[0], own, options.seed)
    openings = near if from_cases else options.opening_stream(events["equal_time"].pairs)[0]
    streams = dict(zip(events, tee(openings, len(events)), strict=True)) | ({"scopes": near} if not from_cases else {})

    with ExitStack() as stack:
        journals = {key: open_journal(event, _pgn_for(options.pgn, key), stack) for key, event in events.items()}
        print("Measuring speed", file=sys.stderr)
        speeds = side_by_side(bases, "tree", Limits(nodes=_SPEED_NODES), repeats=1)
        tallies = {
            key: play_event(event, streams[key], options.pool, journals[key], key.replace("_", " ").capitalize())[0]
            for key, event in events.items()
        }
    limits = {key: str(players[0].allowance) for key, players in lineups.items()}
    games = tallies["equal_time"].games + tallies["equal_nodes"].games
    with metered(setup) as setup:
        most = min(_QUICK_GAMES * events["equal_time"].game_count, GAMES)
        trials = {case.name: try_case(bases[0], case, setup, most) for case in own[:_MOST_JUDGED]}
    if layer.parent and "parent" not in tallies:
        for key, same in (("parent", "equal_time"), ("parent_nodes", "equal_nodes")):
            tallies[key], limits[key] = tallies[same], limits[same]
    edited = tallies.get("scopes") or tallies.get("parent_nodes")
    comparison = Comparison(
        tallies,
        limits,
        {name: speed.rate for name, speed in zip(names, speeds, strict=True)},
        {name: agreement(Evaluator(each), labels) for name, each in zip(names, bases, strict=True)},
        {name: style_of(name, games) for name in names[:2]},
        {name: style_of(name, edited.games) for name in (edited.first, edited.second)} if edited else {},
        cases_in_force(names[0], Evaluator(bases[0]), games),
        trials,
        len(own) - len(trials),
    )
    publish(comparison_report(comparison, suggest_cases=bool(own_names) and not from_cases))
