"""What a tab is looking at, and what the server remembers for it. A game itself is never kept in the browser."""

import threading
from dataclasses import dataclass, field
from typing import Any


class BadRequestError(Exception):
    """The page would never send this."""


@dataclass
class State:
    game: str = ""  # a saved game's name; or until it is changed, `fen:`, `archive:`, `puzzle:` or `solved:` and more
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

    def become(self, other: "State") -> None:
        vars(self).update(vars(other))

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


@dataclass(frozen=True)
class CaseEdit:
    """A change to a case of the base, by its names before and after. A case that is not there has an empty name."""

    before: str
    after: str

    @property
    def description(self) -> str:
        if self.before and self.after:
            return f"edit {self.after}" if self.before == self.after else f"rename {self.before} to {self.after}"
        return f"add {self.after}" if self.after else f"remove {self.before}"


@dataclass(frozen=True)
class Upload:
    content: bytes
    name: str  # of the file, or empty for what was pasted


@dataclass
class Tab:
    key: str
    undo: list[GameEdit] = field(default_factory=list)
    redo: list[GameEdit] = field(default_factory=list)
    upload: tuple[Upload, GameEdit] | None = None  # the last file that was not Unicode, and what it added
    base_mark: str = ""  # of the base's history, as this tab's last edit left it
    case_edits: dict[str, list[CaseEdit]] = field(default_factory=lambda: {"undo": [], "redo": []})  # its own
    has_cut_off_edits: bool = False  # an edit made elsewhere lies between its earlier edits and those above
    answered: tuple[str, Any] = ("", None)  # the last request that changes things, which the page may send again
    turn: threading.Lock = field(default_factory=threading.Lock)
