"""Tuning a function, or learning a base, from a dataset, with checkpoints."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...casebase.formats.archives import read_part
from ...casebase.formats.checkpoints import Checkpoint
from ...casebase.formats.datasets import Dataset
from ...casebase.games.archive.records import citation_of, samples_of
from ...cbr.cases.case import Base
from ...cbr.cases.learned import LearnedCases
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.learning.contacts import ContactLearner
from ...cbr.learning.illustrating import Illustrator
from ...cbr.learning.learner import Learner, Recipe, require_enough
from ...cbr.learning.losses import Array, expected_score, targets
from ...cbr.learning.streaming import Progress, Samples, Shards, Stream, Thinned, held_out, spread
from ...cbr.learning.tuning import Fit, Tuner
from ...cbr.revision.scoring import static_scores

MOST_IN_MEMORY = 6_000_000  # positions
_MOST_TO_GROW_ON = 2_000_000
_WORK_A_CHECKPOINT = 20  # times as long as the last took to write


@dataclass(frozen=True)
class LearningJob:
    dataset: Dataset
    recipe: Recipe
    archive: Sequence[Path]  # the parts of one, whose games illustrate the cases
    folder: Path
    progress: Progress


@dataclass(frozen=True)
class Losses:
    """On the games held out."""

    new: float
    start: float  # of the base that learning started from, with its learned cases
    root: float  # of that base's function alone


@dataclass(frozen=True)
class Outcome:
    root: Array
    cases: LearnedCases
    losses: Losses | None  # None if no game was held out


def _resumed(checkpoint: Checkpoint) -> dict[str, Array]:
    if saved := checkpoint.read() or {}:
        print(f"Resuming from {checkpoint.path}", file=sys.stderr)
    return saved


def tune_function(shards: Shards, result_share: float, steps: int, folder: Path, progress: Progress) -> Fit:
    samples = Thinned(shards, MOST_IN_MEMORY).whole()
    checkpoint = Checkpoint(folder, ("tune", shards.sizes, result_share, steps), samples)
    return Tuner(shards, samples, result_share, progress).fit(steps, _resumed(checkpoint), checkpoint.write)


def _illustrated(base: Base, parts: Sequence[Path], progress: Progress) -> LearnedCases:
    illustrator, citations, advance = Illustrator(base), list[str](), progress("Looking through games", len(parts))
    for records in map(read_part, parts):
        illustrator.add(samples_of(records, len(citations)))
        citations += map(citation_of, records)
        advance(1)
    return illustrator.result(citations)


def _loss(base: Base, samples: Samples, share: float) -> float:
    return float(np.square(expected_score(static_scores(Evaluator(base), samples)) - targets(samples, share)).mean())


def _run(learner: Learner | ContactLearner, checkpoint: Checkpoint, progress: Progress) -> None:
    due = 0.0
    for _ in learner.steps(progress):
        if (begun := time.monotonic()) >= due:
            checkpoint.write(learner.checkpoint())
            due = begun + _WORK_A_CHECKPOINT * (time.monotonic() - begun)


def _held_out(dataset: Dataset, cases: int) -> Samples:
    """Draw the samples to test with, and make sure that enough are left to learn that many cases."""
    samples, total = Thinned(dataset, MOST_IN_MEMORY).whole(), sum(dataset.sizes)
    testing = samples[held_out(samples)]
    require_enough(total - total * len(testing) // len(samples), cases)
    return testing


def _outcome(new: Base, old: Base, testing: Samples, job: LearningJob) -> Outcome:
    rivals = (new, old, replace(old, learned=None))
    losses = Losses(*(_loss(base, testing, job.recipe.result_share) for base in rivals)) if len(testing) else None
    return Outcome(new.root, _illustrated(new, job.archive, job.progress), losses)


def learn_base(job: LearningJob, base: Base, refine: bool) -> Outcome:
    """To refine is to keep the learned cases of `base`. Those about two pieces are not fitted again."""
    dataset, recipe, start = job.dataset, job.recipe, base if refine else replace(base, learned=None)
    testing, training = _held_out(dataset, recipe.cases), spread(dataset, _MOST_TO_GROW_ON, recipe.seed)
    inherited = (start.learned.nodes, start.learned.settings) if start.learned else ()
    settings = ("induced", dataset.sizes, vars(recipe), repr(start.induction))
    checkpoint, stream = (
        Checkpoint(job.folder, settings, training, start.root, *inherited),
        Stream(dataset, recipe.seed),
    )
    learner = Learner(stream, training, sum(dataset.sizes), start, recipe, _resumed(checkpoint), job.progress)
    _run(learner, checkpoint, job.progress)
    root, cases = learner.result()
    if not len(cases):
        raise InputError("the two halves of these games agree on no case; label more, or more varied, games")
    if start.learned:
        cases = replace(cases, sources=start.learned.sources, contacts=start.learned.contacts)
    return _outcome(replace(base, root=root, learned=cases), base, testing, job)


def learn_contacts(job: LearningJob, base: Base) -> Outcome:
    """The base keeps its patterns as they are, and gets new cases about two pieces."""
    assert base.learned
    dataset, recipe, testing = job.dataset, job.recipe, _held_out(job.dataset, job.recipe.cases)
    settings = ("contacts", dataset.sizes, vars(recipe))
    checkpoint = Checkpoint(job.folder, settings, dataset.read(0), base.root, base.learned.nodes, base.learned.settings)
    learner = ContactLearner(Stream(dataset, recipe.seed), sum(dataset.sizes), base, recipe, _resumed(checkpoint))
    _run(learner, checkpoint, job.progress)
    return _outcome(replace(base, learned=base.learned.with_contacts(learner.result())), base, testing, job)
