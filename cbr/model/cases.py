"""The case model: settings, functions, cases and bases, as plain values."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import chess
import numpy as np
from numpy.typing import NDArray

from .codes import ADD, ASSIGN, MAX_WEIGHT, MULTIPLY
from .forest import Forest
from .men import ManForest
from .scopes import Test

T = TypeVar("T")
Whose = Literal["us", "them", "both"]


@dataclass(frozen=True)
class Setting:
    """One change to a run of terms: by a ratio (MULTIPLY), or in centipawns (ASSIGN, ADD)."""

    whose: Whose
    action: int
    terms: range
    amounts: tuple[float, float]  # middlegame, endgame


@dataclass(frozen=True)
class Function:
    """What a case does to the function beneath it."""

    settings: tuple[Setting, ...] = ()
    restarts: bool = False  # from the base's root function, dropping what the cases beneath did to the weights
    scale: float = 1.0
    bonus: float = 0.0


@dataclass(frozen=True)
class Expectation:
    """One of an author's own tests."""

    board: chess.Board
    best: tuple[chess.Move, ...] = ()
    avoid: tuple[chess.Move, ...] = ()
    score: tuple[float, float] | None = None  # for White
    case: str = ""
    nodes: int | None = None


class Deferred(Sequence[T]):
    """Items that are made only when they are wanted. Most of a large base's positions never are."""

    def __init__(self, length: int, make: Callable[[], Sequence[T]], epds: Sequence[str] = ()) -> None:
        self._length, self._make, self.epds = length, make, epds

    @functools.cached_property
    def _items(self) -> Sequence[T]:
        return self._make()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]


@dataclass(frozen=True)
class Man:
    """What makes a case one about a single man of ours."""

    kind: int
    squares: int  # python-chess's bitboard, on the board where we are White
    tests: tuple[tuple[str, bool], ...]  # questions as `parse_man_question` reads them, each with the answer needed
    weights: tuple[tuple[float, float], ...]  # by term and phase, in centipawns
    replaces: str = ""  # the `ManForest.mark` of a learned case that is switched off


@dataclass(frozen=True)
class Case:
    name: str
    positions: Sequence[chess.Board]  # only a style has none
    side: chess.Color = chess.WHITE  # who "us" is in those positions
    when: tuple[Test, ...] | None = None  # None until a scope has been induced
    function: Function = Function()
    title: str = ""
    note: str = ""
    mirror: bool = False
    priority: int = 0
    hints: int = 0
    exclusive: bool = False  # one leaf of a tree over whole cases, where only one case applies
    source: str = ""  # its file, for messages
    expectations: Sequence[Expectation] = ()
    origin: str = ""  # the game or the book that it is from; the file's key is `source`
    man: Man | None = None
    board_squares: bool = False  # its file names the squares as they are in its positions, and not as if we were White

    @property
    def epds(self) -> Sequence[str]:
        return self.positions.epds if isinstance(self.positions, Deferred) else [b.epd() for b in self.positions]


@dataclass(frozen=True)
class Induction:
    """The author's controls over induced scopes, the index, and distance."""

    first: tuple[Test, ...] = ()  # single questions, to be asked before any other
    ignore: tuple[str, ...] = ()  # the beginnings of features' names
    weights: tuple[tuple[str, float], ...] = ()  # likewise
    depth: int | None = None

    def weight(self, name: str) -> float:
        """A name such as `us.pawns` stands for `us.pawns@d4` too, and `pawns` for either side's."""
        bare = name.removeprefix("us.").removeprefix("them.")
        names = (name, bare, name.partition("@")[0], bare.partition("@")[0])
        weights = dict(self.weights)
        return 0.0 if set(names) & set(self.ignore) else next((weights[n] for n in names if n in weights), 1.0)


@dataclass(frozen=True, eq=False)
class Base:
    name: str
    root: NDArray[np.float64] = field(repr=False)  # a middlegame and an endgame weight for every term
    cases: tuple[Case, ...] = ()  # in the order they apply, those of the bases that this one extends included
    forest: Forest | None = None
    title: str = ""
    induction: Induction = Induction()
    men: ManForest | None = None

    @property
    def case_count(self) -> int:
        return sum(bool(case.positions) for case in self.cases) + learned_count(self.forest, self.men)


def learned_count(*forests: Forest | ManForest | None) -> int:
    return sum(len(forest.cases) for forest in forests if forest)


def changed_root(root: NDArray[np.float64], settings: tuple[Setting, ...]) -> NDArray[np.float64]:
    weights = root.copy()
    for setting in settings:
        rows = weights[setting.terms.start : setting.terms.stop]
        amounts = np.array(setting.amounts)
        rows[:] = {MULTIPLY: rows * amounts, ASSIGN: amounts, ADD: rows + amounts}[setting.action]
    return weights.clip(-MAX_WEIGHT, MAX_WEIGHT)
