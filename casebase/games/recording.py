"""Writing PGN in which other people's text stays text, and nothing that a game held is lost."""

from collections.abc import Iterator, Mapping

import chess

from ..formats.safe_text import harmless, printable
from .pgn import Notes

_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?", "Result": "*"}
_WIDTH = 80


def comment(text: str) -> str:
    """A token for words of ours that quote a user's: nothing in it can end the comment, or pass for a command."""
    return "{" + harmless(text).replace("{", "(").replace("}", ")").replace("[%", "[ %") + "}"


def all_tags(start: chess.Board, given: Mapping[str, str]) -> dict[str, str]:
    tags, names = _ROSTER | dict(given), {name.lower() for name in given}
    if "fen" not in names and (start.chess960 or start.fen() != chess.STARTING_FEN):
        tags |= {"FEN": start.fen(), "SetUp": "1"}
    if "variant" not in names and start.chess960:
        tags["Variant"] = "Chess960"
    return tags


def _tags(start: chess.Board, given: Mapping[str, str]) -> Iterator[str]:
    for name, text in all_tags(start, given).items():
        escaped = printable(text).replace("\\", "\\\\").replace('"', '\\"')
        yield f'[{name} "{escaped}"]\n'


def _spelled(token: str) -> str:
    if token[0] != "{":
        return printable(token)
    # Only a comment that ran to the end of its line can hold a closing brace.
    return f"; {printable(token[1:-1])}\n" if "}" in token[1:-1] else f"{{ {printable(token[1:-1])} }}"


def _tokens(board: chess.Board, notes: Notes) -> Iterator[str]:
    replay, interrupted = board.root(), True
    yield from map(_spelled, notes.get(0, ()))
    for ply, move in enumerate(board.move_stack, 1):
        if replay.turn or interrupted:
            yield f"{replay.fullmove_number}{'.' if replay.turn else '...'}"
        yield replay.san_and_push(move)
        yield from map(_spelled, notes.get(ply, ()))
        interrupted = any(token[0] != "$" for token in notes.get(ply, ()))


def game_text(board: chess.Board, tags: Mapping[str, str], notes: Notes | None = None, ending: str = "") -> str:
    """The game whose moves are on the board's stack. It ends with its `Result` tag, unless `ending` is given."""
    lines = [""]
    for token in [*_tokens(board, notes or {}), ending or tags.get("Result", "*")]:
        if lines[-1].endswith("\n") or (lines[-1] and len(lines[-1]) + len(token) >= _WIDTH):
            lines.append("")
        lines[-1] += token if token.endswith("\n") else f"{token} "
    return "".join(_tags(board.root(), tags)) + "\n" + "\n".join(line.rstrip() for line in lines) + "\n\n"


def variation(board: chess.Board, moves: tuple[chess.Move, ...]) -> list[str]:
    return ["(", *board.variation_san(moves).replace("...", "... ").split(), ")"]
