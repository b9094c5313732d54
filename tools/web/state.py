"""What a tab is looking at. The browser keeps it and sends it with each request, so tabs share nothing but the base."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import chess

from ...casebase.editing.drafting import position_text
from ...casebase.formats.text import encode
from ...cbr.board.legality import read_fen, read_move, read_position
from ...cbr.errors import InputError
from ..formats import pgn

MOST_PLIES = 5000  # in all the lines together


@dataclass
class State:
    fen: str = chess.STARTING_FEN
    lines: list[list[str]] = field(default_factory=list)  # each from the start to a leaf; the main line is first
    path: list[str] = field(default_factory=list)  # to the position shown
    flipped: bool = False
    setup: bool = False  # men are being placed, so the position may be impossible
    opponent: str = ""  # the base being played, if there is a game
    elo: int = 0
    person: bool = chess.WHITE
    answer: str = ""  # the move that solves the puzzle shown

    @classmethod
    def of(cls, given: Any) -> "State":
        usual = vars(cls())
        if not isinstance(given, dict) or any(type(value) is not type(usual.get(key)) for key, value in given.items()):
            raise InputError("the page's state is damaged; start a new board")
        return cls(**given)

    @property
    def board(self) -> chess.Board:
        """Always a legal position, since the kernel trusts what it is given."""
        if self.setup:
            raise InputError("finish setting up first")
        board = read_fen(self.fen)
        for move in self.path:
            board.push(read_move(board, move))
        return board

    @property
    def drawn(self) -> chess.Board:
        return chess.Board(self.fen) if self.setup else self.board

    @property
    def engine_to_move(self) -> bool:
        board = self.drawn
        return (
            bool(self.opponent)
            and self.lines[:1] in ([], [self.path])
            and board.turn != self.person
            and not is_over(board)
        )

    def push(self, move: chess.Move) -> None:
        self.path = [*self.path, move.uci()]
        self.add_line(self.path)

    def add_line(self, moves: list[str]) -> None:
        if not any(line[: len(moves)] == moves for line in self.lines):
            shorter = next((n for n, line in enumerate(self.lines) if line == moves[: len(line)]), len(self.lines))
            self.lines[shorter : shorter + 1] = [moves]

    def step(self, where: str) -> None:
        line = next((line for line in self.lines if line[: len(self.path)] == self.path), self.path)
        plies = {"start": 0, "back": max(len(self.path) - 1, 0), "forward": len(self.path) + 1, "end": len(line)}
        self.path = line[: plies[where]]


def is_over(board: chess.Board) -> bool:
    return board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()


def state_of(board: chess.Board, plies: int | None = None) -> State:
    moves = [move.uci() for move in board.move_stack]
    if len(moves) > MOST_PLIES:
        raise InputError(f"the game is longer than the limit of {MOST_PLIES:,} plies")
    return State(position_text(board.root()), [moves] if moves else [], moves[:plies])


@contextlib.contextmanager
def as_file(text: str) -> Iterator[Path]:
    """For the commands' readers, whose errors then speak of the text and not of a temporary file."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "pasted.pgn").write_bytes(encode(text))
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the PGN")) from None


def _add_variations(state: State, start: chess.Board, tokens: list[str]) -> None:
    """`tokens` are one side line from `start`, with any side lines inside it."""
    waiting, plies = [(start.copy(), tokens)], 0
    while waiting:
        board, tokens = waiting.pop()
        for word, variations in pgn.moves_in(tokens):
            waiting += [(board.copy(), inner) for inner in variations]
            board.push(read_move(board, word))
        state.add_line([move.uci() for move in board.move_stack])
        if (plies := plies + len(board.move_stack)) > MOST_PLIES:
            raise InputError(f"its side lines are longer than the limit of {MOST_PLIES:,} plies")


def pasted(text: str) -> State:
    """A FEN, some moves, or the first game of some PGN."""
    if not any(mark in text for mark in "[{("):
        with contextlib.suppress(InputError):
            return state_of(read_position(text))
        if text.count("/") >= 7:
            read_position(text)
    with as_file(text) as path:
        game = pgn.read_game(path, 1)
    state, board = state_of(game.board), game.board.root()
    for ply, move in enumerate(game.board.move_stack, 1):
        for tokens in pgn.split_notes(game.notes.get(ply, []))[1]:
            _add_variations(state, board, tokens)
        board.push(move)
    return state
