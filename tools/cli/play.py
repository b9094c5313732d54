"""`play`: a game in the terminal."""

from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path

import chess
import click

from ...casebase import DEFAULT_BASE
from ...casebase.formats.locations import lasting_name
from ...casebase.formats.text import encode
from ...casebase.games.saved_games import SavedGame
from ...cbr.board.legality import read_move, read_position
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine import MAX_ELO, MIN_ELO
from ...engine.clock import Limits
from ...engine.levels import reply
from ...engine.lines import best_line
from ...engine.searcher import Searcher
from ..reports.pages import board_text, print_report
from ..reports.reasons import WHY_NODES, why_report
from ..system.outputs import require_writable
from .common import limit_options, ready_base, warn
from .writing import OUTPUT, claim, has_flag, overwrite_option

_HELP = "Type a move such as e4 or Nf3, or: back, why, why MOVE (why not that instead), hint, resign, quit."


def _picture(board: chess.Board, colour: chess.Color) -> str:
    return f"\n{board_text(board, colour)}\n"


def _obey(saved: SavedGame, searcher: Searcher, text: str, elo: int | None) -> None:
    board, (word, _, rest) = saved.board, text.partition(" ")
    word = word.lower().rstrip("?")
    if word in ("back", "undo", "takeback"):
        if len(board.move_stack) < 2:
            raise InputError("there is no move of yours to take back")
        board.pop()
        board.pop()
    elif word == "why":
        if not board.move_stack:
            raise InputError("the engine has not moved yet")
        instead = rest.strip().removeprefix("not ").rstrip("?")
        print_report(replace(why_report(searcher, board, instead, elo), lead=[]))
    elif word == "hint":
        print(f"Try {best_line(searcher, board, WHY_NODES).san}.")
    elif word == "resign":
        saved.resigned = True
    elif word in ("help", ""):
        print(_HELP)
    else:
        board.push(read_move(board, text))


@dataclass(frozen=True)
class _Wanted:
    """What the command line says of the game. Whatever it leaves out, any game may have."""

    start: chess.Board | None
    side: str | None
    new: bool

    def against(self, saved: SavedGame) -> str:
        """Why that game is not the one to resume."""
        if self.new or saved.result != "*":
            return "holds a game already"
        if self.start and not saved.began_at(self.start):
            return "holds a game from another position"
        colour = chess.COLOR_NAMES[saved.person]
        return f"holds a game in which you have {colour}" if self.side not in (None, colour) else ""


def _numbered(number: int) -> Path:
    return Path(f"precedent-game-{number}.pgn")


def _usual_file(wanted: _Wanted) -> Path:
    """The latest numbered game that can be resumed, or the next free name. Only a position reaches past the last."""
    taken = list(takewhile(Path.exists, map(_numbered, count(1))))
    for path in taken[::-1][: None if wanted.start else 1]:
        try:
            if not wanted.against(SavedGame.read(path)):
                return path
        except InputError:
            warn(f"{path} holds no game that can be resumed, and is left as it is")
    return _numbered(len(taken) + 1)


def _to_resume(path: Path, wanted: _Wanted) -> SavedGame | None:
    """Return the saved game, or None if a new one is to go there."""
    require_writable(path)
    if not path.exists() or not path.stat().st_size:
        return None
    try:
        saved = SavedGame.read(path)
        if reason := wanted.against(saved):
            raise InputError(f"{path}: {reason}; choose another name, or add --overwrite")
    except InputError:
        if has_flag("overwrite"):
            return None
        raise
    if saved.is_changed and not has_flag("overwrite"):
        raise InputError(
            f"{path}: has gained notes, tags or games, which would be overwritten; "
            "keep a copy, and add --overwrite to play on without them"
        )
    return saved


def _saved_game(path: Path, wanted: _Wanted, base: str | None, is_named: bool) -> SavedGame:
    base = base and lasting_name(base)
    if saved := _to_resume(path, wanted):
        advice = "give --save another name, or replace this one with --new --overwrite" if is_named else "use --new"
        print(f"Resuming {path}. For another game, {advice}.")
        return replace(saved, base=base or saved.base)
    start = wanted.start.fen() if wanted.start else ""
    return SavedGame(path, wanted.start or chess.Board(), wanted.side != "black", base or DEFAULT_BASE, start=start)


@click.command()
@click.option("--base", help=f"Your opponent.  [default: {DEFAULT_BASE}, or that of the game resumed]")
@click.option(
    "--side", type=click.Choice(["white", "black"], False), help="Yours.  [default: white, or as in the game resumed]"
)
@click.option("--position", help="Start the game from here.")
@click.option("--elo", type=click.IntRange(MIN_ELO, MAX_ELO), help="Weaken the engine to about this rating.")
@click.option("--seed", type=click.IntRange(0), default=0, help="With --elo, play the same game again, unless 0.")
@limit_options(Limits(move_time=1))
@click.option("--save", type=OUTPUT, help="The game's file.  [default: precedent-game-N.pgn]")
@click.option("--new", is_flag=True, help="Start afresh, leaving any unfinished game as it is.")
@overwrite_option
def play(
    base: str | None,
    side: str | None,
    position: str | None,
    elo: int | None,
    seed: int,
    limits: Limits,
    save: Path | None,
    new: bool,
) -> None:
    """Play a game. It is saved after every move, and the same command resumes it. By default, a second a move."""
    wanted = _Wanted(read_position(position) if position else None, side, new)
    saved = _saved_game(save or _usual_file(wanted), wanted, base, save is not None)
    # A saved game says itself whether it is ours and unchanged, so it can be resumed on another computer.
    file = claim(saved.path, replaceable=True)
    searcher, board, shown = Searcher(Evaluator(ready_base(saved.base))), saved.board, ""
    print(_HELP)
    while saved.result == "*":
        if board.turn != saved.person:
            move = reply(board, searcher, limits, elo, seed)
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
        file.write(encode(saved.text()))
    file.write(encode(saved.text()))
    resuming = f"The same command{', without --new,' if new else ''} resumes it."
    ending = resuming if saved.result == "*" else f"The result is {saved.result}."
    print(f"{_picture(board, saved.person)}\nThe game is in {saved.path}. {ending}")
