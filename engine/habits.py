"""What people play without calculating: the openings of the archive, and the moves that look natural.

`scripts/learn_habits.py` makes both of the files that are read here.
"""

import functools
import random
import tomllib
from pathlib import Path

import chess
import chess.polyglot

from .glance import Glance
from .traits import Scene

FORMAT = 1
WEIGHTS_FILE, BOOK_FILE = Path(__file__).with_name("habits.toml"), Path(__file__).with_name("openings.bin")


@functools.cache
def _weights() -> dict[str, float]:
    stored = tomllib.loads(WEIGHTS_FILE.read_text("utf-8"))
    if stored["format"] != FORMAT:
        raise ValueError(f"{WEIGHTS_FILE} has format {stored['format']}, and this version reads format {FORMAT}")
    return stored["traits"]


def _points(traits: list[str]) -> float:
    weights = _weights()
    return sum(weights.get(trait, 0.0) for trait in traits)


def naturalness(board: chess.Board, glance: Glance, sight: float = 1.0) -> dict[chess.Move, float]:
    """Points for what each move does on the board, and for how good it looks. A move with one point more than another
    is played e times as often. `sight` scales how much the looks count, and 1 is their weight with most people."""
    scene = Scene(board)
    return {move: _points(scene.traits(move)) + sight * _points(glance.traits(move)) for move in glance.moves}


@functools.cache
def archive_book() -> chess.polyglot.MemoryMappedReader:
    """Each move's weight is the number of games in which it was played."""
    return chess.polyglot.open_reader(BOOK_FILE)


def _repeats(board: chess.Board, move: chess.Move) -> bool:
    """Whether the move makes a threefold repetition, or lets the opponent make one."""
    after = board.copy(stack=100)
    after.push(move)
    return after.can_claim_threefold_repetition()


def book_move(
    book: chess.polyglot.MemoryMappedReader, board: chess.Board, chance: random.Random, power: float = 1.0
) -> chess.Move | None:
    """A move drawn by its weight. A `power` below 1 gives the less usual moves a better chance."""
    entries = [entry for entry in book.find_all(board) if not _repeats(board, entry.move)]
    return chance.choices(entries, [entry.weight**power for entry in entries])[0].move if entries else None
