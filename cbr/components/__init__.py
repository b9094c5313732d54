"""The ready-made components from which every function is assembled.

To add one, declare a `Component`, its terms and its counter in whichever module here suits it. File formats,
explanations and tuning find it through `COMPONENTS`.
"""

from ..native import in_turn
from . import material, activity, pieces, pawns, kings, tactics, endings  # isort: skip
from .shelf import COMPONENTS, TERMS, UNIT, close_part

TERM_NUMBERS = {term.name: number for number, term in enumerate(TERMS)}

count_components = in_turn([step for component in COMPONENTS.values() for step in (component.counter, close_part)])

__all__ = [
    "COMPONENTS", "TERMS", "TERM_NUMBERS", "UNIT", "activity", "count_components", "endings", "kings", "material",
    "pawns", "pieces", "tactics",
]  # fmt: skip
