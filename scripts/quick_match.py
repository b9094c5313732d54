"""Games between two players in one process, by `match`'s own game loop but without UCI, so several times as quick:

python scripts/quick_match.py PLAYER OPPONENT GAMES NODES OPENINGS [ELO0 ELO1]

A player is a base, and then any of `,nearest` and `,MARGIN=VALUE` for the margins in `engine/margins.toml`.
A side resigns at 400 centipawns, and a game that stays within 15 is drawn. Given two Elo figures, an SPRT ends it.
"""

import sys
from pathlib import Path

from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.tools.matches.events import Event
from precedent.tools.matches.games import play_game
from precedent.tools.matches.in_process import QUICK_RULES, InProcess
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.players import Allowance, Player, named_apart, parse_setting
from precedent.tools.matches.statistics import Sprt
from precedent.tools.matches.tally import Tally
from precedent.tools.reports.matches import match_report


def engine_for(text: str) -> InProcess:
    base, *settings = text.split(",")
    margins = {name: int(value) for name, value in (parse_setting(each) for each in settings if each != "nearest")}
    return InProcess(Evaluator(load_base(base), "nearest" if "nearest" in settings else "tree"), margins)


texts, (games, nodes, book, *bounds) = sys.argv[1:3], sys.argv[3:]
players = named_apart([Player(text[:40], (text,), Allowance(nodes=int(nodes))) for text in texts])
engines = {player: engine_for(text) for player, text in zip(players, texts, strict=True)}
event = Event(players, [(0, 1)], int(games) // 2, QUICK_RULES, book, Sprt(*map(float, bounds)) if bounds else None)
tally = Tally(*(player.name for player in players))
for fixture in event.fixtures(from_file(Path(book), event.pairs, 1)[0]):
    tally.add(play_game(fixture, lambda player: engines[player].new_game()))
    if event.sprt and tally.games and event.sprt.verdict(tally.pentanomial):
        break
print(*match_report(event, tally).summary, sep="\n")
