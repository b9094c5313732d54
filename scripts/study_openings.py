"""Have each level play itself for 20 moves, and count how varied and how ordinary its games are:

python scripts/study_openings.py GAMES ELO...
"""

import sys
from collections import Counter

import chess
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.clock import Limits
from precedent.engine.levels import reply
from precedent.engine.searcher import Searcher

games, searcher = int(sys.argv[1]), Searcher(Evaluator(load_base("standard")), 1)
for elo in map(int, sys.argv[2:]):
    first_moves, at_move_ten, castled = Counter[str](), set[str](), 0
    for _ in range(games):
        board = chess.Board()
        searcher.new_game()
        while board.ply() < 40 and not board.is_game_over():
            move = reply(board, searcher, Limits(), elo)
            castled += board.is_castling(move)
            board.push(move)
        first_moves[board.root().san(board.move_stack[0])] += 1
        at_move_ten.add(board.root().variation_san(board.move_stack[:20]))
    print(f"{elo}: {len(at_move_ten)} different at move 10, {castled} of {2 * games} sides castled,", dict(first_moves))
