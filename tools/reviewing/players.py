"""Going over all one player's games. Each game's findings are cached, so a run that is cut short resumes."""

import contextlib
import functools
import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import chess

from ...casebase.formats.files import write_text
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...casebase.loading import load_base
from ...cbr.analysis.structures import phase_name, structure_name
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.native.cache import cache_folder
from ...engine.searcher import Searcher
from ..formats import pgn
from ..formats.skips import Skips
from ..parallel import Pool
from ..text import harmless
from .games import Step, review_game

_FORMAT = 1  # of the cached findings
_MOST_NAMES = 30


@dataclass(frozen=True)
class Decision:
    """One move of a game, by either side. Only a mistake has the fields after `fault`."""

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


@dataclass(frozen=True)
class PlayedGame:
    game: pgn.Game
    colour: chess.Color
    decisions: list[Decision]


def _words(name: str) -> list[str]:
    return re.findall(
        r"\w+", unicodedata.normalize("NFKD", name).casefold().translate(dict.fromkeys(range(0x300, 0x370)))
    )


def _whole_name(path: Path, player: str, names: Counter[str]) -> set[str]:
    """The spellings of the one name that is meant. `Tal, M` and `Tal, Mihail` could be two people."""
    wanted = _words(player)
    exact = {name for name in names if sorted(_words(name)) == sorted(wanted)}
    partial = {name for name in names if wanted and set(wanted) <= set(_words(name))}
    found = exact or partial
    if len({tuple(sorted(_words(name))) for name in found}) == 1:
        return found
    choices = [f"{harmless(n)!r} ({count})" for n, count in names.most_common() if n in found or not found]
    more = f", and {len(choices) - _MOST_NAMES:,} more" if len(choices) > _MOST_NAMES else ""
    trouble = "could be any of" if found else "is not among the players, who are"
    raise InputError(f"{path}: {player[:100]!r} {trouble} {', '.join(choices[:_MOST_NAMES])}{more}")


def games_of(path: Path, player: str, most: int | None) -> tuple[str, list[tuple[pgn.Game, chess.Color]]]:
    """The player's name as the file has it, and the games, each with the player's colour."""
    surname, names, texts = set(_words(player)), Counter[str](), []
    for text in pgn.split_games(path):
        sides = [text.tags.get(side, "?") for side in ("White", "Black")]
        names.update(sides)
        texts += [text] if any(surname <= set(_words(name)) for name in sides) else []
    if not names:
        raise InputError(f"{path}: holds no games")
    spellings, games, skips = _whole_name(path, player, names), [], Skips(path, "games of that player")
    for text in [text for text in texts if spellings & {text.tags.get("White"), text.tags.get("Black")}][:most]:
        with skips.item(text.place):
            games.append((pgn.parse_game(text), text.tags.get("White") in spellings))
    skips.finish()
    return harmless(max(spellings, key=lambda name: (names[name], name))), games


def _decision(step: Step) -> Decision:
    board = step.before.board
    setting = board.turn, phase_name(board), structure_name(board)
    if not step.fault:
        return Decision(*setting)
    line, theme = " ".join(move.uci() for move in step.rival.variation.moves), step.reason.line.replace("_", " ")
    return Decision(
        *setting, step.fault, board.fen(), step.move.uci(), line, step.cost, theme or "other", step.reason.text
    )


@functools.lru_cache(maxsize=1)
def _searcher(base: str, _revision: str) -> Searcher:
    return Searcher(Evaluator(load_base(base)), 2)


def _go_over(task: tuple[int, chess.Board, str, str, int]) -> tuple[int, list[Decision]]:
    number, game, base, revision, nodes = task
    key = hashlib.sha256(repr((_FORMAT, revision, nodes, game.root().fen(), game.move_stack)).encode()).hexdigest()
    path = cache_folder() / "reviews" / f"{key[:32]}.json"
    with contextlib.suppress(OSError, ValueError, TypeError):
        return number, [Decision(**each) for each in json.loads(path.read_bytes())]
    decisions = [
        _decision(step) for step in review_game(game, _searcher(base, revision), nodes, None, None, lambda _: None)
    ]
    path.parent.mkdir(exist_ok=True)
    write_text(path, json.dumps([asdict(each) for each in decisions]))
    return number, decisions


def go_over(
    games: list[tuple[pgn.Game, chess.Color]], base: str, nodes: int, pool: Pool, advance: Callable[[int], None]
) -> list[PlayedGame]:
    revision, found = read_layer(find_base(base)).revision, {}
    with pool.run(_go_over, ((n, game.board, base, revision, nodes) for n, (game, _) in enumerate(games))) as results:
        for number, decisions in results:
            found[number] = decisions
            advance(1)
    return [PlayedGame(game, colour, found[number]) for number, (game, colour) in enumerate(games)]
