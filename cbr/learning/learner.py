"""Learning a base, in steps after any of which it can be resumed.

Every setting of every candidate is first fitted twice, to two halves of the games. What both halves agree on, and
what matters most, is kept. That is then fitted to all the games.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from ..cases.learned import BONUS, FIRST_SQUARE, MAY_SET, SCALE, LearnedCases, PatternTrees
from ..codes import MAX_WEIGHT
from ..components import COMPONENTS, LANE_OF_TERM, TERMS
from ..components.pattern_keys import TREES
from ..components.view import FULL_PHASE
from ..errors import InputError
from ..index.compile_patterns import bare_trees
from ..index.measuring import BATCH, count_terms, split_entries
from .descent import FROZEN, SQUARED, VALUE, WIDTH, Minibatch, Model, Steps, descend, new_work
from .growing import grow
from .losses import Array
from .parameters import adopt, batches_of, new_model, settings_of
from .streaming import RUN, Progress, Samples, Stream

POSITIONS_A_CASE, _LEAST_POSITIONS = 50, 2000
_SETTINGS_A_CASE = 50  # on average
_MOST_SETTINGS = 4_000_000  # so that the file stays within the size that can be read
_SPARE_CANDIDATES, _MOST_SPARE = 4, 15_000  # for each case wanted, and in all
_GAMES_TOGETHER = 8  # in one half, so that few runs straddle the two
# Adagrad's steps, in centipawns. They hold for half of a fit, and then slide to nothing.
_ROOT_STEP, _WIDE_STEP, _SQUARE_STEP = 4.0, 0.6, 4.0
_PRIOR = 5e5  # squared gradients that a setting starts with, so that a few positions cannot move it far
_ROOT_PRIOR = 10 * _PRIOR
_FORGIVEN = 0.7
_LEAST_SPREAD, _USUAL_SCORE = 15, 100  # centipawns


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


def _units(samples: Samples, root: Array) -> Array:
    """Estimate the centipawns that a change of 1 in each target is worth, so that each can take steps of one size."""
    counted = next(count_terms(samples[:: len(samples) // BATCH + 1]))
    (terms, times), views = split_entries(counted.entries), np.arange(len(counted.starts) - 1)
    views = views.repeat(np.diff(counted.starts))
    early, parts = counted.phases[views >> 1] / FULL_PHASE, np.zeros((len(counted.starts) - 1, WIDTH))
    np.add.at(
        parts, (views, np.take(LANE_OF_TERM, terms)), times * (root[terms, 0] * early + root[terms, 1] * (1 - early))
    )
    units = np.maximum(np.sqrt(np.square(parts).mean(axis=0)), _LEAST_SPREAD)
    units[SCALE], units[BONUS] = _USUAL_SCORE, 1
    return units.astype(np.float32)


def _may_set(trees: PatternTrees) -> Array:
    """Mark the targets that each node may set. Before an ending, a scale would say nothing that a player could use, and
    would shrink every author's bonus with it."""
    allowed = MAY_SET[trees.trees]
    for node in np.flatnonzero(allowed[:, SCALE] & (trees.depths >= 0)).tolist():
        allowed[node, SCALE] = trees.pattern(node).is_ending
    return allowed


def _gains(one: Model, other: Model) -> Array:
    """Estimate how much loss each node's setting of each target saves. The two halves' noise is independent, so the
    product of their values estimates the true square, and is negative where they disagree."""
    wide = one.wide[:, VALUE] * other.wide[:, VALUE] * np.minimum(one.wide[:, SQUARED], other.wide[:, SQUARED])
    squares = np.einsum(
        "nsp,nsp,nsp->ns", one.squares[:, :, VALUE], other.squares[:, :, VALUE], one.squares[:, :, SQUARED]
    )
    return np.hstack([wide[:, :FIRST_SQUARE], squares])


def _best(gains: Array, count: int) -> Array:
    useful = gains[gains > 0]
    return gains > (np.partition(useful, -count - 1)[-count - 1] if len(useful) > count else 0)


