"""`match`."""

import itertools
import re

import click

from ...cbr.errors import InputError
from ...engine.clock import Limits
from ..matches.statistics import Sprt
from ..reports.matches import match_report
from .common import limit_options, publish
from .game_options import GameOptions, game_options

_RISK = click.FloatRange(1e-6, 0.49)
_USUAL_BOUNDS = "0,10"
_WIDEST = {"logistic": 1000, "normalised": 100}


class _Match(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Where click lets a value be left out, it takes one that starts with a minus for the next option."""
        words = [
            f"--sprt={_USUAL_BOUNDS}" if word == "--sprt" and re.match(r"-(?![0-9.])", following) else word
            for word, following in itertools.pairwise([*args, "--"])
        ]
        return super().parse_args(ctx, words)


def _parse_sprt(text: str, model: str, alpha: float, beta: float) -> Sprt:
    try:
        elo0, elo1 = map(float, text.replace(",", " ").split())
    except ValueError:
        elo0 = elo1 = 0
    if not -_WIDEST[model] <= elo0 < elo1 <= _WIDEST[model]:
        raise InputError(
            f"--sprt takes two {model} Elo differences of at most {_WIDEST[model]}, the smaller first, as in 0,10; "
            f"not {text!r}"
        )
    return Sprt(elo0, elo1, alpha, beta, model == "normalised")


@click.command(cls=_Match)
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@limit_options(Limits())
@click.option(
    "--sprt",
    metavar="[ELO0,ELO1]",
    help=f"Stop once one of the two is clear. They are logistic Elo, and {_USUAL_BOUNDS} if left out.",
)
@click.option("--normalised", is_flag=True, help="The bounds of --sprt are normalised Elo, as on fishtest.")
@click.option("--alpha", type=_RISK, default=0.05, help="The SPRT's risk of wrongly accepting ELO1.")
@click.option("--beta", type=_RISK, default=0.05, help="The SPRT's risk of wrongly accepting ELO0.")
@game_options
def match(
    first: str,
    second: str,
    limits: Limits,
    sprt: str | None,
    normalised: bool,
    alpha: float,
    beta: float,
    options: GameOptions,
) -> None:
    """Play A against B, each opening with both colours.

    A player is a base or a UCI program. Its own limits and UCI options follow commas, as in
    `starter,tc=100+1` or `stockfish,nodes=500,Hash=32,name=Weak`.
    """
    if normalised and not sprt:
        raise click.UsageError("--normalised needs --sprt")
    test = _parse_sprt(sprt, "normalised" if normalised else "logistic", alpha, beta) if sprt else None
    event = options.event(options.players((first, second), limits), [(0, 1)], test)
    publish(match_report(event, options.play(event)[0]))
