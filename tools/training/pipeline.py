"""Tuning a function, or learning a base, from a dataset, with checkpoints."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...casebase.formats.checkpoints import Checkpoint
from ...casebase.formats.datasets import Dataset
from ...casebase.formats.learned import Learned
from ...cbr.learning.arithmetic import Array
from ...cbr.learning.examples import Examples, Progress
from ...cbr.learning.joint import JointFit
from ...cbr.learning.learner import Learner, Recipe, require_enough
from ...cbr.learning.scoring import corrections_by_men, loss_of
from ...cbr.learning.streaming import Shards, Stream, Thinned, split_off
from ...cbr.learning.tuning import Fit, Tuner
from ...cbr.model.cases import Base

MOST_IN_MEMORY = 6_000_000  # positions
_MOST_EVER_IN_MEMORY = 100_000_000
_BATCH = 8192
_SECOND_STAGE = "joint."  # before the names of its arrays in a checkpoint


@dataclass(frozen=True)
class Outcome:
    learned: Learned
    losses: tuple[float, float] | None  # on the games held out: with the cases, and with the root alone


def _resumed(checkpoint: Checkpoint) -> dict[str, Array]:
    if saved := checkpoint.read() or {}:
        print(f"Resuming from {checkpoint.path}", file=sys.stderr)
    return saved


def tune_function(shards: Shards, result_share: float, steps: int, folder: Path, progress: Progress) -> Fit:
    samples = Thinned(shards, MOST_IN_MEMORY).whole()
    checkpoint = Checkpoint(folder, ("tune", shards.sizes, result_share, steps), samples)
    return Tuner(shards, samples, result_share, progress).fit(steps, _resumed(checkpoint), checkpoint.write)


def _grow(learner: Learner, checkpoint: Checkpoint, saved: Mapping[str, Array]) -> tuple[Base, dict[str, Array]]:
    if saved:
        learner.resume(saved)
    for _ in learner.steps():
        checkpoint.write(learner.checkpoint())
    return Base("", learner.root, forest=learner.forest()), learner.checkpoint()


def _in_memory(dataset: Dataset, start: Base, recipe: Recipe, folder: Path) -> tuple[tuple[Array, Array], Checkpoint]:
    """The samples to learn from and to test on. The first release held them all, so its checkpoints resume with all."""

    def holding(most: int) -> tuple[tuple[Array, Array], Checkpoint]:
        parts = split_off(Thinned(dataset, most).whole(), recipe.seed)
        trees = [start.forest.cases] if start.forest else []
        return parts, Checkpoint(folder, recipe, parts[0], start.root, *trees)

    parts, checkpoint = holding(MOST_IN_MEMORY)
    if checkpoint.is_of_other_work() and MOST_IN_MEMORY < sum(dataset.sizes) <= _MOST_EVER_IN_MEMORY:
        return holding(sum(dataset.sizes))
    return parts, checkpoint


def learn_base(dataset: Dataset, start: Base, recipe: Recipe, folder: Path, progress: Progress) -> Outcome:
    """Unless `start` has whole-board trees, they grow on as much as memory holds. Then all the cases are fitted to
    all the data."""
    (training, testing), checkpoint = _in_memory(dataset, start, recipe, folder)
    stream = Stream(dataset, min(_BATCH, max(len(training) // 8, 8)), recipe.seed)
    require_enough(stream.training, recipe.cases)
    saved, base, first_stage = _resumed(checkpoint), start, {}
    if not start.forest:
        base, first_stage = _grow(Learner(training, start.root, recipe, progress), checkpoint, saved)
    assert base.forest
    man_cases = max(recipe.cases - len(base.forest.cases), 0)
    fit = JointFit(stream, training, base, man_cases, recipe.result_share)
    if own := {name.removeprefix(_SECOND_STAGE): saved[name] for name in saved if name.startswith(_SECOND_STAGE)}:
        fit.resume(own)
    for _ in fit.steps(recipe.passes, progress):
        checkpoint.write(first_stage | {_SECOND_STAGE + name: array for name, array in fit.checkpoint().items()})
    base = replace(base, forest=fit.forest(), men=fit.men(progress))
    assert base.forest
    losses = None
    if len(testing):
        held = Examples(testing, base.root, base.forest.questions, recipe.result_share, lambda _: None)
        losses = loss_of(base.forest, held, corrections_by_men(base.men, base.root, testing)), loss_of(None, held)
    return Outcome(Learned(base.forest, base.men, np.asarray(base.root)), losses)
