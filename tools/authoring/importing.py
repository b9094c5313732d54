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
from ...cbr.errors import InputError
from ...cbr.index.induction import as_seen
from ..formats import epd, pgn
from ..formats.positions import is_pgn
from ..formats.skips import Skips
from ..text import harmless

_COMMAND = re.compile(r"\[%[^\]\[]*\]")  # clocks, arrows and scores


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
        found = None
        with skips.item(f"line {number}"):
            record = epd.parse_record(line, number)
            moves = {"best": record.moves("bm"), "avoid": record.moves("am")}
            expected = {key: list(map(record.board.san, some)) for key, some in moves.items() if some}
            title = record.operations.get("id") or f"{path.name.partition('.')[0]} {number}"
            found = Find(title, record.board, record.board.turn, record.operations.get("c0", ""), expected)
        yield from filter(None, [found])
    skips.finish()


def _title(game: pgn.Game) -> str:
    tags = {name: value for name, value in game.tags.items() if value.strip("?. ")}
    players = " - ".join(tags[side].partition(",")[0] for side in ("White", "Black") if side in tags)
    return tags.get("ChapterName") or players or tags.get("Event", "game")


def _from_game(game: pgn.Game) -> Iterator[Find]:
    """Each position of the main line that has a comment. Failing any, a set position, or else the last."""
    notes = {ply: note for ply, text in game.comments.items() if (note := " ".join(_COMMAND.sub("", text).split()))}
    board, moves = game.board.root(), game.board.move_stack
    notes = notes or {0 if board.fen() != chess.STARTING_FEN else len(moves): ""}
    seat = {"white": True, "black": False}.get(game.tags.get("Orientation", "").lower())
    for ply, move in enumerate([None, *moves]):
        after = f", after {board.variation_san([move])}" if move and ply in notes else ""
        if move:
            board.push(move)
        if ply in notes:
            side = seat if seat is not None else board.turn != bool(move)
            yield Find(_title(game) + after, board.copy(stack=False), side, notes[ply])


def read_finds(path: Path) -> Iterator[Find]:
    return (find for game in pgn.read_games(path) for find in _from_game(game)) if is_pgn(path) else _from_epd(path)


def drafts_from(path: Path, layer: Layer, common: Draft, side: chess.Color | None) -> tuple[dict[str, Draft], int]:
    """A draft for each position that no case has yet, by a name that none has. Also how many repeats were left out."""
    taken, drafts, repeats = {case.name.casefold() for each in layer.lineage() for case in each.cases}, {}, 0
    seen = {as_seen(board, case.side) for case in layer.cases for board in case.positions}
    numbers: dict[str, Iterator[int]] = {}
    for find in read_finds(path):
        us = find.side if side is None else side
        if as_seen(find.board, us) in seen:
            repeats += 1
            if repeats <= 20:
                print(f"{path}: skipped {harmless(find.title)[:100]}: a case has that position", file=sys.stderr)
            continue
        name = stem = name_from(find.title) or "case"
        while name.casefold() in taken:
            name = f"{stem}-{next(numbers.setdefault(stem, count(2)))}"
        seen.add(as_seen(find.board, us))
        taken.add(name.casefold())
        if len(layer.cases) + len(drafts) >= MAX_CASES:
            raise InputError(f"{path}: would take the base past the limit of {MAX_CASES:,} cases")
        values = {"title": find.title, "note": find.note, "positions": [position_text(find.board)]}
        values |= {"side": chess.COLOR_NAMES[us]} | common.values
        expectations = [find.expectation] if find.expectation else []
        drafts[name] = Draft({k: v for k, v in values.items() if v != ""}, common.settings, common.search, expectations)
    return drafts, repeats
