"""The relations that books use, such as "behind the passed pawn". No term weighs them, so they are worked out only
when a test asks."""

from ..board.attacks import KING_ATTACKS, rook_attacks
from ..board.squares import (
    ALL,
    DISTANCE,
    FILE_A,
    FILE_H,
    KING,
    PAWN,
    QUEENSIDE,
    RANK_1,
    RANK_5,
    RANK_6,
    RANK_7,
    RANK_8,
    beside,
    east,
    fill_north,
    fill_south,
    north,
    south,
    west,
    whole_files,
)
from ..native import inline, kernel, table
from ..native.primitives import flip, lowest, popcount, signed, without_lowest, words
from .view import Army, View, king_of

FIRST_RELATION = 1024
"""A set of squares is known by its word in a view. These are numbered from here, ours and then theirs by turns."""
RELATIONS = (
    *("behind_passed_pawns", "ahead_of_passed_pawns", "beside_passed_pawns"),
    *("queening_squares", "square_of_passed_pawns", "majority_pawns"),
    *("file_of_passed_pawns", "short_side", "long_side", "key_squares", "king_moves", "king_box"),
)
_BEHIND, _AHEAD, _BESIDE, _QUEENING, _SQUARE, _MAJORITY = range(6)
_FILE, _SHORT_SIDE, _LONG_SIDE, _KEY_SQUARES, _KING_MOVES, _KING_BOX = range(6, len(RELATIONS))
_NEVER = 8  # moves: more than any king or pawn needs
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
def _moves_to_queen(square: int) -> int:
    return min(7 - (square >> 3), 5)


@inline
def _square_of(pawns: int, defender_to_move: int) -> int:
    """The rule of the square: where a king must stand to be in time for each of the pawns."""
    squares = -1 if pawns else 0
    while pawns:
        squares &= _WITHIN[lowest(pawns) & 7][_moves_to_queen(lowest(pawns)) + defender_to_move]
        pawns = without_lowest(pawns)
    return squares


@inline
def _majority(ours: int, theirs: int) -> int:
    wings = QUEENSIDE if popcount(ours & QUEENSIDE) > popcount(theirs & QUEENSIDE) else 0
    return ours & (wings | (~QUEENSIDE if popcount(ours & ~QUEENSIDE) > popcount(theirs & ~QUEENSIDE) else 0))


@inline
def _side_of(pawns: int, short: bool) -> int:
    """The files between each pawn and the nearer edge of the board, or else the further edge."""
    sides = 0
    while pawns:
        file = lowest(pawns) & 7
        sides |= (1 << file) - 1 if (file < 4) == short else RANK_1 & -(2 << file)
        pawns = without_lowest(pawns)
    return fill_north(sides)


@inline
def _key_squares(passed: int, locked: int) -> int:
    """Where our king forces a passed pawn home, or wins the pawn that blocks one of ours."""
    inner = passed & ~(FILE_A | FILE_H)
    ahead = north(north(inner)) | north(inner & (RANK_5 | RANK_6 | RANK_7))
    squares = ahead | beside(ahead | (inner & RANK_7))
    squares |= beside(fill_north(passed & ~inner)) & (RANK_7 | RANK_8)
    eastward = westward = north(locked)
    for _ in range(3):
        eastward, westward = east(eastward), west(westward)
        squares |= eastward | westward
    return squares


@inline
def _king_box(army: Army, enemy: Army) -> int:
    """Where the king could walk if nothing else moved, without stepping into check or onto its own pawns."""
    allowed, box, smaller = ~(enemy.attacks[ALL] | army.men[PAWN]), army.men[KING], 0
    while box != smaller:
        wider = box | beside(box)
        box, smaller = box | ((wider | north(wider) | south(wider)) & allowed), box
    return box


@kernel
def squares_of(view: View, word: int) -> int:
    """Any set of squares, whether the view holds it or it is a relation."""
    if word < FIRST_RELATION:
        return words(view)[word]
    relation, theirs = (word - FIRST_RELATION) >> 1, word & 1
    army, enemy = view.them if theirs else view.us, view.us if theirs else view.them
    if relation == _MAJORITY:
        return _majority(army.men[PAWN], enemy.men[PAWN])
    if relation == _KING_MOVES:
        return KING_ATTACKS[king_of(army)] & ~(enemy.attacks[ALL] | army.men[ALL])
    if relation == _KING_BOX:
        return _king_box(army, enemy)
    passed = flip(army.passed) if theirs else army.passed
    if relation == _FILE:
        squares = whole_files(passed)
    elif (relation == _SHORT_SIDE) | (relation == _LONG_SIDE):
        squares = _side_of(passed, relation == _SHORT_SIDE)
    elif relation == _KEY_SQUARES:
        squares = _key_squares(passed, flip(army.locked) if theirs else army.locked)
    elif relation == _SQUARE:
        squares = _square_of(passed, int(view.to_move == theirs))
    elif (relation == _BEHIND) | (relation == _BESIDE):
        squares = _lines_open_to(passed, flip(view.occupied) if theirs else view.occupied, relation == _BEHIND)
    else:
        squares = fill_north(north(passed)) & (RANK_8 if relation == _QUEENING else -1)
    return flip(squares) if theirs else squares


@inline
def steps_between(sources: int, targets: int) -> int:
    """King's steps between the nearest two squares of the sets, or 8 if either is empty."""
    least = _NEVER
    while sources:
        rest = targets
        while rest:
            least = min(least, DISTANCE[lowest(sources)][lowest(rest)])
            rest = without_lowest(rest)
        sources = without_lowest(sources)
    return least


@inline
def moves_to_queen(army: Army, theirs: bool) -> int:
    """How many moves the most advanced passed pawn needs, or 8 if there is none."""
    foremost_first = army.passed if theirs else flip(army.passed)
    return _moves_to_queen(lowest(foremost_first) ^ 56) if foremost_first else _NEVER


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
