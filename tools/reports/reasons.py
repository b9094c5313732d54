"""Reports on one position: why this score, why this move, and why not that case."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import chess

from ...casebase.games.archive.finding import Archive, Precedent, cited
from ...cbr.board.legality import read_move
from ...cbr.cases.case import Case, is_off
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.explain.advice import Advice
from ...cbr.explain.exchanges import after
from ...cbr.explain.explanation import Breakdown, explain
from ...cbr.explain.tracing import Miss, misses, routes_to
from ...cbr.explain.words.conditions import formula_words
from ...cbr.explain.words.material import colour_name
from ...cbr.explain.words.structures import is_ending
from ...cbr.kernel.evaluation import MAX_SCORE
from ...cbr.scopes.mirroring import squares_for, words_for
from ...engine.lines import Line, best_line, lengthened
from ...engine.results import Choice
from ...engine.searcher import Searcher
from ..coach.endings import known_ending, with_ending
from ..coach.mistakes import move_reason
from ..coach.routes import Adviser
from ..coach.sentences import CLEAR, Assessment, Reason, assess, in_pawns
from .explanations import (
    choice_json,
    choice_words,
    describe_match,
    explanation_json,
    holds_words,
    man_words,
    note_of,
    off_words,
    path_names,
    rounded,
    scope_words,
    tests_for,
)
from .pages import Bars, Diagram, Outline, Report, ReportTable
from .precedents import citation_words, explorer_words, plan_words, precedent_json

_MOST_IN_BRIEF, _MOST_PATTERNS = 3, 2  # authored cases, and learned ones
_LEAST_ROW = 5  # centipawns
WHY_NODES = 200_000
_LEAST_GAP = 10  # centipawns between two moves, for a reason to be sought


def case_outlines(explanation: Breakdown, full: bool = True, chief: Sequence[Advice] = ()) -> list[Outline]:
    """Unless `full`, a terminal shows the last few authored cases, each with its note, and the `chief` patterns."""
    outlines = []
    for number, match in enumerate(explanation.matches, -len(explanation.matches)):
        details = (
            f"{holds_words(match.case, match.us, match.mirrored)}.",
            f"When: {'; '.join(tests_for(match.case, match.us))}",
        )
        note = note_of(match) if full else textwrap.shorten(note_of(match), 190, placeholder=" ...")
        lines = [Outline(note)] * bool(note) + [Outline(line, page_only=not full) for line in details]
        is_minor = number < -_MOST_IN_BRIEF or bool(match.case.ending)  # the sentences name a known ending
        outlines.append(Outline(f"Case {describe_match(match)}", lines, page_only=not full and is_minor))
    for advice in explanation.advice:
        lines = [Outline(note, page_only=not full) for note in advice.further_notes]
        lines.append(Outline(f"Cases: {path_names(advice.paths)}", page_only=not full))
        outlines.append(Outline(advice.text, lines, folded=True, page_only=not full and advice not in chief))
    advised = {path for advice in explanation.advice for path in advice.paths}
    if rest := [Outline(path_names([path])) for path in explanation.paths if path not in advised]:
        outlines.append(Outline("Other learned cases", rest, folded=True, page_only=not full))
    if men := [Outline(f"{colour_name(match.us)}: {man_words(match)}") for match in explanation.men]:
        outlines.append(Outline("Cases about one piece", men, folded=True, page_only=not full))
    if outlines:
        return outlines
    return [Outline("No case applies, so the base's own function judges.", page_only=not full)]


def brief_table(assessment: Assessment, board: chess.Board) -> ReportTable:
    """Add up the verdict, from the themes of the position that its grounds are about. A proved win has no parts, and
    in a known ending they would only show its cases overruling the rest."""
    outlook, verdict = assessment.outlook, assessment.verdict
    has_parts = abs(verdict) < MAX_SCORE and not any(reason.line == "ending" for reason in assessment.reasons)
    parts = [(theme.name, round(theme.score)) for theme in outlook.themes if abs(theme.score) >= _LEAST_ROW]
    parts.append(("all the rest", outlook.found.score - sum(score for _, score in parts)))
    parts.append(("seen only by the search", verdict - outlook.found.score))
    rows = [(name, in_pawns(score)) for name, score in [*(part for part in parts if part[1]), ("Total", verdict)]]
    when = (
        f"After {after(board, outlook.moves[:-1]).variation_san(outlook.moves[-1:])}"
        if outlook.moves
        else "As it stands"
    )
    return ReportTable("", (f"{when}, in pawns", "For White"), rows * has_parts)


def _component_table(found: Breakdown, baseline: Breakdown, full: bool) -> ReportTable:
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
    headings = ("Component", "White", "Black", "Score", "handcrafted: White", "Black", "Score")
    return ReportTable("", headings, shown, page_only=not full)


def coaching(adviser: Adviser, archive: Archive | None) -> tuple[Assessment, Precedent | None]:
    """What a coach would say of a position. Unless a tactic decides it, that ends with the usual plans and a game."""
    line, assessment = adviser.line, assess(adviser)
    known = known_ending(adviser.evaluator, line)
    board, reasons = line.start, with_ending(list(assessment.reasons), known, line)
    if line.move and line.choice:
        reasons.insert(0, Reason(choice_words(board, line.move, line.choice), (), "lesson"))
    guides = archive.guides(board) if archive else []
    precedent = cited(guides, board)
    if known and precedent and not precedent.is_same_as(board):
        precedent = None  # one square often decides such an ending, so a merely similar game would mislead
    is_strategic = not is_ending(board) and not any(reason.is_tactic for reason in reasons)
    if archive and (usual := explorer_words(archive, board)):
        reasons.append(Reason(usual, (), "moves"))
    # Plans from merely similar games are no guide once one side is well on top.
    is_comparable = abs(assessment.verdict) < CLEAR or (precedent and precedent.is_same_as(board))
    if is_strategic and is_comparable and (plans := plan_words(guides, board)):
        reasons.append(Reason(plans, (), "plans"))
    return replace(assessment, reasons=reasons), precedent


def account(assessment: Assessment, precedent: Precedent | None, line: Line) -> tuple[list[str], dict[str, Any]]:
    """The coaching as sentences, and for JSON."""
    words = [each.text for each in assessment.reasons] + ([citation_words(precedent, line.start)] if precedent else [])
    data = [
        {"text": each.text, "line": each.line, "squares": list(map(chess.square_name, each.squares))}
        | {"tactic": each.is_tactic, "score": each.score, "moves": [move.uci() for move in each.moves]}
        for each in assessment.reasons
    ]
    game = precedent and precedent_json(precedent, line.start)
    return words, {"reasons": data, "precedent": game, "choice": choice_json(line.choice)}


def _bars(title: str, names: tuple[str, str], one: Breakdown, other: Breakdown) -> Bars:
    rows = [(name, (score, other.net.get(name, 0.0))) for name, score in one.net.items() if name != "rounding"]
    return Bars(title, names, [row for row in rows if max(map(abs, row[1])) >= 0.5])


def explanation_report(adviser: Adviser, handcrafted: Evaluator, archive: Archive, full: bool) -> Report:
    evaluator, line, (assessment, precedent) = adviser.evaluator, adviser.line, coaching(adviser, archive)
    board, (summary, more) = line.start, account(assessment, precedent, line)
    found, baseline, name = explain(evaluator, board), explain(handcrafted, board), evaluator.base.name
    routes, said = list(routes_to(evaluator, board, found)), " ".join(summary)
    fresh = [each for each in found.advice if not any(note in said for note in each.notes.values())]
    outlines = case_outlines(
        found, full, [] if any(r.is_tactic for r in assessment.reasons) else fresh[:_MOST_PATTERNS]
    )
    if led := [Outline(f"{case} (for {colour_name(us)})", list(map(Outline, steps))) for case, us, steps in routes]:
        heading = "The questions that led to each case (a case's name has the squares that it would have for White)"
        outlines.append(Outline(heading, led, folded=True, page_only=not full))
    data = {"fen": board.fen(), **explanation_json(found), "handcrafted": explanation_json(baseline), **more}
    data["routes"] = [{"case": case, "us": chess.COLOR_NAMES[us], "steps": steps} for case, us, steps in routes]
    data["answers"] = {
        chess.COLOR_NAMES[side]: list(dict.fromkeys(step for _, us, steps in routes if us == side for step in steps))
        for side in chess.COLORS
    }
    data["search_score"] = line.for_white
    if full:
        summary.append(f"As it stands, {name} gives White {found.score:+d}, and handcrafted {baseline.score:+d}.")
    bars = _bars("Components, in centipawns for White", (name, "handcrafted"), found, baseline)
    tables = [brief_table(assessment, board)] * (not full) + [_component_table(found, baseline, full)]
    return Report(
        "Why this score?", summary, data, tables, outlines=outlines, bars=[bars], lead=[Diagram(board.fen(), board)]
    )


def _line_words(line: Line, full: bool, pawns: bool) -> str:
    score = in_pawns(line.for_white) if pawns or line.variation.mate else f"{line.for_white:+d}"
    return f"{score} for White: {line.start.variation_san(line.variation.moves if full else line.shown(6))}"


def versus_report(evaluator: Evaluator, one: Line, other: Line, full: bool = False, pawns: bool = False) -> Report:
    """Why the search prefers one move: the two positions that it really judged, side by side.

    The lines' scores are in centipawns, unless `pawns`.
    """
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
    scores = [{name: score for name, score in end.net.items() if name != "rounding"} for end in ends]
    gaps = {name: sign * (scores[0].get(name, 0) - scores[1].get(name, 0)) for name in scores[0] | scores[1]}
    names = sorted((name for name in gaps if abs(gaps[name]) >= 0.5), key=lambda name: -abs(gaps[name]))
    rows = [(name, *(f"{each.get(name, 0):+.1f}" for each in scores), f"{gaps[name]:+.1f}") for name in names]
    headings = ("Component", f"After {one.san}", f"After {other.san}", f"For {one.san}, to the mover")
    summary = [f"{evaluator.base.name} {verdict}."]
    reason = (
        move_reason(evaluator, board, first.variation, second.variation).text
        if abs(gap) >= _LEAST_GAP
        else "There is little between them."
    )
    summary.append(reason)
    summary += [_line_words(line, full, pawns) for line in lines]
    summary += [
        "A search adjusts its scores as it learns, so they may differ a little from those of the lines' ends."
    ] * full
    data = {
        "fen": board.fen(),
        "score": one.for_white,
        "cases": ends[0].cases,
        "preferred": first.san,
        "differences": gaps,
        "reason": reason,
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
        [ReportTable("The ends of the two lines, in centipawns for White", headings, rows, page_only=not full)],
        diagrams=[Diagram(f"The end of the line after {line.san}", line.end) for line in lines],
        outlines=[
            Outline(f"At the end, after {line.san}", case_outlines(end), page_only=not full)
            for line, end in zip(lines, ends, strict=True)
        ],
        bars=[_bars("Components at the ends", (one.san, other.san), *ends)],
        lead=[Diagram(board.fen(), board, [(one.variation.moves[0], "blue"), (other.variation.moves[0], "yellow")])],
    )


def why_report(searcher: Searcher, game: chess.Board, instead: str, elo: int | None, pawns: bool = False) -> Report:
    """Set the engine's last move against another, or against the best of the rest."""
    board = game.copy()
    played = board.pop()
    rivals = [read_move(board, instead)] if instead else [move for move in board.legal_moves if move != played]
    if not rivals:
        raise InputError(f"{board.san(played)} was the only move")
    lines = [best_line(searcher, board, WHY_NODES, *moves) for moves in ([played], rivals)]
    own, rival = (lengthened(searcher, line, WHY_NODES // 10) for line in lines)
    report = versus_report(searcher.evaluator, own, rival, pawns=pawns)
    case, price = searcher.evaluator.preferred(board).get(played), rival.variation.score - own.variation.score
    if case and case.prefers and 0 < price <= case.prefers.margin:
        report.summary[0] = choice_words(board, played, Choice(case.name, rival.variation, price))
    elif price > 0:
        cause = f"is weakened to about {elo} Elo" if elo else "had less time then"
        report.summary[0] = f"The engine {cause}, and played {own.san}. Looking deeper, it finds {rival.san} better."
    elif elo:
        report.summary[0] += f" It is weakened to about {elo} Elo, and may not have seen why."
    return report


def _miss_outline(miss: Miss) -> Outline:
    lines = []
    for test, formula, values in miss.failed:
        found = "; ".join(f"{feature} is {value}" for feature, value in values.items())
        fault = squares_for(miss.us, f"{'the mirror image of ' * miss.mirrored}{test.text} fails: {found}")
        lines.append(Outline(f"It asks that {words_for(miss.us, formula_words(formula))}, but {fault}"))
    return Outline(f"With {colour_name(miss.us)} as us{', on the other wing' if miss.mirrored else ''}", lines)


def add_verdict_on(report: Report, evaluator: Evaluator, board: chess.Board, case: Case) -> None:
    """Say why a case was not retrieved, or that it was."""
    found, failures = explain(evaluator, board), misses(case, board)
    retrieved = found.retrieves(case.name)
    stand_in = next((each.case for each in found.matches if case.learned and each.case.replaces == case.name), None)
    outlines = []
    if retrieved and is_off(case):
        verdict = f"holds here, but {off_words(case)}"
    elif stand_in:
        verdict = f"holds here, but the authored case {stand_in.name} takes its place"
    elif retrieved:
        verdict = "is retrieved here"
    elif case.man:
        verdict = f"is not retrieved, since no piece fits. With White as us: {scope_words(case, chess.WHITE)}"
    elif evaluator.retrieval == "nearest":
        verdict = "is not retrieved, because another case's position is nearer"
    elif not failures[0].failed:
        verdict = "passes its tests, but a case added later has taken this part of the tree"
    else:
        verdict, outlines = "is not retrieved, because its tests fail", list(map(_miss_outline, failures))
    report.outlines.insert(0, Outline(f"The case {case.name} {verdict}.", outlines))
    failed = [
        {"us": chess.COLOR_NAMES[m.us], "mirrored": m.mirrored, "tests": [t.text for t, _, _ in m.failed]}
        for m in failures
    ]
    report.data["case"] = {"name": case.name, "retrieved": retrieved, "failed": failed}
