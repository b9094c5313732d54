"""`play`: a game in the terminal."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import chess
import click

from ...casebase import DEFAULT_BASE
from ...casebase.formats.locations import shipped_names
from ...cbr.board.legality import read_move, read_position
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine import MAX_ELO, MIN_ELO
from ...engine.clock import Limits
from ...engine.levels import reply
from ...engine.searcher import Searcher
from ..authoring.lines import best_line
from ..formats.saved_games import SavedGame
from ..reports.pages import board_text, print_report
from ..reports.reasons import WHY_NODES, why_report
from .common import PATH, limit_options, ready_base, require_writable

_HELP = "Type a move such as e4 or Nf3, or: back, why, why MOVE (why not that instead), hint, resign, quit."


def _picture(board: chess.Board, colour: chess.Color) -> str:
    return f"\n{board_text(board, colour)}\n"


def _why(saved: SavedGame, searcher: Searcher, instead: str, elo: int | None) -> None:
    if not saved.board.move_stack:
        raise InputError("the engine has not moved yet")
    print_report(replace(why_report(searcher, saved.board, instead, elo), lead=[]))


def _obey(saved: SavedGame, searcher: Searcher, text: str, elo: int | None) -> None:
    board, (word, _, rest) = saved.board, text.partition(" ")
    word = word.lower().rstrip("?")
    if word in ("back", "undo", "takeback"):
        if len(board.move_stack) < 2:
            raise InputError("there is no move of yours to take back")
        board.pop()
        board.pop()
    elif word == "why":
        _why(saved, searcher, rest.strip().removeprefix("not ").rstrip("?"), elo)
    elif word == "hint":
        print(f"Try {best_line(searcher, board, WHY_NODES).san}.")
    elif word == "resign":
        saved.resigned = True
    elif word in ("help", ""):
        print(_HELP)
    else:
        board.push(read_move(board, text))


def _saved_game(save: Path | None, new: bool, start: chess.Board, side: str, base: str | None) -> SavedGame:
    """The unfinished game in the file, or a new one. With no file named, the latest of the numbered ones."""
    path = save
    if path is None:
        free = next(n for n in count(1) if not Path(f"precedent-game-{n}.pgn").exists())
        latest = Path(f"precedent-game-{free - 1}.pgn")
        path = (
            latest
            if free > 1 and not new and SavedGame.read(latest).result == "*"
            else Path(f"precedent-game-{free}.pgn")
        )
    require_writable(path)
    base = base if base is None or base in shipped_names() else Path(base).expanduser().resolve().as_posix()
    if not path.exists():
        return SavedGame(path, start, side == "white", base or DEFAULT_BASE)
    saved = SavedGame.read(path)
    if new or saved.result != "*":
        raise InputError(f"{path}: holds a game already; choose another name")
    print(f"Resuming {path}. For another game, use --new.")
    return replace(saved, base=base or saved.base)


@click.command()
@click.option("--base", help=f"Your opponent.  [default: {DEFAULT_BASE}, or that of the game resumed]")
@click.option("--side", type=click.Choice(["white", "black"], False), default="white", help="Yours.")
@click.option("--position", help="Start a new game from here.")
@click.option("--elo", type=click.IntRange(MIN_ELO, MAX_ELO), help="Weaken the engine to about this rating.")
@limit_options
@click.option("--save", type=PATH, help="The game's file.  [default: precedent-game-N.pgn]")
@click.option("--new", is_flag=True, help="Start afresh, leaving any unfinished game as it is.")
def play(
    base: str | None,
    side: str,
    position: str | None,
    elo: int | None,
    depth: int | None,
    nodes: int | None,
    seconds: float | None,
    save: Path | None,
    new: bool,
) -> None:
    """Play a game. It is saved after every move, and the same command resumes it. By default, a second a move."""
    saved = _saved_game(save, new or bool(position), read_position(position or "startpos"), side, base)
    searcher, board, shown = Searcher(Evaluator(ready_base(saved.base))), saved.board, ""
    limits = Limits(depth, nodes, move_time=seconds or (None if depth or nodes else 1))
    print(_HELP)
    while saved.result == "*":
        if board.turn != saved.person:
            move = reply(board, searcher, limits, elo)
            print(f"Precedent plays {board.variation_san([move])}")
            board.push(move)
        else:
            if shown != (shown := board.fen()):
                print(_picture(board, saved.person))
            try:
                text = input("Your move: ").strip()
                if text.lower() in ("quit", "exit"):
                    break
                _obey(saved, searcher, text, elo)
            except InputError as error:
                print(f"{error}. `help` lists what you can type.")
            except EOFError:
                break
        saved.save()
    saved.save()
    ending = "The same command resumes it." if saved.result == "*" else f"The result is {saved.result}."
    print(f"{_picture(board, saved.person)}\nThe game is in {saved.path}. {ending}")
