"""Learning a forest, in steps after any of which it can be stopped and resumed to the same result."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..counting import BATCH
from ..errors import InputError
from ..forest import Forest
from ..view import MAX_TREES
from .arithmetic import Array
from .bonuses import bonuses_for, grow_bonuses
from .examples import Examples, Progress
from .harvest import harvest
from .questions import useful_questions
from .rows import Rows
from .saplings import Sapling
from .scoring import weigh_all
from .tuning import held_out

POSITIONS_A_CASE = 50
_POSITIONS_A_ROW = 2000
_GROWTH = 0.8  # the share of its leaves that a tree may split in a round
_BATCHES_A_ROUND = 24
_LEAST_BATCHES = 40  # in a pass
_GROWING_RATE, _FIRST_RATE, _LAST_RATE = 0.3, 0.15, 0.003
_SURVEY = 20_000


@dataclass(frozen=True)
class Recipe:
    cases: int
    trees: int = MAX_TREES
    rows: int = 64
    passes: int = 3
    shrinkage: float = 2.0
    result_share: float = 0.0
    seed: int = 1


def split_off(samples: NDArray[Any], seed: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The samples to learn from, shuffled, and those of the games held out."""
    held = held_out(samples)
    return samples[np.random.default_rng(seed).permutation(np.flatnonzero(~held))], samples[held]


class Learner:
    def __init__(self, samples: NDArray[Any], root: Array, recipe: Recipe, progress: Progress) -> None:
        needed = max(POSITIONS_A_CASE * recipe.cases, _POSITIONS_A_ROW)
        if len(samples) < needed:
            raise InputError(
                f"{len(samples):,} positions are too few for {recipe.cases:,} cases, which need {needed:,} "
                "besides those held out; label more, or ask for fewer cases"
            )
        self.recipe, self._root, self._progress = recipe, root, progress
        self.questions = useful_questions(samples[:_SURVEY])
        self._examples = Examples(
            samples, root, self.questions, recipe.result_share, progress("Counting", len(samples))
        )
        self._row_count = min(recipe.cases, recipe.rows, len(samples) // _POSITIONS_A_ROW)
        trees = max(min(recipe.trees, self._row_count // 4), 1)
        self._saplings = [Sapling(self._examples) for _ in range(trees)]
        self._rows = Rows(self._examples, self._saplings, recipe.shrinkage)
        self._batches = self._passes = 0

    def checkpoint(self) -> dict[str, Array]:
        arrays = {"done": np.array([self._batches, self._passes])}
        for tree, (sapling, departures) in enumerate(zip(self._saplings, self._rows.departures, strict=True)):
            arrays |= {f"nodes{tree}": sapling.nodes, f"departures{tree}": departures}
        return arrays

    def resume(self, arrays: Mapping[str, Array]) -> None:
        self._batches, self._passes = arrays["done"].tolist()
        for tree in range(len(self._saplings)):
            self._saplings[tree] = Sapling(self._examples, arrays[f"nodes{tree}"])
            self._rows.adopt(tree, arrays[f"departures{tree}"], len(arrays[f"departures{tree}"]))

    @property
    def _size(self) -> int:
        return sum(len(sapling.leaves) for sapling in self._saplings)

    def _allowances(self, goal: int) -> Iterator[tuple[int, int]]:
        """Each tree, and how many of its leaves it may split this round."""
        for tree, sapling in enumerate(self._saplings):
            fair = math.ceil((goal - self._size) / (len(self._saplings) - tree))
            if fair > 0:
                yield tree, min(math.ceil(_GROWTH * len(sapling.leaves)), fair)

    def _fit(self, count: int, rates: tuple[float, float], *advance: Any) -> None:
        self._rows.fit(range(self._batches, self._batches + count), rates, *advance)
        self._batches += count

    def _grow_rows(self) -> Iterator[None]:
        advance = self._progress("Growing weights", self._row_count)
        advance(self._size)
        while self._size < self._row_count:
            before = self._size
            for tree, count in self._allowances(self._row_count):
                # Fitting between the trees keeps each from asking what the last has just asked.
                self._fit(_BATCHES_A_ROUND, (_GROWING_RATE, _GROWING_RATE / 10))
                advance(self._rows.grow(tree, count))
            if self._size == before:
                return
            yield

    def _fit_rows(self) -> Iterator[None]:
        batches = max(math.ceil(len(self._examples) / BATCH), _LEAST_BATCHES)
        advance = self._progress("Fitting", batches * (self.recipe.passes - self._passes))
        rates = np.linspace(_FIRST_RATE, _LAST_RATE, self.recipe.passes + 1).tolist()
        while self._passes < self.recipe.passes:
            self._fit(batches, (rates[self._passes], rates[self._passes + 1]), advance)
            self._passes += 1
            yield

    def _grow_bonuses(self) -> Iterator[None]:
        advance, examples = self._progress("Growing cases", self.recipe.cases), self._examples
        advance(self._size)
        by_rows: Any = sum(
            weigh_all(examples, sapling.nodes["row"].copy()[sapling.places], weights)
            for sapling, weights in zip(self._saplings, self._rows.weights, strict=True)
        )
        while (before := self._size) < self.recipe.cases:
            corrections = np.sum([by_rows, *map(bonuses_for, self._saplings)], axis=0)
            for tree, count in self._allowances(self.recipe.cases):
                advance(grow_bonuses(examples, self._saplings[tree], count, corrections))
            if self._size == before:
                raise InputError(f"the positions are too alike to make more than {before:,} cases; ask for fewer")
            yield

    def steps(self) -> Iterator[None]:
        """Learn, pausing wherever a checkpoint can be taken."""
        if not self._passes:
            yield from self._grow_rows()
        yield from self._fit_rows()
        if self._size < self.recipe.cases:
            yield from self._grow_bonuses()

    def forest(self) -> Forest:
        return harvest(self._examples, self._saplings, self._rows.weights, self.questions, self._root)
