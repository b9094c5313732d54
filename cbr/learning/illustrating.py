"""What real games say of each case: how many reach it, where the pieces stand in them, and one to show."""

from dataclasses import replace

import numpy as np

from ..board.samples import unpack_boards
from ..board.squares import KNIGHT
from ..cases.learned import NO_SOURCE, LearnedCases
from ..codes import TREES
from ..index.compile_learned import bare_trees
from ..index.measuring import count_terms
from ..native import numeric
from ..questions.pawns import PawnsAnswer
from .losses import Array
from .streaming import Samples

_SETTLED = 12  # plies; a game that keeps a pattern so long is about that pattern
_USUAL_SHARE, _LEAST_VISITS = 0.04, 40  # of a case's positions, for a piece's square to be a usual one
_KINDS = 5
_MIDDLEGAME = 12  # pieces and kings
_TIES, _STIR = 1_000_003, 7919  # primes
_GAMES, _LAST_GAME, _MERIT, _EXAMPLE, _STAY = range(5)  # what is kept for each node; the last is by colour


@numeric
def _visit(parents: Array, kinds: Array, deepest: Array, games: Array, merits: Array, notes: Array) -> None:
    """`merits` is by view and by the kind of case."""
    for view in range(len(deepest)):
        for node in deepest[view]:
            while node >= TREES:
                if notes[node, _LAST_GAME] != games[view >> 1]:
                    notes[node, _LAST_GAME], notes[node, _STAY], notes[node, _STAY + 1] = games[view >> 1], 0, 0
                    notes[node, _GAMES] += 1
                notes[node, _STAY + (view & 1)] += 1
                merit = merits[view, kinds[node]] + 2 * min(notes[node, _STAY + (view & 1)], _SETTLED)
                # Ties are broken differently for each case, or the first good game would illustrate them all.
                merit = merit * _TIES + (games[view >> 1] + 1) * (2 * node + 1) * _STIR % _TIES
                if merit > notes[node, _MERIT]:
                    notes[node, _MERIT], notes[node, _EXAMPLE] = merit, view
                node = parents[node]


@numeric
def _count_squares(deepest: Array, boards: Array, visits: Array) -> None:
    for view in range(len(deepest)):
        for square in range(64):
            code = boards[view >> 1, square]
            if code >> 3 == view & 1 and code & 7 >= KNIGHT:
                for tree in range(TREES):
                    visits[deepest[view, tree], (code & 7) - KNIGHT, square ^ (56 * (view & 1))] += 1


class Illustrator:
    def __init__(self, learned: LearnedCases) -> None:
        self._learned, self._trees, self._facts = learned, bare_trees(learned), learned.facts.copy()
        self._notes = np.zeros((len(learned.nodes), _STAY + 2), np.int64)
        self._notes[:, _LAST_GAME] = -1
        is_structure = np.array([question.kind is PawnsAnswer for question in learned.questions], np.intp)
        self._is_structure = is_structure[learned.nodes["question"]]
        self._visits = np.zeros((len(learned.nodes), _KINDS, 64), np.int32)

    def add(self, samples: Samples) -> None:
        """Every position of some games, in order. No two games of an archive have the same number."""
        deepest = np.concatenate([counted.cases for counted in count_terms(samples, self._trees, terms=False)])
        boards, notes = unpack_boards(samples), self._notes
        # The best example is one in which nothing is being captured, and then one that our side went on to win.
        men = np.count_nonzero(boards, axis=1)
        quiet = (men == np.roll(men, 1)) & (men == np.roll(men, -1))
        merits = (_SETTLED * quiet[:, None] + (samples["result"][:, None] == (2, 0))).ravel()
        # The plans of a pawn structure are for the middlegame, so its example should still have the pieces.
        pieces = np.count_nonzero(boards & 7 >= KNIGHT, axis=1).clip(max=_MIDDLEGAME).repeat(2)
        merits, games = np.column_stack([merits, merits + pieces]), samples["game"].astype(np.int64)
        notes[:, _EXAMPLE] = -1
        _visit(self._learned.nodes["parent"].copy(), self._is_structure, deepest, games, merits, notes)
        _count_squares(deepest, boards, self._visits)
        cases = np.flatnonzero(notes[TREES:, _EXAMPLE] >= 0)
        views = notes[TREES + cases, _EXAMPLE]
        self._facts["position"][cases], self._facts["us"][cases] = samples[views >> 1], views & 1
        self._facts["source"][cases] = samples["game"][views >> 1]

    def result(self, citations: list[str]) -> LearnedCases:
        """`citations` is by the games' numbers."""
        facts, visits = self._facts.copy(), self._learned.summed_up(self._visits)[TREES:]
        positions = visits[:, -1].sum(axis=1)  # each has one king
        usual = visits >= np.maximum(_USUAL_SHARE * positions, _LEAST_VISITS)[:, None, None]
        facts["usual"] = np.packbits(usual, axis=2, bitorder="little").view("<i8")[:, :, 0]
        facts["games"], cited = self._notes[TREES:, _GAMES], facts["source"] != NO_SOURCE
        games, facts["source"][cited] = np.unique(facts["source"][cited], return_inverse=True)
        return replace(self._learned, facts=facts, sources=[citations[game] for game in games.tolist()])
