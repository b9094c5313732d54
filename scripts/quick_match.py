"""Fixed-node games between two bases in one process, several times as quick as `precedent match`:

python scripts/quick_match.py BASE[,nearest] OPPONENT GAMES NODES OPENINGS

A side resigns at 400 centipawns, and a game that stays level or goes thirty moves without progress is drawn.
"""

import sys
from pathlib import Path

import chess
from precedent.casebase.loading import load_base
from precedent.cbr.board.convert import legal_moves, to_position
from precedent.cbr.board.moves import make_move
from precedent.cbr.board.position import Position
from precedent.cbr.evaluator import Evaluator
from precedent.engine.clock import Signal
from precedent.engine.deepening import Deepener
from precedent.engine.hashtable import new_table, wipe
from precedent.engine.scores import MAX_DEPTH
from precedent.tools.formats.positions import read_openings
from precedent.tools.matches.statistics import estimate

DECIDED, DECIDED_FOR = 400, 4  # centipawns, plies
LEVEL, LEVEL_FOR, LEVEL_FROM = 15, 10, 50
STALE, LONGEST = 60, 260


class Player:
    def __init__(self, text: str, nodes: int) -> None:
        name, _, nearest = text.partition(",")
        self.thread = Deepener(Evaluator(load_base(name), "nearest" if nearest else "tree"))
        self.table, self.signal, self.nodes = new_table(1), Signal(), nodes

    def choose(self, position: Position, keys: list[int], moves: list[int]) -> tuple[int, int]:
        """A move, and White's score."""
        self.table.age += 1
        self.thread.begin(position, keys, False, self.table, self.signal)
        worker, lines = self.thread.worker, []
        for depth in range(1, MAX_DEPTH):
            lines = self.thread.iterate(depth, moves, 1, lines) or lines
            worker.node_limit = self.nodes
            if worker.nodes > 0.6 * self.nodes:  # another iteration would seldom finish
                break
        return lines[0][0], lines[0][1].score * (-1 if position.side else 1)


def play(players: tuple[Player, Player], start: chess.Board) -> int:
    """White's half-points."""
    position, lead, calm = to_position(start), 0, 0
    keys = [position.key]
    for player in players:
        wipe(player.table)
        player.thread.forget()
    for ply in range(LONGEST):
        if not (moves := legal_moves(position)):
            return 2 * position.side if position.checkers else 1
        if position.fifty >= STALE or keys.count(position.key) > 2 or (calm >= LEVEL_FOR and ply > LEVEL_FROM):
            break
        move, score = players[position.side].choose(position, keys, moves)
        lead = lead + (1 if score > 0 else -1) if abs(score) > DECIDED else 0
        calm = calm + 1 if abs(score) < LEVEL else 0
        if abs(lead) >= DECIDED_FOR:
            return 2 * (lead > 0)
        former, position = position, Position()
        make_move(former, move, position)
        keys = [*keys, position.key] if position.fifty else [position.key]
    return 1


one, other = (Player(text, int(sys.argv[4])) for text in sys.argv[1:3])
pairs = [0] * 5
for board in read_openings(Path(sys.argv[5]), int(sys.argv[3]) // 2, 1):
    pairs[play((one, other), board) + 2 - play((other, one), board)] += 1
print(*sys.argv[1:5], pairs, estimate(pairs))
