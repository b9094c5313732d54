"""A report: said once, then shown as text, as JSON or as a self-contained page."""

import functools
import math
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import chess
import chess.pgn
import chess.svg
import rich.table
from rich import box
from rich.console import Console

from ...casebase.formats.safe_text import harmless, printable

_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _MARGIN = 760, 300, 56, 40, 12
_MOST_POINTS = 400
TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class ReportTable:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    words: int = 1  # how many of the columns are text; the rest are numbers
    page_only: bool = False


@dataclass(frozen=True)
class Curve:
    title: str
    axes: tuple[str, str]
    points: Sequence[tuple[float, float, float, float]]  # x, low, middle, high
    settles: bool = True  # the first points swing wildly, so the scale is to suit the later ones


@dataclass(frozen=True)
class Diagram:
    caption: str
    board: chess.Board
    arrows: Sequence[tuple[chess.Move, str]] = ()


@dataclass(frozen=True)
class Bars:
    title: str
    series: Sequence[str]
    rows: Sequence[tuple[str, Sequence[float]]]


@dataclass(frozen=True)
class Outline:
    """Lines under a heading, which fold on a page."""

    text: str
    children: Sequence["Outline"] = ()
    folded: bool = False  # at first
    page_only: bool = False
    board: chess.Board | None = None


@dataclass
class Report:
    title: str
    summary: list[str]
    data: dict[str, Any]
    tables: list[ReportTable] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    diagrams: list[Diagram] = field(default_factory=list)
    outlines: list[Outline] = field(default_factory=list)
    bars: list[Bars] = field(default_factory=list)
    lead: list[Diagram] = field(default_factory=list)  # the boards that it is about, shown first
    listing: str = ""  # a file's text, shown as it is after the outlines
    closing: list[str] = field(default_factory=list)  # the conclusion. At a terminal it comes last, where the eye is


def print_table(table: ReportTable) -> None:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, heading in enumerate(table.headings):
        shown.add_column(harmless(heading), justify="left" if number < table.words else "right", overflow="fold")
    for row in table.rows:
        shown.add_row(*(harmless(str(cell)) for cell in row))
    if table.title:
        print(f"\n{table.title}")
    Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 1000).print(shown)


def board_text(board: chess.Board, colour: chess.Color = chess.WHITE) -> str:
    order = slice(None, None, 1 if colour else -1)
    rows = [f"{8 - n}  {row[order]}" for n, row in enumerate(str(board).splitlines())][order]
    return "\n".join([*rows, f"   {' '.join(chess.FILE_NAMES[order])}"])


def _outline_lines(outline: Outline, indent: str) -> Iterator[str]:
    yield from textwrap.wrap(
        harmless(outline.text),
        len(indent) + 100,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )
    if outline.board:
        yield textwrap.indent(board_text(outline.board), indent + "  ")
    for child in outline.children:
        if not child.page_only:
            yield from _outline_lines(child, indent + "  ")


def print_report(report: Report) -> None:
    for diagram in report.lead:
        print(f"{board_text(diagram.board)}\n\n{harmless(diagram.caption)}\n")
    print("\n".join(map(harmless, report.summary)))
    for outline in report.outlines:
        if not outline.page_only:
            print("", *_outline_lines(outline, ""), sep="\n")
    if report.listing:
        print("", *map(printable, report.listing.splitlines()), sep="\n")
    for table in report.tables:
        if table.rows and not table.page_only:
            print_table(table)
    if report.closing:
        print("", *map(harmless, report.closing), sep="\n")


def _ticks(low: float, high: float) -> list[int]:
    step = next(n * 10**power for power in range(12) for n in (1, 2, 5) if n * 10**power * 7 >= high - low)
    return list(range(math.ceil(low / step) * step, math.floor(high) + 1, step))


def _plot(curve: Curve) -> dict[str, Any]:
    """Coordinates for the template."""
    points = [*curve.points[:: len(curve.points) // _MOST_POINTS + 1], curve.points[-1]]
    settled = points[len(points) // 8 if curve.settles else 0 :]
    low, high = min(0, *(point[1] for point in settled)) - 5, max(0, *(point[3] for point in settled)) + 5
    last = points[-1][0] or 1

    def across(x: float) -> float:
        return round(_LEFT + x / last * (_WIDTH - _LEFT - 2 * _MARGIN), 1)

    def up(y: float) -> float:
        return round(_MARGIN + (high - min(max(y, low), high)) / (high - low) * (_HEIGHT - _BOTTOM - _MARGIN), 1)

    lows, middles, highs = ([f"{across(point[0])},{up(point[n])}" for point in points] for n in (1, 2, 3))
    return {
        "band": " ".join([*lows, *reversed(highs)]),
        "line": " ".join(middles),
        "end": (across(last), up(points[-1][2])),
        "rows": [(tick, up(tick)) for tick in _ticks(low, high)],
        "columns": [(tick, across(tick)) for tick in _ticks(0, last)],
    }


def _reach(bars: Bars) -> float:
    return max((abs(value) for _, values in bars.rows for value in values), default=0) or 1


def _draw(board: chess.Board, moves: Sequence[tuple[chess.Move, str]] = ()) -> str:
    arrows = [chess.pgn.Arrow(move.from_square, move.to_square, color=colour) for move, colour in moves]
    return chess.svg.board(board, arrows=arrows, lastmove=board.peek() if board.move_stack else None)


@functools.cache
def _templates() -> Any:
    import jinja2

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True)
    frame = {"width": _WIDTH, "height": _HEIGHT, "left": _LEFT, "floor": _HEIGHT - _BOTTOM}
    templates.globals |= {"plot": _plot, "draw": _draw, "reach": _reach, "frame": frame}
    return templates


def to_html(report: Report) -> str:
    return _templates().get_template("report.html").render(report=report)


def body_html(report: Report) -> str:
    """The report without a page round it, for the board."""
    return _templates().get_template("report_body.html").render(report=report)
