"""The accumulator, to which components add their weighted terms as they count them."""

from collections.abc import Callable
from typing import Annotated

from ..native import I16, Array, Ref, Struct, inline, kernel, struct
from .view import FULL_PHASE, View, Weights

UNIT = 100
"""The kernel holds weights in hundredths of a centipawn."""

# A recorded entry is 16 bits: a term's number, and above it how many times the term counts.
TERM_BITS = 10
MOST_TIMES = 31
MOST_ENTRIES = 512  # for one side, even with nine queens
Entries = Annotated[Array[I16], MOST_ENTRIES]


@struct
class Accumulator(Struct):
    """The running sums of one view. It is a local of its caller, so that LLVM keeps it in registers."""

    weights: Ref[Weights]
    tally: int  # the weighted terms of the part being counted
    wanted: int  # a bit for each component, where only some are to be counted
    recording: int  # a constant wherever an accumulator is made, so nothing is paid for it in play
    entries: Ref[Entries]
    entry_count: int


Counter = Callable[[View, Accumulator], None]


@inline
def pack(middlegame: int, endgame: int) -> int:
    """Two numbers in one word, so that one multiplication weighs a term for both phases."""
    return middlegame + (endgame << 32)


@inline
def endgame_of(packed: int) -> int:
    return (packed + (1 << 31)) >> 32


@inline
def middlegame_of(packed: int) -> int:
    return packed - (endgame_of(packed) << 32)


@inline
def taper(packed: int, phase: int) -> int:
    return middlegame_of(packed) * phase + endgame_of(packed) * (FULL_PHASE - phase)


@kernel
def _record_many(entries: Entries, index: int, term: int, times: int) -> int:
    """Record a count too large for one entry, and return the next free index."""
    while times:
        some = max(-MOST_TIMES, min(times, MOST_TIMES))
        entries[index] = term | (some << TERM_BITS)
        index, times = index + 1, times - some
    return index


@inline
def _record(acc: Accumulator, term: int, times: int) -> None:
    if abs(times) > MOST_TIMES:
        acc.entry_count = _record_many(acc.entries, acc.entry_count, term, times)
    else:
        acc.entries[acc.entry_count] = term | (times << TERM_BITS)
        acc.entry_count += times != 0


@inline
def count(acc: Accumulator, term: int, times: int) -> None:
    """The one step that play, explanation and tuning share."""
    acc.tally += acc.weights[term] * times
    if acc.recording:
        _record(acc, term, times)


@inline
def settle(view: View, acc: Accumulator, lane: int) -> None:
    """Credit a part with what has been counted since the last one."""
    view.parts[lane] += acc.tally
    acc.tally = 0


@inline
def start_accumulator(acc: Accumulator, weights: Weights) -> None:
    acc.weights = weights
    acc.tally = acc.recording = 0


def settled(counter: Counter, lane: int) -> Counter:
    """A counter that ends by settling its last part."""

    @inline
    def counted(view: View, acc: Accumulator) -> None:
        counter(view, acc)
        settle(view, acc, lane)

    return counted


def if_wanted(number: int, counter: Counter) -> Counter:
    """A counter that runs only if that component's bit is set."""

    @inline
    def counted(view: View, acc: Accumulator) -> None:
        if acc.wanted & (1 << number):
            counter(view, acc)

    return counted
