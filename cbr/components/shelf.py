"""How a component declares its terms, and how it counts them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import product

from ..native import inline
from ..view import MAX_COMPONENTS, MAX_TERMS, TermList, View

UNIT = 100
"""The kernel holds weights in hundredths of a centipawn."""

Counter = Callable[[View], None]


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
    counter: Counter = field(init=False)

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


@inline
def count(view: View, term: int, times: int) -> None:
    """The one step that play, explanation and tuning share."""
    view.tally += view.weights[term] * times
    view.terms[term] += times


@inline
def remember(terms: TermList, term: int, times: int) -> None:
    if times:
        terms.items[terms.length] = term << 4 | times
        terms.length += 1


@inline
def count_remembered(view: View, terms: TermList) -> None:
    for index in range(terms.length):
        count(view, terms.items[index] >> 4, terms.items[index] & 15)


@inline
def close_part(view: View) -> None:
    view.parts[view.part_count] = view.tally
    view.part_count += 1
    view.tally = 0
