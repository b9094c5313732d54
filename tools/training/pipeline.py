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
from ...cbr.board.samples import NO_RESULT
from ...cbr.cases.case import Base
from ...cbr.cases.learned import LearnedCases
from ...cbr.codes import TREES
from ...cbr.errors import NOTICES, InputError
from ...cbr.index.compile_learned import bare_trees
from ...cbr.learning.illustrating import Illustrator
from ...cbr.learning.learner import Learner, Recipe, require_enough
from ...cbr.learning.losses import Array, expected_score, targets
from ...cbr.learning.parameters import model_of, new_model, scores_of
from ...cbr.learning.streaming import Progress, Samples, Shards, Stream, Thinned, held_out, spread
from ...cbr.learning.tuning import Fit, Tuner

MOST_IN_MEMORY = 6_000_000  # positions
_MOST_TO_GROW_ON = 1_000_000
_WORK_A_CHECKPOINT = 20  # times as long as the last took to write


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


def _notice_no_results(samples: Samples, result_share: float) -> None:
    if result_share and (samples["result"] == NO_RESULT).all():
        NOTICES.warning("these positions have no game results, so --result-share changes nothing")


def tune_function(shards: Shards, result_share: float, steps: int, folder: Path, progress: Progress) -> Fit:
    samples = Thinned(shards, MOST_IN_MEMORY).whole()
    _notice_no_results(samples, result_share)
    checkpoint = Checkpoint(folder, ("tune", shards.sizes, result_share, steps), samples)
    return Tuner(shards, samples, result_share, progress).fit(steps, _resumed(checkpoint), checkpoint.write)


def _illustrated(cases: LearnedCases, parts: Sequence[Path], progress: Progress) -> LearnedCases:
    illustrator, citations, advance = Illustrator(cases), list[str](), progress("Looking through games", len(parts))
    for records in map(read_part, parts):
        illustrator.add(samples_of(records, len(citations)))
        citations += map(citation_of, records)
        advance(1)
    return illustrator.result(citations)


def _loss(root: Array, cases: LearnedCases | None, samples: Samples, share: float) -> float:
    model = model_of(cases, root) if cases else new_model(np.full(TREES, -1), root)
    scores = scores_of(model, bare_trees(cases) if cases else None, samples)
    return float(np.square(expected_score(scores) - targets(samples, share)).mean())


def _losses(root: Array, cases: LearnedCases, base: Base, samples: Samples, share: float) -> Losses:
    plain = _loss(base.root, None, samples, share)
    start = _loss(base.root, base.learned, samples, share) if base.learned else plain
    return Losses(_loss(root, cases, samples, share), start, plain)


def learn_base(
    dataset: Dataset,
    base: Base,
    refine: bool,
    recipe: Recipe,
    archive: Sequence[Path],
    folder: Path,
    progress: Progress,
) -> Outcome:
    """To refine is to keep the learned cases of `base`. `archive` is the parts of one, whose games illustrate them."""
    start = base if refine else replace(base, learned=None)
    samples, total = Thinned(dataset, MOST_IN_MEMORY).whole(), sum(dataset.sizes)
    testing = samples[held_out(samples)]
    _notice_no_results(samples, recipe.result_share)
    require_enough(total - total * len(testing) // len(samples), recipe.cases)
    training = spread(dataset, _MOST_TO_GROW_ON, recipe.seed)
    inherited = (start.learned.nodes, start.learned.settings) if start.learned else ()
    job = ("induced", dataset.sizes, vars(recipe), repr(start.induction))
    checkpoint = Checkpoint(folder, job, training, start.root, *inherited)
    learner = Learner(Stream(dataset, recipe.seed), training, total, start, recipe, _resumed(checkpoint), progress)
    due = 0.0
    for _ in learner.steps(progress):
        if (begun := time.monotonic()) >= due:
            checkpoint.write(learner.checkpoint())
            due = begun + _WORK_A_CHECKPOINT * (time.monotonic() - begun)
    root, cases = learner.result()
    if not len(cases):
        raise InputError("the two halves of these games agree on no case; label more, or more varied, games")
    losses = _losses(root, cases, base, testing, recipe.result_share) if len(testing) else None
    return Outcome(root, _illustrated(cases, archive, progress), losses)
