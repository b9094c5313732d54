"""EPD, and lists of FENs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chess

from ...cbr.board.legality import PLAIN_DASHES, lookalike_in, read_fen, read_move
from ...cbr.errors import InputError
from .skips import Skips
from .streams import read_lines

SUFFIXES = (".epd", ".fen")
_POSITION = re.compile(
    r"""["']?(?P<fen>\S+\s+[wb]\s+(?:[A-HKQa-hkq]+|-)\s+(?:[a-h][1-8]|-)(?:\s+\d+(?![\d./-])){0,2})["']?(?P<rest>.*)"""
)
# An operation ends at a semicolon or, where that was forgotten, between a quoted operand and the next opcode.
_OPERATION = re.compile(r"""(?:"[^"]*"(?!\s+[A-Za-z]\w*\s)|[^;"]|"(?![^"]*"))*(?:"[^"]*")?""")
_RESULTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "1.0": 1.0, "0.0": 0.0, "0.5": 0.5, "1": 1.0, "0": 0.0}
_RESULTS |= {"1/2": 0.5, "0.5-0.5": 0.5}
_CURLY_QUOTES = str.maketrans(dict.fromkeys("\u201c\u201d\u201e", '"'))


def white_points(result: str) -> float | None:
    return _RESULTS.get("".join(result.split()).translate(PLAIN_DASHES).replace(":", "-").replace("\u00bd", "1/2"))


@dataclass(frozen=True)
class EpdRecord:
    board: chess.Board
    operations: dict[str, str]  # each operand as text, without its quotes
    line: int

    def moves(self, opcode: str) -> list[chess.Move]:
        words = re.findall(r"[^\s,]+", self.operations.get(opcode, ""))
        return [read_move(self.board, word) for word in words if word.strip("+#!?") not in ("", "e.p.")]

    @property
    def result(self) -> float | None:
        """White's points, from `c9 "1-0"` or from `[1.0]`."""
        return white_points(self.operations.get("result") or self.operations.get("c9", ""))


def _operations(text: str) -> dict[str, str]:
    operations: dict[str, str] = {}
    # Some programs write dashes for the counters, or a comma or a bar after the position.
    text = re.sub(r"^\[([^\]]*)\]", r"result \1;", text.lstrip(" \t-,|"))
    for operation in _OPERATION.findall(text):
        opcode, operand = [*operation.split(None, 1), "", ""][:2]
        if opcode.startswith(("#", "//", "{")):
            break
        if white_points(opcode.strip('"')) is not None and not operand:
            opcode, operand = "result", opcode
        if opcode and not opcode[0].isalpha() and re.search(r"\b(bm|am|dm|ce|id|c[0-9])\s", operand + " "):
            raise InputError(f"{opcode[:20]!r} stands where an opcode such as bm should be")
        opcode, operand = opcode.lower(), operand.strip().strip('"')
        repeated = opcode in operations and opcode in ("bm", "am", "c0")
        operations[opcode] = f"{operations[opcode]} {operand}" if repeated else operations.setdefault(opcode, operand)
    operations.pop("", None)
    return operations


def _as_typed(line: str) -> str:
    """Replace a word processor's curly quotes and long dashes, except inside quotes."""
    if line.isascii():
        return line
    parts = (line if '"' in line else line.translate(_CURLY_QUOTES)).split('"')
    return '"'.join(part if n % 2 else part.translate(PLAIN_DASHES) for n, part in enumerate(parts))


def parse_record(line: str, number: int) -> EpdRecord:
    line = _as_typed(line.strip())
    if line == "startpos":
        return EpdRecord(chess.Board(), {}, number)
    match = _POSITION.match(line)
    if not match:
        raise InputError(f"{line[:60]!r} does not begin with a position{lookalike_in(' '.join(line.split()[:4]))}")
    operations = _operations(match["rest"])
    board = read_fen(match["fen"])
    if re.fullmatch(r"[0-9]{1,4}", operations.get("hmvc", "")):
        board.halfmove_clock = int(operations["hmvc"])
    return EpdRecord(board, operations, number)


def record_lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path, SUFFIXES), 1):
        if line.strip() and not line.lstrip().startswith(("#", "//", ";", "%")):
            yield number, line


def read_records(path: Path) -> Iterator[EpdRecord]:
    skips = Skips(path, "positions")
    for number, line in record_lines(path):
        with skips.item(f"line {number}"):
            yield parse_record(line, number)
    skips.finish()
