"""Tuning data in columns: a position and then its score and result, between bars, commas, semicolons or tabs."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chess

from ...cbr.board.legality import PLAIN_DASHES
from ...cbr.errors import NOTICES, InputError
from ...cbr.explain.words.material import VALUES
from . import epd

NAMES = ("score", "result", "mover-score", "mover-result", "skip")
"""What a column may hold. A plain score or result is White's, and the mover is the side to move."""

_SAMPLE_LINES = 10_000
_MATE = 32_000
# A spreadsheet or a data frame may number its rows, before the position.
_ROW = re.compile(
    r"""\s*(?:[0-9]+ *[|,;\t] *)?(?:["'] *)?((?:\w+/){7}\w+\s+[wb](?: +[^\s|,;"']+){2,4})[ "']*([|,;\t])(.*)"""
)
_HEADER = re.compile(r"""(?i)(?:[^/]*[|,;\t])?[ "']*(?:fen|epd|position|board)s?[ "']*[|,;\t]""")
_MOST_STRAYS = 0.01  # the share of a named column's numbers that may be of the wrong kind, as slips
_ENOUGH_FOR_A_LOSS = 100  # scores, among which some would be below zero
_NUMBER = re.compile(r"[-+]?[0-9]{0,9}\.?[0-9]{1,20}(?:[eE][-+]?[0-9]{1,2})?")
_MATING = re.compile(r"#([-+]?)[0-9]{1,4}")
_VALUE = re.compile(rf"{_NUMBER.pattern}|[-+#0-9./:\u00bd ]*[0-9\u00bd]")

Columns = tuple[str, ...]


class ScoredPosition(NamedTuple):
    board: chess.Board
    score: int | None  # centipawns for White
    result: float | None  # White's points


def _row(line: str) -> tuple[str, list[str]] | None:
    """The position and the cells after it, unless the line is ordinary EPD."""
    if not (found := _ROW.match(line.translate(PLAIN_DASHES))):
        return None
    position, separator, rest = found.groups()
    if any(not word.isdecimal() for word in position.split()[4:]):
        return None
    cells = [cell.strip(" \t\"'[];").replace(",", ".") for cell in rest.rstrip(f"{separator} \n").split(separator)]
    return (position, cells) if any(map(_VALUE.fullmatch, cells)) else None


def is_header(line: str) -> bool:
    """Whether the line names the columns. Files that were joined have several such lines."""
    return bool(_HEADER.match(line))


def _centipawns(cell: str) -> int | None:
    if mate := _MATING.fullmatch(cell):
        return -_MATE if mate[1] == "-" else _MATE
    return int(float(cell)) if _NUMBER.fullmatch(cell) and float(cell).is_integer() else None


def _points(cell: str) -> float | None:
    return float(cell) if _NUMBER.fullmatch(cell) and float(cell) in (0, 0.5, 1) else epd.white_points(cell)


def _value(name: str, cell: str) -> float | None:
    return _points(cell) if name.endswith("result") else _centipawns(cell)


def parse_columns(text: str) -> Columns:
    names = tuple(name.strip() for name in text.lower().split(","))
    kinds = [name.removeprefix("mover-") for name in names if name != "skip"]
    if not set(names) <= set(NAMES) or not kinds or len(set(kinds)) < len(kinds):
        raise InputError(
            f"--columns names the columns after the position, with a score, a result or one of each among them. "
            f"The names are {', '.join(NAMES)}, as in score,result; not {text[:50]!r}"
        )
    return names


def _name_of(cells: Sequence[str]) -> str:
    """What a column holds, judged by its values, or `unknown`."""
    values = list(filter(_VALUE.fullmatch, cells))
    if 2 * len(values) < len(cells):
        return "skip"
    if all(_points(value) is not None for value in values):
        return "result"
    scores = [score for score in map(_centipawns, values) if score is not None]
    # Small numbers may be results written as -1, 0 and 1. A column that is never negative may count moves.
    if len(scores) < len(values) or max(map(abs, scores)) <= 2:
        return "unknown"
    return "unknown" if len(scores) >= _ENOUGH_FOR_A_LOSS and min(scores) >= 0 else "score"


