"""Learning the whole-board cases from positions held in memory, in steps after any of which it can be resumed."""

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
from .basis import BATCH, BasisFit, Gate
from .distillation import SAMPLES, Distillation
from .examples import Examples, Progress
from .export import export_forest
from .gates import LinearGate, TreeGate
from .questions import useful_questions
from .tree_builder import TreeBuilder, first_nodes

POSITIONS_A_CASE = 50
_POSITIONS_A_ROW = 2000
_ROWS_A_TREE = 4  # at least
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


def require_enough(positions: int, cases: int) -> None:
    if positions < (needed := max(POSITIONS_A_CASE * cases, _POSITIONS_A_ROW)):
        raise InputError(
            f"{positions:,} positions are too few for {cases:,} cases, which need {needed:,} "
            "besides those held out; label more, or ask for fewer cases"
        )


def _spread(samples: NDArray[Any], count: int) -> NDArray[Any]:
    return samples[:: max(len(samples) // count, 1)][:count]


def _kinds(trees: int) -> list[int]:
    """What each tree may ask about. Only the last few are free, since those are the ones that a search pays for."""
    forces, pawns = 3 * trees // 8, trees // 2 if trees > 2 else 0
    return [FORCES] * forces + [PAWNS] * pawns + [ANYTHING] * (trees - forces - pawns)


class Learner:
    def __init__(self, samples: NDArray[Any], root: Array, recipe: Recipe, progress: Progress) -> None:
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
            sizes = arrays["sizes"].tolist()
            self._start_builders(
                self._examples, [first_nodes(arrays[f"nodes{n}"], size) for n, size in enumerate(sizes)]
            )
            self._tree_gate = TreeGate(self._builders, sizes)
            self._tree_gate.parameters[:] = arrays["grove"]

    def _start_builders(self, examples: Examples, trees: Sequence[Array | None]) -> None:
        self._builders = [TreeBuilder(examples, *each) for each in zip(self._may_ask, trees, strict=True)]

    @property
    def _size(self) -> int:
        return sum(len(builder.leaves) for builder in self._builders)

    def _allowances(self) -> Iterator[tuple[int, int]]:
        """Each tree, and how many of its leaves it may split this round."""
        for tree, builder in enumerate(self._builders):
            fair = math.ceil((self._row_count - self._size) / (len(self._builders) - tree))
            if fair > 0:
                yield tree, min(len(builder.leaves), fair)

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
            for tree, count in self._allowances():
                advance(growth.grow(tree, count))
        self._start_builders(self._examples, [builder.nodes for builder in self._builders])
        tree_gate = TreeGate(self._builders, [len(builder.nodes) for builder in self._builders])
        tree_gate.adopt(growth.coefficients())
        return tree_gate

    def steps(self) -> Iterator[None]:
        """Learn, pausing wherever a checkpoint can be taken."""
        if not self._tree_gate:
            yield from self._fit("Fitting the basis", self._linear_gate, _LINEAR_GATE_RATE, 0)
            self._tree_gate = self._grow_trees()
            yield
        yield from self._fit("Fitting", self._tree_gate, _TREE_GATE_RATE, self.recipe.passes)

    def forest(self) -> Forest:
        assert self._tree_gate, "the steps come first"
        coefficients = np.split(self._tree_gate.sums @ self._tree_gate.parameters, self._tree_gate.offsets[1:])
        return export_forest(
            self._examples, self._builders, coefficients, self._basis.weights, self.questions, self.root
        )
