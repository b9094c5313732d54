"""Which games count: each only once, and none that was never played."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import chess

from ...cbr.errors import NOTICES, InputError
from ..formats.safe_text import harmless, plural
from . import pgn
from .names import could_mean, read_name, spellings_of
from .skips import Skips
from .streams import encoding_hint

_DISTINCTIVE = 60  # plies, after which the same moves are the same game, however the names are spelled


def is_unplayed(game: pgn.Game) -> bool:
    """A bye or a forfeit. As for rating, a finished game counts only if both sides have moved."""
    plies = len(game.board.move_stack)
    finished = game.result is not None or game.tags.get("Result", "*").strip("*? ")
    return plies < (2 if finished else 1) and game.board.root().fen() == chess.STARTING_FEN


def _digest(*facts: object) -> bytes:
    return hashlib.blake2b(repr(facts).encode(), digest_size=12).digest()


class SeenGames:
    """A game is known by its moves. Short ones are played again and again, so they need the players and year too."""

    def __init__(self) -> None:
        self._whole, self._shortened = set[bytes](), set[bytes]()

    def is_new(self, moves: object, plies: int, white: str, black: str, date: str) -> bool:
        """It is then seen. `moves` is anything whose `repr` gives the start and the moves."""
        line = _digest(moves)
        whole, shortened = {line}, set[bytes]()
        if plies < _DISTINCTIVE:
            year, (one, other) = re.findall("[0-9]{4}", date)[:1], map(read_name, (white, black))
            whole = {_digest(line, year, pair) for pair in product(one.keys, other.keys)}
            # One source may give initials, or only surnames, where another gives names in full.
            for keys in zip(one.shortened, other.shortened, strict=True):
                shortened |= {_digest(line, year, pair) for pair in product(*keys)}
        if whole & self._shortened or (whole | shortened) & self._whole:
            return False
        self._whole |= whole
        self._shortened |= shortened - whole
        return True


def tell_left_out(place: object, repeats: int, unplayed: int) -> None:
    parts = [plural(repeats, "duplicate")] * bool(repeats)
    parts += [f"{plural(unplayed, 'game')} that nobody played, such as byes and forfeits"] * bool(unplayed)
    if parts:
        NOTICES.warning(f"{place}: left out {' and '.join(parts)}")


def _sides(text: pgn.GameText) -> tuple[str, str]:
    return text.tags.get("White", "?"), text.tags.get("Black", "?")


def _played(
    found: dict[Path, list[pgn.GameText]], spellings: set[str], most: int | None
) -> Iterator[tuple[pgn.Game, list[chess.Color]]]:
    seen, repeats, unplayed, count = SeenGames(), 0, 0, 0
    skips = Skips(next(iter(found)), "games of that player")
    for path, texts in found.items():
        skips.path = path
        for text in texts:
            colours = [colour for colour, name in zip(chess.COLORS, _sides(text), strict=True) if name in spellings]
            if not colours or count == most:
                continue
            with skips.item(text.place):
                game = pgn.parse_game(text)
                moves, date = game.board.move_stack, game.tags.get("Date", "")
                if not moves or is_unplayed(game):
                    unplayed += 1
                elif seen.is_new((game.board.root().fen(), moves), len(moves), *_sides(text), date):
                    count += 1
                    yield game, colours
                else:
                    repeats += 1
    skips.finish()
    place = ", ".join(map(str, found))
    if not count:
        raise InputError(f"{place}: that player has only games without moves, such as byes and forfeits")
    tell_left_out(place, repeats, unplayed)


def games_played(
    paths: Sequence[Path], player: str, most: int | None = None
) -> tuple[str, Iterator[tuple[pgn.Game, list[chess.Color]]]]:
    """The player's name as the files have it, and the games that count, each with the player's colours in it."""
    names, found = Counter[str](), {path: list[pgn.GameText]() for path in paths}
    for path, texts in found.items():
        for text in pgn.split_games(path):
            names.update(_sides(text))
            texts += [text] if any(could_mean(player, name) for name in _sides(text)) else []
    place = ", ".join(map(str, found))
    if not names:
        raise InputError(f"{place}: holds no games{encoding_hint()}")
    try:
        spellings = spellings_of(player, names)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    name = harmless(max(spellings, key=lambda name: (names[name], name)))
    if others := sorted(set(map(harmless, spellings)) - {name}):
        NOTICES.warning(f"{place}: {name!r} is taken to be the same player as {', '.join(map(repr, others))}")
    return name, _played(found, spellings, most)
