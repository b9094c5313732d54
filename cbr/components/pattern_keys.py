"""The keys by which a view goes down the trees of patterns.

A key holds, as bits, all that one tree can ask. Each level of the tree looks at more of those bits, so a pattern is a
key under its level's mask. The layouts are stored in `learned.npz`, and so can never change.
"""

from typing import Annotated

from ..board.squares import BISHOP, FILE_A, PAWN, QUEEN, RANK_1, ROOK, fill_south
from ..native import Array, inline, table
from ..native.primitives import popcount
from .view import Army, View, has_opposite_bishops, king_of, piece_material

MATERIAL, CENTRE, QUEENSIDE, KINGSIDE, OUR_KING, THEIR_KING, PASSERS, BALANCE, TURN = range(9)
TREES = TURN + 1
SQUARE_TREES = BALANCE  # only the trees before this one have cases that place pieces
Keys = Annotated[Array[int], TREES]

RANKS = 0x0001010101010100  # multiplying a byte by this repeats it on each rank where a pawn can stand
MOST_PAWNS_AHEAD, MOST_LEAD = 3, 9
_LOW_FILES = 0x0F * RANKS


def _levels(*added: int) -> list[int]:
    return [sum(added[: level + 1]) for level in range(len(added))]


def _for_both(bits: int) -> int:
    return bits | (bits << 20)


LEVEL_MASKS = (
    _levels(_for_both(0xF), _for_both(0xF0), _for_both(0x300) | (1 << 40), 0x3F << 41, _for_both(0xFF << 10)),
    _levels(0x66 * RANKS, 0x11 * RANKS | 3, 0x88 * RANKS),
    _levels(0x66 * RANKS, 0x11 * RANKS, 0x88 * RANKS),
    _levels(0x66 * RANKS, 0x88 * RANKS, 0x11 * RANKS),
    _levels(63, 0x07 * RANKS, 0x70 * RANKS),
    _levels(63, 0x07 * RANKS, 0x70 * RANKS),
    _levels(0xFF, 0xFF * RANKS, -1 << 56),
    _levels(0x3FFFF, 0x1F << 18),
    _levels(1),
)
MAX_LEVELS = max(map(len, LEVEL_MASKS))
MASKS = table("level_masks", [masks + [0] * (MAX_LEVELS - len(masks)) for masks in LEVEL_MASKS])


def shelter_files(king: int) -> int:
    """The leftmost of the three files round a king."""
    return min(max(king & 7, 1), 6) - 1


def shelter_ranks(king: int) -> range:
    """Return the king's rank and the next three, counted from zero, leaving out any on which no pawn can stand."""
    return range(max(king >> 3, 1), min((king >> 3) + 4, 7))


_SHELTERS = table(
    "shelters", [(shelter_files(king), sum(0x77 << (8 * rank) for rank in shelter_ranks(king))) for king in range(64)]
)


@inline
def _unary(number: int, most: int) -> int:
    """Set that many bits, so that the keys of two near numbers differ in few."""
    return (1 << max(min(number, most), 0)) - 1


@inline
def _army(army: Army) -> int:
    heavy = _unary(popcount(army.men[QUEEN]), 2) | (_unary(popcount(army.men[ROOK]), 2) << 2)
    light = (_unary(popcount(army.minors), 4) << 4) | (_unary(popcount(army.men[BISHOP]), 2) << 8)
    return heavy | light | (_unary(popcount(army.men[PAWN]), 8) << 10)


@inline
def _pawns(view: View, file: int) -> int:
    """Four files from this one. Each rank's byte has our pawns in its low half, and theirs in its high half."""
    return (view.us.men[PAWN] >> file) & _LOW_FILES | (((view.them.men[PAWN] >> file) & _LOW_FILES) << 4)


@inline
def _shelter(view: View) -> int:
    king = king_of(view.us)
    return king | _pawns(view, _SHELTERS[king][0]) & _SHELTERS[king][1]


@inline
def _files(pawns: int) -> int:
    return fill_south(pawns) & RANK_1


@inline
def fill_keys(view: View, opponent: View, keys: Keys) -> None:
    us, them = view.us, view.them
    ours, theirs = us.men[PAWN], them.men[PAWN]
    ahead = popcount(ours) - popcount(theirs)
    keys[MATERIAL] = _army(us) | (_army(them) << 20) | (has_opposite_bishops(view) << 40)
    keys[MATERIAL] |= _unary(ahead + MOST_PAWNS_AHEAD, 2 * MOST_PAWNS_AHEAD) << 41
    keys[CENTRE] = _pawns(view, 2) | (ours & (FILE_A << 1) != 0) | ((theirs & (FILE_A << 1) != 0) << 1)
    keys[QUEENSIDE], keys[KINGSIDE] = _pawns(view, 0), _pawns(view, 4)
    keys[OUR_KING], keys[THEIR_KING] = _shelter(view), _shelter(opponent)
    keys[PASSERS] = _files(us.passed) | us.passed | (_files(them.passed) << 56)
    lead = ahead + piece_material(us) - piece_material(them)
    keys[BALANCE] = _unary(lead + MOST_LEAD, 2 * MOST_LEAD) | (_unary((view.phase + 3) >> 2, 5) << 18)
    keys[TURN] = view.to_move
