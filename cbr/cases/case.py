"""The case model: cases and bases, as plain values."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import chess
import numpy as np
from numpy.typing import NDArray

from ..board.samples import SAMPLE, to_board
from ..questions.question import Question
from ..scopes.conditions import feature_text
from ..scopes.grammar import Formula, Test, features_in, formula_of, mapped, parse_test
from .functions import Function
from .learned import LearnedCases
from .preferences import Preference

T = TypeVar("T")

WON, DRAWN_ENDING, UNCLEAR = ENDING_RESULTS = ("won", "drawn", "unclear")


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
    """What makes a case one about a single piece of ours."""

    kind: int
    squares: int  # python-chess's bitboard, on the board where we are White
    tests: tuple[Test, ...]
    weights: tuple[tuple[float, float], ...]  # by term and phase, in centipawns

    def weightless(self) -> "Man":
        return replace(self, weights=((0.0, 0.0),) * len(self.weights))

    def scope_on(self, square: int) -> Formula:
        """What must hold for the piece on that square."""
        return mapped(formula_of(self.tests), lambda feature: feature.placed(self.kind, square))


@dataclass(frozen=True)
class Evidence:
    """What a case was learned from."""

    number: int  # among the base's learned cases
    support: int  # about how many times the training positions reached it
    games: int = 0  # how many of an archive's games did


@dataclass(frozen=True)
class Case:
    name: str
    positions: Sequence[chess.Board]  # only a style has none
    side: chess.Color = chess.WHITE  # who "us" is in those positions
    when: tuple[Test, ...] | None = None  # None until a scope has been induced
    function: Function = field(default_factory=Function)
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
    replaces: str = ""  # a learned case that is switched off wherever this one holds
    orphaned: bool = False  # that learned case is gone, so this one changes no score
    prefers: Preference | None = None
    learned: Evidence | None = None
    board_squares: bool = False  # its file names the squares as they are in its positions, and not as if we were White
    ending: str = ""  # if it is a known ending: its result for us, which is one of `ENDING_RESULTS`
    exceptions: str = ""  # how often that result is wrong, in words

    @property
    def tests(self) -> tuple[Test, ...]:
        return self.man.tests if self.man else self.when or ()

    @property
    def has_prototypes(self) -> bool:
        """Whether its positions stand for it in retrieval by distance. A learned case's is only an illustration, and a
        known ending holds only where its tests do."""
        return bool(self.positions) and not (self.learned or self.ending)

    @property
    def epds(self) -> Sequence[str]:
        known = self.positions.epds if isinstance(self.positions, Deferred) else ()
        return known or [board.epd() for board in self.positions]


def learned_from(name: str, facts: Any, number: int, games: int = 0, **fields: Any) -> Case:
    """Make a learned case, given the record of its support and its position."""
    positions = Deferred(1, lambda: [to_board(facts["position"])])
    evidence = Evidence(number, int(facts["support"]), games)
    return Case(name, positions, not facts["us"], learned=evidence, **fields)


def switched_off(case: Case) -> Case:
    """A case that takes a learned one's place, and does nothing."""
    return replace(case, function=Function(), man=case.man and case.man.weightless(), learned=None)


def is_off(case: Case) -> bool:
    return bool(case.replaces) and not (case.learned or case.man or case.prefers) and case.function == Function()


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

    def weight_of(self, question: Question) -> float:
        """A question that reads several features is ignored with any of them, and otherwise favoured with any."""
        if not (self.ignore or self.weights):
            return 1.0
        fullest = question.answer(question.answers[-1] if question.answers else question.feature.mask)
        features = features_in(formula_of(map(parse_test, fullest.tests())))
        weights = [self.weight(feature_text(feature)) for feature in features] or [1.0]
        return min(weights) if min(weights) < 1 else max(weights)


@dataclass(frozen=True, eq=False)
class Base:
    name: str
    root: NDArray[np.float64] = field(repr=False)  # a middlegame and an endgame weight for every term
    cases: tuple[Case, ...] = ()  # in the order they apply, those of the bases that this one extends included
    learned: LearnedCases | None = None
    title: str = ""
    induction: Induction = Induction()
    # Ordinary positions, from which the authored cases' trees are induced. Without any, every case's tests are run.
    sample: NDArray[Any] = field(default_factory=lambda: np.zeros(0, SAMPLE), repr=False)

    @property
    def case_count(self) -> int:
        return sum(bool(case.positions) for case in self.cases) + len(self.learned or ())
