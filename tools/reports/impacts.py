"""What one case does, as a report."""

from dataclasses import asdict

import chess
import numpy as np

from ...casebase.formats.safe_text import plural
from ...cbr.cases.functions import Function
from ...cbr.explain.impact import CLIFF, Governed, Impact
from ...cbr.explain.words.material import colour_name
from ..authoring.teaching.habits import PLIES, Habit
from .pages import Bars, Diagram, Report, ReportTable

_MOST_BOARDS, _MOST_HABITS = 9, 5
_UPSET = 300  # centipawns

ChangedMove = tuple[Governed, chess.Move, chess.Move]
"""A position, with the best move without a case and with it."""


def _warnings(impact: Impact) -> list[str]:
    case, warnings = impact.case, []
    if not impact.in_sample:
        warnings.append(
            f"It is never retrieved in the sample{', only by its own positions' if impact.governed else ''}."
        )
    for overlap in impact.overlaps:
        if overlap.overrides:
            where = f"{overlap.positions} of its {plural(len(impact.governed), 'position')}"
            warnings.append(f"It is overridden by {overlap.case.name} in {where}; a higher priority would put it last.")
    if impact.governed and not case.prefers and all(each.before == each.after for each in impact.governed):
        idle = (
            "sets no weight"
            if case.function == Function() and not case.man
            else "moves no score: what it sets is absent, or overridden"
        )
        warnings.append(f"It {idle}.")
    if upset := next((each for each in impact.governed if abs(each.after - each.before) >= _UPSET), None):
        change = f"from {upset.before:+d} to {upset.after:+d}"
        warnings.append(f"It moves the score of {upset.board.fen()} {change}. Is its scope too wide?")
    if cliff := impact.cliff:
        warnings.append(
            f"It makes a cliff at its border: in {cliff.board.fen()} it is worth {cliff.drop} centipawns, and "
            f"{cliff.board.san(cliff.move)} leaves its scope. "
            f"A search steers toward or away from a step of {CLIFF} or more."
        )
    return warnings


def impact_report(impact: Impact, changed: list[ChangedMove], searched: int, components: Bars) -> Report:
    name, share, warnings = impact.case.name, len(impact.in_sample) / impact.sample, _warnings(impact)
    shifts = np.abs([each.after - each.before for each in impact.governed] or [0])
    summary = [
        f"{name} governs {share:.1%} of the sample: {len(impact.in_sample):,} of {plural(impact.sample, 'position')}.",
        f"There, and in its own positions, scores move by {plural(round(shifts.mean()), 'centipawn')} on average "
        f"and {shifts.max()} at most.",
        f"The best move changes in {len(changed)} of the {searched} searched.",
        f"Positions outside it that moved: {impact.moved_outside}.",
        *(f"Warning: {warning}" for warning in warnings),
    ]
    moves = [{"fen": g.board.fen(), "without": g.board.san(old), "with": g.board.san(new)} for g, old, new in changed]
    overlaps = [
        {"case": each.case.name, "positions": each.positions, "together": each.together} for each in impact.overlaps
    ]
    data = {"case": name, "positions": impact.sample, "governed": len(impact.in_sample), "share": share}
    data |= {
        "mean_change": float(shifts.mean()),
        "max_change": int(shifts.max()),
        "moved_outside": impact.moved_outside,
    }
    data |= {"searched": searched, "changed_moves": moves, "overlaps": overlaps, "warnings": warnings}
    together = [
        (
            o.case.name + " (for the other side)" * o.turned,
            "; ".join(o.together) or "each sets different things",
            o.positions,
        )
        for o in impact.overlaps
    ]
    tables = [
        ReportTable(
            "Best moves that change", ("Position", "Without", "With"), [list(move.values()) for move in moves], 3
        ),
        ReportTable("Cases that overlap it", ("Case", "Together", "Positions"), together, 2),
    ]
    diagrams = [
        Diagram(f"{g.board.san(old)} becomes {g.board.san(new)}", g.board, [(old, "yellow"), (new, "blue")])
        for g, old, new in changed[:_MOST_BOARDS]
    ]
    lead = [Diagram(f"With {colour_name(impact.case.side)} as us", board) for board in impact.case.positions[:1]]
    return Report(f"The impact of {name}", summary, data, tables, diagrams=diagrams, bars=[components], lead=lead)


def add_habits(report: Report, habits: list[Habit], games: int) -> None:
    """The chief ones go into the summary, since they answer the author's first question."""

    def amount(habit: Habit, value: float) -> str:
        return f"{value:.0f} of {games}" if habit.is_count else f"{value:+.0f}"

    chief = [habit for habit in habits if habit.sign][:_MOST_HABITS] or habits
    lines = [
        f"{h.what}: {amount(h, h.with_it)} with the case, and {amount(h, h.without_it)} without."
        + " The case should lower this." * (h.sign < 0)
        for h in chief
    ]
    if lines:
        report.summary[1:1] = [f"In {plural(games, 'game')} of {PLIES // 2} moves from positions in its scope:"]
        report.summary[2:2] = [f"- {line}" for line in lines]
    if unmoved := [habit for habit in chief if habit.is_unmoved]:
        listed = "; ".join(each.what[0].lower() + each.what[1:] for each in unmoved)
        warning = f"These did not move the way that the case intends: {listed}."
        warning += " To have a move played, name it with --prefer." * any(
            h.sign > 0 and "goes to" in h.what for h in unmoved
        )
        report.summary.append(f"Warning: {warning}")
        report.data["warnings"].append(warning)
    report.data |= {"games": games, "habits": [asdict(habit) for habit in habits]}
