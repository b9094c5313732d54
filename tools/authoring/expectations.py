"""Running the `[[expect]]` entries of cases."""

from collections.abc import Iterator
from dataclasses import replace

import chess

from ...cbr.cases.case import Expectation
from ...engine.lines import best_line
from ...engine.searcher import Searcher

DEFAULT_NODES = 20_000


def _moves(board: chess.Board, moves: tuple[chess.Move, ...]) -> str:
    return " or ".join(map(board.san, moves))


def faults(searcher: Searcher, expected: Expectation) -> Iterator[str]:
    """How the base falls short of an expectation. A score is the search's, unless `nodes` is 1."""
    board, evaluator = expected.board, searcher.evaluator
    if expected.case and expected.case not in (names := [match.case.name for match in evaluator.matches(board)]):
        yield f"expected the case {expected.case}, but retrieved {', '.join(dict.fromkeys(names)) or 'none'}"
    if not (expected.best or expected.avoid or expected.score):
        return
    line = best_line(searcher, board, expected.nodes or DEFAULT_NODES)
    if expected.best and line.move not in expected.best:
        yield f"expected {_moves(board, expected.best)}, but played {line.san}"
    if line.move in expected.avoid:
        yield f"played {line.san}, which was to be avoided"
    score = evaluator.score(board) * (1 if board.turn else -1) if expected.nodes == 1 else line.for_white
    if expected.score and not expected.score[0] <= score <= expected.score[1]:
        yield f"expected a score from {expected.score[0]:g} to {expected.score[1]:g}, but it is {score}"


def deeper_faults(searcher: Searcher, expected: Expectation, most: int) -> tuple[int, list[str]] | None:
    """The first budget, rising tenfold to `most`, at which an expectation no longer holds, and how it fails."""
    nodes = expected.nodes or DEFAULT_NODES
    while 1 < nodes < most:
        nodes = min(10 * nodes, most)
        if found := list(faults(searcher, replace(expected, nodes=nodes))):
            return nodes, found
    return None
