"""Print `engine.wdl.FITTED` for the games in a match's journal: python scripts/fit_wdl.py games.pgn.journal"""

import sys
from pathlib import Path

from precedent.engine.wdl import fit_wdl, material_left
from precedent.tools.matches.journal import read_game

DECIDED = 600  # centipawns

rows = []
for game in map(read_game, Path(sys.argv[1]).read_bytes().splitlines()[1:]):
    board = game.opening.board()
    for move, score in zip(game.moves, game.scores, strict=True):
        if score is not None and abs(score) < DECIDED:
            rows.append((score, material_left(board), game.points if board.turn else 1 - game.points))
        board.push_uci(move)
print(len(rows), "positions:", tuple(round(value, 1) for value in fit_wdl(*zip(*rows, strict=True))))
