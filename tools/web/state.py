"""What a tab is looking at, and what the server remembers for it. A game itself is never kept in the browser."""

import threading
from dataclasses import dataclass, field
from typing import Any


class BadRequestError(Exception):
    """The page would never send this."""


@dataclass
class State:
    game: str = ""  # a saved game's name; or until it is changed, `fen:`, `archive:` or `puzzle:` and which one
    path: list[str] = field(default_factory=list)  # the moves to the position shown
    flipped: bool = False
    encoding: str = ""  # the code page that the person has named for the game's file

    @classmethod
    def of(cls, given: Any) -> "State":
        usual = vars(cls())
        if not isinstance(given, dict) or any(type(value) is not type(usual.get(key)) for key, value in given.items()):
            raise BadRequestError
        if not all(isinstance(move, str) for move in given.get("path", ())):
            raise BadRequestError
        return cls(**given)

    @property
    def is_saved(self) -> bool:
        return bool(self.game) and ":" not in self.game


@dataclass
class GameEdit:
    """A change to the saved games. It can be undone as long as they are as it left them."""

    description: str
    files: dict[str, tuple[bytes | None, bytes | None]]  # before and after, by name
    before: State
    after: State

    def reversed(self) -> "GameEdit":
        files = {name: (after, before) for name, (before, after) in self.files.items()}
        return GameEdit(self.description, files, self.after, self.before)


@dataclass
class Tab:
    undo: list[GameEdit] = field(default_factory=list)
    redo: list[GameEdit] = field(default_factory=list)
    upload: tuple[bytes, str, GameEdit] | None = None  # the last file that was not Unicode, its name, and what it added
    base_mark: str = ""  # of the base's history, as this tab's last edit left it
    base_steps: dict[str, int] = field(default_factory=lambda: {"undo": 0, "redo": 0})  # that are this tab's to take
    answered: tuple[str, Any] = ("", None)  # the last request that changes things, which the page may send again
    turn: threading.Lock = field(default_factory=threading.Lock)
