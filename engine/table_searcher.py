"""A search for analysis that takes its verdicts from the tablebases, wherever they reach."""

from dataclasses import replace

import chess

from ..cbr.evaluator import Evaluator
from ..cbr.kernel.evaluation import MAX_SCORE
from . import DEFAULT_HASH
from .clock import Clock, Limits
from .kernel.scores import DECIDED
from .results import Reporter, Result, Variation
from .searcher import Searcher
from .tablebases import Tablebases, Verdict


def by_the_tables(result: Result, verdict: Verdict) -> Result:
    """Give each line the score that the tables know for its first move, unless the search has found a mate."""

    def scored(line: Variation) -> Variation:
        merit = verdict.merits.get(line.moves[0])
        if line.mate or not merit:
            return line
        return Variation(line.moves, merit.outcome * MAX_SCORE, line.depth, proved=True)

    lines = list(map(scored, result.variations))
    if not result.choice:
        lines.sort(key=lambda line: -line.score)
    return replace(result, variations=tuple(lines), tablebase_hits=len(verdict.merits))


def _with_plain_wins(result: Result) -> Result:
    """A win that the search finds in the tables gets the same score as one that is already there."""
    lines = (
        replace(line, score=MAX_SCORE if line.score > 0 else -MAX_SCORE, proved=True)
        if abs(line.score) >= DECIDED and not line.mate
        else line
        for line in result.variations
    )
    return replace(result, variations=tuple(lines))


class TableSearcher(Searcher):
    """With no tables, it is an ordinary searcher."""

    def __init__(
        self, evaluator: Evaluator, tables: Tablebases | None, hash_megabytes: float = DEFAULT_HASH, threads: int = 1
    ) -> None:
        super().__init__(evaluator, hash_megabytes, threads)
        self._tables = tables

    def search(
        self,
        board: chess.Board,
        limits: Limits | Clock,
        width: int = 1,
        report: Reporter | None = None,
        alone: bool = False,
    ) -> Result:
        """In a position of the tables, only moves that keep its result are searched, unless `limits` names some."""
        if not (tables := self._tables):
            return super().search(board, limits, width, report, alone)
        verdict = tables.verdict(board)
        clock = limits if isinstance(limits, Clock) else Clock(limits, overhead=0.0)
        if verdict and not clock.limits.root_moves:
            clock.narrow(moves=verdict.safe)
        # Once the position is in the tables, every line would score alike, and the search could make no progress.
        self.set_tablebases(None if verdict else tables.outcome, 0 if verdict else tables.most_men)
        result = super().search(board, clock, width, report, alone)
        return by_the_tables(result, verdict) if verdict else _with_plain_wins(result)
