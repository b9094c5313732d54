"""The grounds for a search's score: the themes of the quiet position that its line leads to, and what shows each."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.evidence import Observation
from ...cbr.explain.exchanges import after, is_quiet, pending_exchange, threat
from ...cbr.explain.explanation import Breakdown, explain
from ...cbr.explain.themes import Theme, themes_of
from .observations import evidence_for

NOTABLE = 8  # centipawns
_MOST_GROUNDS = 4
_NEAR, _NEAR_SHARE = 15, 0.2  # two scores agree within so many centipawns, or within this share of the verdict
_FURTHEST = 10  # plies that a reader can be asked to follow
# What counts against a position on the line, as shares of that tolerance: each ply, leaving the board that the reader
# is looking at, and a piece that has to be saved.
_A_PLY, _LEAVING, _THREATENED = 0.08, 0.25, 0.75


def tolerance(score: float) -> float:
    return max(_NEAR, _NEAR_SHARE * abs(score))


@dataclass(frozen=True)
class Ground:
    theme: str
    score: int  # for White
    facts: tuple[Observation, ...]


@dataclass(frozen=True)
class Outlook:
    """The position whose own score accounts for a verdict. It is the one asked about, unless `moves` lead to it."""

    moves: tuple[chess.Move, ...]
    found: Breakdown

    @functools.cached_property
    def themes(self) -> list[Theme]:
        return themes_of(self.found)

    def ground(self, theme: Theme, favoured: chess.Color) -> Ground:
        return Ground(theme.name, round(theme.score), tuple(evidence_for(theme, self.found, favoured)))

    def grounds(self, verdict: int) -> list[Ground]:
        """Give the greatest themes that the board shows, as many as it takes to add up to the verdict. Those that speak
        for it come first."""
        shown = (self.ground(theme, theme.score > 0) for theme in self.themes if abs(theme.score) >= NOTABLE)
        shown = [ground for ground in shown if ground.facts]

        def shortfall(count: int) -> float:
            return max(abs(verdict - sum(each.score for each in shown[:count])), tolerance(verdict))

        count = min(range(2, _MOST_GROUNDS + 2), key=lambda count: shortfall(count) + NOTABLE * (count > _MOST_GROUNDS))
        return sorted(shown[:count], key=lambda each: (each.score > 0) != (verdict > 0))


def _is_settled(board: chess.Board, following: Sequence[chess.Move]) -> bool:
    if not following:
        return is_quiet(board) and not board.is_game_over()
    return not (board.is_check() or board.is_capture(following[0]) or following[0].promotion or pending_exchange(board))


def outlook_of(
    evaluator: Evaluator, board: chess.Board, moves: Sequence[chess.Move], verdict: int, least: int = 0
) -> Outlook:
    """Choose a quiet position on the line, at least so many plies in: the earliest whose own score is near the verdict.

    If the line has none, this gives the position asked about.
    """
    choices = []
    for plies in range(least, min(len(moves), least + _FURTHEST) + 1):
        there = after(board, moves[:plies])
        if _is_settled(there, moves[plies:]) or (not plies and is_quiet(board)):
            gap = abs(evaluator.score(there, board.turn) * (1 if there.turn else -1) - verdict) / tolerance(verdict)
            trouble = _A_PLY * plies + _LEAVING * (plies > least) + _THREATENED * (threat(there, there.turn) > 1)
            choices.append((max(gap, 0.5) + trouble, plies))
    way = tuple(moves[: min(choices, default=(0, 0))[1]])
    return Outlook(way, explain(evaluator, after(board, way), board.turn))
