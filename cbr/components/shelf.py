"""How a component declares its terms, and how it counts them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import product

from ..native import U16, Ref, Span, Struct, inline, kernel, struct
from ..native.primitives import add_scaled, clear, dot
from ..view import MAX_COMPONENTS, MAX_SLOW_PARTS, MAX_TERMS, Gains, Lanes, SlowParts, Themes, View, Weights

UNIT = 100
"""The kernel holds weights in hundredths of a centipawn."""

# A recorded entry is 16 bits: a term's number, and above it how many times the term counts.
TERM_BITS = 10
MOST_TIMES = 31
assert MAX_TERMS <= 1 << TERM_BITS


@struct
class Sheet(Struct):
    """Where components write. It is a local of its caller, so that LLVM keeps it in registers."""

    weights: Ref[Weights]
    tally: int  # the weighted terms of the component being counted
    part_count: int
    kept: Ref[SlowParts]
    kept_count: int
    themes: Ref[Themes]
    gains: Ref[Gains]
    lanes: Lanes  # the terms of the family being counted, weighed by each of its themes
    family: int
    correction: int  # in `THEME_UNIT`s
    # These are constants wherever a sheet is made, so nothing is paid for one that is off.
    tallying: int
    themed: int
    recording: int
    entries: Ref[Span[U16]]
    entry_count: int


Counter = Callable[[View, Sheet], None]


@dataclass(frozen=True)
class Term:
    name: str  # permanent, as `component.term`
    fixed: tuple[float, float] | None  # middlegame and endgame weights that tuning must not move


TERMS: list[Term] = []
COMPONENTS: dict[str, "Component"] = {}


@dataclass
class Component:
    """Terms that a player thinks of as one thing. Declare all of one component's terms before the next component."""

    name: str
    meaning: str
    span: range = field(init=False)
    counter: Counter | None = None
    slow_counter: Counter | None = None

    def __post_init__(self) -> None:
        self.span = range(len(TERMS), len(TERMS))
        COMPONENTS[self.name] = self
        assert len(COMPONENTS) <= MAX_COMPONENTS, "a learned case has room for no more components"

    def terms(self, pattern: str, *axes: Iterable[object], fixed: tuple[float, float] | None = None) -> int:
        """Declare a term for each combination of the axes, the last varying fastest. Returns the first's number."""
        first = len(TERMS)
        assert first == self.span.stop, "another component's terms came between"
        TERMS.extend(Term(f"{self.name}.{pattern.format(*labels)}", fixed) for labels in product(*axes))
        assert len(TERMS) <= MAX_TERMS, "raise MAX_TERMS"
        self.span = range(self.span.start, len(TERMS))
        return first

    def counts(self, function: Counter) -> Counter:
        """Decorates the kernel that counts this component's terms for `view.us`."""
        self.counter = inline(function)
        return self.counter

    def counts_slowly(self, function: Counter) -> Counter:
        """Like `counts`, for terms that depend only on the pawns, the kings and the material, and can be cached."""
        self.slow_counter = inline(function)
        assert sum(c.slow_counter is not None for c in COMPONENTS.values()) <= MAX_SLOW_PARTS, "raise MAX_SLOW_PARTS"
        return self.slow_counter


@inline
def pack(middlegame: int, endgame: int) -> int:
    """Two numbers in one word, so that one multiplication weighs a term for both phases."""
    return middlegame + (endgame << 32)


@inline
def endgame_of(packed: int) -> int:
    return packed + (1 << 31) >> 32


@inline
def middlegame_of(packed: int) -> int:
    return packed - (endgame_of(packed) << 32)


@kernel
def _record(sheet: Sheet, term: int, times: int) -> None:
    while times:
        part = max(-MOST_TIMES, min(times, MOST_TIMES))
        sheet.entries[sheet.entry_count] = term | part << TERM_BITS
        sheet.entry_count += 1
        times -= part


@inline
def count(sheet: Sheet, term: int, times: int) -> None:
    """The one step that play, explanation and tuning share."""
    if sheet.tallying:
        sheet.tally += sheet.weights[term] * times
    if sheet.themed:
        add_scaled(sheet.lanes, sheet.themes[term], times)
    if sheet.recording:
        _record(sheet, term, times)


@inline
def keep_part(_view: View, sheet: Sheet) -> None:
    sheet.kept[sheet.kept_count] = sheet.tally
    sheet.kept_count += 1
    sheet.tally = 0


@inline
def recall_part(_view: View, sheet: Sheet) -> None:
    sheet.tally = sheet.kept[sheet.kept_count]
    sheet.kept_count += 1


@inline
def close_part(view: View, sheet: Sheet) -> None:
    view.parts[sheet.part_count] = sheet.tally
    sheet.part_count += 1
    sheet.tally = 0


@inline
def close_family(_view: View, sheet: Sheet) -> None:
    if sheet.themed:
        sheet.correction += dot(sheet.lanes, sheet.gains[sheet.family])
        sheet.family += 1
        clear(sheet.lanes)
