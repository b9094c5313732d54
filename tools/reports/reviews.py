"""A reviewed game, as annotated PGN and as a report."""

import shlex
from collections import Counter
from typing import Any

import chess
import chess.pgn

from ..formats.pgn import Game
from ..formats.recording import comment_text, new_record, record_text
from ..reviewing import Moment, Step
from .explanations import colour_name
from .pages import Curve, Diagram, Report, Table

_MARKS = {"inaccuracy": chess.pgn.NAG_DUBIOUS_MOVE, "mistake": chess.pgn.NAG_MISTAKE, "blunder": chess.pgn.NAG_BLUNDER}
_LEAST_DISAGREEMENT = 0.05
_MOST_DISAGREEMENTS = 5
_APART = 4  # plies between two disagreements that are worth listing separately
_LINE_PLIES = 6
_GRAPH_LIMIT = 800


def _in_force(moment: Moment) -> dict[str, str]:
    """Each authored case with its note. Where there is none, the learned case that says most about the last mover."""
    found = {match.case.name: match.case.note or match.case.title for match in moment.explanation.matches}
    learned = [case for case, us in moment.explanation.learned if us != moment.board.turn]
    if learned and not found:
        case = learned[0]
        found[case.name] = f"{case.title}. {case.summary}"
    return found


def _news(steps: list[Step]) -> list[list[str]]:
    """For each step, the notes of the cases that are in force for the first time."""
    told, news = set[str](), []
    for step in steps:
        news.append(
            [f"{name}: {note}".rstrip(": ") for name, note in _in_force(step.after).items() if name not in told]
        )
        told |= _in_force(step.after).keys()
    return news


def _verdict(step: Step) -> str:
    better = step.before.board.san(step.better) if step.better else ""
    if step.grade and not step.grade.optimal:
        return f"{'Changes the result' if step.grade.spoils else 'Not optimal'}; the tables play {better}."
    return f"{step.fault.capitalize()}; {better} was better." if step.fault else ""


def annotated_pgn(game: Game, steps: list[Step], base: str) -> str:
    record = node = new_record(game.board.root(), game.tags | {"Annotator": f"Precedent, with {base}"})
    for ply, (step, news) in enumerate(zip(steps, _news(steps), strict=True), 1):
        score = "" if step.after.board.is_checkmate() else f"[%eval {step.after.score / 100:.2f}] "
        words = comment_text(" ".join([game.comments.get(ply, ""), _verdict(step), *news]))
        parent, node = node, node.add_variation(step.move, comment=(score + words).strip())
        if step.fault and step.better:
            node.nags.add(_MARKS[step.fault])
            parent.add_line([step.better] if step.grade else step.before.line.variation.moves[:_LINE_PLIES])
    return record_text(record)


def _disagreements(steps: list[Step]) -> list[Moment]:
    chosen: list[Moment] = []
    for moment in sorted((step.before for step in steps), key=lambda moment: -moment.disagreement):
        if moment.disagreement >= _LEAST_DISAGREEMENT and all(
            abs(moment.board.ply() - m.board.ply()) >= _APART for m in chosen
        ):
            chosen.append(moment)
    return chosen[:_MOST_DISAGREEMENTS]


def _disagreement_json(moment: Moment) -> dict[str, Any]:
    board, gap = moment.board, max(-500, min(moment.reference - moment.explanation.score, 500))
    words = [
        "precedent",
        "case",
        "add",
        f"move-{board.fullmove_number}",
        "--position",
        board.fen(),
        "--set",
        f"bonus={gap}",
    ]
    return {
        "fen": board.fen(),
        "score": moment.explanation.score,
        "teacher": moment.reference,
        "command": shlex.join(words),
    }


def _step_json(step: Step) -> dict[str, Any]:
    return {
        "move": step.before.board.san(step.move),
        "fen": step.after.board.fen(),
        "score": step.after.score,
        "best": step.better and step.before.board.san(step.better),
        "fault": step.fault or None,
        "optimal": step.grade and step.grade.optimal,
        "cases": step.after.explanation.cases,
    }


def review_report(game: Game, steps: list[Step], base: str, teacher: str) -> Report:
    names = {
        colour: game.tags.get(colour_name(colour), "").strip("? ") or colour_name(colour) for colour in chess.COLORS
    }
    summary, data = [f"Reviewed by {base}."], dict[str, Any](base=base, moves=[_step_json(step) for step in steps])
    for colour in (chess.WHITE, chess.BLACK):
        own = [step for step in steps if step.before.board.turn == colour]
        faults, grades = Counter(step.fault for step in own), [step.grade for step in own if step.grade]
        counts = {name: faults[name] for name in _MARKS}
        counts |= {"graded": len(grades), "suboptimal": sum(not grade.optimal for grade in grades)}
        data[chess.COLOR_NAMES[colour]] = counts
        summary.append(
            "{name}: inaccuracies {inaccuracy}, mistakes {mistake}, blunders {blunder}.".format(
                name=names[colour], **counts
            )
        )
        summary[-1] += (
            " By the tables, {suboptimal} of {graded} moves were not optimal.".format(**counts) if grades else ""
        )
    data["disagreements"] = [_disagreement_json(moment) for moment in _disagreements(steps)]
    flawed = [step for step in steps if _verdict(step)]
    moves = [
        (step.text, ", ".join(_in_force(step.after)), " ".join(news), f"{step.after.score / 100:+.2f}")
        for step, news in zip(steps, _news(steps), strict=True)
    ]
    tables = [
        Table(
            "Mistakes",
            ("Move", "Verdict", "Score"),
            [(s.text, _verdict(s), f"{s.after.score / 100:+.2f}") for s in flawed],
            2,
        ),
        Table(
            f"Where the base differs most from {teacher}",
            ("To make it a case, in your base's folder", "Base", "Teacher"),
            [(each["command"], f"{each['score']:+d}", f"{each['teacher']:+d}") for each in data["disagreements"]],
        ),
        Table("Every move", ("Move", "Case in force", "Its note, when first met", "Score"), moves, 3, page_only=True),
    ]
    heights = [max(-_GRAPH_LIMIT, min(step.after.score, _GRAPH_LIMIT)) for step in steps]
    points = [(step.after.board.ply() / 2, min(y, 0), y, max(y, 0)) for step, y in zip(steps, heights, strict=True)]
    diagrams = [
        Diagram(f"{step.text}: {_verdict(step)}", step.before.board, [(step.move, "red"), (step.better, "green")])
        for step in flawed
        if step.fault and step.better
    ]
    diagrams.append(Diagram("The final position", game.board))
    curve = Curve("The score", ("Move", "Centipawns for White"), points, settles=False)
    return Report(f"{names[chess.WHITE]} against {names[chess.BLACK]}", summary, data, tables, [curve], diagrams)
