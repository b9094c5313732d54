"""The relations that books use, such as "behind the passed pawn". No term weighs them, so they are worked out only
when a test asks."""

from ..board.attacks import rook_attacks
from ..board.squares import (
    DISTANCE,
    FILE_A,
    PAWN,
    QUEENSIDE,
    RANK_1,
    RANK_8,
    fill_north,
    fill_south,
    north,
)
from ..native import inline, kernel, table
from ..native.primitives import flip, lowest, popcount, signed, without_lowest, words
from .view import Army, View, king_of

FIRST_RELATION = 1024
"""A set of squares is known by its word in a view. These are numbered from here, ours and then theirs by turns."""
RELATIONS = (
    *("behind_passed_pawns", "ahead_of_passed_pawns", "beside_passed_pawns"),
    *("queening_squares", "square_of_passed_pawns", "majority_pawns"),
)
_BEHIND, _AHEAD, _BESIDE, _QUEENING, _SQUARE, _MAJORITY = range(len(RELATIONS))
_WITHIN = table(
    "within",
    [
        [signed(sum(1 << s for s in range(64) if DISTANCE[56 + file][s] <= steps)) for steps in range(8)]
        for file in range(8)
    ],
)
"""By a queening square's file and a number of king's steps: the squares that are no further from it."""


@inline
def _lines_open_to(pawns: int, occupied: int, from_behind: bool) -> int:
    """Where a rook would attack one of the pawns, from behind or else from the side."""
    squares = 0
    while pawns:
        line = fill_south(1 << lowest(pawns)) if from_behind else RANK_1 << (lowest(pawns) & 56)
        squares |= rook_attacks(lowest(pawns), occupied) & line
        pawns = without_lowest(pawns)
    return squares


@inline
def _square_of(pawns: int, defender_to_move: int) -> int:
    """The rule of the square: where a king must stand to be in time for each of the pawns."""
    squares = -1 if pawns else 0
    while pawns:
        moves = min(7 - (lowest(pawns) >> 3), 5)
        squares &= _WITHIN[lowest(pawns) & 7][moves + defender_to_move]
        pawns = without_lowest(pawns)
    return squares


@inline
def _majority(ours: int, theirs: int) -> int:
    wings = QUEENSIDE if popcount(ours & QUEENSIDE) > popcount(theirs & QUEENSIDE) else 0
    return ours & (wings | (~QUEENSIDE if popcount(ours & ~QUEENSIDE) > popcount(theirs & ~QUEENSIDE) else 0))


@kernel
def squares_of(view: View, word: int) -> int:
    """Any set of squares, whether the view holds it or it is a relation."""
    if word < FIRST_RELATION:
        return words(view)[word]
    relation, theirs = (word - FIRST_RELATION) >> 1, word & 1
    army, enemy = view.them if theirs else view.us, view.us if theirs else view.them
    if relation == _MAJORITY:
        return _majority(army.men[PAWN], enemy.men[PAWN])
    passed = flip(army.passed) if theirs else army.passed
    if relation == _SQUARE:
        squares = _square_of(passed, int(view.to_move == theirs))
    elif (relation == _BEHIND) | (relation == _BESIDE):
        squares = _lines_open_to(passed, flip(view.occupied) if theirs else view.occupied, relation == _BEHIND)
    else:
        squares = fill_north(north(passed)) & (RANK_8 if relation == _QUEENING else -1)
    return flip(squares) if theirs else squares


@inline
def steps_between(sources: int, targets: int) -> int:
    """King's steps between the nearest two squares of the sets, or 8 if either is empty."""
    least = 8
    while sources:
        rest = targets
        while rest:
            least = min(least, DISTANCE[lowest(sources)][lowest(rest)])
            rest = without_lowest(rest)
        sources = without_lowest(sources)
    return least


@inline
def files_cut_off(army: Army, enemy: Army) -> int:
    """How many files from an enemy passed pawn a heavy piece holds the king, by standing on a file between them."""
    most, king, pawns = 0, king_of(army) & 7, enemy.passed
    while pawns:
        pawn = lowest(pawns) & 7
        for file in range(min(king, pawn) + 1, max(king, pawn)):
            if enemy.majors & (FILE_A << file):
                most = max(most, abs(file - pawn))
        pawns = without_lowest(pawns)
    return most


@inline
def kings_are_opposed(view: View) -> bool:
    """They stand on one line, with an odd number of squares between them."""
    ours, theirs = king_of(view.us), king_of(view.them)
    files, ranks = abs((ours & 7) - (theirs & 7)), abs((ours >> 3) - (theirs >> 3))
    return ((files | ranks) & 1 == 0) & ((files == 0) | (ranks == 0) | (files == ranks))


@inline
def pawns_are_on_one_wing(view: View) -> bool:
    pawns = view.us.men[PAWN] | view.them.men[PAWN]
    return (pawns & QUEENSIDE == 0) != (pawns & ~QUEENSIDE == 0)
