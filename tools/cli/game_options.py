"""The options that `match`, `tournament` and `compare` share."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import click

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
from .common import PATH, SECONDS, Amount, pool_options, ready_base, ready_kernel, report_options, together

DEFAULT_CLOCK = "2+0.02"
_SPRT_GAMES = 40_000
_GAMES = Amount("count", click.IntRange(1, 10**7))

game_options = together(
    click.option("--games", type=_GAMES, help="Games for each pairing, rounded up to pairs.  [default: 100]"),
    click.option(
        "--tc", metavar="CLOCK", help=f"Seconds and increment, as 10+0.1 or 40/60.  [default: {DEFAULT_CLOCK}]"
    ),
    click.option("--openings", type=PATH, help="PGN, EPD or Polyglot. Without it, level openings are generated."),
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


@dataclass(frozen=True)
class GameOptions:
    games: int | None
    tc: str | None
    openings: Path | None
    seed: int
    pgn: Path | None
    resign_score: int | None
    draw_score: int | None
    syzygy: str | None
    time_margin: float
    patience: float
    jobs: int
    cluster: str | None
    html: Path | None
    as_json: bool

    def __post_init__(self) -> None:
        require_writable(self.pgn)
        if self.syzygy:
            open_tablebases(self.syzygy)

    @property
    def pool(self) -> Pool:
        return Pool(self.jobs, self.cluster)

    def players(
        self, texts: tuple[str, ...], depth: int | None, nodes: int | None, seconds: float | None
    ) -> list[Player]:
        clock = self.tc or (None if depth or nodes or seconds else DEFAULT_CLOCK)
        common = Allowance(parse_time_control(clock) if clock else None, seconds, nodes, depth)
        return named_apart([parse_player(text, common, ready_base) for text in texts])

    def event(self, players: list[Player], pairings: list[tuple[int, int]], sprt: Sprt | None = None) -> Event:
        rules = Rules(self.resign_score, self.draw_score, self.syzygy, self.time_margin, self.patience)
        pairs = math.ceil((self.games or (_SPRT_GAMES if sprt else 100)) / 2)
        source = file_digest(self.openings) if self.openings else None
        return Event(players, pairings, pairs, rules, (source, self.seed), sprt)

    def opening_stream(self, pairs: int) -> tuple[Iterator[Opening], bool]:
        """Return the openings, and whether any is Chess960."""
        if self.openings:
            return opening_sources.from_file(self.openings, pairs, self.seed)
        ready_kernel()
        return opening_sources.generated(self.seed), False

    def play(self, event: Event) -> list[Tally]:
        openings, chess960 = self.opening_stream(event.pairs)
        with ExitStack() as stack:
            return play_event(event, openings, self.pool, open_journal(event, self.pgn, stack, chess960))
