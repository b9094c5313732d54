"""A game against a person, saved as PGN after every move."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import chess

from ...casebase.formats.files import write_text
from ...cbr.errors import InputError
from .pgn import read_game
from .recording import game_text

FORMAT = 1


@dataclass
class SavedGame:
    path: Path
    board: chess.Board
    person: chess.Color
    base: str
    resigned: bool = False

    @classmethod
    def read(cls, path: Path) -> "SavedGame":
        game = read_game(path, 1)
        version, base = game.tags.get("PrecedentFormat"), game.tags.get("PrecedentBase")
        if version is None or base is None:
            raise InputError(
                f"{path}: was not saved by `precedent play`, and would be overwritten; choose another name"
            )
        if version != str(FORMAT):
            raise InputError(f"{path}: format {version[:20]} cannot be read; this Precedent reads format {FORMAT}")
        saved = cls(path, game.board, game.tags.get("PrecedentPerson") != "black", base)
        saved.resigned = game.result is not None and saved.result == "*"
        return saved

    @property
    def result(self) -> str:
        if self.resigned:
            return "0-1" if self.person else "1-0"
        outcome = self.board.outcome()
        drawn = self.board.is_repetition(3) or self.board.is_fifty_moves()
        return outcome.result() if outcome else "1/2-1/2" if drawn else "*"

    def save(self) -> None:
        names = ("You", f"Precedent {Path(self.base).name}")[:: 1 if self.person else -1]
        tags = {"Event": "Casual game", "Date": f"{date.today():%Y.%m.%d}", "White": names[0], "Black": names[1]}
        tags |= {"Result": self.result, "PrecedentFormat": str(FORMAT), "PrecedentBase": self.base}
        write_text(self.path, game_text(self.board, tags | {"PrecedentPerson": chess.COLOR_NAMES[self.person]}))
