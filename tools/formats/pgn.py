"""PGN games: the main line as moves, and all that is written between them as text.

python-chess's reader passes over whatever it does not know, so that `Sf3` becomes the pawn move `f3`. Here every
word of the move text must be accounted for; python-chess still reads each move.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import cast

import chess

from ...cbr.board.legality import read_fen, read_move
from ...cbr.errors import InputError
from .epd import white_points
from .skips import Skips
from .streams import read_lines

MAX_WORDS = 20_000
_LONGEST_WORD = 100
MAX_NOTES = 2_000_000  # characters of comments and variations in one game
_TAG = re.compile(r'\s*\[\s*(\w+)\s+"(.*?)"\s*\](?=\s*(?:\[\s*\w+\s+"|[\d;{]|$))')
_WORD = re.compile(r"\s*(\{[^}]*\}?|;.*|[()}]|(?:[^\s{}();]|(?<=[18])\([QRBN]\))+)")
_GAME_START = re.compile(r"\s*([{;]|\d+\s*\.\s*\S|[a-hN]\w?\d\b)")
# A word's move number, its move, and the glyphs after that. An evaluation such as `+-` is a word of its own.
_PARTS = re.compile(r"(\d*[.\u2026]+|\d+$)?(.*?)((?:[!?]++[+#]?|\$\d+)*)")
_GLYPHS = {
    **{"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6, "=": 10, "~": 13, "\u221e": 13, "N": 146},
    **{"+=": 14, "+/=": 14, "\u2a72": 14, "=+": 15, "=/+": 15, "\u2a71": 15, "+/-": 16, "\u00b1": 16},
    **{"-/+": 17, "\u2213": 17, "+-": 18, "-+": 19},
}
_OTHER_SYMBOL = re.compile(r"(?!--$)[-+=/~!?\u00b1\u2213\u2a71\u2a72\u221e]+")
_ENDINGS = {"1-0": "1-0", "0-1": "0-1", "1/2-1/2": "1/2-1/2", "\u00bd-\u00bd": "1/2-1/2", "*": "*"}
_ENDINGS |= {text.replace("-", "\u2013"): result for text, result in _ENDINGS.items()}
_PLAIN_VARIANTS = ("", "standard", "chess", "normal", "classical", "fromposition")
_RANDOM_VARIANTS = ("chess960", "fischerandom", "fischerrandom")


Notes = dict[int, list[str]]
"""By the plies of the main line played before them: comments in braces, glyphs such as `$1`, and the words and
brackets of variations, in their order."""


@dataclass
class GameText:
    """A game cut from its file, with the moves not yet read."""

    number: int
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=dict)
    note_size: int = 0
    ending: str = ""
    fault: str = ""

    @property
    def place(self) -> str:
        return f"game {self.number} (line {self.line})"

    def note(self, token: str) -> None:
        self.note_size += len(token) + 1
        if self.note_size > MAX_NOTES:
            self.fault = f"its comments and variations are longer than the limit of {MAX_NOTES:,} characters"
        else:
            self.notes.setdefault(len(self.words), []).append(token)


@dataclass(frozen=True)
class Game:
    board: chess.Board  # the final position, with every move on its stack
    tags: dict[str, str]
    result: float | None  # White's points
    notes: Notes
    ending: str  # as the move text gave it, if it did

    def comment(self, ply: int) -> str:
        """What the main line's comments say there."""
        return " ".join(token[1:-1] for token in split_notes(self.notes.get(ply, []))[0] if token[0] == "{")


def split_notes(tokens: list[str]) -> tuple[list[str], list[list[str]]]:
    """A move's own comments and glyphs, and the tokens inside each variation."""
    own, variations, depth = [], [], 0
    for token in tokens:
        depth -= token == ")"
        if depth:
            variations[-1].append(token)
        elif token == "(":
            variations.append([])
        elif token != ")":
            own.append(token)
        depth += token == "("
    return own, variations


def _glyph_tokens(glyphs: str) -> Iterator[str]:
    for glyph in re.findall(r"[!?]+|\$\d+", glyphs):
        yield glyph if glyph[0] == "$" else f"${_GLYPHS[glyph]}" if glyph in _GLYPHS else f"{{{glyph}}}"


def _parts(word: str) -> tuple[str, list[str]]:
    _, move, glyphs = cast(re.Match[str], _PARTS.fullmatch(word[:_LONGEST_WORD])).groups()
    return move, list(_glyph_tokens(glyphs))


def first_move(variation: list[str]) -> tuple[str, list[str]]:
    """As it is written, with its glyphs."""
    first, marks = "", []
    for move, glyphs in (_parts(token) for token in split_notes(variation)[0] if token[0] != "{"):
        if first and move:
            break
        first, marks = first or move, marks + glyphs
    return first, marks


def moves_in(variation: list[str]) -> list[tuple[str, list[list[str]]]]:
    """Each move as it is written, with the side lines that stand in its place."""
    moves, depth = list[tuple[str, list[str]]](), 0
    for token in variation:
        depth += (token == "(") - (token == ")")
        if not depth and token[0] not in "{)" and (move := _parts(token)[0]):
            moves.append((move, []))
        elif moves:
            moves[-1][1].append(token)
    return [(move, split_notes(tokens)[1]) for move, tokens in moves]


