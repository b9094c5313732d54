"""PGN games: the main line as moves, and all that is written between them as text.

python-chess's reader passes over whatever it does not know, so that `Sf3` becomes the pawn move `f3`. Here every
word of the move text must be accounted for; python-chess still reads each move.
"""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import cast

import chess

from ...cbr.board.legality import PLAIN_DASHES, read_fen, read_move
from ...cbr.errors import NOTICES, InputError
from ..formats.safe_text import paragraphs
from .epd import white_points
from .skips import Skips
from .streams import encoding_hint, read_lines

SUFFIXES = (".pgn",)
MAX_WORDS = 20_000
_LONGEST_WORD = 100
MAX_NOTES = 2_000_000  # characters of comments and variations in one game
MAX_TAG_BYTES = 100_000  # of all one game's tags
MOST_NESTING = 100  # of side lines inside side lines
RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
NO_MOVES = ("e.p.", "ep", "*", *RESULTS.values())  # words that may stand among the moves of a side line
_NULL_MOVES = ("--", "Z0", "@@@@")
_TOO_MANY_NOTES = f"its comments and variations are longer than the limit of {MAX_NOTES:,} characters"
_ROSTER = ("Event", "Site", "Date", "Round", "White", "Black", "Result")
_KNOWN_TAGS = {name.lower(): name for name in (*_ROSTER, "FEN", "SetUp", "Variant")}
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb'
_ANY_QUOTES = f"{_QUOTES}'\u2018\u2019"
_NAME = r"\w[\w+#=:./-]{0,254}+"
_OPENING = rf"\[\s*+{_NAME}\s++[{_QUOTES}]"
_NEXT_TAG = re.compile(_OPENING)
_TAG_START = re.compile(rf"\s*+(\[)\s*+({_NAME}(?: \w++(?=\s*+[{_QUOTES}]))?)\s*+")
_VALUE = re.compile(rf"[{_QUOTES}](.*?)[{_QUOTES}]\s*+\](?=\s*+(?:[\d;{{*\[]|$))")
_TYPED_VALUE = re.compile(r"([^\]]*+)(\]?)")
_EVENT = re.compile(rf"\[\s*+Event\s++[{_QUOTES}]")
_SPACED_RESULT = r"(?:1/2|[01\u00bd]) [-:\u2013] (?:1/2|[01\u00bd])(?!\S)"
_WORD = re.compile(
    rf"\s*+(\{{[^}}]*\}}?|;.*|[()}}]|{_SPACED_RESULT}|(?:[^\s{{}}();\[]|(?<=[18])\([QRBN]\)|(?!{_OPENING})\[)+)"
)
# A numbered title or a date has no square in it.
_GAME_START = re.compile(r"\s*+([{;]|\d++\s*+[.\u2026](.*?([a-hA-H][1-8]|[O0]-[O0]\b|--|[{;*])|\W*+$)|[a-hN]\w?\d\b)")
_NUMBER = re.compile(r"([0-9]{1,9})\.(?!\s*+[.\u2026]|5-)")  # of a move of White's
_BARE_FEN = re.compile(r"(?<![\w/])(?:\w{1,8}/){7}\w{1,8}\s+[wb]\b[^\"\]]*")
# A word's move number, its move, and the glyphs after that. An evaluation such as `+-` is a word of its own.
_PARTS = re.compile(r"(\d*[.\u2026]+|\d+$)?(.*?)((?:[!?]++[+#]?|\$\d+)*)")
_GLYPHS = {
    **{"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6, "=": 10, "~": 13, "\u221e": 13, "N": 146},
    **{"+=": 14, "+/=": 14, "\u2a72": 14, "=+": 15, "=/+": 15, "\u2a71": 15, "+/-": 16, "\u00b1": 16},
    **{"-/+": 17, "\u2213": 17, "+-": 18, "-+": 19},
}
_OTHER_SYMBOL = re.compile(r"(?!--$)[-+=/~!?\u00b1\u2213\u2a71\u2a72\u221e]+")
_DOUBLE_FORFEIT = "0-0"
_ENDINGS = {"1-0": "1-0", "0-1": "0-1", "1:0": "1-0", "0:1": "0-1", "*": "*"}
_ENDINGS |= dict.fromkeys(("1/2-1/2", "\u00bd-\u00bd", "\u00bd:\u00bd", "0.5-0.5", "1/2", "\u00bd"), "1/2-1/2")
# An arbiter may give less than one point in all, which says nothing of how the game stood.
_ENDINGS |= dict.fromkeys(("0:0", "0-1/2", "1/2-0", "0-\u00bd", "\u00bd-0", "+:-", "-:+", "-:-", "-/-"), "*")
_KING_TO_CENTRE = re.compile(r"[K\u2654\u265a]x?[de][45]\+?")
_PLAIN_VARIANTS = ("", "standard", "chess", "normal", "classical", "fromposition")
_RANDOM_VARIANTS = ("chess960", "fischerandom", "fischerrandom")


Notes = dict[int, list[str]]
"""By the plies of the main line played before them: comments in braces, glyphs such as `$1`, and the words and
brackets of variations, in their order."""


class _Aside(str):
    """A comment made from text outside the game, such as a title. It is written back, but describes no position."""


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
    source: str = ""  # the file, for notices
    tag_size: int = 0
    move_number: tuple[int, int] = (0, 0)  # the last that was written, and the plies before it

    @property
    def place(self) -> str:
        return f"game {self.number} (line {self.line})"

    def tell(self, notice: str) -> None:
        NOTICES.warning(f"{self.source}, {self.place}: {notice}")

    def tag(self, name: str, value: str) -> None:
        self.tag_size += len(f'[{name} "{value}"]'.encode())
        if self.tag_size > MAX_TAG_BYTES:
            self.fault = f"its tags are longer than the limit of {MAX_TAG_BYTES:,} bytes"
        elif (first := self.tags.setdefault(name, value)) != value:
            twice = f"its {name} tag is given twice, as {first[:100]!r} and as {value[:100]!r}"
            if name in ("FEN", "Variant", "White", "Black"):
                self.fault = twice
            else:
                self.tell(f"{twice}; the first is kept")

    def cut(self, plies: int) -> None:
        """What was written after the last words stays, since they have turned out to be no moves."""
        for ply in range(plies + 1, len(self.words) + 1):
            if tokens := self.notes.pop(ply, None):
                self.notes.setdefault(plies, []).extend(tokens)
        del self.words[plies:]

    def note(self, token: str) -> None:
        self.note_size += len(token) + 1
        if self.note_size > MAX_NOTES:
            self.fault = _TOO_MANY_NOTES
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
        own = split_notes(self.notes.get(ply, []))[0]
        return " ".join(token[1:-1] for token in own if token[0] == "{" and not isinstance(token, _Aside))


def grouped_notes(tokens: list[str]) -> list[str | list[str]]:
    """A move's own comments and glyphs, in order, with a list for the tokens inside each variation."""
    groups, inside, depth = list[str | list[str]](), list[str](), 0
    for token in tokens:
        depth -= token == ")"
        if depth:
            inside.append(token)
        elif token == "(":
            groups.append(inside := [])
        elif token != ")":
            groups.append(token)
        depth += token == "("
    return groups


def split_notes(tokens: list[str]) -> tuple[list[str], list[list[str]]]:
    """A move's own comments and glyphs, and the tokens inside each variation."""
    groups = grouped_notes(tokens)
    return [each for each in groups if isinstance(each, str)], [each for each in groups if isinstance(each, list)]


def _glyph_tokens(glyphs: str) -> Iterator[str]:
    for glyph in re.findall(r"[!?]+|\$\d+", glyphs):
        yield glyph if glyph[0] == "$" else f"${_GLYPHS[glyph]}" if glyph in _GLYPHS else f"{{{glyph}}}"


def word_parts(word: str) -> tuple[str, list[str]]:
    """The move, if the word holds one, and its glyphs."""
    _, move, glyphs = cast(re.Match[str], _PARTS.fullmatch(word[:_LONGEST_WORD])).groups()
    return move, list(_glyph_tokens(glyphs))


def read_side_move(board: chess.Board, text: str) -> chess.Move:
    """A side line may pass, to show a threat."""
    return chess.Move.null() if text in _NULL_MOVES and not board.is_check() else read_move(board, text)


def first_move(variation: list[str]) -> tuple[str, list[str]]:
    """Return a variation's first move as it is written, with its glyphs."""
    first, marks = "", []
    for move, glyphs in (word_parts(token) for token in split_notes(variation)[0] if token[0] != "{"):
        if first and move:
            break
        first, marks = first or move, marks + glyphs
    return first, marks


def moves_in(variation: list[str]) -> list[tuple[str, list[list[str]]]]:
    """Each move as it is written, with the side lines that stand in its place."""
    moves, depth = list[tuple[str, list[str]]](), 0
    for token in variation:
        depth += (token == "(") - (token == ")")
        if not depth and token[0] not in "{)" and (move := word_parts(token)[0]):
            moves.append((move, []))
        elif moves:
            moves[-1][1].append(token)
    return [(move, split_notes(tokens)[1]) for move, tokens in moves]


def _tag_at(text: str, place: int, among_tags: bool) -> tuple[str, str | None, int] | None:
    """Return a tag's name, its value unless that is never closed, and its end.

    People type tags with other quotes or none, and forget a quote or the bracket. Without quotes, though, a lone
    `[White to move]` is a title.
    """
    if not (start := _TAG_START.match(text, place)):
        return None
    name, end = _KNOWN_TAGS.get(start[2].lower(), start[2].replace(" ", "")), len(text)
    may_lack_quotes = (among_tags and name[0].isalpha()) or name in ("Event", "FEN")
    if not (may_lack_quotes or text.startswith(tuple(_ANY_QUOTES), start.end())):
        return None
    if _NEXT_TAG.match(text, start.start(1)):
        # No value runs on into another tag, so a line of many broken tags is not searched again for each.
        end = following.start() if (following := _NEXT_TAG.search(text, start.end())) else end
        if value := _VALUE.match(text, start.end(), end):
            return name, re.sub(r'\\(["\\])', r"\1", value[1]), value.end()
    typed = cast(re.Match[str], _TYPED_VALUE.match(text, start.end(), end))
    closed = typed[2] or typed[1].rstrip()[1:].endswith(tuple(_ANY_QUOTES))
    return name, typed[1].strip().strip(_ANY_QUOTES) if closed else None, typed.end()


def _end_by_forfeit(game: GameText) -> None:
    """A last `0-0` is the result if the Result tag says so, or if no move can stand there. Otherwise it castles."""
    if game.ending or game.words[-1:] != [_DOUBLE_FORFEIT]:
        return
    numbered, plies = game.move_number[1] == len(game.words) - 1 and game.move_number[0], len(game.words) - 1
    declared = "".join(game.tags.get("Result", "").split()).translate(PLAIN_DASHES) == _DOUBLE_FORFEIT
    # Where White's moves have their numbers, two plies after the last number is no place for a move without one.
    misplaced = game.move_number[0] and plies == game.move_number[1] + 2
    if not numbered and (declared or misplaced or not (plies or "FEN" in game.tags)):
        game.ending = "*"
        game.cut(plies)


def opens_game(line: str) -> bool:
    return bool(_tag_at(line, 0, False)) or line.lstrip().startswith("1.")


class _Splitter:
    def __init__(self, source: str) -> None:
        self.source = source
        self.game: GameText | None = None
        self.count = self.variations = 0
        self.comment: list[str] | None = None  # the lines so far of one that is still open
        self.comment_size = 0
        # Comments between games. They go to the game that follows, or failing one to the game before.
        self.loose = GameText(0, 0)
        self.bare_fen = ""  # one that stood between games, from which moves without tags would start
        self.after_blank = True
        self.spaced_tags = False  # a blank line follows this game's first tag, so such lines part no games

    def close(self) -> Iterator[GameText]:
        if self.game:
            if self.comment is not None or self.variations:
                self.game.fault = f"a {'variation' if self.comment is None else 'comment'} is never closed"
            _end_by_forfeit(self.game)
            yield self.game
        self.game, self.comment, self.variations = None, None, 0

    def current(self, line: int) -> GameText:
        """Make sure that a game is open."""
        if self.game is None:
            self.count += 1
            self.game = replace(self.loose, number=self.count, line=line, source=self.source)
            self.loose = GameText(0, 0)
        return self.game

    def finish(self) -> Iterator[GameText]:
        if self.game:
            self.game.fault = self.game.fault or self.loose.fault
            for token in self.loose.notes.get(0, []):
                self.game.note(token)
        yield from self.close()

    def keep_comment(self, text: str, is_whole: bool = True, kind: type[str] = str) -> None:
        between_games = self.game is None or (self.game.ending and self.after_blank)
        owner = self.loose if between_games or not self.game else self.game
        if not is_whole:
            owner.fault = _TOO_MANY_NOTES
        elif words := paragraphs(text):
            owner.note(kind(f"{{{words}}}"))

    def keep_prose(self, text: str, start: int, next_game: re.Pattern[str]) -> int:
        """Keep the rest of a line as a comment, up to any game that was joined to it. Returns where the prose ends."""
        end = joined.start() if (joined := next_game.search(text, start)) else len(text)
        self.keep_comment(text[start:end], kind=_Aside)
        return end

    def is_next_games(self, name: str, value: str | None) -> bool:
        """A game may have neither moves nor a result, and some sites write one game's tag twice."""
        game = self.game
        if game is None or game.words or game.ending or self.comment is not None:
            return True
        parted = self.after_blank and not self.spaced_tags and len(game.tags) > 1
        if name not in game.tags:
            return parted and name == "Event"
        differs = value != game.tags[name] or (name in _ROSTER and len(game.tags) > 1)
        return differs and (parted or name == next(iter(game.tags)))

    def read_tags(self, text: str, place: int, line: int) -> Generator[GameText, None, int]:
        """Returns where they end."""
        if self.comment is not None and not _EVENT.match(text[place:].lstrip()):
            return place
        while tag := _tag_at(text, place, bool(self.game and not self.game.words and not self.game.ending)):
            name, value, place = tag
            if self.is_next_games(name, value):
                yield from self.close()
            game = self.current(line)
            if len(game.tags) == 1:
                self.spaced_tags = self.after_blank
            if value is None:
                game.fault = f"its {name} tag on line {line} is never closed"
            # A position that was copied from EPD may bring its semicolon.
            game.tag(name, (value or "").rstrip("; ") if name == "FEN" else value or "")
            self.after_blank, self.bare_fen = False, ""
        return place

    def read_line(self, text: str, line: int) -> Iterator[GameText]:
        if self.comment is None and text.isspace():
            self.after_blank = True
            return
        place = yield from self.read_tags(text, 0, line)
        if self.comment is not None:
            inside, closed, _ = text.partition("}")
            self.comment += [inside] if self.comment_size <= MAX_NOTES else []
            self.comment_size += len(inside)
            place = len(inside + closed)
            if closed:
                self.keep_comment("".join(self.comment), self.comment_size <= MAX_NOTES)
                self.comment = None
        elif text.startswith("%"):
            self.keep_comment(text[1:], kind=_Aside)  # an escaped line
            return
        elif (self.game is None or self.game.ending) and not _GAME_START.match(text):
            self.bare_fen = fen[0].strip() if (fen := _BARE_FEN.search(text)) else self.bare_fen
            place = self.keep_prose(text, 0, _EVENT)
        while True:
            while found := _WORD.match(text, place):
                word, place = found[1], found.end()
                if word[0] == "{" and word[-1] != "}":
                    self.comment, self.comment_size = [word[1:]], 0
                elif word[0] in "{;":
                    self.keep_comment(word[1:-1] if word[0] == "{" else word[1:])
                elif self.is_remark(text, found.start(1)):
                    place = self.keep_prose(text, found.start(1), _NEXT_TAG)
                else:
                    number = _NUMBER.match(text, found.start(1)) if word[0].isdigit() else None
                    if self.starts_another(word, number and int(number[1]), found.start() == 0, line):
                        yield from self.close()
                        self.current(line).tags |= {"FEN": self.bare_fen} if self.bare_fen else {}
                        self.bare_fen = ""
                    self.read_word(word, number and int(number[1]), line)
            before, place = place, (yield from self.read_tags(text, place, line))
            if place == before:
                return

    def is_remark(self, text: str, start: int) -> bool:
        """Whether these are words after a result, as in `1-0 on time`, and not the moves of another game."""
        is_wordy = text[start].isalpha() or text[start] == "("
        return bool(self.game and self.game.ending) and is_wordy and not _GAME_START.match(text, start)

    def starts_another(self, word: str, number: int | None, first_on_line: bool, line: int) -> bool:
        """Whether a game without tags begins here. The one before it may have no result, so only numbers tell."""
        game = self.game
        if game is None or game.ending:
            return True
        if self.variations or (number is None and not self.after_blank):
            return False
        plies, (last, plies_then) = len(game.words), game.move_number
        if number is None:
            notes = (not isinstance(token, _Aside) for tokens in game.notes.values() for token in tokens)
            return plies > 0 and word[0].isalpha() and not (game.tags or last or any(notes))
        if number == 1 and (first_on_line if game.tags or plies == 1 else True) and plies > (0 if last == 1 else 1):
            return True
        if (number == 1 or self.after_blank) and number <= last and plies >= plies_then + 2:
            game.fault = f"on line {line} its move numbers go back from {last} to {number}"
        return False

    def read_word(self, word: str, number: int | None, line: int) -> None:
        game, self.after_blank = self.current(line), False
        word = (word if word.isascii() else word.translate(PLAIN_DASHES)).replace(" ", "")
        if number is not None and not self.variations:
            game.move_number = number, len(game.words)
        if word == "}" or (word == ")" and not self.variations):
            game.fault = f"a `{word}` on line {line} closes nothing" + "; comments cannot be nested" * (word == "}")
        elif word in "()":
            self.variations += 1 if word == "(" else -1
            game.note(word)
        elif word in _GLYPHS:
            game.note(f"${_GLYPHS[word]}")
        elif word in _ENDINGS and not self.variations:
            game.ending = _ENDINGS[word]
        elif _OTHER_SYMBOL.fullmatch(word):
            game.note(f"{{{word}}}")
        elif self.variations:
            game.note(word)
        elif len(game.words) >= MAX_WORDS:
            game.fault = f"it is longer than the limit of {MAX_WORDS:,} plies"
        elif word not in ("e.p.", "ep"):
            move, glyphs = word_parts(word)
            game.words += filter(None, [move])
            for glyph in glyphs:
                game.note(glyph)


def split_games(path: Path) -> Iterator[GameText]:
    splitter = _Splitter(str(path))
    for number, line in enumerate(read_lines(path, SUFFIXES), 1):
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
    results = {white_points(result) for result in (tags.get("result", ""), text.ending)} - {None}
    for ply, word in enumerate(text.words):
        try:
            board.push(read_move(board, word))
        except InputError:
            # An electronic board is told the result by putting both kings in the centre, and may record that as moves.
            rest = text.words[ply:]
            if not (results and ply and len(rest) <= 2 and all(map(_KING_TO_CENTRE.fullmatch, rest))):
                raise
            text.tell(
                f"the illegal {' '.join(rest)} at its end is taken for an electronic board's signal of the result"
            )
            text.note(f"{{The board also recorded {' '.join(rest)}}}")
            text.cut(ply)
            break
    if len(results) > 1:
        text.tell(f"its Result tag says {tags['result']} and its moves end with {text.ending}, so it has no result")
    return Game(board, text.tags, results.pop() if len(results) == 1 else None, text.notes, text.ending)


def numbered_games(path: Path) -> Iterator[tuple[int, Game]]:
    """Yield the games that can be read, each with its number among all the file's games."""
    skips = Skips(path, "games")
    for text in split_games(path):
        with skips.item(text.place):
            yield text.number, parse_game(text)
    skips.finish()


def read_games(path: Path) -> Iterator[Game]:
    return (game for _, game in numbered_games(path))


def count_games(path: Path, most: int) -> int:
    return sum(1 for _ in islice(split_games(path), most))


def read_game(path: Path, number: int) -> Game:
    """Counting from one."""
    text = next(islice(split_games(path), number - 1, None), None)
    if text is None:
        raise InputError(f"{path}: holds no game {number}{encoding_hint() * (number == 1)}")
    try:
        return parse_game(text)
    except InputError as error:
        raise InputError(f"{path}, {text.place}: {error}") from None


def positions_of(game: Game) -> Iterator[chess.Board]:
    """Yield the position before the first move, and after each."""
    board = game.board.root()
    yield board.copy()
    for move in game.board.move_stack:
        board.push(move)
        yield board.copy(stack=1)
