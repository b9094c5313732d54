"""The options that describe a case, and asking for the same at a terminal."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import chess
import click

from ...casebase.editing.drafting import Draft, position_text
from ...casebase.formats.cases import HINTS
from ...casebase.games import pgn
from ...casebase.games.archive.finding import Archive
from ...cbr.board.legality import read_position
from ...cbr.cases.case import Case
from ...cbr.cases.preferences import MAX_MARGIN
from ...cbr.components import COMPONENTS
from ...cbr.errors import InputError
from ...cbr.index.own_positions import require_own_positions
from ...cbr.scopes.grammar import parse_test
from ...cbr.scopes.mirroring import squares_for
from ..matches.players import parse_setting, parse_settings
from ..reports.pages import board_text
from .common import COUNT, PATH, archive_option, together

T = TypeVar("T")
_KEYS = (
    *("title", "note", "source", "positions", "side", "squares", "man", "when", "mirror", "priority"),
    *("drawn", "prefer", "margin"),
)


def _settings(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    keys = ("scale=", "bonus=", *(f"{side}.{name}=" for side in ("us", "them", "both") for name in COMPONENTS))
    return [key for key in keys if key.startswith(start)]


position_options = together(
    click.option("--position", "positions", multiple=True, help="A FEN, or moves such as '1. e4 c5'; repeatable."),
    click.option("--from-pgn", "pgn", type=PATH, help="Take a position from this file."),
    click.option("--game", type=COUNT, default=1, help="Which of its games."),
    click.option("--after", "move", metavar="N", help="Which move: 12, or 12... for Black's. By default the last."),
)
scope_options = together(
    click.option("--side", type=click.Choice(["white", "black"], False), help="Who `us` is in the positions."),
    click.option("--when", multiple=True, metavar="TEST", help="A test that must hold; repeatable."),
    click.option(
        "--squares",
        type=click.Choice(["board", "white"], False),
        help="If `us` is Black: this command names squares as on the board, or as if we were White.  [default: board]",
    ),
)
margin_option = click.option(
    "--margin", type=click.IntRange(0, MAX_MARGIN), help="The most centipawns that a preferred move may cost."
)
effect_options = together(
    scope_options,
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        shell_complete=_settings,
        help="Such as us.mobility=150%, them.knight@d5,e4=20, us.passed_pawns.rank_6=80, scale=20% or bonus=40.",
    ),
    click.option("--drawn/--no-drawn", default=None, help="We cannot win: only a decisive gain from here counts."),
    click.option("--prefer", multiple=True, metavar="MOVE", help="A move or route to play, as f4 or Nf3-d2-c4."),
    margin_option,
    click.option("--source", help="The game or the book that it is from."),
    click.option("--mirror/--no-mirror", default=None, help="Serve the other wing too."),
    click.option("--priority", type=int, help="Higher applies later."),
    click.option("--extend", multiple=True, type=click.Choice(list(HINTS["extend"])), help="Search these more deeply."),
    click.option(
        "--target", multiple=True, type=click.Choice(list(HINTS["target"])), help="Try moves against it first."
    ),
)
all_options = together(
    position_options,
    effect_options,
    click.option("--precedent", type=COUNT, metavar="N", help="Start from the Nth precedent of that position instead."),
    archive_option,
    click.option("--man", metavar="KIND@SQUARES", help="Make it a case about one piece, such as knight@5-8."),
    click.option("--title"),
    click.option("--note", help="Why the case is as it is."),
    click.option("--best", multiple=True, metavar="MOVE", help="Expect this move in the first position."),
    click.option("--avoid", multiple=True, metavar="MOVE", help="Expect any move but this there."),
)


def _from_game(path: Path, number: int, move: str | None) -> chess.Board:
    board = pgn.read_game(path, number).board
    if move is None:
        return board
    written = re.fullmatch(r"\s*([0-9]{1,5})\s*(\.?|w|white|(\.\.\.?|\u2026|b|black))\s*", move.lower())
    if not written:
        raise InputError(f"cannot read the move number {move[:30]!r}; write 12 for White's move and 12... for Black's")
    ply = 2 * int(written[1]) - (not written[3])
    if not board.root().ply() <= ply <= board.ply():
        raise InputError(f"{path}: game {number} has no move {move}; it ends at move {(board.ply() + 1) // 2}")
    while board.ply() > ply:
        board.pop()
    return board


def boards_from(flags: dict[str, Any]) -> list[chess.Board]:
    boards = [read_position(text) for text in flags.get("positions", ())]
    if flags.get("pgn"):
        boards.append(_from_game(flags["pgn"], flags["game"], flags["move"]))
    elif flags.get("move"):
        raise click.UsageError("--after needs --from-pgn")
    return boards


def example_case(boards: list[chess.Board], us: chess.Color, flags: dict[str, Any]) -> Case:
    """A case that changes nothing, from the values of `scope_options`. The boards must pass its tests."""
    board_squares = not us and flags["squares"] != "white"
    when = tuple(parse_test(squares_for(not board_squares, text)) for text in flags["when"])
    case = Case("the examples", tuple(boards), us, when or None, source="--position", board_squares=board_squares)
    require_own_positions([case])
    return case


def _from_precedent(boards: list[chess.Board], flags: dict[str, Any]) -> tuple[list[chess.Board], dict[str, Any]]:
    if len(boards) != 1:
        raise click.UsageError("--precedent needs one --position, or --from-pgn")
    found = Archive(flags["archive"]).examples(boards[0], flags["precedent"])
    if len(found) < flags["precedent"]:
        raise InputError(f"the archive has only {len(found)} precedents of that position")
    return [found[-1].aligned], flags | {"source": flags["source"] or found[-1].citation}


def draft_from(flags: dict[str, Any]) -> Draft:
    """Draft a case from the values of `all_options`, or of some of them."""
    boards = boards_from(flags)
    if flags.get("precedent"):
        boards, flags = _from_precedent(boards, flags)
    flags = flags | {key: list(flags[key]) for key in ("when", "prefer")}
    flags["positions"] = [position_text(board) for board in boards]
    values = {key: flags[key] for key in _KEYS if flags.get(key) not in (None, [])}
    search = {key: list(flags[key]) for key in HINTS if flags[key]}
    expected = {key: list(flags[key]) for key in ("best", "avoid") if flags.get(key)}
    return Draft(values, dict(parse_settings(flags["settings"])), search, [expected] if expected else [])


def at_terminal() -> bool:
    return sys.stdin.isatty()


def _ask(question: str, read: Callable[[str], T], optional: bool = True) -> T | None:
    while (
        answer := click.prompt(question, default="" if optional else None, show_default=False).strip()
    ) or not optional:
        try:
            return read(answer)
        except InputError as error:
            click.echo(error)
    return None


def interview(draft: Draft, check: Callable[[Draft], object]) -> Draft:
    """Ask for what the flags left out. `check` refuses a draft that would not make a sound case."""
    values, settings = dict(draft.values), dict[str, str]()
    if "positions" not in values:
        values["positions"] = [
            _ask("Position (a FEN, or moves)", lambda text: position_text(read_position(text)), False)
        ]
    click.echo(f"\n{board_text(read_position(str(values['positions'][0])))}\n")
    sides = click.Choice(["white", "black"], False)
    values.setdefault("side", click.prompt("Which side is the case about", "white", type=sides))
    values["title"], values["note"] = _ask("Title", str) or "", _ask("Note: what should the engine know", str) or ""

    def test(text: str) -> str:
        check(Draft(values | {"when": [parse_test(text).text]}))
        return text

    def setting(text: str) -> tuple[str, str]:
        check(Draft(values | {"when": ["us.king"]}, dict([parse_setting(text)])))
        return parse_setting(text)

    click.echo("When does it hold? One test a line, such as `us.pawns@d4 = 1`. With none, a scope is induced.")
    while text := _ask("Test (Enter to go on)", test):
        values.setdefault("when", []).append(text)
    click.echo(f"What changes? One a line, such as `us.king_attack=130%`. Components: {', '.join(COMPONENTS)}.")
    while pair := _ask("Change (Enter to finish)", setting):
        settings[pair[0]] = pair[1]
    order = ("title", "note", "source", "positions", "side", "squares", "when")
    return Draft({key: values[key] for key in order if values.get(key)}, settings)
