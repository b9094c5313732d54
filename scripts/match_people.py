"""Count how often a UCI engine at a level plays the move that a person of that rating played:

python scripts/match_people.py LICHESS_PGN ENGINE

A person counts within 200 points of the level. As in the Maia paper, bullet games are left out, and so are the first
ten plies and every move made with under 30 seconds left. An engine with no such level plays at its nearest.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.engine
import chess.pgn

LEVELS, WITHIN = (1200, 1600, 2000), 200
FIRST_PLY, LEAST_CLOCK, LEAST_SECONDS = 10, 30, 180
DEPTH = 8  # Stockfish has chosen its move by then at these levels, so the result does not depend on the machine


def peoples_moves(path: Path, elo: int) -> Iterator[tuple[str, chess.Board, chess.Move]]:
    """Each move with its game's address and the position before it."""
    with path.open(encoding="utf-8") as file:
        while game := chess.pgn.read_game(file):
            tags, board = game.headers, game.board()
            seconds = tags["TimeControl"].partition("+")[0]
            if not seconds.isdigit() or int(seconds) < LEAST_SECONDS or "BOT" in tags.values():
                continue
            for node in game.mainline():
                rating = int(tags["WhiteElo" if board.turn else "BlackElo"])
                if abs(rating - elo) <= WITHIN and board.ply() >= FIRST_PLY and (node.clock() or 0) >= LEAST_CLOCK:
                    yield tags["Site"], board.copy(), node.move
                board.push(node.move)


if __name__ == "__main__":
    games, limit = Path(sys.argv[1]), chess.engine.Limit(depth=DEPTH)
    with chess.engine.SimpleEngine.popen_uci(sys.argv[2], timeout=120) as engine:
        for elo in LEVELS:
            engine.configure({"UCI_LimitStrength": True, "UCI_Elo": max(elo, engine.options["UCI_Elo"].min or 0)})
            hits = [
                engine.play(board, limit, game=game).move == move for game, board, move in peoples_moves(games, elo)
            ]
            share = sum(hits) / max(len(hits), 1)
            margin = 1.96 * math.sqrt(share * (1 - share) / max(len(hits), 1))
            print(f"{elo}: {100 * share:.1f}% +/- {100 * margin:.1f} of {len(hits)} moves", flush=True)
