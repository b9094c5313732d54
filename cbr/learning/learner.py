"""Learning a forest, in steps after any of which it can be stopped and resumed to the same result."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..index.compile_forest import kinds_of
from ..kernel.arrays import ANYTHING, FORCES, PAWNS
from ..kernel.tree_sums import ROOT_LANE_UNIT
from ..model.forest import Forest
from ..model.scopes import parse_questions
from .arithmetic import Array
from .basis import BATCH, RUN, BasisFit, Gate, corrections_from
from .bonuses import bonuses_for, grow_bonuses
from .distillation import SAMPLES, Distillation
from .examples import Examples, Progress
from .export import export_forest
from .gates import LinearGate, TreeGate
from .questions import useful_questions
from .tree_builder import TreeBuilder
from .tuning import held_out

POSITIONS_A_CASE = 50
_POSITIONS_A_ROW = 2000
_ROWS_A_TREE = 4  # at least
_BONUS_GROWTH = 0.8  # the share of its leaves that a tree may split in a round
_LEAST_BATCHES = 60  # in a pass
_LINEAR_GATE_RATE, _TREE_GATE_RATE = 0.8, 0.4  # each slides to zero
_QUESTION_SAMPLE = 20_000


@dataclass(frozen=True)
class Recipe:
    cases: int
    trees: int = 16
    rows: int = 1000
    passes: int = 3
    result_share: float = 0.0
    seed: int = 1


def split_off(samples: NDArray[Any], seed: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The samples to learn from, shuffled in runs of neighbours, and those of the games held out."""
    held = held_out(samples)
    order = np.flatnonzero(~held)
    runs = order[: len(order) // RUN * RUN].reshape(-1, RUN)
    runs[:] = runs[np.random.default_rng(seed).permutation(len(runs))]
    return samples[order], samples[held]


def _spread(samples: NDArray[Any], count: int) -> NDArray[Any]:
    return samples[:: max(len(samples) // count, 1)][:count]


def _kinds(trees: int) -> list[int]:
    """What each tree may ask about. Only the last few are free, since those are the ones that a search pays for."""
    forces, pawns = 3 * trees // 8, trees // 2 if trees > 2 else 0
    return [FORCES] * forces + [PAWNS] * pawns + [ANYTHING] * (trees - forces - pawns)


class Learner:
    def __init__(self, samples: NDArray[Any], root: Array, recipe: Recipe, progress: Progress) -> None:
        needed = max(POSITIONS_A_CASE * recipe.cases, _POSITIONS_A_ROW)
        if len(samples) < needed:
            raise InputError(
                f"{len(samples):,} positions are too few for {recipe.cases:,} cases, which need {needed:,} "
                "besides those held out; label more, or ask for fewer cases"
            )
        self.recipe, self._progress = recipe, progress
        self.root = np.rint(root * ROOT_LANE_UNIT) / ROOT_LANE_UNIT  # which the kernel weighs most quickly
        self.questions = useful_questions(_spread(samples, _QUESTION_SAMPLE))
        advance = progress("Counting", len(samples))
        self._examples = Examples(samples, self.root, self.questions, recipe.result_share, advance)
        self._row_count = min(recipe.cases, recipe.rows, len(samples) // _POSITIONS_A_ROW)
        trees = max(min(recipe.trees, self._row_count // _ROWS_A_TREE), 1)
        self._kinds = _kinds(trees)
        self._may_ask = kinds_of(parse_questions(self.questions))[self._kinds]
        self._builders: list[TreeBuilder] = []
        self._basis, self._linear_gate = BasisFit(self._examples, recipe.seed), LinearGate(self._examples)
        self._tree_gate: TreeGate | None = None
        self._passes = 0  # of the linear gate, and then of the tree gate

    def checkpoint(self) -> dict[str, Array]:
        """The keys are the stored format's: `themes` is the basis, `sketch` the linear gate, `grove` the tree gate."""
        arrays = {
            "passes": np.array([self._passes]),
            "themes": self._basis.weights,
            "sketch": self._linear_gate.parameters,
        }
        if self._tree_gate:
            arrays |= {"sizes": np.array(self._tree_gate.sizes), "grove": self._tree_gate.parameters}
            arrays |= {f"nodes{tree}": builder.nodes for tree, builder in enumerate(self._builders)}
        return arrays

    def resume(self, arrays: Mapping[str, Array]) -> None:
        self._passes = int(arrays["passes"][0])
        self._basis.weights[:], self._linear_gate.parameters[:] = arrays["themes"], arrays["sketch"]
        if "grove" in arrays:
            self._start_builders(self._examples, [arrays[f"nodes{tree}"] for tree in range(len(self._kinds))])
            self._tree_gate = TreeGate(self._builders, arrays["sizes"].tolist())
            self._tree_gate.parameters[:] = arrays["grove"]

    def _start_builders(self, examples: Examples, trees: Sequence[Array | None]) -> None:
        self._builders = [TreeBuilder(examples, *each) for each in zip(self._may_ask, trees, strict=True)]

    @property
    def _size(self) -> int:
        return sum(len(builder.leaves) for builder in self._builders)

    def _allowances(self, goal: int, trees: Sequence[int], growth: float) -> Iterator[tuple[int, int]]:
        """Each of those trees, and how many of its leaves it may split this round."""
        for done, tree in enumerate(trees):
            builder, fair = self._builders[tree], math.ceil((goal - self._size) / (len(trees) - done))
            if fair > 0:
                yield tree, min(math.ceil(growth * len(builder.leaves)), fair)

    def _fit(self, title: str, gate: Gate, rate: float, before: int) -> Iterator[None]:
        """Make what is left of the recipe's passes, `before` having been made in earlier stages."""
        batches, passes = max(math.ceil(len(self._examples) / BATCH), _LEAST_BATCHES), self.recipe.passes
        left, rates = range(self._passes - before, passes), np.linspace(rate, 0, passes + 1).tolist()
        advance = self._progress(title, batches * len(left))
        for number in left:
            own = range(batches * number, batches * (number + 1))
            self._basis.fit(gate, own, (rates[number], rates[number + 1]), advance)
            self._passes += 1
            yield

    def _grow_trees(self) -> TreeGate:
        advance = self._progress("Growing trees", self._row_count)
        few = Examples(_spread(self._examples.samples, SAMPLES), self.root, self.questions, 0, lambda _: None)
        self._start_builders(few, [None] * len(self._kinds))
        growth = Distillation(
            few, self._builders, self._linear_gate.sums @ self._linear_gate.parameters, self._basis.weights
        )
        before = 0
        advance(self._size)
        while before < self._size < self._row_count:
            before = self._size
            for tree, count in self._allowances(self._row_count, range(len(self._builders)), 1):
                advance(growth.grow(tree, count))
        self._start_builders(self._examples, [builder.nodes for builder in self._builders])
        tree_gate = TreeGate(self._builders, [len(builder.nodes) for builder in self._builders])
        tree_gate.adopt(growth.coefficients())
        return tree_gate

    def _grow_bonuses(self, tree_gate: TreeGate) -> Iterator[None]:
        advance, examples = self._progress("Growing cases", self.recipe.cases), self._examples
        advance(self._size)
        # Every level costs time in play. The trees about forces are walked least often, so they grow while they can.
        trees = range(len(self._kinds))
        cheapest = [tree for tree in trees if self._kinds[tree] == self._kinds[0]]
        by_rows = corrections_from(examples, self._basis.weights, tree_gate)
        while (before := self._size) < self.recipe.cases:
            corrections = sum(map(bonuses_for, self._builders), by_rows)
            for some in (cheapest, trees):
                for tree, count in self._allowances(self.recipe.cases, some, _BONUS_GROWTH):
                    advance(grow_bonuses(examples, self._builders[tree], count, corrections))
                if self._size > before:
                    break
            else:
                raise InputError(f"the positions are too alike to make more than {before:,} cases; ask for fewer")
            yield

    def steps(self) -> Iterator[None]:
        """Learn, pausing wherever a checkpoint can be taken."""
        if not self._tree_gate:
            yield from self._fit("Fitting the basis", self._linear_gate, _LINEAR_GATE_RATE, 0)
            self._tree_gate = self._grow_trees()
            yield
        yield from self._fit("Fitting", self._tree_gate, _TREE_GATE_RATE, self.recipe.passes)
        if self._size < self.recipe.cases:
            yield from self._grow_bonuses(self._tree_gate)

    def forest(self) -> Forest:
        assert self._tree_gate, "the steps come first"
        coefficients = np.split(self._tree_gate.sums @ self._tree_gate.parameters, self._tree_gate.offsets[1:])
        return export_forest(
            self._examples, self._builders, coefficients, self._basis.weights, self.questions, self.root
        )
