"""Measuring speed: ours, that of other engines, and the share of it that retrieval costs."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import chess
import chess.engine
import numpy as np

from ...casebase.ordinary import ordinary_positions
from ...cbr.board.samples import from_boards
from ...cbr.cases.case import Base
from ...cbr.cases.functions import Function
from ...cbr.cases.learned import FACTS, MAY_SET, NO_SOURCE, PER_MILLE, SCALE, SETTING, LearnedCases, PatternTrees, Route
from ...cbr.codes import FAST_TREE, MULTIPLY, TREES
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator, Retrieval
from ...cbr.index.measuring import answer_samples
from ...cbr.questions import QUESTIONS, SUBJECTS
from ...cbr.questions.pawns import CENTRE
from ...engine.clock import Limits
from ...engine.searcher import Searcher
from ..system.processes import dies_with_us
from .players import FAIR_OPTIONS

POSITION_COUNT = 40
DEFAULT_DEPTH = 13
_SYNTHETIC_ODDS = 12  # against a case having each setting, which gives about as many as a learned one has
PEERS = ("glaurung", "toga2", "ethereal-chess", "stockfish")


@dataclass(frozen=True)
class Speed:
    nodes: int
    seconds: float
    governed: float = 0.0  # the share of evaluations for which a case was retrieved

    @property
    def rate(self) -> int:
        return round(self.nodes / self.seconds)


def bench_positions() -> list[chess.Board]:
    """An unpicked sample of ordinary play, from openings to endings."""
    return ordinary_positions()[:POSITION_COUNT]


def _search(searcher: Searcher, board: chess.Board, limits: Limits) -> Speed:
    searcher.new_game()
    result = searcher.search(board, limits)
    return Speed(result.nodes, result.seconds)


def own_speed(base: Base, retrieval: Retrieval, limits: Limits, threads: int = 1) -> Speed:
    searcher = Searcher(Evaluator(base, retrieval), threads=threads)
    runs, eval_state = [_search(searcher, board, limits) for board in bench_positions()], searcher.evaluator.state
    return replace(_total(runs), governed=eval_state.governed / eval_state.evaluations)


def _peer_search(engine: chess.engine.SimpleEngine, board: chess.Board, seconds: float) -> Speed:
    with engine.analysis(board, chess.engine.Limit(time=seconds), game=object()) as analysis:
        # Some engines stop reporting well before they stop searching, so the time is the report's own.
        reports = [Speed(info["nodes"], info["time"]) for info in analysis if "nodes" in info and "time" in info]
    return reports[-1] if reports else Speed(0, 0)


def _total(runs: Sequence[Speed]) -> Speed:
    return Speed(sum(run.nodes for run in runs), max(sum(run.seconds for run in runs), 1e-3))


def beside_peers(
    base: Base, retrieval: Retrieval, programs: Sequence[Sequence[str]], seconds: float
) -> tuple[Speed, dict[str, Speed]]:
    """Our speed on one thread, and each program's under its own name. They take turns at each position."""
    searcher, ours = Searcher(Evaluator(base, retrieval)), []
    theirs: dict[chess.engine.SimpleEngine, list[Speed]] = {}
    with contextlib.ExitStack() as stack:
        for program in programs:
            try:
                engine = stack.enter_context(chess.engine.SimpleEngine.popen_uci(list(program), **dies_with_us()))
            except (OSError, chess.engine.EngineError) as error:
                raise InputError(f"{program[-1]}: does not answer as a UCI engine ({error})") from None
            engine.configure({name: value for name, value in FAIR_OPTIONS.items() if name in engine.options})
            theirs[engine] = []
        for board in bench_positions():
            ours.append(_search(searcher, board, Limits(move_time=seconds)))
            for engine, runs in theirs.items():
                runs.append(_peer_search(engine, board, seconds))
        names = [engine.id.get("name", program[-1]) for engine, program in zip(theirs, programs, strict=True)]
    return _total(ours), dict(zip(names, map(_total, theirs.values()), strict=True))


def _neutral(base: Base) -> Base:
    """The same scopes and trees, with every change made one that changes nothing."""
    cases = []
    for case in base.cases:
        settings = tuple(replace(setting, action=MULTIPLY, amounts=(1.0, 1.0)) for setting in case.function.settings)
        cases.append(replace(case, function=Function(settings), hints=0, man=case.man and case.man.weightless()))
    learned = base.learned and replace(base.learned, settings=base.learned.settings[:0])
    return replace(base, cases=tuple(cases), learned=learned)


def side_by_side(bases: list[Base], retrieval: Retrieval, limits: Limits, repeats: int) -> list[Speed]:
    """The bases take turns at each position, so that a change in the machine's load falls on them alike."""
    searchers = [Searcher(Evaluator(base, retrieval)) for base in bases]
    totals = np.zeros((len(bases), 2))
    for board in bench_positions():
        runs = [[_search(searcher, board, limits) for searcher in searchers] for _ in range(repeats)]
        totals += np.min([[(run.nodes, run.seconds) for run in turn] for turn in runs], axis=0)
    return [Speed(int(nodes), seconds) for nodes, seconds in totals.tolist()]


def retrieval_share(base: Base, retrieval: Retrieval, limits: Limits) -> float:
    """Search the very same nodes with neutral cases and with none. The extra time is retrieving and applying them."""
    with_cases, without = side_by_side([_neutral(base), Base(base.name, base.root)], retrieval, limits, repeats=3)
    assert with_cases.nodes == without.nodes, "a case that changes nothing changed the search"
    return 1 - without.seconds / with_cases.seconds


def with_synthetic_cases(base: Base, count: int) -> Base:
    """Give the base `count` learned cases with random settings. They are the commonest patterns of ordinary play, and
    once those run out, random centres."""
    samples, chance = from_boards(ordinary_positions()), np.random.default_rng(0)
    questions, counts = list(QUESTIONS.values()), Counter[Route]()
    answers = answer_samples(samples, questions)
    for tree, subject in enumerate(SUBJECTS[:FAST_TREE]):
        numbers = [number for number, question in enumerate(questions) if question.subject is subject][:3]
        rows = answers[:, numbers].tolist() * 2
        if subject is CENTRE:
            masks = [questions[number].feature.mask for number in numbers]
            rows += (chance.integers(1 << 56, size=(count, 1)) & masks).tolist()
        for row in rows:
            route = (tree, *chain.from_iterable(zip(numbers, row, strict=True)))
            counts.update(route[:length] for length in range(3, len(route) + 1, 2))
    # No pattern is more common than its parent, and a tie goes to the more general, so each has its parent.
    trees, _ = PatternTrees.of_routes(questions, sorted(counts, key=lambda route: (-counts[route], len(route)))[:count])
    allowed = MAY_SET[trees.trees[TREES:]]
    allowed[:, SCALE] = False
    cases, targets = np.nonzero(allowed & (chance.integers(_SYNTHETIC_ODDS, size=allowed.shape, dtype=np.uint8) == 0))
    settings, facts = np.zeros(len(cases), SETTING), np.zeros(len(allowed), FACTS)
    settings["case"], settings["target"] = TREES + cases, targets
    settings["amounts"] = (chance.integers(-8, 9, len(cases)) + PER_MILLE * (targets <= SCALE))[:, None]
    facts["source"], facts["position"] = NO_SOURCE, chance.choice(samples, len(facts))
    return replace(base, learned=LearnedCases(trees.questions, trees.nodes, settings, facts))
