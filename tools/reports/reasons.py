"""Reports on one position: why this score, why this move, and why not that case."""

import chess

from ...cbr.analysis.explanation import Explanation, explain
from ...cbr.analysis.tracing import index_answers, misses
from ...cbr.analysis.wording import answer_words
from ...cbr.evaluator import Evaluator
from ...cbr.model.cases import Case
from ..authoring.lines import Line
from .explanations import colour_name, describe_match, explanation_json, rounded, scope_words
from .pages import Bars, Diagram, Outline, Report, Table

_MOST_SPELLED_OUT = 3  # of each colour's learned cases, in a terminal


def case_outlines(explanation: Explanation) -> list[Outline]:
    outlines = []
    for match in explanation.matches:
        tests = "; ".join(test.text for test in match.case.when or ())
        turned = "" if match.us else " Its squares are those of a board on which Black is White."
        lines = filter(None, (match.case.note, f"It holds when {scope_words(match.case)}.{turned}", f"When: {tests}"))
        outlines.append(Outline(f"Case {describe_match(match)}", [Outline(line) for line in lines]))
    for colour in (chess.WHITE, chess.BLACK):
        ranked = [case for case, us in explanation.learned if us == colour]
        own = [
            Outline(f"{case.name}: {case.summary}", [Outline(f"{case.title}.", page_only=rank >= _MOST_SPELLED_OUT)])
            for rank, case in enumerate(ranked)
        ]
        outlines += [Outline(f"Learned cases, with {colour_name(colour)} as us", own, folded=True)] if own else []
    return outlines or [Outline("No case applies, so the base's own function judges.")]


def _component_table(found: Explanation, baseline: Explanation) -> Table:
    def cells(white: float | None, black: float | None, score: float) -> list[str]:
        return [*("" if side is None else f"{side + 0.0:.1f}" for side in (white, black)), f"{score:+.1f}"]

    usual = {
        line.name: cells(line.white, line.black, n) for line, n in zip(baseline.lines, rounded(baseline), strict=True)
    }
    rows = [
        [line.name, *cells(line.white, line.black, score), *usual.get(line.name, ("", "", ""))]
        for line, score in zip(found.lines, rounded(found), strict=True)
    ]
    shown = [row for row in rows if not row[1] or any(cell.strip("+-0.") for cell in row[1:])]
    shown.append(["Score for White, in centipawns", "", "", f"{found.score:+d}", "", "", f"{baseline.score:+d}"])
    return Table("", ("Component", "White", "Black", "Score", "handcrafted: White", "Black", "Score"), shown)


def _bars(title: str, names: tuple[str, str], one: Explanation, other: Explanation) -> Bars:
    others = {line.name: line.score for line in other.lines}
    rows = [(line.name, (line.score, others.get(line.name, 0.0))) for line in one.lines[:-1]]
    return Bars(title, names, [row for row in rows if max(map(abs, row[1])) >= 0.5])


def explanation_report(evaluator: Evaluator, handcrafted: Evaluator, board: chess.Board) -> Report:
    found, baseline, name = explain(evaluator, board), explain(handcrafted, board), evaluator.base.name
    asked = index_answers(evaluator.base, board) if evaluator.retrieval == "tree" else {}
    answers = {us: [answer_words(*step) for step in path] for us, path in asked.items() if path}
    outlines = case_outlines(found) + [
        Outline(
            f"The index's questions and answers, with {colour_name(us)} as us", [Outline("; ".join(words) + ".")], True
        )
        for us, words in answers.items()
    ]
    data = {"fen": board.fen(), **explanation_json(found), "handcrafted": explanation_json(baseline)}
    data["answers"] = {chess.COLOR_NAMES[us]: words for us, words in answers.items()}
    summary = [f"{name} scores this {found.score:+d} for White; handcrafted scores it {baseline.score:+d}."]
    bars = _bars("Components, in centipawns for White", (name, "handcrafted"), found, baseline)
    lead, tables = [Diagram(board.fen(), board)], [_component_table(found, baseline)]
    return Report("Why this score?", summary, data, tables, outlines=outlines, bars=[bars], lead=lead)


