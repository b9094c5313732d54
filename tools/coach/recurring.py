"""Which of a player's mistakes recur by more than chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import chess
import numpy as np
from scipy import stats

from ...cbr.board.legality import read_fen
from .player_games import Decision, PlayedGame

FALSE_DISCOVERIES = 0.1
_LEAST_GAMES = 3
_RESAMPLES = 4000
KINDS = ("theme", "opening", "structure", "phase")

Mistake = tuple[PlayedGame, Decision]


@dataclass(frozen=True)
class Recurrence:
    kind: str
    name: str
    mistakes: list[Mistake]  # the costliest first
    moves: int  # of the player's, in which it could have happened
    expected: float
    p_value: float
    recurs: bool = False


def board_before(mistake: Mistake) -> chess.Board:
    """Castling is written as its game writes it, and the position alone may not show that to be Chess960."""
    played, decision = mistake
    return read_fen(decision.fen, played.game.board.chess960)


def own_mistakes(games: Sequence[PlayedGame]) -> list[Mistake]:
    found = [(game, each) for game in games for each in game.decisions if each.fault and each.white == game.colour]
    return sorted(found, key=lambda mistake: -mistake[1].cost)


def _counts(game: PlayedGame, kind: str, name: str) -> list[int]:
    """Mistakes and moves in the group, and then in what it is set against: for a theme the opponent's moves, and
    otherwise the player's other moves."""
    own = [each for each in game.decisions if each.white == game.colour]
    if kind == "theme":
        others = [each for each in game.decisions if each.white != game.colour]
        return [n for some in (own, others) for n in (sum(each.theme == name for each in some), len(some))]
    parts = ([each for each in own if (getattr(each, kind) == name) == inside] for inside in (True, False))
    return [n for some in parts for n in (sum(bool(each.fault) for each in some), len(some))]


def _p_value(counts: np.ndarray) -> float:
    """Mistakes come in bunches within a game, which Fisher's test ignores. So games are resampled too, and the less
    sure of the two answers is taken."""
    faults, moves, other_faults, other_moves = counts.sum(axis=0).tolist()
    exact = stats.hypergeom.sf(faults - 1, moves + other_moves, faults + other_faults, moves)
    draws = (
        np.random.default_rng(0).multinomial(len(counts), np.full(len(counts), 1 / len(counts)), _RESAMPLES) @ counts
    )
    return float(max(exact, (draws[:, 0] * draws[:, 3] <= draws[:, 2] * draws[:, 1]).mean()))


def find_patterns(games: Sequence[PlayedGame]) -> list[Recurrence]:
    """The surest first. Many groups are tested, so the Benjamini-Hochberg rule says which recur."""
    mistakes, groups = own_mistakes(games), []
    for kind in KINDS:
        for name in sorted({getattr(decision, kind) for _, decision in mistakes} - {""}):
            counts = np.array([_counts(game, kind, name) for game in games])
            _, moves, other_faults, other_moves = counts.sum(axis=0).tolist()
            own = [mistake for mistake in mistakes if getattr(mistake[1], kind) == name]
            p_value = _p_value(counts) if np.count_nonzero(counts[:, 0]) >= _LEAST_GAMES else 1.0
            groups.append((kind, name, own, moves, moves * other_faults / max(other_moves, 1), p_value))
    adjusted = stats.false_discovery_control([group[-1] for group in groups]).tolist() if groups else []
    patterns = [Recurrence(*group, recurs=q <= FALSE_DISCOVERIES) for group, q in zip(groups, adjusted, strict=True)]
    return sorted(patterns, key=lambda pattern: (pattern.p_value, -len(pattern.mistakes)))
