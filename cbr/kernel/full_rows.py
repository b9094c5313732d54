"""The slow path for learned format 1, in which a case's row gives a change to every weight."""

from ..components.view import MAX_TERMS
from ..native import kernel
from ..native.primitives import clear, multiply, reduce_to
from .reuse import add_differences
from .state import ROW_SUM_SLOTS, SCRAMBLE, EvalState
from .trees import row_reached, walk_trees


@kernel
def add_full_rows(state: EvalState) -> None:
    """Add the rows of its learned cases to each view's differences. Recent sums are kept, by colour."""
    trees, slots = state.compiled.on_anything.stop, ROW_SUM_SLOTS // 2
    if not state.compiled.nearest:
        walk_trees(state)
    for colour in range(2):
        view, key = state.views[colour], state.signature
        for tree in range(trees):
            key = multiply(key ^ (row_reached(state, colour, tree) + 1), SCRAMBLE)
        total = state.row_sums[colour * slots + reduce_to(key, slots)]
        if total.key != key:
            total.key = key
            clear(total.weights)
            add_differences(state, colour, total.weights)
            for tree in range(trees):
                row = state.compiled.full_rows[row_reached(state, colour, tree)]
                for term in range(MAX_TERMS):
                    total.weights[term] += row[term]
        view.weights, state.changed[colour] = total.weights, -1
