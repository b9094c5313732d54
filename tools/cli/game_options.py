"""The options that `match`, `tournament` and `compare` share."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import click

from ...cbr.errors import InputError
from ...engine.clock import Limits
from ...engine.tablebases import open_tablebases
from ..matches import openings as opening_sources
from ..matches.events import Event, open_journal, play_event
from ..matches.games import Opening, Rules
from ..matches.players import Allowance, Player, named_apart, parse_player, parse_time_control
from ..matches.statistics import Sprt
from ..matches.tally import Tally
from ..system.identity import file_digest
from ..system.outputs import require_writable
from ..system.parallel import Pool
from .common import PATH, SECONDS, Amount, gathered, ready_base, ready_kernel, report_options

DEFAULT_CLOCK = "2+0.02"
_SPRT_GAMES = 40_000
_GAMES = Amount("count", click.IntRange(1, 10**7))

opening_plies_option = click.option(
    "--opening-plies",
    type=Amount("count", click.IntRange(1, 1000)),
    help="Use only this many plies of each opening.  [default: a whole line, or 16 of a whole game]",
)
pool_options = gathered(
    "pool",
    Pool,
    click.option("--jobs", type=click.IntRange(1, 1024), default=1, help="How many to run at once."),
    click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."),
)


def _pondering(player: Player) -> Player:
    """A player's own `Ponder` setting stands."""
    settled = not player.allowance.clock or any(name.lower() == "ponder" for name, _ in player.options)
    return player if settled else replace(player, options=(*player.options, ("Ponder", "true")))


@dataclass(frozen=True)
class GameOptions:
    games: int | None
    tc: str | None
    ponder: bool
    openings: Path | None
    opening_plies: int | None
    opening_order: str
    seed: int
    pgn: Path | None
    resign_score: int | None
    draw_score: int | None
    syzygy: str | None
    time_margin: float
    patience: float
    pool: Pool

    def __post_init__(self) -> None:
        if self.opening_order == "sequential" and not self.openings:
            raise click.UsageError("--opening-order sequential needs --openings")
        require_writable(self.pgn)
        if self.syzygy:
            open_tablebases(self.syzygy)

    def players(self, texts: tuple[str, ...], limits: Limits) -> list[Player]:
        clock = self.tc or (DEFAULT_CLOCK if limits == Limits() else None)
        common = Allowance(parse_time_control(clock) if clock else None, limits.move_time, limits.nodes, limits.depth)
        players = named_apart([parse_player(text, common, ready_base) for text in texts])
        if self.ponder and not any(player.allowance.clock for player in players):
            raise InputError("--ponder needs a clock; give --tc")
        if idle := [player.name for player in players if player.ponders and not player.allowance.clock]:
            raise InputError(f"{idle[0]} can ponder only on a clock; give it a tc")
        return list(map(_pondering, players)) if self.ponder else players

    @property
    def _seed(self) -> int | None:
        return None if self.opening_order == "sequential" else self.seed

    def event(self, players: list[Player], pairings: list[tuple[int, int]], sprt: Sprt | None = None) -> Event:
        rules = Rules(self.resign_score, self.draw_score, self.syzygy, self.time_margin, self.patience)
        pairs = math.ceil((self.games or (_SPRT_GAMES if sprt else 100)) / 2)
        source = file_digest(self.openings) if self.openings else None
        name = (source, self._seed, self.opening_plies) if self.opening_plies else (source, self._seed)
        return Event(players, pairings, pairs, rules, name, sprt)

    def opening_stream(self, pairs: int) -> tuple[Iterator[Opening], bool]:
        """Return the openings, and whether any is Chess960."""
        if self.openings:
            return opening_sources.from_file(self.openings, pairs, self._seed, self.opening_plies)
        ready_kernel()
        return opening_sources.generated(self.seed, self.opening_plies), False

    def play(self, event: Event) -> list[Tally]:
        openings, chess960 = self.opening_stream(event.pairs)
        with ExitStack() as stack:
            return play_event(event, openings, self.pool, open_journal(event, self.pgn, stack, chess960))


game_options = gathered(
    "options",
    GameOptions,
    click.option("--games", type=_GAMES, help="Games for each pairing, rounded up to pairs.  [default: 100]"),
    click.option(
        "--tc", metavar="CLOCK", help=f"Seconds and increment, as 10+0.1, 40/60 or 0+0.05.  [default: {DEFAULT_CLOCK}]"
    ),
    click.option("--ponder", is_flag=True, help="Players on a clock also think in the opponent's time."),
    click.option("--openings", type=PATH, help="PGN, EPD or Polyglot. Without it, level openings are generated."),
    opening_plies_option,
    click.option(
        "--opening-order",
        type=click.Choice(("random", "sequential")),
        default="random",
        help="Draw the openings by --seed, or take them in the file's order.",
    ),
    click.option("--seed", type=int, default=1, help="Chooses the openings."),
    click.option("--pgn", type=PATH, help="Save the games here. The same command resumes; nothing is overwritten."),
    click.option(
        "--resign-score", type=click.IntRange(1), help="End a game once both agree on this lead, in centipawns."
    ),
    click.option("--draw-score", type=click.IntRange(0), help="Draw after move 35 once both stay this close to zero."),
    click.option("--syzygy", metavar="FOLDER", help="End a game once it is in these tables."),
    click.option(
        "--time-margin", type=click.FloatRange(0, 3600), default=0.0, help="Seconds that a clock may overrun."
    ),
    click.option("--patience", type=SECONDS, default=60.0, help="Seconds before an engine with no clock has hung."),
    pool_options,
    report_options,
)