def versus_report(evaluator: Evaluator, one: Line, other: Line) -> Report:
    """Why the search prefers one move: the two positions that it really judged, side by side."""
    board, lines = one.start, (one, other)
    ends = [explain(evaluator, line.end, board.turn) for line in lines]
    gap, sign = one.variation.score - other.variation.score, 1 if board.turn else -1
    first, second = lines if gap >= 0 else lines[::-1]
    verdict = (
        f"prefers {first.san} to {second.san} by {abs(gap)} centipawns"
        if gap
        else f"rates {one.san} and {other.san} alike"
    )
    if one.variation.mate or other.variation.mate:
        verdict = f"rates {first.san} at least as high as {second.san}, having found a mate"
    scores = [{line.name: line.score for line in end.lines[:-1]} for end in ends]
    gaps = {name: sign * (scores[0].get(name, 0) - scores[1].get(name, 0)) for name in scores[0] | scores[1]}
    names = sorted((name for name in gaps if abs(gaps[name]) >= 0.5), key=lambda name: -abs(gaps[name]))
    rows = [(name, *(f"{each.get(name, 0):+.1f}" for each in scores), f"{gaps[name]:+.1f}") for name in names]
    headings = ("Component", f"After {one.san}", f"After {other.san}", f"For {one.san}, to the mover")
    summary = [f"{evaluator.base.name} {verdict}."]
    summary += [f"{line.for_white:+d} for White: {board.variation_san(line.variation.moves)}" for line in lines]
    summary.append(
        "A search adjusts its scores as it learns, so they may differ a little from those of the lines' ends."
    )
    data = {
        "fen": board.fen(),
        "score": one.for_white,
        "cases": ends[0].cases,
        "preferred": first.san,
        "differences": gaps,
    }
    for key, line, end in zip(("move", "versus"), lines, ends, strict=True):
        pv = [move.uci() for move in line.variation.moves]
        data[key] = {
            "move": line.san,
            "score": line.for_white,
            "pv": pv,
            "end": {"fen": line.end.fen(), **explanation_json(end)},
        }
    return Report(
        f"Why {first.san}?",
        summary,
        data,
        [Table("The ends of the two lines, in centipawns for White", headings, rows)],
        diagrams=[Diagram(f"The end of the line after {line.san}", line.end) for line in lines],
        outlines=[
            Outline(f"At the end, after {line.san}", case_outlines(end)) for line, end in zip(lines, ends, strict=True)
        ],
        bars=[_bars("Components at the ends", (one.san, other.san), *ends)],
        lead=[
            Diagram(
                board.fen(),
                board,
                [(line.variation.moves[0], c) for line, c in zip(lines, ("blue", "yellow"), strict=True)],
            )
        ],
    )


def add_verdict_on(report: Report, evaluator: Evaluator, board: chess.Board, case: Case) -> None:
    """Say why a case was not retrieved, or that it was."""
    retrieved, failures = case.name in explain(evaluator, board).cases, misses(case, board)
    outlines = [
        Outline(
            f"With {colour_name(miss.us)} as us{', on the other wing' if miss.mirrored else ''}",
            [
                Outline(f"{test.text} fails: {', '.join(f'{f} is {v}' for f, v in values.items())}")
                for test, values in miss.failed
            ],
        )
        for miss in failures
    ]
    if retrieved:
        verdict, outlines = "is retrieved here", []
    elif evaluator.retrieval == "nearest":
        verdict, outlines = "is not retrieved, because another case's position is nearer", []
    elif not failures[0].failed:
        verdict, outlines = "passes its tests, but a case added later has taken this part of the tree", []
    else:
        verdict = "is not retrieved, because its tests fail"
    report.outlines.insert(0, Outline(f"The case {case.name} {verdict}.", outlines))
    failed = [
        {"us": chess.COLOR_NAMES[m.us], "mirrored": m.mirrored, "tests": [t.text for t, _ in m.failed]}
        for m in failures
    ]
    report.data["case"] = {"name": case.name, "retrieved": retrieved, "failed": failed}
