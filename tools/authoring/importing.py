"""Cases from EPD, and from PGN games and studies."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import chess

from ...casebase.editing.drafting import Draft, name_from, position_text
from ...casebase.formats.folders import MAX_CASES, Layer
from ...casebase.formats.safe_text import harmless
from ...casebase.games import epd, pgn
from ...casebase.games.positions import is_pgn
from ...casebase.games.skips import Skips
from ...cbr.board.legality import read_move
from ...cbr.errors import NOTICES, InputError
from ...cbr.index.induced_scopes import as_seen

_COMMAND = re.compile(r"\[%[^\]\[]*\]")  # clocks, arrows and scores
_MARKS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
_EXPECTED = {"$1": "best", "$3": "best", "$2": "avoid", "$4": "avoid"}


@dataclass(frozen=True)
class Find:
    title: str
    board: chess.Board
    side: chess.Color
    note: str = ""
    expectation: dict[str, Any] = field(default_factory=dict)


def _from_epd(path: Path) -> Iterator[Find]:
    skips = Skips(path, "positions")
    for number, line in epd.record_lines(path):
        with skips.item(f"line {number}"):
            record = epd.parse_record(line, number)
            moves = {"best": record.moves("bm"), "avoid": record.moves("am")}
            expected = {key: list(map(record.board.san, some)) for key, some in moves.items() if some}
            title = record.operations.get("id") or f"{path.name.partition('.')[0]} {number}"
            yield Find(title, record.board, record.board.turn, record.operations.get("c0", ""), expected)
    skips.finish()


def _title(game: pgn.Game) -> str:
    tags = {name: value for name, value in game.tags.items() if value.strip("?. ")}
    players = " - ".join(tags[side].partition(",")[0] for side in ("White", "Black") if side in tags)
    return tags.get("ChapterName") or players or tags.get("Event", "game")


def _verdicts(board: chess.Board, move: chess.Move, tokens: list[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Read the notes after a move. Returns what the marks on it and on its side lines expect, and those lines as
    text."""
    (own, variations), expected, lines = pgn.split_notes(tokens), dict[str, list[str]](), []
    marked = [(board.san(move), own)] if move else []
    for variation in variations:
        words = [_MARKS.get(t, t) for t in pgn.split_notes(variation)[0] if t[0] != "$" or t in _MARKS]
        lines.append(" ".join(_COMMAND.sub("", " ".join(words)).replace("{", " ").replace("}", " ").split()))
        first, glyphs = pgn.first_move(variation)
        try:
            marked.append((board.san(read_move(board, first)), glyphs))
        except InputError as error:
            NOTICES.warning(f"the side line {lines[-1][:40]!r} is kept only as a note: {error}")
    for san, glyphs in marked:
        for key in {_EXPECTED[glyph] for glyph in glyphs if glyph in _EXPECTED}:
            expected.setdefault(key, []).append(san)
    return expected, [line for line in lines if line]


def _from_game(game: pgn.Game) -> Iterator[Find]:
    """Each position of the main line that has a comment, or from which a move is marked or has a side line. Failing
    any, a set position, or else the last."""
    board, moves, finds = game.board.root(), game.board.move_stack, []
    seat = {"white": True, "black": False}.get(game.tags.get("Orientation", "").lower())
    fallback, after = 0 if board.fen() != chess.STARTING_FEN else len(moves), ""
    for ply, move in enumerate([*moves, None]):
        note = " ".join(_COMMAND.sub("", game.comment(ply)).split())
        expected, lines = ({}, []) if move is None else _verdicts(board, move, game.notes.get(ply + 1, []))
        if note or expected or lines or ply == fallback:
            # A comment is about the side that has just moved, and a choice of moves about the side to move.
            side = seat if seat is not None else board.turn != bool(ply and not expected and (note or not lines))
            words = " ".join(filter(None, [note, *(f"Or {line}." for line in lines)]))
            finds.append(Find(_title(game) + after, board.copy(stack=False), side, words, expected))
        if move is not None:
            after = f", after {board.variation_san([move])}" if move else ""
            board.push(move)
    yield from [find for find in finds if find.note or find.expectation] or finds


def read_finds(path: Path) -> Iterator[Find]:
    return (find for game in pgn.read_games(path) for find in _from_game(game)) if is_pgn(path) else _from_epd(path)


def drafts_from(path: Path, layer: Layer, common: Draft, side: chess.Color | None) -> tuple[dict[str, Draft], int]:
    """A draft for each position that no case has yet, by a name that none has. Also how many repeats were left out."""
    taken, drafts, repeats = {case.name.casefold() for each in layer.lineage() for case in each.cases}, {}, 0
    seen = {as_seen(epd, case.side) for case in layer.cases for epd in case.epds}
    numbers: dict[str, Iterator[int]] = {}
    for find in read_finds(path):
        us = find.side if side is None else side
        if (position := as_seen(find.board.epd(), us)) in seen:
            repeats += 1
            if repeats <= 20:
                print(f"{path}: skipped {harmless(find.title)[:100]}: a case has that position", file=sys.stderr)
            continue
        name = stem = name_from(find.title) or "case"
        while name.casefold() in taken:
            name = f"{stem}-{next(numbers.setdefault(stem, count(2)))}"
        seen.add(position)
        taken.add(name.casefold())
        if len(layer.cases) + len(drafts) >= MAX_CASES:
            raise InputError(f"{path}: would take the base past the limit of {MAX_CASES:,} cases")
        values = {"title": find.title, "note": find.note, "positions": [position_text(find.board)]}
        values |= {"side": chess.COLOR_NAMES[us]} | common.values
        expectations = [find.expectation] if find.expectation else []
        drafts[name] = Draft({k: v for k, v in values.items() if v != ""}, common.settings, common.search, expectations)
    return drafts, repeats
