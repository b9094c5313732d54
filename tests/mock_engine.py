"""A UCI engine that plays its first legal move, and misbehaves on request from the tenth ply."""

import os
import sys
import time
from pathlib import Path

import chess

behaviour, board = sys.argv[1], chess.Board()
if sys.argv[2:]:
    (Path(sys.argv[2]) / str(os.getpid())).touch()
for line in sys.stdin:
    words = line.split()
    if behaviour == "mute":
        break
    if words == ["uci"]:
        print("id name Mock\nuciok")
    elif words == ["isready"]:
        print("readyok")
    elif words[0] == "position":
        split = words.index("moves") if "moves" in words else len(words)
        board = chess.Board(" ".join(words[2:split]) or chess.STARTING_FEN)
        for move in words[split + 1 :]:
            board.push_uci(move)
    elif words[0] == "go":
        trouble = behaviour if board.ply() >= 10 else "none"
        if trouble == "crash":
            sys.exit(3)
        time.sleep({"hang": 600, "slow": 0.4}.get(trouble, 0))
        print("bestmove", {"illegal": "e4e8", "pass": "0000"}.get(trouble, next(iter(board.legal_moves))))
    sys.stdout.flush()
