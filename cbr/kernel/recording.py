"""Listing a view's terms, with the code that plays."""

from ..components import count_fast_terms, count_slow_terms
from ..components.accumulator import Accumulator, Entries, start_accumulator
from ..components.view import View, Weights
from ..native import kernel
from ..native.primitives import local


@kernel
def record_terms(view: View, weights: Weights, entries: Entries) -> int:
    """Returns how many entries that took. The view's parts are added to, so zero weights leave them as they were."""
    acc = local(Accumulator)
    start_accumulator(acc, weights)
    acc.recording, acc.entries, acc.entry_count = 1, entries, 0
    count_slow_terms(view, acc)
    count_fast_terms(view, acc)
    return acc.entry_count
