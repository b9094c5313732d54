"""Weighing a side's terms by the tables of weights that some cases add. No percentage acts on these."""

from ..components.accumulator import TERM_BITS, UNIT
from ..components.view import FULL_PHASE
from ..native import kernel
from ..native.primitives import divide
from .arrays import TABLE_UNIT
from .recording import record_terms
from .state import EvalState

_TERM_MASK = (1 << TERM_BITS) - 1


@kernel
def weigh_tables(state: EvalState, colour: int) -> int:
    """Return what they add, in grains."""
    view, entries, bonus, middlegame, endgame = state.views[colour], state.entries, 0, 0, 0
    length = record_terms(view, state.plain.differences[0], entries)
    for number in range(state.function.table_counts[colour]):
        effect = state.compiled.effects[state.function.tabled[colour][number]]
        table, bonus = state.compiled.tables[effect.table], bonus + effect.table_bonus
        for index in range(length):
            weights, times = table[entries[index] & _TERM_MASK], entries[index] >> TERM_BITS
            middlegame, endgame = middlegame + weights[0] * times, endgame + weights[1] * times
    return bonus + divide(middlegame * view.phase + endgame * (FULL_PHASE - view.phase), TABLE_UNIT // UNIT)
