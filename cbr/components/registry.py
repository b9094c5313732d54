"""The registry of components, their parts and their terms, and how a component declares them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

from ..native import inline
from .accumulator import TERM_BITS, Counter
from .view import FAST_LANES, LANES, MAX_COMPONENTS, MAX_TERMS

assert MAX_TERMS <= 1 << TERM_BITS


@dataclass(frozen=True)
class Term:
    name: str  # permanent, as `component.term`
    fixed: tuple[float, float] | None  # middlegame and endgame weights that tuning must not move


@dataclass
class Part:
    """A run of one component's terms that is summed apart, so that a percentage on it costs one multiplication."""

    name: str  # permanent, as `component.part`, or the component's own if it has no other part
    words: str  # what a player calls it
    lane: int  # where a view keeps its sum
    span: range

    @property
    def slow(self) -> bool:
        """Whether it depends only on the pawns, the kings and the material."""
        return self.lane >= FAST_LANES


TERMS: list[Term] = []
PARTS: list[Part] = []
COMPONENTS: dict[str, "Component"] = {}


@dataclass
class Component:
    """Terms that a player thinks of as one thing. Declare all of one component's terms before the next component."""

    name: str
    meaning: str
    span: range = field(init=False)
    parts: list[Part] = field(default_factory=list)
    counter: Counter | None = None
    slow_counter: Counter | None = None

    def __post_init__(self) -> None:
        self.span = range(len(TERMS), len(TERMS))
        COMPONENTS[self.name] = self
        assert len(COMPONENTS) <= MAX_COMPONENTS, "raise MAX_COMPONENTS"

    def part(self, name: str, words: str, slow: bool = False) -> int:
        """Start the part to which the next terms belong. Returns its lane."""
        lane = slow * FAST_LANES + sum(part.slow == slow for part in PARTS)
        assert lane < (LANES if slow else FAST_LANES), "raise the number of lanes"
        self.parts.append(Part(f"{self.name}.{name}".rstrip("."), words, lane, range(len(TERMS), len(TERMS))))
        PARTS.append(self.parts[-1])
        return lane

    def terms(self, pattern: str, *axes: Iterable[object], fixed: tuple[float, float] | None = None) -> int:
        """Declare a term for each combination of the axes, the last varying fastest. Returns the first's number."""
        first = len(TERMS)
        assert first == self.span.stop, "another component's terms came between"
        TERMS.extend(Term(f"{self.name}.{pattern.format(*labels)}", fixed) for labels in product(*axes))
        assert len(TERMS) <= MAX_TERMS, "raise MAX_TERMS"
        self.span = range(self.span.start, len(TERMS))
        self.parts[-1].span = range(self.parts[-1].span.start, len(TERMS))
        return first

    def counts(self, function: Counter) -> Counter:
        """Decorates the kernel that counts this component's terms for `view.us`. It calls `settle` after each part
        but the last that was declared."""
        self.counter = inline(function)
        return self.counter

    def counts_slowly(self, function: Counter) -> Counter:
        """Do as `counts` does, for the slow parts, whose sums are cached."""
        self.slow_counter = inline(function)
        return self.slow_counter
