"""`match`."""

from typing import Any

import click

from ...cbr.errors import InputError
from ..matches.statistics import Sprt
from ..reports.matches import match_report
from .common import limit_options, publish
from .game_options import GameOptions, game_options

_RISK = click.FloatRange(1e-6, 0.49)


def _parse_sprt(text: str, alpha: float, beta: float) -> Sprt:
    try:
        elo0, elo1 = map(float, text.replace(",", " ").split())
    except ValueError:
        elo0 = elo1 = 0
    if not -1000 <= elo0 < elo1 <= 1000:
        raise InputError(f"--sprt takes two Elo differences, the smaller first, as in 0,10; not {text!r}")
    return Sprt(elo0, elo1, alpha, beta)


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@limit_options
@click.option(
    "--sprt", is_flag=False, flag_value="0,10", metavar="[ELO0,ELO1]", help="Stop once one of the two is clear."
)
@click.option("--alpha", type=_RISK, default=0.05, help="The SPRT's risk of wrongly accepting ELO1.")
@click.option("--beta", type=_RISK, default=0.05, help="The SPRT's risk of wrongly accepting ELO0.")
@game_options
def match(
    first: str,
    second: str,
    depth: int | None,
    nodes: int | None,
    seconds: float | None,
    sprt: str | None,
    alpha: float,
    beta: float,
    **given: Any,
) -> None:
    """Play A against B, each opening with both colours.

    A player is a base or a UCI program. Its own limits and UCI options follow commas, as in
    `starter,tc=100+1` or `stockfish,nodes=500,Hash=32,name=Weak`.
    """
    options, test = GameOptions(**given), _parse_sprt(sprt, alpha, beta) if sprt else None
    event = options.event(options.players((first, second), depth, nodes, seconds), [(0, 1)], test)
    publish(match_report(event, options.play(event)[0]), options.html, options.as_json)
