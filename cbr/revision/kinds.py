"""The kinds of position that a finding can speak of: what a player sees in the material, the pawns and the kings."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chess

from ..explain.words.conditions import formula_words
from ..explain.words.structures import Structure, structures
from ..index.fitted_trees import tests_of
from ..scopes.features import for_both
from ..scopes.grammar import AtLeast, Formula, comparison_in, formula_of, parse_test

MOST_TESTS = 4
EVERYWHERE = "us.king"  # a case needs some test, or a scope is induced for it

_ENDINGS = {
    "Pawn endings": "K v K",
    "Rook endings": "KR v KR",
    "Double-rook endings": "KRR v KRR",
    "Queen endings": "KQ v KQ",
    "Knight endings": "KN v KN",
    "Bishop endings": "KB v KB",
    "Our bishop against a knight": "KB v KN",
    "Our rook against a bishop": "KR v KB",
    "Our rook against a knight": "KR v KN",
    "Rook and bishop each": "KRB v KRB",
    "Rook and knight each": "KRN v KRN",
    "Our rook and bishop against rook and knight": "KRB v KRN",
    "Queen and rook each": "KQR v KQR",
}
_COUNTS = {
    "phase": (1, 5, 9, 16, 21),
    "pawns": (4, 7, 10, 13),
    "locked_pawns": (2, 3),
    "open_files": (1, 2),
    "minors": (1,),
    **dict.fromkeys(("queens", "rooks", "opposite_bishops", "pawns_on_one_wing"), (1,)),
    **dict.fromkeys(for_both("pawns", "rooks", "bishops", "knights", "passed_pawns"), (1, 2)),
    **dict.fromkeys(for_both("queens", "pieces", "isolated_pawns", "doubled_pawns", "backward_pawns"), (1,)),
    **dict.fromkeys(("us.passed_pawns@5-7", "us.passed_pawns@6-7", "us.king@1-2"), (1,)),
    **dict.fromkeys(("them.passed_pawns@2-4", "them.passed_pawns@2-3", "them.king@7-8"), (1,)),
    **dict.fromkeys(for_both("majority_pawns@queenside", "majority_pawns@kingside"), (1,)),
    **dict.fromkeys(for_both("king@a-c", "king@d-e", "king@f-h"), (1,)),
}
# Tests whose denial is true of nearly every position, and so is no kind of position.
_LEADS = (
    *(f"us.{men} {sign} them.{men}" for men in ("queens", "rooks", "minors", "bishops", "knights") for sign in "><"),
    *(f"{pawns} = 0" for pawns in for_both(*(f"pawns@{file}" for file in chess.FILE_NAMES))),
)
# Alone, these would only gather the positions in which material is about to be won back.
_PAWN_LEADS = [f"us.pawns - them.pawns {lead}" for lead in ("<= -2", "<= -1", "= -1", "= 0", "= 1", ">= 1", ">= 2")]
_PAWN_POSTS = {"us": "c4 d4 e4 f4 g4 h4 a5 b5 c5 d5 e5 f5 g5 h5", "them": "c5 d5 e5 f5 g5 h5 a4 b4 c4 d4 e4 f4 g4 h4"}


@dataclass(frozen=True)
class Trait:
    """Something that is true or false of a position."""

    tests: tuple[str, ...]
    title: str = ""  # if players have a name for it
    count: AtLeast | None = None  # if it is one comparison, whose denial is as much a kind of position

    @property
    def formula(self) -> Formula:
        return formula_of(map(parse_test, self.tests))


def _pawn_tests(side: str, demands: str) -> Iterator[str]:
    words = demands.split()
    if squares := [word for word in words if word[0] not in "+-!"]:
        yield f"{side}.pawns@{','.join(squares)} = {len(squares)}"
    if empty := [word[1:] for word in words if word[0] in "-!"]:
        yield f"{side}.pawns@{','.join(empty)} = 0"
    yield from (f"{side}.pawns@{word[1:]} >= 1" for word in words if word[0] == "+")


def _trait_of(structure: Structure) -> Trait:
    tests = [*_pawn_tests("us", structure.ours), *_pawn_tests("them", structure.theirs)]
    # A file that lacks a pawn says more than one that has it, so the latter go first if there are too many tests.
    if len(tests) > MOST_TESTS:
        tests = [test for test in tests if not test.endswith(">= 1")]
    return Trait(tuple(tests), structure.title)


@functools.cache
def traits() -> list[Trait]:
    endings = [Trait((men.replace(" v", "P* v") + "P*",), title) for title, men in _ENDINGS.items()]
    named = [_trait_of(each) for each in structures() if not (each.king or each.is_minor)]
    posts = [Trait((f"{side}.pawns@{at} = 1",)) for side, squares in _PAWN_POSTS.items() for at in squares.split()]
    counts = []
    for text in (f"{feature} >= {least}" for feature, thresholds in _COUNTS.items() for least in thresholds):
        counts.append(Trait((text,), count=comparison_in(parse_test(text).formula)))
    return [*endings, *named, *posts, *(Trait((test,)) for test in (*_LEADS, *_PAWN_LEADS)), *counts]


Clue = tuple[int, bool]
"""The number of a trait, and whether it holds."""


def is_telling(clue: Clue) -> bool:
    return clue[1] or traits()[clue[0]].count is not None


@dataclass(frozen=True)
class Kind:
    """The positions of which some clues are all true."""

    clues: frozenset[Clue]

    def _tests(self, clues: Iterable[Clue]) -> list[str]:
        answered = [(traits()[number], holds) for number, holds in sorted(clues)]
        counted = tests_of(tuple((trait.count, holds) for trait, holds in answered if trait.count))
        return [test for trait, _ in answered if not trait.count for test in trait.tests] + counted

    @property
    def tests(self) -> list[str]:
        return self._tests(self.clues) or [EVERYWHERE]

    @property
    def size(self) -> int:
        return len(self._tests(self.clues))

    @property
    def can_be_said(self) -> bool:
        return self.size <= MOST_TESTS and not set(self.tests) <= set(_PAWN_LEADS)

    @property
    def formula(self) -> Formula:
        return formula_of(map(parse_test, self.tests))

    @property
    def words(self) -> str:
        """As in `Rook endings, when all the pawns are on one wing`."""
        titles = [traits()[number].title for number, _ in sorted(self.clues) if traits()[number].title]
        others = self._tests(clue for clue in self.clues if not traits()[clue[0]].title)
        said = formula_words(formula_of(map(parse_test, others))) if others else ""
        if titles:
            return ", ".join(titles) + f", when {said}" * bool(said)
        return f"When {said}" if said else "In every position"

    @property
    def label(self) -> str:
        """A word or two, toward a case's name."""
        found = [traits()[number] for number, _ in sorted(self.clues)]
        if not found:
            return "overall"
        return found[0].title.replace("'", "") or re.sub(r"\b(us|them)\.| - .*| [<>=].*", "", found[0].tests[0])
