"""The main lines of PGN games.

python-chess's reader passes over whatever it does not know, so that `Sf3` becomes the pawn move `f3`. Here every
word of the move text must be accounted for; python-chess still reads each move.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import chess

from ...cbr.board.legality import read_fen, read_move
from ...cbr.errors import InputError
from .epd import white_points
from .skips import Skips
from .streams import read_lines

MAX_WORDS = 20_000
MAX_COMMENTS = 500_000  # characters kept for one game
_TAG = re.compile(r'\s*\[\s*(\w+)\s+"(.*?)"\s*\](?=\s*(?:\[\s*\w+\s+"|\d|$))')
_WORD = re.compile(r"(\s?)([{}();]|[^\s{}();]+)")
_MOVE_NUMBER = re.compile(r"\d*[.\u2026]+|\d+$")
_ANNOTATION = re.compile(r"\$\d+|[!?]+|[-+=/~\u00b1\u2213\u2a71\u2a72\u221e]{1,3}|N|e\.p\.")
_ENDINGS = ("1-0", "0-1", "1/2-1/2", "\u00bd-\u00bd", "*")
_PLAIN_VARIANTS = ("", "standard", "chess", "normal", "classical", "fromposition")
_RANDOM_VARIANTS = ("chess960", "fischerandom", "fischerrandom")


@dataclass
class GameText:
    """A game cut from its file, with the moves not yet read."""

    number: int
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)
    comments: dict[int, list[str]] = field(default_factory=dict)  # their words, by the plies played before them
    comment_size: int = 0
    ending: str = ""
    fault: str = ""

    @property
    def place(self) -> str:
        return f"game {self.number} (line {self.line})"


@dataclass(frozen=True)
class Game:
    board: chess.Board  # the final position, with every move on its stack
    tags: dict[str, str]
    result: float | None  # White's points
    comments: dict[int, str]  # on the main line, by the plies played before them


class _Splitter:
    def __init__(self) -> None:
        self.game: GameText | None = None
        self.count = self.variations = 0
        self.in_comment = False

    def close(self) -> Iterator[GameText]:
        if self.game:
            if self.in_comment or self.variations:
                self.game.fault = f"a {'comment' if self.in_comment else 'variation'} is never closed"
            yield self.game
        self.game, self.in_comment, self.variations = None, False, 0

    def current(self, line: int) -> GameText:
        if self.game is None:
            self.count += 1
            self.game = GameText(self.count, line)
        return self.game

    def read_line(self, text: str, line: int) -> Iterator[GameText]:
        while (tag := _TAG.match(text)) and (not self.in_comment or tag[1] == "Event"):
            if self.game and (self.game.words or self.in_comment or tag[1] in self.game.tags):
                yield from self.close()
            tags = self.current(line).tags
            if len(tags) < MAX_WORDS:
                tags[tag[1]] = re.sub(r'\\(["\\])', r"\1", tag[2])
            text = text[tag.end() :]
        is_title = (
            self.game is None and not self.in_comment and not re.match(r"\s*(\{|\d+\s*\.\s*\S|[a-hN]\w?\d\b)", text)
        )
        if text.startswith("%") or is_title:
            return
        for space, word in _WORD.findall(f" {text}"):
            if self.in_comment or word == "{":
                self.in_comment = word != "}"
                self.keep_comment(word if word in "{}" else f"{space and ' '}{word}")
            elif word == "}":
                self.current(line).fault = f"a `}}` on line {line} closes nothing; comments cannot be nested"
            elif word == ";":
                break
            elif word in "()":
                self.variations = max(self.variations + (1 if word == "(" else -1), 0)
            elif not self.variations:
                yield from self.read_word(word, line)

    def keep_comment(self, piece: str) -> None:
        game = self.game
        if game and not self.variations and game.comment_size < MAX_COMMENTS:
            game.comments.setdefault(len(game.words), []).append(" " if piece in "{}" else piece)
            game.comment_size += len(piece)

    def read_word(self, word: str, line: int) -> Iterator[GameText]:
        game = self.current(line)
        if word in _ENDINGS:
            game.ending = word
            yield from self.close()
        elif len(game.words) >= MAX_WORDS:
            game.fault = f"it is longer than the limit of {MAX_WORDS:,} plies"
        elif word == "--" or not _ANNOTATION.fullmatch(word):
            number = _MOVE_NUMBER.match(word)
            if move := word[number.end() :] if number else word:
                game.words.append(re.sub(r"\$\d+", "", move))


def split_games(path: Path) -> Iterator[GameText]:
    splitter = _Splitter()
    for number, line in enumerate(read_lines(path), 1):
        yield from splitter.read_line(line, number)
    yield from splitter.close()


def parse_game(text: GameText) -> Game:
    if text.fault:
        raise InputError(text.fault)
    tags = {name.lower(): value for name, value in text.tags.items()}
    variant = re.sub(r"\W", "", tags.get("variant", "").lower())
    if variant not in _PLAIN_VARIANTS + _RANDOM_VARIANTS:
        raise InputError(f"the variant {tags['variant'][:30]!r} is not supported")
    board = read_fen(tags.get("fen") or chess.STARTING_FEN, variant in _RANDOM_VARIANTS)
    for word in text.words:
        board.push(read_move(board, word))
    results = {white_points(result) for result in (tags.get("result", ""), text.ending)} - {None}
    comments = {ply: " ".join("".join(pieces).split()) for ply, pieces in text.comments.items()}
    return Game(board, text.tags, results.pop() if len(results) == 1 else None, comments)


def read_games(path: Path) -> Iterator[Game]:
    skips = Skips(path, "games")
    for text in split_games(path):
        game = None
        with skips.item(text.place):
            game = parse_game(text)
        if game:
            yield game
    skips.finish()


def read_game(path: Path, number: int) -> Game:
    """Counting from one."""
    text = next(islice(split_games(path), number - 1, None), None)
    if text is None:
        raise InputError(f"{path}: holds no game {number}")
    try:
        return parse_game(text)
    except InputError as error:
        raise InputError(f"{path}, {text.place}: {error}") from None


def positions_of(game: Game) -> Iterator[chess.Board]:
    """Before the first move, and after each."""
    board = game.board.root()
    yield board.copy()
    for move in game.board.move_stack:
        board.push(move)
        yield board.copy(stack=1)