class Learner:
    def __init__(
        self, stream: Stream, sample: Samples, total: int, root: Array, start: LearnedCases | None, recipe: Recipe
    ) -> None:
        """`sample` is a spread of the `total` positions. The cases of `start` are all kept."""
        self._stream, self._total, self._start, self._recipe = stream, total, start, recipe
        most = recipe.cases + min(_SPARE_CANDIDATES * max(recipe.cases, 100), _MOST_SPARE)
        self._candidates, self._units = grow(sample, total / len(sample), most, start), _units(sample, root)
        self._trees = self._candidates.trees
        self._may_set = _may_set(self._trees)
        self._kept = self._chosen = None  # of the candidates and of their settings, once the halves are compared
        self._models = [new_model(self._trees, root) for _ in range(2)]
        for model in self._models:
            self._free(model, self._may_set)
            if start:
                adopt(model, start, self._candidates.inherited)
        self._chunks = 0  # done, in both fits

    def _free(self, model: Model, free: Array) -> None:
        """Start Adagrad afresh, with only these settings able to move."""
        model.root[:, SQUARED] = [[_ROOT_PRIOR if term.fixed is None else FROZEN] for term in TERMS]
        # If it were free, drawishness would come to damp every middlegame, and every author's bonus with it.
        model.root[COMPONENTS["drawishness"].span, SQUARED] = FROZEN
        model.wide[:, SQUARED] = FROZEN
        priors = _PRIOR * self._units[:FIRST_SQUARE] ** 2
        model.wide[:, SQUARED, :FIRST_SQUARE] = np.where(free[:, :FIRST_SQUARE], priors, np.float32(FROZEN))
        model.squares[:, :, SQUARED] = np.where(free[:, FIRST_SQUARE:, None], np.float32(_PRIOR), np.float32(FROZEN))

    def checkpoint(self) -> dict[str, Array]:
        arrays = {
            f"{name}{n}": array for n, model in enumerate(self._models) for name, array in model._asdict().items()
        }
        choice = {} if self._kept is None or self._chosen is None else {"kept": self._kept, "chosen": self._chosen}
        return arrays | choice | {"chunks": np.array([self._chunks])}

    def resume(self, arrays: Mapping[str, Array]) -> None:
        self._chunks = int(arrays["chunks"][0])
        if "kept" in arrays:
            self._keep(arrays["kept"], arrays["chosen"])
        self._models = [
            Model(*(arrays[f"{name}{n}"].copy() for name in Model._fields)) for n in range(2) if f"root{n}" in arrays
        ]

    def _keep(self, kept: Array, chosen: Array) -> None:
        self._kept, self._chosen, self._trees = kept, chosen, PatternTrees(self._candidates.trees.nodes_kept(kept))

    def _choose(self) -> None:
        """A case ranks by the best of itself and those beneath it, so none is kept without its parent."""
        (one, other), trees, cases = self._models, self._trees, self._recipe.cases
        gains = _gains(one, other) * self._may_set
        settings = min(_SETTINGS_A_CASE * max(cases, 100), _MOST_SETTINGS)
        ranks = np.sum(gains, axis=1, where=_best(gains, settings))
        ranks[self._candidates.inherited] = np.inf
        ranks, kept = trees.summed_up(ranks, np.maximum), np.zeros(len(ranks), bool)
        kept[np.argsort(-ranks, kind="stable")[: TREES + cases]] = True
        kept &= ranks > 0
        chosen = _best(gains[kept], settings)
        self._keep(kept, chosen)
        model = new_model(self._trees, (one.root[:, VALUE] + other.root[:, VALUE]) / 2)
        self._free(model, chosen)
        for half in (one, other):
            model.wide[:, VALUE, :FIRST_SQUARE] += half.wide[kept, VALUE, :FIRST_SQUARE] * chosen[:, :FIRST_SQUARE] / 2
            model.squares[:, :, VALUE] += half.squares[kept, :, VALUE] * chosen[:, FIRST_SQUARE:, None] / 2
        self._models = [model]

    def _batches(self, chunk: int, first: int, count: int) -> Iterator[tuple[Minibatch, Array, Steps]]:
        """Each with the model that is to learn from each of its runs."""
        samples, done = self._stream.chunk(first + chunk), 0
        for own, batch in batches_of(samples, bare_trees(self._trees), self._recipe.result_share):
            pace, done = min(1.0, 2 * (1 - (chunk + done / len(samples)) / count)), done + len(own)
            steps = Steps(_ROOT_STEP * pace, _WIDE_STEP * pace / self._units, _SQUARE_STEP * pace, _FORGIVEN)
            yield batch, own["game"][::RUN] // _GAMES_TOGETHER % len(self._models), steps

    def _fit(self, title: str, first: int, progress: Progress) -> Iterator[None]:
        """What is left of the chunks from `first` on. The models learn from one batch while the next is counted."""
        count, works = self._stream.chunks * self._recipe.passes, [new_work(len(self._trees.nodes)) for _ in range(2)]
        left = range(self._chunks - first, count)
        advance = progress(title, -(-self._total * len(left) // self._stream.chunks))
        for chunk in left:
            with ThreadPoolExecutor(len(self._models)) as pool:
                running: Iterator[None] = iter(())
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
        return root, LearnedCases(self._trees.nodes, settings_of(model, self._trees, self._chosen), facts)
