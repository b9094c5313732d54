"""Writing PGN in which other people's text stays text."""

import re
from collections.abc import Mapping

import chess
import chess.pgn

from ..text import harmless


def tag_text(text: str) -> str:
    """Quotes and backslashes would end a tag early in readers that know no escapes."""
    return harmless(text).replace('"', "'").replace("\\", "/")


def comment_text(text: str) -> str:
    """With nothing that could end the comment, or pass for a command such as `[%eval]`."""
    return harmless(text).replace("{", "(").replace("}", ")").replace("[%", "[ %")


def new_record(start: chess.Board, tags: Mapping[str, str]) -> chess.pgn.Game:
    record = chess.pgn.Game()
    record.headers.update(
        {n: tag_text(text) for n, text in tags.items() if re.fullmatch(r"[A-Za-z0-9]\w*", n, re.ASCII)}
    )
    record.setup(start)
    return record


def record_text(record: chess.pgn.Game) -> str:
    return record.accept(chess.pgn.StringExporter()) + "\n\n"
