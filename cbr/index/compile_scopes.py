"""Compiling scopes: sets of scopes for the tests that one key settles, and chains of nodes for the rest."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..codes import COUNT
from ..components.square_sets import SETS
from ..errors import InputError
from ..kernel import arrays
from ..kernel.arrays import BLOCK_WORDS, BY_KINGS, BY_MATERIAL, BY_PAWNS, FAILS, FILTERS, HOLDS, Block, Column
from ..native.memory import filled, zeros
from ..scopes.features import IS_ENGINE, NOTHING, Feature, is_of_kings, is_of_material, is_of_pawns
from ..scopes.grammar import AtLeast, Formula, Not, Test, conjuncts, features_in, mirrored

MAX_FEATURES = 30_000
_MOST_COLUMNS = 250  # in a filter
# A column is worked out for every position, and costs more the more scopes there are. So a test that few scopes use is
# run only on those of them that pass the rest.
_LEAST_USERS, _SCOPES_PER_USER = 4, 400
_PAWNS = {SETS["us.pawns"], SETS["them.pawns"]}
_OTHER_SLOW, _FAST = FILTERS, FILTERS + 1
_SETTLED = {BY_MATERIAL: is_of_material, BY_PAWNS: is_of_pawns, BY_KINGS: is_of_kings}

_Uses = list[tuple[Formula, list[int]]]  # questions about one thing, each with the scopes that ask it
_Column = tuple[tuple[int, ...], NDArray[np.bool_]]  # what is measured; by value and scope, whether that is allowed


class Questions:
    """The features and nodes that all the scopes share."""

    def __init__(self) -> None:
        self.features = [NOTHING]
        self._numbers = {feature: number for number, feature in enumerate(self.features)}
        self._nodes: list[tuple[int, int, int, tuple[int, int]]] = []

    def number(self, feature: Feature | None) -> int:
        if feature and feature not in self._numbers:
            if len(self.features) >= MAX_FEATURES:
                raise InputError(f"the base uses more than {MAX_FEATURES} different features")
            self._numbers[feature] = len(self.features)
            self.features.append(feature)
        return self._numbers[feature] if feature else 0

    def add(self, formula: Formula, no: int = FAILS, yes: int = HOLDS) -> int:
        """Add nodes that decide a formula, asking no more than they must. Returns where to start."""
        if isinstance(formula, AtLeast):
            self._nodes.append((self.number(formula.feature), self.number(formula.minus), formula.threshold, (no, yes)))
            return len(self._nodes) - 1
        if isinstance(formula, Not):
            return self.add(formula.part, yes, no)
        for part in reversed(formula.parts):
            yes = self.add(part, no, yes)
        return yes

    def nodes(self) -> NDArray[Any]:
        return filled(arrays.Node, self._nodes)


def _always(part: Formula) -> bool:
    """`= 0` and `us.pawns@d4 = 1` each hold a question that needs no asking."""
    question = part.part if isinstance(part, Not) else part
    if not isinstance(question, AtLeast) or question.minus:
        return False
    return question.threshold <= 0 if part is question else question.threshold > question.feature.most


def _kind_of(part: Formula) -> int:
    features = list(features_in(part))
    if not all(feature.slow or feature == IS_ENGINE for feature in features):
        return _FAST
    if IS_ENGINE in features:  # the pawn hash is keyed on that too, but the filters' caches are not
        return _OTHER_SLOW
    return next((kind for kind, settles in _SETTLED.items() if all(map(settles, features))), _OTHER_SLOW)


def _as_column(part: Formula) -> tuple[Feature | Formula, int, bool]:
    """What to measure, and a threshold with the answer that it needs."""
    question = part.part if isinstance(part, Not) else part
    if isinstance(question, AtLeast) and not question.minus:
        return question.feature, min(question.threshold, 200), question is part
    return part, 1, True


def _pawn_squares(part: Formula) -> tuple[int, int, bool] | None:
    """If it says that some squares all hold one side's pawns, or that none does: the set, the squares, and which."""
    feature, threshold, answer = _as_column(part)
    if not isinstance(feature, Feature) or feature.source not in _PAWNS:
        return None
    squares = feature.mask & chess.BB_ALL & ~chess.BB_BACKRANKS
    plain, wanted = feature == Feature(COUNT, feature.source, mask=feature.mask), squares.bit_count() if answer else 1
    return (feature.source, squares, answer) if plain and squares and threshold == wanted else None


