"""Games between two bases in one process, by `match`'s own game loop but without UCI, so several times as quick:

python scripts/quick_match.py BASE[,nearest] OPPONENT GAMES NODES OPENINGS

A side resigns at 400 centipawns, and a game that stays within 15 is drawn.
"""

import sys
from pathlib import Path

from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.tools.matches.events import Event
from precedent.tools.matches.games import Rules, play_game
from precedent.tools.matches.in_process import InProcess
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.players import Allowance, Player, named_apart
from precedent.tools.matches.tally import Tally
from precedent.tools.reports.matches import verdict


def engine_for(text: str) -> InProcess:
    name, _, nearest = text.partition(",")
    return InProcess(Evaluator(load_base(name), "nearest" if nearest else "tree"))


*texts, games, nodes, book = sys.argv[1:]
players = named_apart([Player(text, (text,), Allowance(nodes=int(nodes))) for text in texts])
engines = {player: engine_for(text) for player, text in zip(players, texts, strict=True)}
event = Event(players, [(0, 1)], int(games) // 2, Rules(resign_score=400, draw_score=15), book)
tally = Tally(*(player.name for player in players))
for fixture in event.fixtures(from_file(Path(book), event.pairs, 1)[0]):
    tally.add(play_game(fixture, lambda player: engines[player].new_game()))
print(verdict(tally), tally.pentanomial)