class _Splitter:
    def __init__(self) -> None:
        self.game: GameText | None = None
        self.count = self.variations = 0
        self.comment: list[str] | None = None  # the lines so far of one that is still open
        self.comment_size = 0
        # Comments between games. They go to the game that follows, or failing one to the game before.
        self.loose = GameText(0, 0)
        self.after_blank = True

    def close(self) -> Iterator[GameText]:
        if self.game:
            if self.comment is not None or self.variations:
                self.game.fault = f"a {'variation' if self.comment is None else 'comment'} is never closed"
            yield self.game
        self.game, self.comment, self.variations = None, None, 0

    def current(self, line: int) -> Iterator[GameText]:
        """Make sure that a game is open, giving up any that has ended."""
        if self.game and self.game.ending:
            yield from self.close()
        if self.game is None:
            self.count += 1
            self.game, self.loose = replace(self.loose, number=self.count, line=line), GameText(0, 0)

    def finish(self) -> Iterator[GameText]:
        if self.game:
            for token in self.loose.notes.get(0, []):
                self.game.note(token)
        yield from self.close()

    def keep_comment(self, text: str) -> None:
        between_games = self.game is None or (self.game.ending and self.after_blank)
        if words := text.split():
            (self.loose if between_games or not self.game else self.game).note(f"{{{' '.join(words)}}}")

    def read_line(self, text: str, line: int) -> Iterator[GameText]:
        while (tag := _TAG.match(text)) and (self.comment is None or tag[1] == "Event"):
            if self.game and (self.game.words or self.comment is not None or tag[1] in self.game.tags):
                yield from self.close()
            self.comment = None
            yield from self.current(line)
            assert self.game
            if len(self.game.tags) < MAX_WORDS:
                self.game.tags[tag[1]] = re.sub(r'\\(["\\])', r"\1", tag[2])
            else:
                self.game.fault = f"it has more than the limit of {MAX_WORDS:,} tags"
            text = text[tag.end() :]
        if self.comment is not None:
            inside, closed, text = text.partition("}")
            self.comment += [inside] if self.comment_size <= MAX_NOTES else []
            self.comment_size += len(inside)
            if closed:
                self.keep_comment(" ".join(self.comment))
                self.comment = None
        elif text.isspace():
            self.after_blank = True
        elif text.startswith("%") or ((self.game is None or self.game.ending) and not _GAME_START.match(text)):
            return  # an escaped line, or a title between games
        for word in _WORD.findall(text):
            if word[0] == "{" and word[-1] != "}":
                self.comment, self.comment_size = [word[1:]], 0
            elif word[0] in "{;":
                self.keep_comment(word[1:-1] if word[0] == "{" else word[1:])
            else:
                yield from self.current(line)
                self.read_word(word, line)

    def read_word(self, word: str, line: int) -> None:
        game, self.after_blank = self.game, False
        assert game
        if word == "}" or (word == ")" and not self.variations):
            game.fault = f"a `{word}` on line {line} closes nothing" + "; comments cannot be nested" * (word == "}")
        elif word in "()":
            self.variations += 1 if word == "(" else -1
            game.note(word)
        elif word in _GLYPHS:
            game.note(f"${_GLYPHS[word]}")
        elif _OTHER_SYMBOL.fullmatch(word):
            game.note(f"{{{word}}}")
        elif self.variations:
            game.note(word)
        elif word in _ENDINGS:
            game.ending = _ENDINGS[word]
        elif len(game.words) >= MAX_WORDS:
            game.fault = f"it is longer than the limit of {MAX_WORDS:,} plies"
        elif word not in ("e.p.", "ep"):
            move, glyphs = _parts(word)
            game.words += filter(None, [move])
            for glyph in glyphs:
                game.note(glyph)


def split_games(path: Path) -> Iterator[GameText]:
    splitter = _Splitter()
    for number, line in enumerate(read_lines(path), 1):
        yield from splitter.read_line(line, number)
    yield from splitter.finish()


def parse_game(text: GameText) -> Game:
    if text.fault:
        raise InputError(text.fault)
    tags = {name.lower(): value for name, value in text.tags.items()}
    variant = re.sub(r"\W", "", tags.get("variant", "").lower())
    if variant not in _PLAIN_VARIANTS + _RANDOM_VARIANTS:
        raise InputError(f"the variant {tags['variant'][:30]!r} is not supported")
    board = read_fen(tags.get("fen") or chess.STARTING_FEN, variant in _RANDOM_VARIANTS or None)
    for word in text.words:
        board.push(read_move(board, word))
    results = {white_points(result) for result in (tags.get("result", ""), text.ending)} - {None}
    return Game(board, text.tags, results.pop() if len(results) == 1 else None, text.notes, text.ending)


def read_games(path: Path) -> Iterator[Game]:
    skips = Skips(path, "games")
    for text in split_games(path):
        game = None
        with skips.item(text.place):
            game = parse_game(text)
        if game:
            yield game
    skips.finish()


def count_games(path: Path, most: int) -> int:
    return sum(1 for _ in islice(split_games(path), most))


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
