"""The ready-made components from which every function is assembled.

To add one, declare a `Component`, its terms and its counter in whichever module here suits it. File formats,
explanations and tuning find it through `COMPONENTS`.
"""

from collections.abc import Callable

from ..native import in_turn, table

from . import material, activity, pieces, pawns, kings, tactics, endings  # isort: skip
from .accumulator import UNIT, Counter, close_family, close_part, if_changed, keep_part, recall_part
from .registry import COMPONENTS, TERMS, Component
from .view import FAMILIES

TERM_NUMBERS = {term.name: number for number, term in enumerate(TERMS)}

# A family runs to its last component from the one after the previous family's.
_FAMILY_ENDS = (material.placement, pieces.trapped_pieces, pawns.passed, endings.drawishness)
assert len(_FAMILY_ENDS) == FAMILIES
FAMILY_OF_TERM = [sum(number >= last.span.stop for last in _FAMILY_ENDS) for number in range(len(TERMS))]


def _counting(steps_for: Callable[[Component], tuple[Counter | None, ...]]) -> Counter:
    steps = [(*steps_for(c), close_family if c in _FAMILY_ENDS else None) for c in COMPONENTS.values()]
    return in_turn([step for own in steps for step in own if step])


count_slow_terms = _counting(lambda c: (c.slow_counter, c.slow_counter and keep_part))
count_other_terms = _counting(lambda c: (c.slow_counter and recall_part, c.counter, close_part))

count_changed_slow_terms, count_changed_other_terms = (
    in_turn([if_changed(number, counter) for number, counter in enumerate(counters) if counter])
    for counters in zip(*((c.slow_counter, c.counter) for c in COMPONENTS.values()), strict=True)
)
COMPONENT_STARTS = table("component_starts", [*(c.span.start for c in COMPONENTS.values()), len(TERMS)])

__all__ = [
    "COMPONENTS", "FAMILY_OF_TERM", "TERMS", "TERM_NUMBERS", "UNIT", "activity", "count_other_terms",
    "count_slow_terms", "endings", "kings", "material", "pawns", "pieces", "tactics",
]  # fmt: skip
