"""Going over all one player's games. Each game's findings are cached, so a run that is cut short resumes."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import chess

from ...casebase.editing.drafting import position_text
from ...casebase.formats.cached import keep, recall
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...casebase.games import pgn
from ...casebase.games.counting import games_played
from ...casebase.games.openings import opening_of
from ...casebase.loading import load_base
from ...cbr.evaluator import Evaluator
from ...cbr.explain.words.structures import phase_name, structure_name
from ...cbr.native.cache import cache_folder
from ...engine.searcher import Searcher
from ..system.identity import digest
from ..system.parallel import Pool
from .reviews import HASH_MEGABYTES, ReviewedMove, review_game

_FORMAT = 5  # of the cached findings
NO_OPENING = "another opening"


@dataclass(frozen=True)
class Decision:
    """One move of a game, by either side. Only a mistake has the fields from `fault` to `reason`."""

    white: bool
    phase: str
    structure: str
    fault: str = ""
    fen: str = ""
    move: str = ""
    line: str = ""  # the better move and its sequel, in UCI's notation
    cost: float = 0
    theme: str = ""
    reason: str = ""
    opening: str = ""  # of its game


@dataclass(frozen=True)
class PlayedGame:
    game: pgn.Game
    colour: chess.Color
    decisions: list[Decision]

    @property
    def points(self) -> float | None:
        return self.game.result if self.colour or self.game.result is None else 1 - self.game.result


def games_of(paths: Sequence[Path], player: str, most: int | None) -> tuple[str, list[tuple[pgn.Game, chess.Color]]]:
    """The player's name as the files have it, and the games, each with the player's colour."""
    name, games = games_played(paths, player, most)
    return name, [(game, colours[0]) for game, colours in games]


def _decision(step: ReviewedMove, opening: str) -> Decision:
    board = step.before.board
    setting = board.turn, phase_name(board), structure_name(board)
    if not step.fault:
        return Decision(*setting, opening=opening)
    line, theme = " ".join(move.uci() for move in step.rival.variation.moves), step.reason.line or "other"
    facts = step.fault, position_text(board), step.move.uci(), line, step.cost, theme, step.reason.text
    return Decision(*setting, *facts, opening)


@functools.lru_cache(maxsize=1)
def _searcher(base: str, _revision: str) -> Searcher:
    return Searcher(Evaluator(load_base(base)), HASH_MEGABYTES)


def decisions_in(game: chess.Board, searcher: Searcher, revision: str, nodes: int) -> list[Decision]:
    """`revision` is that of the searcher's base."""
    key = digest((_FORMAT, revision, nodes, position_text(game.root()), list(map(str, game.move_stack))))
    path = cache_folder() / "reviews" / f"{key}.json"
    if kept := recall(path):
        return [Decision(**each) for each in kept]
    steps, opening = review_game(game, [searcher], nodes, None, None, lambda _: None), opening_of(game)
    decisions = [_decision(step, opening.name if opening else NO_OPENING) for step in steps]
    with contextlib.suppress(OSError):  # which costs only the chance to resume
        keep(path, [asdict(each) for each in decisions])
    return decisions


def _go_over(task: tuple[int, chess.Board, str, str, int]) -> tuple[int, list[Decision]]:
    number, game, base, revision, nodes = task
    return number, decisions_in(game, _searcher(base, revision), revision, nodes)


def go_over(
    games: list[tuple[pgn.Game, chess.Color]], base: str, nodes: int, pool: Pool, advance: Callable[[int], None]
) -> list[PlayedGame]:
    revision, found = read_layer(find_base(base)).revision, {}
    with pool.run(_go_over, ((n, game.board, base, revision, nodes) for n, (game, _) in enumerate(games))) as results:
        for number, decisions in results:
            found[number] = decisions
            advance(1)
    return [PlayedGame(game, colour, found[number]) for number, (game, colour) in enumerate(games)]
