"""The accumulator, to which components add their weighted terms as they count them."""

from collections.abc import Callable

from ..native import U16, Ref, Span, Struct, inline, kernel, struct
from ..native.primitives import add_scaled, clear, dot
from .view import Basis, Coefficients, Lanes, SlowParts, View, Weights

UNIT = 100
"""The kernel holds weights in hundredths of a centipawn."""

# A recorded entry is 16 bits: a term's number, and above it how many times the term counts.
TERM_BITS = 10
MOST_TIMES = 31


@struct
class Accumulator(Struct):
    """The running sums of one view. It is a local of its caller, so that LLVM keeps it in registers."""

    weights: Ref[Weights]
    tally: int  # the weighted terms of the component being counted
    part_count: int
    changed: int  # a bit for each component, where only some are to be counted
    kept: Ref[SlowParts]
    kept_count: int
    basis: Ref[Basis]
    coefficients: Ref[Coefficients]
    lanes: Lanes  # the terms of the family being counted, weighed by each of its basis vectors
    family: int
    correction: int  # in `BASIS_UNIT`s
    # These are constants wherever an accumulator is made, so nothing is paid for one that is off.
    tallying: int
    with_basis: int
    recording: int
    entries: Ref[Span[U16]]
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


@kernel
def _record(acc: Accumulator, term: int, times: int) -> None:
    while times:
        part = max(-MOST_TIMES, min(times, MOST_TIMES))
        acc.entries[acc.entry_count] = term | (part << TERM_BITS)
        acc.entry_count += 1
        times -= part


@inline
def count(acc: Accumulator, term: int, times: int) -> None:
    """The one step that play, explanation and tuning share."""
    if acc.tallying:
        acc.tally += acc.weights[term] * times
    if acc.with_basis:
        add_scaled(acc.lanes, acc.basis[term], times)
    if acc.recording:
        _record(acc, term, times)


@inline
def keep_part(_view: View, acc: Accumulator) -> None:
    acc.kept[acc.kept_count] = acc.tally
    acc.kept_count += 1
    acc.tally = 0


@inline
def recall_part(_view: View, acc: Accumulator) -> None:
    acc.tally = acc.kept[acc.kept_count]
    acc.kept_count += 1


@inline
def close_part(view: View, acc: Accumulator) -> None:
    view.parts[acc.part_count] = acc.tally
    acc.part_count += 1
    acc.tally = 0


@inline
def close_family(_view: View, acc: Accumulator) -> None:
    if acc.with_basis:
        acc.correction += dot(acc.lanes, acc.coefficients[acc.family])
        acc.family += 1
        clear(acc.lanes)


def if_changed(number: int, counter: Counter) -> Counter:
    """A counter that runs only if that component's bit is set."""

    @inline
    def counted(view: View, acc: Accumulator) -> None:
        if acc.changed & (1 << number):
            counter(view, acc)

    return counted
