"""The ready-made components from which every function is assembled.

To add one, declare a `Component`, its terms and its counter in whichever module here suits it. File formats,
explanations and tuning find it through `COMPONENTS`.
"""

from ..native import in_turn

from . import material, activity, pieces, pawns, kings, tactics, endings  # isort: skip
from .shelf import COMPONENTS, TERMS, UNIT, close_part, keep_part, recall_part

TERM_NUMBERS = {term.name: number for number, term in enumerate(TERMS)}

count_slow_terms = in_turn(
    [step for c in COMPONENTS.values() if c.slow_counter for step in (c.slow_counter, keep_part)]
)
count_other_terms = in_turn(
    [step for c in COMPONENTS.values() for step in (c.slow_counter and recall_part, c.counter, close_part) if step]
)

__all__ = [
    "COMPONENTS", "TERMS", "TERM_NUMBERS", "UNIT", "activity", "count_other_terms", "count_slow_terms", "endings",
    "kings", "material", "pawns", "pieces", "tactics",
]  # fmt: skip
