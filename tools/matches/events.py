"""Playing many games: a match is an event with one pairing, and a tournament one with several."""

import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ..system.identity import tables_digest
from ..system.parallel import Pool
from ..system.progress import Meter
from .engines import close_engines, require_working
from .games import Fixture, MatchGame, Opening, Rules, play_game
from .journal import Journal
from .players import Player
from .statistics import Sprt
from .tally import Tally


@dataclass(frozen=True)
class Event:
    players: list[Player]
    pairings: list[tuple[int, int]]
    pairs: int  # of games, for each pairing
    rules: Rules
    openings_name: object  # says which openings, so that a resumed event is the same event
    sprt: Sprt | None = None

    def fixtures(self, openings: Iterator[Opening]) -> Iterator[Fixture]:
        number = 0
        for opening in islice(openings, self.pairs):
            for first, second in self.pairings:
                for white, black in ((first, second), (second, first)):
                    yield Fixture(number, self.players[white], self.players[black], opening, self.rules)
                    number += 1

    @property
    def game_count(self) -> int:
        return 2 * self.pairs * len(self.pairings)


def _running_note(tally: Tally, sprt: Sprt | None) -> str:
    if not tally.games:
        return ""
    ratio = f", LLR {sprt.ratio(tally.pentanomial):+.2f}" if sprt else ""
    found = tally.estimate
    elo = f", Elo {found.elo:+.0f} +/- {found.margin:.0f}" if math.isfinite(found.margin) else ""
    return f"{found.score:.1%}{elo}{ratio}"


def play_event(
    event: Event, openings: Iterator[Opening], pool: Pool, journal: Journal, title: str = "Games"
) -> list[Tally]:
    """A tally for each pairing. The journal must be open."""
    tallies = [Tally(event.players[first].name, event.players[second].name) for first, second in event.pairings]

    def count(game: MatchGame) -> bool:
        """Whether the test has now been decided."""
        tally = tallies[game.number // 2 % len(tallies)]
        tally.add(game)
        return bool(event.sprt and tally.games and event.sprt.verdict(tally.pentanomial))

    played = [game for game in journal.games if game.number < event.game_count]
    if played:
        print(f"Resuming: {len(played)} of {event.game_count} games are in {journal.path}", file=sys.stderr)
    if any(count(game) for game in played):
        return tallies
    done = {game.number for game in played}
    # A pair that was half played keeps its opening, even if this version would choose another.
    begun = {game.number // 2: game.opening for game in played}
    missing = (fixture for fixture in event.fixtures(openings) if fixture.number not in done)
    fixtures = (replace(each, opening=begun.get(each.number // 2, each.opening)) for each in missing)
    with Meter() as meter, pool.run(play_game, fixtures, close_engines) as games:
        advance = meter.stage(title, event.game_count, len(played))
        for game in games:
            journal.add(game)
            if count(game):
                break
            meter.note = _running_note(tallies[0], event.sprt) if len(tallies) == 1 else ""
            advance(1)
    return tallies


def open_journal(event: Event, pgn: Path | None, stack: ExitStack, chess960: bool = False) -> Journal:
    """Everything that can be refused before the first game is refused here."""
    stack.callback(close_engines)
    programs, inputs = require_working(event.players, chess960)
    inputs |= {"the tables": tables_digest(event.rules.syzygy)} if event.rules.syzygy else {}
    settings = (event.pairings, event.rules, event.openings_name)
    return stack.enter_context(Journal(settings, event.players, programs, pgn, inputs))
