"""Summing the coefficients and bonuses of the learned cases that a position reaches, into its pawn-hash entry.

A search meets few different forces (material, kings and turn), and few different sets of pawns. So the trees that
ask about only one of the two are seldom walked: their sums are cached under those coarser keys.
"""

from ..board.position import Position
from ..board.squares import KING, PAWN
from ..components.view import BASIS_SIZE, BASIS_UNIT, FAMILIES, FULL_PHASE, Coefficients
from ..native import Struct, inline, kernel, struct
from ..native.primitives import add_scaled, clear, copy, local, lowest, multiply, prefetch_whole, shift_down
from .arrays import FORCES, PAWNS, TreeGroup
from .state import NO_FUNCTION, SCRAMBLE, SUM_BITS, SUM_SLOTS, CachedSum, EvalState, PawnEntry
from .trees import walk_group

ROOT_LANE_UNIT = 4  # of these make a centipawn in the lanes that hold the root function
_ROOT_COEFFICIENT = BASIS_UNIT // (ROOT_LANE_UNIT * FULL_PHASE)


@struct
class _Total(Struct):
    coefficients: Coefficients


@inline
def _add_coefficients(total: Coefficients, coefficients: Coefficients) -> None:
    for family in range(FAMILIES):
        add_scaled(total[family], coefficients[family], 1)


@inline
def _sum_leaves(state: EvalState, first: int, stop: int, colour: int, out: Coefficients) -> int:
    """Of the leaves that a colour reached in those trees: put the coefficients in `out`, and return the bonus."""
    compiled, total, bonus = state.compiled, local(_Total), 0
    clear(total)
    for tree in range(first, stop):
        leaf = compiled.tree_nodes[state.leaves[colour][tree]].mask
        bonus += leaf >> 16
        _add_coefficients(total.coefficients, compiled.coefficients[leaf & 0xFFFF])
    copy(out, total.coefficients)
    return bonus


@inline
def sum_leaves_into(state: EvalState, pawn_entry: PawnEntry, first: int) -> None:
    """Fill a pawn-hash entry from `state.leaves`, leaving out the trees before `first`."""
    pawn_entry.weighed_with = NO_FUNCTION
    stop, white, black = state.compiled.on_anything.stop, pawn_entry.coefficients[0], pawn_entry.coefficients[1]
    pawn_entry.learned_bonus = _sum_leaves(state, first, stop, 0, white) - _sum_leaves(state, first, stop, 1, black)


@inline
def taper_root(state: EvalState, pawn_entry: PawnEntry) -> None:
    """Set the coefficients of the root function's two lanes to the middlegame's and the endgame's shares."""
    phase = state.views[0].phase
    for colour in range(2):
        for family in range(FAMILIES):
            lanes = pawn_entry.coefficients[colour][family]
            lanes[BASIS_SIZE], lanes[BASIS_SIZE + 1] = (
                phase * _ROOT_COEFFICIENT,
                (FULL_PHASE - phase) * _ROOT_COEFFICIENT,
            )


@inline
def _slot(state: EvalState, kind: int, key: tuple[int, int]) -> CachedSum:
    mixed = multiply(key[0], SCRAMBLE)
    mixed = multiply(mixed ^ shift_down(mixed, 32) ^ key[1], SCRAMBLE)
    cached = state.cached_sums[kind * SUM_SLOTS + shift_down(mixed, 64 - SUM_BITS)]
    prefetch_whole(cached)
    return cached


@kernel
def _refill(state: EvalState, cached: CachedSum, group: TreeGroup) -> None:
    walk_group(state, group)
    cached.bonus = _sum_leaves(state, group.first, group.stop, 0, cached.coefficients[0])
    cached.bonus -= _sum_leaves(state, group.first, group.stop, 1, cached.coefficients[1])


@inline
def _add_group(
    state: EvalState, pawn_entry: PawnEntry, group: TreeGroup, cached: CachedSum, key: tuple[int, int]
) -> None:
    if (cached.key[0] ^ key[0]) | (cached.key[1] ^ key[1]) | (cached.filled ^ 1):
        cached.key[0], cached.key[1], cached.filled = key[0], key[1], 1
        _refill(state, cached, group)
    pawn_entry.learned_bonus += cached.bonus
    for colour in range(2):
        _add_coefficients(pawn_entry.coefficients[colour], cached.coefficients[colour])


@inline
def sum_learned_cases(state: EvalState, pawn_entry: PawnEntry, position: Position) -> None:
    white, black, kings = position.colours[0], position.colours[1], position.men[KING]
    pawns = position.men[PAWN] & white, position.men[PAWN] & black
    forces = position.material_key, (lowest(kings & white) << 7) | (lowest(kings & black) << 1) | position.side
    for_forces, for_pawns, rest = _slot(state, FORCES, forces), _slot(state, PAWNS, pawns), state.compiled.on_anything
    walk_group(state, rest)
    sum_leaves_into(state, pawn_entry, rest.first)
    _add_group(state, pawn_entry, state.compiled.on_forces, for_forces, forces)
    _add_group(state, pawn_entry, state.compiled.on_pawns, for_pawns, pawns)
    taper_root(state, pawn_entry)
