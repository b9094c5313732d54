"""Starting positions from a file of any kind: PGN, EPD or Polyglot."""

import heapq
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

import chess
import chess.polyglot

from ...cbr.errors import NOTICES, InputError
from . import epd, pgn
from .skips import Skips
from .streams import inner_suffix, mapped, read_lines

T = TypeVar("T")

_BOOK_PLIES = 16
_LONGEST_OPENING = 40  # plies; a longer line is a whole game, even if it has no result
_BOOK_WALKS_PER_LINE = 20


def is_pgn(path: Path) -> bool:
    """Judge by the file's name if that says, or else by whether a tag or a first move comes before any position."""
    suffix = inner_suffix(path)
    if suffix in pgn.SUFFIXES + epd.SUFFIXES:
        return suffix in pgn.SUFFIXES
    for line in islice(read_lines(path, pgn.SUFFIXES + epd.SUFFIXES), 100):
        if pgn.opens_game(line):
            return True
        if line.count("/") >= 7:
            break
    return False


class _Book(chess.polyglot.MemoryMappedReader):
    def __init__(self, path: Path) -> None:
        self.mmap = mapped(path)


def open_book(path: Path) -> chess.polyglot.MemoryMappedReader:
    book = _Book(path)
    if book.mmap.size() % chess.polyglot.ENTRY_STRUCT.size:
        raise InputError(f"{path}: not a Polyglot book, or a truncated one")
    keys = [entry.key for entry in islice(book, 1000)]
    if not keys or keys != sorted(keys):
        raise InputError(f"{path}: not a Polyglot book")
    return book


def _book_lines(path: Path, count: int, plies: int, chance: random.Random) -> Iterator[chess.Board]:
    with open_book(path) as book:
        for _ in range(count * _BOOK_WALKS_PER_LINE):
            board = chess.Board()
            while len(board.move_stack) < plies and (entries := list(book.find_all(board))):
                board.push(chance.choices(entries, [entry.weight for entry in entries])[0].move)
            if not board.move_stack:
                raise InputError(f"{path}: the book has no move for the starting position")
            yield board


def _sample(items: Iterable[T], size: int, chance: random.Random) -> list[T]:
    """A fair sample in random order, holding no more than `size` items at a time."""
    return [item for _, _, item in heapq.nsmallest(size, ((chance.random(), n, item) for n, item in enumerate(items)))]


def is_finished(board: chess.Board) -> bool:
    """Whether a game from here would be over before a move, counting the draws that a player could claim."""
    return board.is_game_over() or board.is_fifty_moves() or board.is_repetition(3)


def _parsed(items: Iterable[tuple[str, T]], parse: Callable[[T], chess.Board], skips: Skips) -> Iterator[chess.Board]:
    for place, item in items:
        with skips.item(place):
            if is_finished(board := parse(item)):
                raise InputError("the game is already over")
            yield board


def _opening_of(path: Path, text: pgn.GameText, plies: int | None) -> chess.Board:
    game = pgn.parse_game(text)
    board = game.board
    if plies is None and len(board.move_stack) > (_LONGEST_OPENING if game.result is None else _BOOK_PLIES):
        NOTICES.warning(
            f"{path}: holds whole games, so each is cut to its first {_BOOK_PLIES} plies; "
            "--opening-plies chooses another depth"
        )
        plies = _BOOK_PLIES
    while plies and len(board.move_stack) > plies:
        board.pop()
    return board


def read_openings(path: Path, count: int, seed: int | None, plies: int | None = None) -> list[chess.Board]:
    """Up to `count` different positions, each at most `plies` into its line. Asking for more adds to the same list.

    They are drawn at random or, with no seed, come in the file's order.
    """
    chance, skips = random.Random(seed), Skips(path, "openings")

    def ordered(read: Callable[[Path], Iterator[T]]) -> Iterator[T]:
        """Lines that are cut short may be much alike, so a sample that runs out is drawn again, larger."""
        if seed is None:
            yield from read(path)
            return
        used, size = 0, 2 * count + 1000
        while True:
            sample = _sample(read(path), size, random.Random(seed))
            yield from sample[used:]
            if len(sample) < size:
                return
            used, size = size, 4 * size

    if inner_suffix(path) == ".bin":
        if seed is None:
            raise InputError(f"{path}: a Polyglot book has no order, so its openings can only be drawn at random")
        walks = _book_lines(path, count, plies or _BOOK_PLIES, chance)
        boards = _parsed((("a line", board) for board in walks), lambda board: board, skips)
    elif is_pgn(path):
        games = ((text.place, text) for text in ordered(pgn.split_games))
        boards = _parsed(games, lambda text: _opening_of(path, text, plies), skips)
    else:
        lines = ((f"line {number}", line) for number, line in ordered(epd.record_lines))
        boards = _parsed(lines, lambda line: epd.parse_record(line, 0).board, skips)
    different: dict[str, chess.Board] = {}
    for board in boards:
        different.setdefault(board.epd(), board)
        if len(different) == count:
            break
    skips.finish()
    return list(different.values())


def read_sample(path: Path, count: int) -> list[chess.Board]:
    """The first `count` positions of PGN or EPD."""
    if is_pgn(path):
        return list(islice((board for game in pgn.read_games(path) for board in pgn.positions_of(game)), count))
    return [record.board for record in islice(epd.read_records(path), count)]
