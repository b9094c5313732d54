"""Walking the learned trees. No step branches, and all the walks go together, so their waits for memory overlap."""

from ..board.squares import DISTANCE, PAWN
from ..components.view import Army, View, has_opposite_bishops, king_of, piece_material
from ..native import entry, inline, kernel
from ..native.primitives import items, popcount, words
from .arrays import Derivation, TreeGroup, TreeNode
from .state import EvalState


@inline
def _as_bits(number: int) -> int:
    return (1 << max(min(number, 62), 0)) - 1


@inline
def _material(army: Army) -> int:
    return piece_material(army) + popcount(army.men[PAWN])


@inline
def _fill_unary(state: EvalState) -> None:
    white, black = state.views[0], state.views[1]
    ours, theirs = _material(white.us), _material(white.them)
    white.unary[0] = black.unary[1] = _as_bits(ours)
    white.unary[1] = black.unary[0] = _as_bits(theirs)
    white.unary[2] = black.unary[2] = has_opposite_bishops(white)
    white.unary[3] = black.unary[3] = _as_bits(DISTANCE[king_of(white.us)][king_of(white.them)])


@inline
def _combine(view: View, how: Derivation) -> int:
    sets = words(view)
    return (sets[how.source] | sets[how.partner]) & sets[how.region]


@inline
def _subtract(view: View, how: Derivation) -> int:
    return _as_bits(popcount(_combine(view, how) & how.mask) - popcount(words(view)[how.minus]) + how.offset)


@inline
def follow(view: View, node: TreeNode) -> int:
    return node.no + int(popcount(words(view)[node.word] & node.mask) >= node.threshold)


@kernel
def walk_group(state: EvalState, group: TreeGroup) -> None:
    """Take both colours down every tree of a group, and put the leaves reached in `state.leaves`."""
    white, black = state.views[0], state.views[1]
    if group.reads_unary:
        _fill_unary(state)
    derivations = items(group.derivations)
    for index in range(len(derivations)):
        how = derivations[index]
        if how.offset:
            white.derived[index], black.derived[index] = _subtract(white, how), _subtract(black, how)
        else:
            white.derived[index], black.derived[index] = _combine(white, how), _combine(black, how)
    tree_nodes, whites, blacks = items(state.compiled.tree_nodes), state.leaves[0], state.leaves[1]
    for tree in range(group.first, group.stop):
        node = tree_nodes[tree]
        whites[tree], blacks[tree] = follow(white, node), follow(black, node)
    for level in range(1, len(group.stops)):
        for tree in range(group.first, group.stops[level]):
            whites[tree], blacks[tree] = (
                follow(white, tree_nodes[whites[tree]]),
                follow(black, tree_nodes[blacks[tree]]),
            )


@entry
def walk_trees(state: EvalState) -> None:
    walk_group(state, state.compiled.on_forces)
    walk_group(state, state.compiled.on_pawns)
    walk_group(state, state.compiled.on_anything)


@inline
def row_reached(state: EvalState, colour: int, tree: int) -> int:
    return state.compiled.tree_nodes[state.leaves[colour][tree]].mask & 0xFFFF
