"""The ready-made components from which every function is assembled.

To add one, declare a `Component`, its parts, its terms and its counter in whichever module here suits it. File
formats, explanations and tuning find it through `COMPONENTS`.
"""

from collections.abc import Iterator

from ..native import in_turn, table

from . import material, activity, pieces, pawns, kings, tactics, endings  # isort: skip
from .accumulator import UNIT, Counter, if_wanted, settled
from .registry import COMPONENTS, PARTS, TERMS

TERM_NUMBERS = {term.name: number for number, term in enumerate(TERMS)}
PART_SPANS = {part.name: part.span for part in PARTS}
assert all(len(span) == 1 for name, span in PART_SPANS.items() if name in TERM_NUMBERS), "a name has two meanings"
LANE_OF_TERM = [part.lane for part in PARTS for _ in part.span]
PLACEMENT = range(TERM_NUMBERS["placement.knight_a1"], material.placement.span.stop)
"""The terms for the squares of the pieces and the king, which learned cases add to. The pawns' make no difference."""
DRAWISHNESS_LANE = endings.drawishness.parts[0].lane


def _counters(slow: bool) -> Iterator[tuple[int, Counter]]:
    for number, component in enumerate(COMPONENTS.values()):
        if counter := component.slow_counter if slow else component.counter:
            yield number, settled(counter, max(part.lane for part in component.parts if part.slow == slow))


_SLOW, _FAST = list(_counters(slow=True)), list(_counters(slow=False))
count_slow_terms, count_fast_terms = (in_turn([counter for _, counter in some]) for some in (_SLOW, _FAST))
count_wanted_slow_terms, count_wanted_fast_terms = (
    in_turn([if_wanted(*each) for each in some]) for some in (_SLOW, _FAST)
)

COMPONENT_STARTS = table("component_starts", [*(c.span.start for c in COMPONENTS.values()), len(TERMS)])
FIRST_PARTS = table("first_parts", [*(PARTS.index(c.parts[0]) for c in COMPONENTS.values()), len(PARTS)])
PART_STARTS = table("part_starts", [*(part.span.start for part in PARTS), len(TERMS)])
PART_LANES = table("part_lanes", [part.lane for part in PARTS])

__all__ = [
    "COMPONENTS", "PARTS", "TERMS", "TERM_NUMBERS", "UNIT", "activity", "count_fast_terms", "count_slow_terms",
    "endings", "kings", "material", "pawns", "pieces", "tactics",
]  # fmt: skip
