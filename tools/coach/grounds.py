"""The grounds for a search's score: the themes of the quiet position that its line leads to, and what shows each."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.evidence import Observation
from ...cbr.explain.exchanges import after, is_quiet, pending_exchange, threat
from ...cbr.explain.explanation import Breakdown, explain
from ...cbr.explain.themes import INITIATIVE, Theme, themes_of
from .observations import GREAT, evidence_for

_NOTABLE = 5  # centipawns
_FEWEST_GROUNDS, _MOST_GROUNDS = 2, 5
_NEAR, _NEAR_SHARE = 12, 0.2  # two scores agree within so many centipawns, or within this share of the verdict
_LEVEL = 35  # the tolerance at a score of zero
_FURTHEST = 10  # plies that a reader can be asked to follow
# What counts against a position on the line, as shares of that tolerance: each ply, leaving the board that the reader
# is looking at, a piece that has to be saved, and an initiative that nothing on the board shows.
_A_PLY, _LEAVING, _THREATENED, _UNTOLD = 0.08, 0.25, 0.75, 0.5
_A_MOVE = 35  # the most centipawns that having the move will explain
_CLOSE_ENOUGH = 1  # tolerances, within which one position is as good as another


def tolerance(score: float) -> float:
    """A level verdict has little to account for, so the position on the board will usually do."""
    return max(_NEAR, _NEAR_SHARE * abs(score), _LEVEL - abs(score) / 2)


@dataclass(frozen=True)
class Ground:
    theme: str
    score: int  # for White
    facts: tuple[Observation, ...]

    @property
    def is_only_the_move(self) -> bool:
        return self.theme == INITIATIVE and not self.facts[0].squares


@dataclass(frozen=True)
class Outlook:
    """The position whose own score accounts for a verdict. It is the one asked about, unless `moves` lead to it."""

    moves: tuple[chess.Move, ...]
    found: Breakdown

    @functools.cached_property
    def themes(self) -> list[Theme]:
        return themes_of(self.found)

    @functools.cached_property
    def shown(self) -> list[Ground]:
        """The themes that something on the board shows, the greatest first."""
        notable = (theme for theme in self.themes if abs(theme.score) >= _NOTABLE)
        grounds = (Ground(t.name, round(t.score), tuple(evidence_for(t, self.found, t.score > 0))) for t in notable)
        return [ground for ground in grounds if ground.facts]

    def grounds(self, verdict: int) -> list[Ground]:
        """Take as many of those as it needs to add up to the verdict, and every great one. Those that speak for the
        verdict come first."""
        # Having the move is part of the score, but tells a player nothing about the position.
        is_bare = any(each.is_only_the_move for each in self.shown[:_FEWEST_GROUNDS])
        great = sum(abs(each.score) >= GREAT for each in self.shown[:_MOST_GROUNDS])
        choices = (self.shown[:count] for count in range(max(_FEWEST_GROUNDS + is_bare, great), _MOST_GROUNDS + 1))
        chosen = min(choices, key=lambda each: max(_shortfall(each, verdict), 1))
        return sorted(chosen, key=lambda each: (each.score > 0) != (verdict > 0))


def _shortfall(grounds: Sequence[Ground], verdict: int) -> float:
    return abs(verdict - sum(each.score for each in grounds)) / tolerance(verdict)


def _is_settled(board: chess.Board, following: Sequence[chess.Move]) -> bool:
    if not following:
        return is_quiet(board) and not board.is_game_over()
    return not (board.is_check() or board.is_capture(following[0]) or following[0].promotion or pending_exchange(board))


def outlook_of(
    evaluator: Evaluator,
    board: chess.Board,
    moves: Sequence[chess.Move],
    verdict: int,
    least: int = 0,
    further: int = _FURTHEST,
) -> Outlook:
    """Choose a quiet position on the line, from `least` plies in to `further` more: an early one, whose own score is
    near the verdict, and which shows why. If the line has none, this gives the position asked about."""
    best, least_trouble = None, math.inf
    for plies in range(least, min(len(moves), least + further) + 1):
        there, trouble = after(board, moves[:plies]), _A_PLY * plies + _LEAVING * (plies > least)
        if trouble + _CLOSE_ENOUGH >= least_trouble:
            break
        if _is_settled(there, moves[plies:]) or (not plies and is_quiet(board)):
            outlook = Outlook(tuple(moves[:plies]), explain(evaluator, there, board.turn))
            gaps = (
                abs(outlook.found.score - verdict) / tolerance(verdict),
                _shortfall(outlook.grounds(verdict), verdict),
            )
            trouble += max(*gaps, _CLOSE_ENOUGH) + _THREATENED * (threat(there, there.turn) > 1)
            trouble += _UNTOLD * any(each.is_only_the_move and abs(each.score) > _A_MOVE for each in outlook.shown)
            if trouble < least_trouble:
                best, least_trouble = outlook, trouble
    return best or Outlook((), explain(evaluator, board))