def _is_for_the_mover(name: str, pairs: list[tuple[str, str]]) -> bool:
    """Whether, with Black to move, the column goes against White's lead in material too often for chance."""
    votes = Counter[bool]()
    for position, cell in pairs:
        men, side = position.split()[:2]
        if side == "b" and (value := _value(name, cell)) is not None:
            letters = ((chess.piece_symbol(kind), worth) for kind, worth in VALUES.items())
            lead = sum(worth * (men.count(letter.upper()) - men.count(letter)) for letter, worth in letters)
            if agreement := lead * (value - 0.5 if name == "result" else value):
                votes[agreement > 0] += 1
    return votes[False] - votes[True] > 2 * math.sqrt(votes.total())


def _first_rows(path: Path) -> list[tuple[int, tuple[str, list[str]]]]:
    return [(number, row) for number, line in islice(epd.record_lines(path), _SAMPLE_LINES) if (row := _row(line))]


def named_columns(path: Path, names: Columns) -> Columns:
    """Check the names against the file. Skipping the rows that do not fit would not be enough: if results are written
    1, 0 and -1, the draws would be read as losses, and if scores are in pawns, 5.0 would be read as 5 centipawns."""
    rows = [(number, cells) for number, (_, cells) in _first_rows(path) if len(cells) == len(names)]
    for column, name in enumerate(names):
        values = [(number, cells[column]) for number, cells in rows if _VALUE.fullmatch(cells[column])]
        strays = [(number, cell) for number, cell in values if _value(name, cell) is None]
        if name != "skip" and len(strays) > _MOST_STRAYS * len(values):
            form = "1, 0.5 or 0" if name.endswith("result") else "whole centipawns"
            raise InputError(
                f"{path}, line {strays[0][0]}: a {name} must be {form}, and not {strays[0][1][:20]!r}; "
                f"convert that column, or name it skip"
            )
    return names


def columns_of(path: Path) -> Columns:
    """What a file's columns hold, judged by its first lines. Ordinary EPD has none."""
    if not (lines := _first_rows(path)):
        return ()
    width = Counter(len(cells) for _, (_, cells) in lines).most_common(1)[0][0]
    numbers, rows = zip(*((number, row) for number, row in lines if len(row[1]) == width), strict=True)
    names = tuple(_name_of([cells[column] for _, cells in rows]) for column in range(width))
    if "unknown" in names or names.count("score") > 1 or names.count("result") > 1:
        raise InputError(
            f"{path}, line {numbers[0]}: the columns {' | '.join(rows[0][1])[:60]!r} are ambiguous. A score must be "
            f"whole centipawns, and a result 1, 0.5 or 0. If they are, name them with --columns, as in score,result"
        )
    for column, name in enumerate(names):
        if name != "skip" and _is_for_the_mover(name, [(position, cells[column]) for position, cells in rows]):
            raise InputError(
                f"{path}: the {name}s look as if they are for the side to move, and not for White; "
                f"say which with --columns, naming that column mover-{name} or {name}"
            )
    NOTICES.warning(f"{path}: its columns are read as {','.join(names)}, for White; --columns can say otherwise")
    return names


def parse_scored(line: str, number: int, columns: Columns) -> ScoredPosition:
    """A line of EPD may stand among the rows."""
    if not (row := _row(line) if columns else None):
        record = epd.parse_record(line, number)
        return ScoredPosition(record.board, None, record.result)
    board, cells, found = epd.parse_record(row[0], number).board, row[1], {}
    if len(cells) != len(columns):
        raise InputError(f"it has {len(cells)} columns after the position, and not {len(columns)}")
    for name, cell in zip(columns, cells, strict=True):
        if name == "skip" or not cell:
            continue
        kind, value = name.removeprefix("mover-"), _value(name, cell)
        if value is None:
            raise InputError(f"{cell[:20]!r} is not a {'score in whole centipawns' if kind == 'score' else kind}")
        if name != kind and board.turn == chess.BLACK:
            value = -value if kind == "score" else 1 - value
        found[kind] = value
    return ScoredPosition(board, found.get("score"), found.get("result"))
