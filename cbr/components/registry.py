"""The registry of components and their terms, and how a component declares them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

from ..native import inline
from .accumulator import TERM_BITS, Counter
from .view import MAX_COMPONENTS, MAX_SLOW_PARTS, MAX_TERMS

assert MAX_TERMS <= 1 << TERM_BITS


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
