"""Rate the rungs of `LADDER` in `engine/levels.py`, and count how often the weak ones beat a bare king:

python scripts/rate_levels.py STOCKFISH_11 GAMES OPENINGS

Each rung plays the next. Stockfish 11, at two settings of `UCI_Elo` that its authors rated on the CCRL scale, plays the
rungs on either side of each setting. It has chosen its move by depth 6 there, so the machine makes no difference.
"""

import random
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import chess
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.levels import LADDER
from precedent.tools.matches.engines import close_engines, engine_for
from precedent.tools.matches.events import Event
from precedent.tools.matches.games import Fixture, Mover, Opening, Rules, play_game
from precedent.tools.matches.in_process import InProcess
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.players import Allowance, Player, parse_player
from precedent.tools.matches.statistics import ratings
from precedent.tools.matches.tally import Tally

ANCHORS = (1350, 1800)

program, games, book = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
trials = games // 4  # of each ending
random.seed(1)
evaluator = Evaluator(load_base("standard"))
engines = {Player(str(elo), (), Allowance()): InProcess(evaluator, elo=elo) for elo in LADDER}
players, pairings, anchors = [*engines], [*pairwise(range(len(engines)))], {}
for rating in ANCHORS:
    above = next(number for number, elo in enumerate(LADDER) if elo > rating)
    pairings += [(above - 1, len(players)), (above, len(players))]
    anchors[len(players)] = rating
    stockfish = f"{program},name=Stockfish{rating},UCI_LimitStrength=true,UCI_Elo={rating}"
    players.append(parse_player(stockfish, Allowance(depth=6), load_base))
results = {}


def mover_for(player: Player) -> Mover:
    return engines[player].new_game() if player in engines else engine_for(player)


def endings(army: str) -> Iterator[Opening]:
    men = [chess.Piece.from_symbol(letter) for letter in f"{army}k"]
    while True:
        board = chess.Board(None)
        board.set_piece_map(dict(zip(random.sample(chess.SQUARES, len(men)), men, strict=True)))
        if board.is_valid():
            yield Opening.of(board)


for pairing in pairings:
    event, tally = Event(players, [pairing], games // 2, Rules(), book), Tally(*(players[n].name for n in pairing))
    for fixture in event.fixtures(from_file(book, event.pairs, 1)[0]):
        tally.add(play_game(fixture, mover_for))
    results[pairing], found = tally.pentanomial, tally.estimate
    print(*(players[n].name for n in pairing), f"{found.elo:+.0f} ({found.low:+.0f} to {found.high:+.0f})", flush=True)
close_engines()
for level, (elo, margin) in zip(LADDER.values(), ratings(len(players), results, anchors), strict=False):
    print(f"{level}: {elo:.0f} +/- {margin:.0f}")

for army, elo in (("KQ", 800), ("KR", 1200), ("KPP", 1200)):
    weak, defender = Player("weak", (), Allowance()), Player("defender", (), Allowance(nodes=5000))
    engines |= {weak: InProcess(evaluator, elo=elo), defender: InProcess(evaluator)}
    fixtures = (Fixture(0, weak, defender, start, Rules()) for start in islice(endings(army), trials))
    mated = sum(play_game(fixture, mover_for).points == 1 for fixture in fixtures)
    print(f"At {elo}, {army} mates a bare king in {mated} of {trials} games.")
