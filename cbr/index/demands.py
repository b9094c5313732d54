"""What the authored cases' tests demand of the answers to questions.

A set of scopes is a Python integer, with a bit for each scope.
"""

import functools
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chess

from ..codes import BITS, COUNT
from ..components.square_sets import SETS
from ..kernel.arrays import BY_KINGS, BY_MATERIAL, BY_PAWNS
from ..questions.pawns import Pawns
from ..questions.question import Answer, Question
from ..scopes.features import Feature, is_of_kings, is_of_material, is_of_pawns
from ..scopes.grammar import Formula, comparison_in, comparisons_in, holds

Reads = tuple[Feature, Feature | None]
"""What a question reads: a feature, and the one to take from it."""

_PAWNS = {SETS[name]: name for name in ("us.pawns", "them.pawns")}
_SETTLED_BY = {BY_MATERIAL: is_of_material, BY_PAWNS: is_of_pawns, BY_KINGS: is_of_kings}
_MOST_VALUES = 64  # of a feature that is asked as a question


class RankAnswer(Answer):
    """Its value is the squares of one side's pawns on one rank."""

    def tests(self) -> Iterator[str]:
        feature = self.question.feature
        return Pawns(self.value, feature.mask).tests(_PAWNS[feature.source])


@dataclass(frozen=True, eq=False)
class Demand:
    """What one question can do for the index."""

    question: Question
    settled_by: int  # the pawns, the material or the kings
    ruled_out: list[int]  # by answer: the scopes that cannot then hold

    @functools.cached_property
    def users(self) -> int:
        """The scopes that some answer rules out."""
        return functools.reduce(operator.or_, self.ruled_out)


def _pawn_squares(part: Formula) -> tuple[int, int, bool] | None:
    """If it says that some squares all hold one side's pawns, or that none does: the set, the squares, and which."""
    asked = comparison_in(part)
    if not asked or asked.minus or asked.feature.source not in _PAWNS:
        return None
    feature, all_held = asked.feature, asked is part
    squares = feature.mask & chess.BB_ALL & ~chess.BB_BACKRANKS
    is_plain = feature == Feature(COUNT, feature.source, mask=feature.mask)
    wanted = squares.bit_count() if all_held else 1
    return (feature.source, squares, all_held) if is_plain and squares and asked.threshold == wanted else None


def _settled_by(reads: Reads) -> int | None:
    features = [feature for feature in reads if feature]
    settles = (key for key, test in _SETTLED_BY.items() if all(each.slow and test(each) for each in features))
    return next(settles, None)


def reads_of(part: Formula) -> list[Reads]:
    """List what must be read to decide a test, or nothing if the trees cannot decide it.

    Most tests name the squares of pawns, and one look at each rank of each side decides all of those.
    """
    if found := _pawn_squares(part):
        return [(Feature(BITS, found[0], mask=rank), None) for rank in chess.BB_RANKS if rank & found[1]]
    reads, *others = {(asked.feature, asked.minus) for asked in comparisons_in(part)}
    is_small = all(abs(asked.threshold) < _MOST_VALUES // 2 for asked in comparisons_in(part))
    return [reads] if is_small and not others and reads[0] != reads[1] and _settled_by(reads) is not None else []


def _of_rank(feature: Feature, uses: list[tuple[Formula, int]]) -> Demand:
    shift, fails_if = chess.lsb(feature.mask), [[0, 0] for _ in range(8)]  # by file, and whether a pawn is there
    for part, scopes in uses:
        _, squares, all_held = _pawn_squares(part) or (0, 0, False)
        for square in chess.scan_forward(squares & feature.mask):
            fails_if[square & 7][not all_held] |= scopes
    ruled_out = [0]
    for without_pawn, with_pawn in fails_if:
        ruled_out = [scopes | more for more in (without_pawn, with_pawn) for scopes in ruled_out]
    name, whose = f"{_PAWNS[feature.source]}@{shift // 8 + 1}", "our" if feature.source == min(_PAWNS) else "their"
    words = f"Where are {whose} pawns on rank {shift // 8 + 1}?"
    question = Question(feature, None, range(0, 256 << shift, 1 << shift), name, words, kind=RankAnswer)
    return Demand(question, BY_PAWNS, ruled_out)


def _of_count(reads: Reads, uses: list[tuple[Formula, int]]) -> Demand:
    feature, minus = reads
    thresholds = [asked.threshold for part, _ in uses for asked in comparisons_in(part)]
    low = min(thresholds) - 1 if minus else max(min(thresholds) - 1, 0)
    answers, ruled_out = range(low, max(*thresholds, low + 1) + 1), []
    for value in answers:
        value_of = {feature: value, minus: 0}.__getitem__
        ruled_out.append(functools.reduce(operator.or_, (own for part, own in uses if not holds(part, value_of)), 0))
    return Demand(Question(feature, minus, answers), _settled_by(reads) or 0, ruled_out)


def demands_of(parts: Iterable[tuple[Formula, list[int]]]) -> dict[Reads, Demand]:
    """Each part of a test comes with the numbers of the scopes that have it."""
    uses = defaultdict[Reads, list[tuple[Formula, int]]](list)
    for part, numbers in parts:
        if reads := reads_of(part):
            scopes = sum(1 << number for number in set(numbers))
            for each in reads:
                uses[each].append((part, scopes))
    return {r: _of_rank(r[0], own) if r[0].method == BITS else _of_count(r, own) for r, own in uses.items()}
