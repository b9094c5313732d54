"""Tuning by games, with simultaneous perturbation stochastic approximation (SPSA).

Each pair of games is between two copies of one player. Every parameter is a step higher in one copy and a step lower
in the other, at random, and afterwards all of them move a little toward the winner's.
"""

import functools
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...casebase.editing.bundles import Bundle
from ...casebase.formats.checkpoints import Checkpoint
from ...casebase.formats.locations import unpacked_store
from ...casebase.loading import load_base
from ...casebase.ordinary import ordinary_positions
from ...cbr.cases.case import Base
from ...cbr.components import COMPONENTS
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.explain.explanation import by_component
from ...engine.margin_values import Parameter
from ..system.parallel import Pool
from ..system.warming import warm_up
from .games import Fixture, Opening, play_game
from .in_process import QUICK_RULES, InProcess
from .players import Allowance, Player

_UNPLAYED = -128
_SAVE_EVERY = 50  # pairs
_STEP_CENTIPAWNS = 7  # how far a step in a component's percentage moves an ordinary score
_LARGEST_STEP = 35  # percent

Values = dict[str, int]
"""Margins by name, and components' percentages by name."""


@dataclass(frozen=True)
class Perturbation:
    number: int
    base: Bundle
    copies: tuple[Values, Values]
    opening: Opening
    nodes: int


def component_parameters(base: Base) -> dict[str, Parameter]:
    """A percentage for each component that matters in ordinary play."""
    evaluator = Evaluator(base)
    shares = np.array([[*by_component(evaluator.weighing(board).parts).values()] for board in ordinary_positions()])
    spreads = (shares[:, :, 0] - shares[:, :, 1]).std(axis=0).tolist()
    return {
        name: Parameter(100, min(round(100 * _STEP_CENTIPAWNS / spread), _LARGEST_STEP), 0, 300)
        for name, spread in zip(COMPONENTS, spreads, strict=True)
        if spread * _LARGEST_STEP > 100 * _STEP_CENTIPAWNS / 3 and name not in ("lone_king", "drawishness")
    }


def scaled_root(base: Base, values: Values) -> NDArray[np.float64]:
    root = base.root.copy()
    for name in values.keys() & COMPONENTS.keys():
        root[COMPONENTS[name].span] *= values[name] / 100
    return root


@functools.cache
def _loaded(base: Bundle) -> Evaluator:
    warm_up()
    return Evaluator(load_base(base.unpack(unpacked_store())))


def play_trial(trial: Perturbation) -> tuple[int, int]:
    """The trial's number, and the first copy's wins less its losses."""
    loaded = _loaded(trial.base)
    base, engines = loaded.base, {}
    for name, values in zip(("plus", "minus"), trial.copies, strict=True):
        margins = {key: value for key, value in values.items() if key not in COMPONENTS}
        unscaled = values.keys().isdisjoint(COMPONENTS)
        evaluator = loaded.twin() if unscaled else Evaluator(replace(base, root=scaled_root(base, values)))
        engines[Player(name, (), Allowance(nodes=trial.nodes))] = InProcess(evaluator, margins)
    plus, minus = engines
    fixtures = (Fixture(0, *sides, trial.opening, QUICK_RULES) for sides in ((plus, minus), (minus, plus)))
    points = sum(play_game(each, lambda player: engines[player].new_game()).points_of(plus.name) for each in fixtures)
    return trial.number, round(2 * points - 2)


@dataclass(frozen=True)
class Spsa:
    base: Bundle
    parameters: Mapping[str, Parameter]
    nodes: int
    rate: float  # the steps that each parameter moves for one game won
    seed: int

    def _signs(self, number: int) -> NDArray[np.int64]:
        return np.random.default_rng((self.seed, number)).choice((-1, 1), len(self.parameters))

    def _values(self, steps: NDArray[np.float64]) -> Values:
        return {
            name: min(max(round(each.value + each.step * moved), each.least), each.most)
            for (name, each), moved in zip(self.parameters.items(), steps.tolist(), strict=True)
        }

    def run(
        self,
        openings: Iterator[Opening],
        pairs: int,
        pool: Pool,
        folder: Path,
        advance: Callable[[int], None],
        play: Callable[[Perturbation], tuple[int, int]] = play_trial,
    ) -> Values:
        """The tuned values. The results are kept in `folder`, so that a run can be resumed or made longer."""
        starts = {name: astuple(each) for name, each in self.parameters.items()}
        checkpoint = Checkpoint(folder, (self.base.digest, starts, self.nodes, self.rate, self.seed))
        stored = checkpoint.read() or {}
        saved = stored.get("results", np.zeros(0, np.int8))
        chosen = list(islice(openings, pairs))
        marks = np.array([zlib.crc32(repr(astuple(opening)).encode()) for opening in chosen], np.uint32)
        former = stored.get("openings", marks[:0])
        if not np.array_equal(former[: len(marks)], marks[: len(former)]):
            raise InputError(f"{checkpoint.path}: is from other openings; choose another folder, or delete it")
        marks = max(marks, former, key=len)
        results = np.append(saved, np.full(max(pairs - len(saved), 0), _UNPLAYED, np.int8))
        steps = np.zeros(len(self.parameters))

        def count(number: int, result: int) -> None:
            results[number] = result
            steps[:] += self.rate * result * self._signs(number)
            advance(1)

        def trial(number: int, opening: Opening) -> Perturbation:
            plus, minus = (self._values(steps + way * self._signs(number)) for way in (1, -1))
            return Perturbation(number, self.base, (plus, minus), opening, self.nodes)

        for number in np.flatnonzero(results != _UNPLAYED).tolist():
            count(number, int(results[number]))
        wanted = (trial(n, opening) for n, opening in enumerate(chosen) if results[n] == _UNPLAYED)
        try:
            with pool.run(play, wanted) as outcomes:
                for done, outcome in enumerate(outcomes, 1):
                    count(*outcome)
                    if done % _SAVE_EVERY == 0:
                        checkpoint.write({"results": results, "openings": marks})
        finally:
            checkpoint.write({"results": results, "openings": marks})
        return self._values(steps)
