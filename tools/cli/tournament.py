"""`tournament`."""

from itertools import combinations

import click

from ...cbr.errors import InputError, unknown
from ...engine.clock import Limits
from ..matches.players import Player
from ..reports.matches import tournament_report
from .common import limit_options, publish
from .game_options import GameOptions, game_options


def _parse_anchor(text: str, players: list[Player]) -> tuple[int, float]:
    name, _, rating = text.rpartition("=")
    names = [player.name for player in players]
    if not rating.isascii() or not rating.removeprefix("-").replace(".", "", 1).isdigit() or len(rating) > 9:
        raise InputError(f"--anchor takes NAME=RATING, not {text!r}")
    if name not in names:
        raise InputError(f"--anchor: {unknown('player', name, names)}")
    return names.index(name), float(rating)


def _parse_anchors(texts: tuple[str, ...], players: list[Player]) -> dict[int, float]:
    anchors: dict[int, float] = {}
    for number, rating in (_parse_anchor(text, players) for text in texts):
        if anchors.setdefault(number, rating) != rating:
            raise InputError(f"--anchor gives {players[number].name} two ratings")
    return anchors


@click.command()
@click.argument("entrants", metavar="A B C...", nargs=-1, required=True)
@limit_options(Limits())
@click.option("--gauntlet", is_flag=True, help="The first player meets each of the others, who do not meet.")
@click.option("--anchor", "anchors", multiple=True, metavar="NAME=RATING", help="Fix a player's rating; repeatable.")
@game_options
def tournament(
    entrants: tuple[str, ...], limits: Limits, gauntlet: bool, anchors: tuple[str, ...], options: GameOptions
) -> None:
    """Play a round robin or a gauntlet, and rate the players. They are written as for `match`."""
    if len(entrants) < 2:
        raise click.UsageError("a tournament needs at least two players")
    players = options.players(entrants, limits)
    fixed = _parse_anchors(anchors, players)
    event = options.event(
        players, [pair for pair in combinations(range(len(players)), 2) if not (gauntlet and pair[0])]
    )
    publish(tournament_report(event, options.play(event), fixed))
