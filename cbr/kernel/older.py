"""The plain, slow path for the whole-board cases of learned formats 1 to 3, each of which adds to every weight."""

from ..components.accumulator import TERM_BITS, UNIT
from ..components.view import FULL_PHASE, View
from ..native import kernel
from ..native.primitives import divide
from .questions import walk
from .recording import record_terms
from .state import EvalState

OLDER_UNIT = 3200  # of these make a centipawn in a row
_TERM_MASK = (1 << TERM_BITS) - 1


@kernel
def weigh_older_trees(state: EvalState, view: View) -> int:
    """Return what the trees of learned formats 1 to 3 add for a side, in grains."""
    older, entries, bonus, middlegame, endgame = state.compiled.older, state.entries, 0, 0, 0
    length = record_terms(view, state.plain.differences[0], entries)
    for tree in range(len(older.roots)):
        leaf = older.leaves[walk(state.compiled, view, older.roots[tree])]
        row = older.rows[leaf.row].weights
        bonus += leaf.bonus
        for index in range(length):
            weights, times = row[entries[index] & _TERM_MASK], entries[index] >> TERM_BITS
            middlegame, endgame = middlegame + weights[0] * times, endgame + weights[1] * times
    return bonus + divide(middlegame * view.phase + endgame * (FULL_PHASE - view.phase), OLDER_UNIT // UNIT)
