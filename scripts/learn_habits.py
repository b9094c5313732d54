"""Make the two files that `engine/habits.py` reads:

python scripts/learn_habits.py AMATEURS_PGN

The book counts how often each move was played in the shipped archive. The weights of the traits are those that make
people's moves most likely, if each move's chance is in proportion to e to the sum of its traits. They are fitted to
every position of the amateurs' games. docs/uci.md says which games those were.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import chess
import chess.polyglot
import numpy as np
import tomlkit
from precedent.casebase.formats.archives import ArchivedGame, read_archive
from precedent.casebase.games.archive.records import board_of
from precedent.casebase.games.pgn import read_games
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.glance import Glance
from precedent.engine.habits import BOOK_FILE, FORMAT, WEIGHTS_FILE
from precedent.engine.searcher import Searcher
from precedent.engine.traits import Scene
from scipy.optimize import minimize
from scipy.sparse import csr_array

BOOK_PLIES = 16
LEAST_GAMES = 5  # in which a move was played, for it to be in the book
LEAST_SEEN = 30  # legal moves that had a trait, for it to get a weight
SHRINKING = 3.0  # the penalty on a squared weight

Example = tuple[list[list[str]], int]
"""The traits of every legal move, and which move was played."""


def book_bytes(games: list[ArchivedGame]) -> bytes:
    lines = Counter(game.moves[: 2 * plies] for game in games for plies in range(1, BOOK_PLIES + 1) if not game.fen)
    counts: Counter[tuple[int, int]] = Counter()
    for line, count in lines.items():
        if count > 1:  # a line that was played once adds little, even by transposition
            board = board_of(ArchivedGame("", "", "", "", "", "", line))
            move, code = board.pop(), int.from_bytes(line[-2:], "little")
            # Polyglot, like the archive, writes castling as the king taking its rook.
            code = (code >> 6 & 63) | move.from_square << 6 | ((move.promotion or 1) - 1) << 12
            counts[chess.polyglot.zobrist_hash(board), code] += count
    common = sorted((key, code, min(count, 65535)) for (key, code), count in counts.items() if count >= LEAST_GAMES)
    return b"".join(chess.polyglot.ENTRY_STRUCT.pack(*entry, 0) for entry in common)


def examples(games: Iterable[chess.Board]) -> Iterator[Example]:
    searcher = Searcher(Evaluator(load_base("standard")), 1)
    for game in games:
        board = game.root()
        searcher.new_game()
        for played in game.move_stack:
            moves = list(board.legal_moves)
            scene, glance = Scene(board), Glance(board, moves, searcher)
            yield [scene.traits(move) + glance.traits(move) for move in moves], moves.index(played)
            board.push(played)


def fit(found: Iterable[Example]) -> dict[str, float]:
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    columns, row_ends, starts, played = [], [0], [], []
    for moves, choice in found:
        starts.append(len(row_ends) - 1)
        played.append(starts[-1] + choice)
        for traits in moves:
            columns += [numbers[trait] for trait in traits]
            row_ends.append(len(columns))
    table = csr_array((np.ones(len(columns)), columns, row_ends))
    widths = np.diff([*starts, len(row_ends) - 1])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = np.exp(table @ weights)
        chances /= np.repeat(np.add.reduceat(chances, starts), widths)
        surprise = -np.log(chances[played]).sum()
        chances[played] -= 1
        return surprise + SHRINKING * weights @ weights, chances @ table + 2 * SHRINKING * weights

    weights = minimize(loss, np.zeros(len(numbers)), jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    seen = table.sum(axis=0)
    return {trait: round(float(weights[n]), 2) for trait, n in sorted(numbers.items()) if seen[n] >= LEAST_SEEN}


def write_weights(weights: dict[str, float]) -> None:
    heading = "# How natural each trait makes a move look. scripts/learn_habits.py learned these from games.\n"
    WEIGHTS_FILE.write_text(heading + tomlkit.dumps({"format": FORMAT, "traits": weights}), "utf-8")


if __name__ == "__main__":
    BOOK_FILE.write_bytes(book_bytes(read_archive()))
    write_weights(fit(examples(game.board for game in read_games(Path(sys.argv[1])))))
