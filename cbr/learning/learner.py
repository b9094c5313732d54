"""Learning a base, in steps after any of which it can be resumed.

The trees are induced first, and their nodes are the candidates for cases. Every setting of every candidate is then
fitted twice, to two halves of the games. What both halves agree on, and what matters most, is kept, and is fitted again
to all the games.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from ..cases.case import Base
from ..cases.learned import BONUS, FIRST_SQUARE, MAY_SET, SCALE, LearnedCases, PatternTrees
from ..codes import MAX_WEIGHT, TREES
from ..errors import InputError
from ..index.compile_learned import bare_trees
from ..questions.material import MaterialAnswer
from .descent import SQUARED, VALUE, Minibatch, Model, Steps, descend, new_work
from .growing import Candidates, Grower
from .losses import Array
from .parameters import PRIOR, adopt, batches_of, free, halves_of, new_model, settings_of, steps_at, units_of
from .streaming import RUN, Progress, Samples, Stream

POSITIONS_A_CASE, _LEAST_POSITIONS = 50, 2000
_SETTINGS_A_CASE = 50  # on average
_LEAST_CENTIPAWNS = 1.5  # by which a setting must usually move a score
_LEAST_CHANGE = 0.03  # of a part, where that is worth a third as much
_LEAST_SHARE = 0.002  # of a case's views, in which a piece must stand on a square
_PLENTY = 10_000_000  # positions, from which those three apply in full
_MOST_SETTINGS = 4_000_000  # so that the file stays within the size that can be read
_SPARE_CANDIDATES, _MOST_SPARE = 4, 15_000  # for each case wanted, and in all


@dataclass(frozen=True)
class Recipe:
    cases: int
    passes: int = 1
    result_share: float = 0.0
    seed: int = 1


def require_enough(positions: int, cases: int) -> None:
    if positions < (needed := max(POSITIONS_A_CASE * cases, _LEAST_POSITIONS)):
        raise InputError(
            f"{positions:,} positions are too few for {cases:,} cases, which need {needed:,} "
            "besides those held out; label more, or ask for fewer cases"
        )


def _may_set(trees: PatternTrees) -> Array:
    """Mark the targets that each node may set. Before an ending, a scale would say nothing that a player could use, and
    would shrink every author's bonus with it."""
    allowed = MAY_SET[trees.trees]
    for node in np.flatnonzero(allowed[:, SCALE] & (trees.depths >= 0)).tolist():
        chief, *others = trees.pattern(node).answers
        allowed[node, SCALE] = isinstance(chief, MaterialAnswer) and chief.is_ending and not others
    return allowed


def _gains(one: Model, other: Model) -> Array:
    """Estimate how much loss each node's setting of each target saves. The two halves' noise is independent, so the
    product of their values estimates the true square, and is negative where they disagree."""
    wide = one.wide[:, VALUE] * other.wide[:, VALUE] * np.minimum(one.wide[:, SQUARED], other.wide[:, SQUARED])
    squares = np.einsum(
        "nsp,nsp,nsp->ns", one.squares[:, :, VALUE], other.squares[:, :, VALUE], one.squares[:, :, SQUARED]
    )
    return np.hstack([wide[:, :FIRST_SQUARE], squares])


def _are_telling(one: Model, other: Model, units: Array, positions: int) -> Array:
    """Mark the settings that are large enough to tell a player something, and for a square, met often enough."""
    wide, squares = (one.wide + other.wide)[:, :, :FIRST_SQUARE] / 2, (one.squares + other.squares) / 2
    # A few positions cannot move any setting far, so less is asked of them.
    strictness = min(positions / _PLENTY, 1)
    least, change = _LEAST_CENTIPAWNS * strictness, abs(wide[:, VALUE])
    worth = change * units[:FIRST_SQUARE]
    is_large = (worth >= least) | (change >= _LEAST_CHANGE * strictness) & (worth >= least / 3)
    # A setting's sum of squared gradients grows with the number of views in which it counts.
    visits = squares[:, :, SQUARED].sum(axis=2)
    size = np.einsum("nsp,nsp->ns", squares[:, :, VALUE] ** 2, squares[:, :, SQUARED]) / visits
    is_usual = visits - 2 * PRIOR >= _LEAST_SHARE * strictness * wide[:, SQUARED, BONUS, None]
    return np.hstack([is_large, is_usual & (size >= least**2)])


def _best(gains: Array, count: int) -> Array:
    useful = gains[gains > 0]
    return gains > (np.partition(useful, -count - 1)[-count - 1] if len(useful) > count else 0)


