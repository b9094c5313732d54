"""A game against a person, saved as PGN after every move."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import chess

from ...cbr.errors import InputError
from .. import ShippedName
from ..formats.locations import shipped_names
from ..formats.records import reading, require_format
from .pgn import count_games, read_game
from .recording import all_tags, game_text

FORMAT = 1
_OF_THE_GAME = ("Date", "Result", "FEN")  # tags that are made afresh from the game at each save


@dataclass
class SavedGame:
    path: Path
    board: chess.Board
    person: chess.Color
    base: str
    resigned: bool = False
    start: str = ""  # the FEN at which the person took over, since moves before it may be taken back too
    is_changed: bool = False  # its file holds something that saving it again would lose

    @classmethod
    def read(cls, path: Path) -> "SavedGame":
        game = read_game(path, 1)
        version, base = game.tags.get("PrecedentFormat"), game.tags.get("PrecedentBase")
        if version is None or base is None:
            raise InputError(
                f"{path}: was not saved by `precedent play`, and would be overwritten; "
                "choose another name, or add --overwrite"
            )
        with reading(path):
            require_format(path, int(version), [FORMAT])
        base = ShippedName(base) if base in shipped_names() else base  # a folder is saved by its whole path
        saved = cls(path, game.board, game.tags.get("PrecedentPerson") != "black", base)
        saved.resigned = game.result is not None and saved.result == "*"
        saved.start = game.tags.get("PrecedentStart", "")
        own = all_tags(game.board.root(), saved._tags())
        added = [name for name, text in game.tags.items() if name not in _OF_THE_GAME and own.get(name) != text]
        saved.is_changed = bool(added or any(game.notes.values()) or count_games(path, 2) > 1)
        return saved

    def began_at(self, start: chess.Board) -> bool:
        opening = self.board.root().fen(), self.board.move_stack[: len(start.move_stack)]
        return self.start == start.fen() if self.start else opening == (start.root().fen(), start.move_stack)

    @property
    def result(self) -> str:
        if self.resigned:
            return "0-1" if self.person else "1-0"
        outcome = self.board.outcome()
        drawn = self.board.is_repetition(3) or self.board.is_fifty_moves()
        return outcome.result() if outcome else "1/2-1/2" if drawn else "*"

    def _tags(self) -> dict[str, str]:
        names = ("You", f"Precedent {Path(self.base).name}")[:: 1 if self.person else -1]
        tags = {"Event": "Casual game", "Date": f"{date.today():%Y.%m.%d}", "White": names[0], "Black": names[1]}
        tags |= {"Result": self.result, "PrecedentFormat": str(FORMAT), "PrecedentBase": self.base}
        tags["PrecedentPerson"] = chess.COLOR_NAMES[self.person]
        return tags | ({"PrecedentStart": self.start} if self.start else {})

    def text(self) -> str:
        return game_text(self.board, self._tags())
