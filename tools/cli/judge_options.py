"""The options that `diagnose`, `case fit`, `impact` and `compare` share."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import click

from ..authoring.improving.setup import Setup
from ..authoring.improving.trials import GAMES
from ..system.progress import Meter
from .common import Amount, Decorator, gathered

teacher_option = click.option("--teacher", metavar="PROGRAM", help="A UCI engine to judge by, such as stockfish.")
judge_options = gathered(
    "setup",
    Setup.of,
    teacher_option,
    click.option("--syzygy", metavar="FOLDER", help="Judge by these tables, where they reach."),
    click.option("--jobs", type=click.IntRange(1, 64), help="How many cores to use.  [default: all]"),
    click.option("--seed", type=click.IntRange(0), default=1, help="Chooses the positions."),
)
games_option = click.option(
    "--games",
    type=Amount("count", click.IntRange(2, 10**7)),
    default=GAMES,
    help="Stop judging a case after about this many quick games.",
)


def positions_option(default: int) -> Decorator:
    return click.option(
        "--positions",
        type=click.IntRange(100, 200_000),
        default=default,
        help="How many to take from games. A slow judge gets a quarter as many.",
    )


@contextlib.contextmanager
def metered(setup: Setup) -> Iterator[Setup]:
    """The same setup, with its progress shown."""
    with Meter() as meter:
        yield replace(setup, stage=meter.stage)