class Learner:
    def __init__(
        self,
        stream: Stream,
        sample: Samples,
        total: int,
        start: Base,
        recipe: Recipe,
        saved: Mapping[str, Array],
        progress: Progress,
    ) -> None:
        """`sample` is a spread of the `total` positions, in runs of neighbours. The cases of `start` are all kept.
        `saved` is the last `checkpoint` of an earlier run, if there was one."""
        self._stream, self._total, self._recipe, root, kept = stream, total, recipe, start.root, start.learned
        self._units = units_of(sample, root)
        if saved:
            self._candidates = Candidates.of(saved)
        elif kept and len(kept) == recipe.cases:
            self._candidates = Candidates.unchanged(kept)
        else:
            most = recipe.cases + min(_SPARE_CANDIDATES * max(recipe.cases, 100), _MOST_SPARE) - len(kept or ())
            advance = progress("Inducing trees", TREES)
            grower = Grower(sample, root, self._units, kept, start.induction, recipe.result_share)
            self._candidates = grower.grow(most, total / len(sample), advance)
            del grower  # it holds most of a gigabyte
        self._trees = self._candidates.trees
        self._may_set = _may_set(self._trees)
        self._kept = self._chosen = None  # of the candidates and of their settings, once the halves are compared
        if saved:
            self._resume(saved)
            return
        self._models = [new_model(self._trees.nodes["parent"], root) for _ in range(2)]
        for model in self._models:
            free(model, self._may_set, self._units)
            if kept:
                adopt(model, kept, self._candidates.inherited)
        self._chunks = 0  # done, in both fits

    def checkpoint(self) -> dict[str, Array]:
        arrays = {
            f"{name}{n}": array for n, model in enumerate(self._models) for name, array in model._asdict().items()
        }
        choice = {} if self._kept is None or self._chosen is None else {"kept": self._kept, "chosen": self._chosen}
        return self._candidates.arrays() | arrays | choice | {"chunks": np.array([self._chunks])}

    def _resume(self, arrays: Mapping[str, Array]) -> None:
        self._chunks = int(arrays["chunks"][0])
        if "kept" in arrays:
            self._keep(arrays["kept"], arrays["chosen"])
        self._models = [
            Model(*(arrays[f"{name}{n}"].copy() for name in Model._fields)) for n in range(2) if f"root{n}" in arrays
        ]

    def _keep(self, kept: Array, chosen: Array) -> None:
        self._kept, self._chosen = kept, chosen
        self._trees = PatternTrees(self._trees.questions, self._candidates.trees.nodes_kept(kept))

    def _choose(self) -> None:
        """A case ranks by the best of itself and those beneath it, so none is kept without its parent."""
        (one, other), trees, cases = self._models, self._trees, self._recipe.cases
        gains = _gains(one, other) * (self._may_set & _are_telling(one, other, self._units, self._total))
        settings = min(_SETTINGS_A_CASE * max(cases, 100), _MOST_SETTINGS)
        ranks = np.sum(gains, axis=1, where=_best(gains, settings))
        ranks[self._candidates.inherited] = np.inf
        ranks, kept = trees.summed_up(ranks, np.maximum), np.zeros(len(ranks), bool)
        kept[np.argsort(-ranks, kind="stable")[: TREES + cases]] = True
        kept &= ranks > 0
        chosen = _best(gains[kept], settings)
        self._keep(kept, chosen)
        model = new_model(self._trees.nodes["parent"], (one.root[:, VALUE] + other.root[:, VALUE]) / 2)
        free(model, chosen, self._units)
        for half in (one, other):
            model.wide[:, VALUE, :FIRST_SQUARE] += half.wide[kept, VALUE, :FIRST_SQUARE] * chosen[:, :FIRST_SQUARE] / 2
            model.squares[:, :, VALUE] += half.squares[kept, :, VALUE] * chosen[:, FIRST_SQUARE:, None] / 2
        self._models = [model]

    def _batches(self, chunk: int, first: int, count: int) -> Iterator[tuple[Minibatch, Array, Steps]]:
        """Each with the model that is to learn from each of its runs."""
        samples, done = self._stream.chunk(first + chunk), 0
        for own, batch in batches_of(samples, bare_trees(self._trees), self._recipe.result_share):
            steps, done = steps_at((chunk + done / len(samples)) / count, self._units), done + len(own)
            yield batch, halves_of(own[::RUN]) % len(self._models), steps

    def _fit(self, title: str, first: int, progress: Progress) -> Iterator[None]:
        """What is left of the chunks from `first` on. The models learn from one batch while the next is counted."""
        count, works = self._stream.chunks * self._recipe.passes, [new_work(len(self._trees.nodes)) for _ in range(2)]
        left = range(self._chunks - first, count)
        advance = progress(title, -(-self._total * len(left) // self._stream.chunks))
        for chunk in left:
            with ThreadPoolExecutor(len(self._models)) as pool:
                running: Iterator[Array] = iter(())
                for batch, halves, steps in self._batches(chunk, first, count):
                    list(running)
                    runs = [np.flatnonzero(halves == half) for half in range(len(self._models))]
                    running = pool.map(descend, self._models, works, repeat(batch), runs, repeat(steps))
                    advance(len(batch.tapers))
                list(running)
            self._chunks += 1
            yield

    def steps(self, progress: Progress) -> Iterator[None]:
        """Learn, pausing wherever a checkpoint can be taken."""
        if self._kept is None:
            yield from self._fit("Fitting to each half of the games", 0, progress)
            self._choose()
        yield from self._fit("Fitting what they agree on", self._stream.chunks * self._recipe.passes, progress)

    def result(self) -> tuple[Array, LearnedCases]:
        """The root function, and the cases."""
        assert self._kept is not None and self._chosen is not None, "the steps come first"
        model, facts = self._models[0], self._candidates.facts[self._kept[TREES:]]
        root = model.root[:, VALUE].astype(float).round(2).clip(-MAX_WEIGHT, MAX_WEIGHT)
        settings = settings_of(model, self._trees, self._chosen)
        return root, LearnedCases(self._trees.questions, self._trees.nodes, settings, facts)
