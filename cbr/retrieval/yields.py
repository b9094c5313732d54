"""Adding up the learned cases that a position reaches, and putting the sum in its memo.

A search meets few different forces, and few different sets of pawns. So trees that ask about only one of the two are
seldom walked: their sums are kept.
"""

from ..board.position import Position
from ..board.squares import KING, PAWN
from ..native import Struct, inline, kernel, struct
from ..native.primitives import add_scaled, clear, copy, local, lowest, multiply, prefetch, shift_down
from ..view import FAMILIES, FULL_PHASE, MAX_ROW_TREES, THEME_UNIT, THEMES, Gains
from .arrays import FORCES, PAWNS, Stand
from .forks import walk_stand
from .state import NO_FUNCTION, SCRAMBLE, YIELD_BITS, YIELD_SLOTS, Judge, Memo, Yield

ROOT_LANE_UNIT = 4  # of these make a centipawn in the lanes that hold the root function
_ROOT_GAIN = THEME_UNIT // (ROOT_LANE_UNIT * FULL_PHASE)


@struct
class _Total(Struct):
    gains: Gains


@inline
def _add_gains(total: Gains, gains: Gains) -> None:
    for family in range(FAMILIES):
        add_scaled(total[family], gains[family], 1)


@inline
def _sum_leaves(judge: Judge, first: int, stop: int, colour: int, out: Gains) -> int:
    """Of the leaves that a colour reached in those trees: put the gains in `out`, and return the bonus."""
    book, total, bonus = judge.book, local(_Total), 0
    clear(total)
    for tree in range(first, stop):
        leaf = book.forks[judge.leaves[colour][tree]].mask
        bonus += leaf >> 16
        _add_gains(total.gains, book.gains[leaf & 0xFFFF])
    copy(out, total.gains)
    return bonus


@inline
def _adopt_rows(judge: Judge, memo: Memo, colour: int) -> int:
    bonus = rows = 0
    for tree in range(MAX_ROW_TREES):
        leaf = judge.book.forks[judge.leaves[colour][tree]].mask
        bonus, rows = bonus + (leaf >> 16), rows | (leaf & 0xFFFF) << 16 * tree
    memo.rows[colour] = rows
    return bonus


@inline
def adopt_leaves(judge: Judge, memo: Memo, first: int) -> None:
    """Fill a memo from `judge.leaves`, leaving out the trees before `first`."""
    memo.weighed_with = NO_FUNCTION
    if len(judge.book.gains) == 0:
        memo.learned_bonus = _adopt_rows(judge, memo, 0) - _adopt_rows(judge, memo, 1)
        return
    stop, white, black = judge.book.on_anything.stop, memo.gains[0], memo.gains[1]
    memo.learned_bonus = _sum_leaves(judge, first, stop, 0, white) - _sum_leaves(judge, first, stop, 1, black)


@inline
def taper_root(judge: Judge, memo: Memo) -> None:
    """Give the lanes that hold the root function their gains."""
    phase = judge.views[0].phase
    for colour in range(2):
        for family in range(FAMILIES):
            lanes = memo.gains[colour][family]
            lanes[THEMES], lanes[THEMES + 1] = phase * _ROOT_GAIN, (FULL_PHASE - phase) * _ROOT_GAIN


@inline
def _slot(judge: Judge, kind: int, key: tuple[int, int]) -> Yield:
    mixed = multiply(key[0], SCRAMBLE)
    mixed = multiply(mixed ^ shift_down(mixed, 32) ^ key[1], SCRAMBLE)
    kept = judge.yields[kind * YIELD_SLOTS + shift_down(mixed, 64 - YIELD_BITS)]
    prefetch(kept.key)
    for colour in range(2):
        prefetch(kept.gains[colour][0])
        prefetch(kept.gains[colour][2])
    return kept


@kernel
def _refill(judge: Judge, kept: Yield, stand: Stand) -> None:
    walk_stand(judge, stand)
    kept.bonus = _sum_leaves(judge, stand.first, stand.stop, 0, kept.gains[0])
    kept.bonus -= _sum_leaves(judge, stand.first, stand.stop, 1, kept.gains[1])


@inline
def _add_stand(judge: Judge, memo: Memo, stand: Stand, kept: Yield, key: tuple[int, int]) -> None:
    if (kept.key[0] ^ key[0]) | (kept.key[1] ^ key[1]) | (kept.known ^ 1):
        kept.key[0], kept.key[1], kept.known = key[0], key[1], 1
        _refill(judge, kept, stand)
    memo.learned_bonus += kept.bonus
    for colour in range(2):
        _add_gains(memo.gains[colour], kept.gains[colour])


@inline
def consult_trees(judge: Judge, memo: Memo, position: Position) -> None:
    white, black, kings = position.colours[0], position.colours[1], position.men[KING]
    pawns = position.men[PAWN] & white, position.men[PAWN] & black
    forces = position.material_key, lowest(kings & white) << 7 | lowest(kings & black) << 1 | position.side
    for_forces, for_pawns, rest = _slot(judge, FORCES, forces), _slot(judge, PAWNS, pawns), judge.book.on_anything
    walk_stand(judge, rest)
    adopt_leaves(judge, memo, rest.first)
    if len(judge.book.gains):
        _add_stand(judge, memo, judge.book.on_forces, for_forces, forces)
        _add_stand(judge, memo, judge.book.on_pawns, for_pawns, pawns)
        taper_root(judge, memo)