def as_blocks(members: NDArray[np.bool_]) -> NDArray[Any]:
    """Rows of booleans, as one array of blocks."""
    padded = np.pad(members, ((0, 0), (0, -members.shape[1] % (64 * BLOCK_WORDS))))
    blocks = zeros(Block, padded.size // (64 * BLOCK_WORDS))
    blocks.view(np.uint8)[:] = np.packbits(padded.ravel(), bitorder="little")
    return blocks


def _users(uses: _Uses) -> int:
    return sum(len(numbers) for _, numbers in uses)


def _rank_columns(needs: dict[tuple[int, bool], NDArray[np.uint64]]) -> Iterator[_Column]:
    """Most tests name the squares of pawns, and one look at each rank of each side settles them all."""
    ranks = np.arange(256, dtype=np.uint8)[:, None]
    for word, shift in itertools.product(sorted(_PAWNS), range(8, 56, 8)):
        filled_squares, empty_squares = ((needs[word, answer] >> shift).astype(np.uint8) for answer in (True, False))
        if filled_squares.any() or empty_squares.any():
            yield (0, word, shift, 0), (~ranks & filled_squares | ranks & empty_squares) == 0


def _filter(columns: list[_Column]) -> tuple[NDArray[Any], NDArray[Any]]:
    rows, sets, blocks = [], [zeros(Block, 0)], 0
    for asked, allowed in columns:
        rows.append((*asked, len(allowed) - 1, blocks))
        sets.append(as_blocks(allowed))
        blocks += len(sets[-1])
    return filled(Column, rows), filled(Block, np.concatenate(sets))


class CompiledScopes:
    def __init__(self, scopes: Sequence[tuple[Sequence[Test], bool]]) -> None:
        """Each scope is some tests, and whether to mirror them. Work is done once for each different test."""
        self.questions, self._count = Questions(), len(scopes)
        users, tests = defaultdict[tuple[str, bool], list[int]](list), dict[str, Test]()
        for number, (own, wing) in enumerate(scopes):
            for test in own:
                users[test.text, wing].append(number)
                tests[test.text] = test
        columns = [defaultdict[Feature | Formula, _Uses](list) for _ in range(_FAST + 1)]
        # By set and answer, then by scope: the squares that must hold a pawn, or must not.
        needs = defaultdict[tuple[int, bool], NDArray[np.uint64]](lambda: np.zeros(self._count, np.uint64))
        for (text, wing), numbers in users.items():
            for part in conjuncts(mirrored(tests[text].formula) if wing else tests[text].formula):
                if found := _pawn_squares(part):
                    needs[found[0], found[2]][numbers] |= np.uint64(found[1])
                elif not _always(part):
                    columns[_kind_of(part)][_as_column(part)[0]].append((part, numbers))
        ranked = [sorted(own.values(), key=lambda uses: -_users(uses)) for own in columns]
        least, rare = _LEAST_USERS + self._count // _SCOPES_PER_USER, []
        self.filters = []
        for kind, own in enumerate(ranked[:FILTERS]):
            # The material and the kings change so seldom that any column pays.
            kept = sum(kind != BY_PAWNS or _users(uses) >= least for uses in own[:_MOST_COLUMNS])
            ranks = _rank_columns(needs) if kind == BY_PAWNS else ()
            self.filters.append(_filter([*ranks, *map(self._column, own[:kept])]))
            rare += own[kept:]
        self.slow, self.fast = self._chains(rare + ranked[_OTHER_SLOW]), self._chains(ranked[_FAST])

    def _column(self, uses: _Uses) -> _Column:
        measured = _as_column(uses[0][0])[0]
        values = np.arange(max(max(_as_column(part)[1] for part, _ in uses), 0) + 1)
        allowed = np.ones((len(values), self._count), bool)
        for part, numbers in uses:
            _, threshold, answer = _as_column(part)
            allowed[:, np.array(numbers)] &= ((values >= threshold) == answer)[:, None]
        if isinstance(measured, Feature):
            return (self.questions.number(measured), 0, 0, 0), allowed
        return (0, 0, 0, self.questions.add(measured)), allowed

    def _chains(self, columns: list[_Uses]) -> list[int]:
        """Return the first node of each scope's tests. Scopes that end alike share those nodes."""
        firsts = [HOLDS] * self._count
        for part, numbers in (use for uses in reversed(columns) for use in uses):
            add = functools.cache(functools.partial(self.questions.add, part, FAILS))
            for number in numbers:
                firsts[number] = add(firsts[number])
        return firsts
