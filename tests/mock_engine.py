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
        print("id name", os.environ.get("MOCK_NAME", "Mock"))
        print("option name Net type string default <empty>\noption name Log File type string default <empty>\nuciok")
    elif words[:3] == ["setoption", "name", "Net"] and not Path(words[-1]).exists():
        print(f"info string could not open {words[-1]}")
    elif words == ["isready"]:
        print("readyok")
    elif words[0] == "position":
        split = words.index("moves") if "moves" in words else len(words)
        board = chess.Board(" ".join(words[2:split]) or chess.STARTING_FEN)
        for move in words[split + 1 :]:
            board.push_uci(move)
    elif words[0] == "go":
        if behaviour == "ponderous":
            for _ in range(13):
                time.sleep(0.1)
                print("info nodes 1", flush=True)
        if behaviour in ("pawns", "partial"):
            # Its pawn is worth 50. When partial, it gives White's score whoever is to move.
            values = zip(chess.PIECE_TYPES, (50, 150, 150, 250, 450, 0), strict=True)
            lead = sum(n * (len(board.pieces(kind, True)) - len(board.pieces(kind, False))) for kind, n in values)
            print("info depth 1 score cp", lead if board.turn or behaviour == "partial" else -lead)
        if behaviour == "three-lines":
            print("info depth 2 multipv 1 score cp 900\ninfo depth 2 multipv 2 score mate 1\ninfo string score cp 7")
            print("info depth 1 multipv 3 score cp -20\ninfo depth 3 currmove a2a3")
        trouble = behaviour if board.ply() >= 10 else "none"
        if trouble == "crash" or behaviour == "doomed":
            print("out of ideas in", "/far" * 30, file=sys.stderr)
            sys.exit(3)
        time.sleep({"hang": 600, "slow": 0.4}.get(trouble, 0))
        print("bestmove", {"illegal": "e4e8", "pass": "0000"}.get(trouble, next(iter(board.legal_moves))))
    sys.stdout.flush()
