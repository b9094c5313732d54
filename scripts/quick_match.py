"""Games between two bases in one process, by `match`'s own game loop but without UCI, so several times as quick:

python scripts/quick_match.py BASE[,nearest] OPPONENT GAMES NODES OPENINGS

A side resigns at 400 centipawns, and a game that stays within 15 is drawn.
"""

import sys
from pathlib import Path

import chess
import chess.engine
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.clock import Limits
from precedent.engine.searcher import Searcher
from precedent.tools.matches.events import Event
from precedent.tools.matches.games import Rules, play_game
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.players import Allowance, Player, named_apart
from precedent.tools.matches.tally import Tally
from precedent.tools.reports.matches import verdict


class InProcess:
    def __init__(self, text: str) -> None:
        name, _, nearest = text.partition(",")
        self.searcher = Searcher(Evaluator(load_base(name), "nearest" if nearest else "tree"), 1)

    def new_game(self) -> "InProcess":
        self.searcher.new_game()
        return self

    def play(self, board: chess.Board, limit: chess.engine.Limit, patience: float) -> chess.engine.PlayResult:
        result = self.searcher.search(board, Limits(nodes=limit.nodes))
        score = chess.engine.PovScore(chess.engine.Cp(result.best.score), board.turn)
        return chess.engine.PlayResult(result.move, None, {"score": score})


*texts, games, nodes, book = sys.argv[1:]
players = named_apart([Player(text, (text,), Allowance(nodes=int(nodes))) for text in texts])
engines = {player: InProcess(text) for player, text in zip(players, texts, strict=True)}
event = Event(players, [(0, 1)], int(games) // 2, Rules(resign_score=400, draw_score=15), book)
tally = Tally(*(player.name for player in players))
for fixture in event.fixtures(from_file(Path(book), event.pairs, 1)[0]):
    tally.add(play_game(fixture, lambda player: engines[player].new_game()))
print(verdict(tally), tally.pentanomial)
