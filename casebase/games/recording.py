"""Writing standard PGN, in which other people's text stays text, and nothing that a game held is lost."""

import re
from collections.abc import Iterator, Mapping

import chess
from anyascii import anyascii

from ...cbr.errors import InputError
from ..formats.safe_text import paragraphs, storable
from .epd import white_points
from .pgn import MOST_NESTING, NO_MOVES, RESULTS, Game, Notes, grouped_notes, read_side_move, split_notes, word_parts

_ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?", "Result": "*"}
_WIDTH = 80
_BRACES = str.maketrans("{}", "()")
# Readers take a line that starts with one of these for an escape or for the next game, even inside a comment.
_UNSAFE_BREAK = re.compile(r"\n\n(?=%|\[\s*Event\b)")
_LONG_LINE = re.compile(r"(?m)^(.{10000}.*?) (?![%\[])")


def comment(text: str) -> str:
    """A token for words of ours that quote a user's: nothing in it can end the comment, or pass for a command."""
    return "{" + paragraphs(text).translate(_BRACES).replace("[%", "[ %") + "}"


def tags_of(game: Game) -> dict[str, str]:
    """The game's tags with a standard result. Whatever else the `Result` tag said, as in `1-0 ff`, has its own tag."""
    said = game.tags.get("Result", "*")
    tags = game.tags | {"Result": "*" if game.result is None else RESULTS[game.result]}
    if white_points(said) is None and said.strip("?* "):
        tags["OriginalResult"] = said
    elif white_points(said) not in (None, game.result):
        tags["OriginalResult"] = f"{said}, but the moves end with {game.ending}"
    return tags


def all_tags(start: chess.Board, given: Mapping[str, str]) -> dict[str, str]:
    """The position is written as it was understood, since other programs are stricter about a FEN than we are."""
    tags = _ROSTER | dict(given)
    if "FEN" in tags or start.chess960 or start.fen() != chess.STARTING_FEN:
        tags |= {"FEN": start.fen(), "SetUp": "1"}
    return tags | ({"Variant": "Chess960"} if start.chess960 else {})


def standard_tags(board: chess.Board, given: Mapping[str, str]) -> dict[str, str]:
    """The tags as they are written. A tag's name may have only ASCII letters, digits and underscores."""
    tags, renamed = all_tags(board.root(), given), {}
    if tags["Result"] not in RESULTS.values():
        tags["Result"] = final_result(board)
    for name, text in tags.items():
        standard = re.sub(r"\W", "_", anyascii(name)) or "_"
        while standard != name and (standard in tags or standard in renamed):
            standard += "_"
        renamed[standard] = storable(text)
    return renamed


def _braced(text: str) -> str:
    """Only a comment that was written after a semicolon can hold a closing brace, and few programs read those."""
    text = _UNSAFE_BREAK.sub(" ", paragraphs(text.translate(_BRACES) if "}" in text else text))
    while (shorter := _LONG_LINE.sub("\\1\n", text)) != text:
        text = shorter
    return f"{{ {text} }}"


def _as_comment(tokens: list[str]) -> list[str]:
    """Keep as words what cannot stand as moves or glyphs."""
    return [_braced(" ".join(token[1:-1] if token[0] == "{" else token for token in tokens))] if tokens else []


def _side_line(board: chess.Board, tokens: list[str], depth: int) -> list[str]:
    """Write a side line as standard moves from this position. From any word that is no legal move, it is a comment."""
    replay, notes, nesting = board.copy(stack=False), Notes(), 0
    for place, token in enumerate(tokens if depth <= MOST_NESTING else ()):
        nesting += (token == "(") - (token == ")")
        move, said = ("", [token]) if nesting or token[0] in "{)" else word_parts(token)
        try:
            if move and move not in NO_MOVES:
                replay.push(read_side_move(replay, move))
        except InputError:
            notes.setdefault(len(replay.move_stack), []).extend(_as_comment(tokens[place:]))
            break
        notes.setdefault(len(replay.move_stack), []).extend([f"{{{move}}}"] * (move in RESULTS.values()) + said)
    return ["(", *_tokens(replay, notes, depth), ")"] if replay.move_stack else _as_comment(tokens)


def standard_notes(board: chess.Board, notes: Notes, depth: int = 0) -> Notes:
    """The notes as they are written. A glyph must stand between a move and its side lines, and those after the move."""
    replay, (preface, early_lines) = board.root(), split_notes(notes.get(0, []))
    before_moves = [*([token] for token in preface), *(() if board.move_stack else early_lines)]
    written = {0: [text for tokens in before_moves for text in _as_comment(tokens)]}
    for ply, move in enumerate(board.move_stack, 1):
        after = written[ply] = []
        for note in grouped_notes(notes.get(ply, [])) + (early_lines if ply == 1 else []):
            if isinstance(note, list):
                after += _side_line(replay, note, depth + 1)
            elif note[0] == "{":
                after.append(_braced(note[1:-1]))
            else:
                after.insert(after.index("(") if "(" in after else len(after), note)
        replay.push(move)
    return written


def _tokens(board: chess.Board, notes: Notes, depth: int = 0) -> Iterator[str]:
    replay, interrupted, notes = board.root(), True, standard_notes(board, notes, depth)
    yield from notes[0]
    for ply, move in enumerate(board.move_stack, 1):
        if replay.turn or interrupted:
            yield f"{replay.fullmove_number}{'.' if replay.turn else '...'}"
        yield replay.san_and_push(move)
        yield from notes[ply]
        interrupted = any(token[0] != "$" for token in notes[ply])


def final_result(board: chess.Board) -> str:
    """The result that the position itself decides, by mate or stalemate, or else `*`."""
    return "*" if any(board.legal_moves) else board.result()


def game_text(board: chess.Board, tags: Mapping[str, str], notes: Notes | None = None) -> str:
    """The game whose moves are on the board's stack. For a game that was read from a file, `tags_of` gives the tags."""
    tags, lines = standard_tags(board, tags), [""]
    for token in [*_tokens(board, notes or {}), tags["Result"]]:
        if lines[-1] and len(lines[-1]) + len(token) >= _WIDTH:
            lines.append("")
        lines[-1] += f"{token} "
    escaped = {name: text.replace("\\", "\\\\").replace('"', '\\"') for name, text in tags.items()}
    head = "".join(f'[{name} "{text}"]\n' for name, text in escaped.items())
    return head + "\n" + "\n".join(line.rstrip() for line in lines) + "\n\n"


def variation(board: chess.Board, moves: tuple[chess.Move, ...]) -> list[str]:
    return ["(", *board.variation_san(moves).replace("...", "... ").split(), ")"]
