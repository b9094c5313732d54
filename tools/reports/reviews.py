"""A reviewed game, as annotated PGN and as a report."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import chess

from ...casebase.games.archive.finding import Archive, cited
from ...casebase.games.openings import opening_of
from ...casebase.games.pgn import Game
from ...casebase.games.recording import comment, game_text, tags_of, variation
from ...cbr.explain.words.material import colour_name
from ..coach.endings import endings_met
from ..coach.reviews import Moment, ReviewedMove, accuracy
from ..coach.sentences import in_pawns
from .explanations import note_of
from .old_verdicts import GLYPHS, LINE_PLIES, receipt, without_review
from .pages import Curve, Diagram, Report, ReportTable
from .precedents import citation_words

_SIGNATURE = "Precedent, with"
_OWN_MARKS = {f"${number}" for number in range(1, 7)}
_EVAL = re.compile(r"\[%eval\s[^\]]*\]\s?")
_PRECEDENT_PLIES = 40
_LEAST_DISAGREEMENT = 0.05
_MOST_DISAGREEMENTS = 5
_APART = 4  # plies between two disagreements that are worth listing separately
_GRAPH_LIMIT = 800


def _in_force(moment: Moment) -> dict[str, str]:
    """Each authored case, with its note. Known endings are told apart, and only where the search agrees with them."""
    matches = (match for match in moment.explanation.matches if not match.case.ending)
    return {match.case.name: note_of(match) or match.case.title for match in matches}


def _endings(moments: list[Moment]) -> list[str]:
    return list(endings_met(moments[0].evaluator, (moment.line for moment in moments))) if moments else []


def _news(steps: list[ReviewedMove]) -> list[list[str]]:
    """List the notes of the cases that are in force for the first time at each step."""
    told, news = set[str](), []
    for step, ending in zip(steps, _endings([step.after for step in steps]), strict=True):
        news.append(
            [f"{name}: {note}".rstrip(": ") for name, note in _in_force(step.after).items() if name not in told]
            + [ending] * bool(ending)
        )
        told |= _in_force(step.after).keys()
    return news


def verdict(step: ReviewedMove) -> str:
    better = step.before.board.san(step.better) if step.better else ""
    if step.grade and not step.grade.optimal:
        return f"{'Changes the result' if step.grade.spoils else 'Not optimal'}; the tables play {better}."
    name = step.fault or step.remark
    return f"{name.capitalize()}; {better} was better. {step.reason.text}" if name else ""


def acquittal(step: ReviewedMove) -> str:
    """Say what the search made of a move that has no verdict."""
    if (mate := step.played.variation.mate or 0) < 0:
        return f"It allows mate in {-mate}, but no move saves the game."
    if step.move == step.rival.move or step.played.variation.score >= step.rival.variation.score:
        return "The engine finds nothing better."
    return f"The engine prefers {step.rival.san}, but the chances hardly differ."


def _evaluation(moment: Moment) -> list[str]:
    mate = (moment.line.variation.mate or 0) * (1 if moment.board.turn else -1)
    return [] if moment.board.is_checkmate() else [f"{{[%eval {f'#{mate}' if mate else f'{moment.score / 100:.2f}'}]}}"]


def _annotated(step: ReviewedMove, tokens: list[str], news: list[str], is_signed: bool) -> list[str]:
    """The move's notes stay as they are, but for an old score or review. Ours follow its comments and variations."""
    tokens = without_review(tokens, is_signed, [comment(note)[1:-1] for note in news])
    first = tokens.index("(") if "(" in tokens else len(tokens)
    own = [t for token in tokens[:first] if (t := _EVAL.sub("", token)).strip("{} ")]
    variations, words, glyphs, line = tokens[first:], " ".join(filter(None, [verdict(step), *news])), [], []
    if step.fault and step.better:
        glyphs = [] if _OWN_MARKS & set(own) else [GLYPHS[step.fault]]
        line = variation(step.before.board, (step.better,) if step.grade else step.rival.shown(LINE_PLIES))
        line = [] if " ".join(line) in " ".join(variations) else line
    said = [comment(words)] if words else []
    own = [token for token in own if token not in said]
    said += [receipt(glyphs, line)] if verdict(step) else []
    return [*glyphs, *own, *_evaluation(step.after), *said, *variations, *line]


def unreviewed(game: Game) -> Game:
    """Remove the scores, verdicts and signature of a review, none of which is a loss."""
    former = game.tags.get("Annotator", "")
    notes = {
        ply: [
            t for token in without_review(tokens, _SIGNATURE in former, ()) if (t := _EVAL.sub("", token)).strip("{} ")
        ]
        for ply, tokens in game.notes.items()
    }
    people = "; ".join(name for name in former.split("; ") if not name.startswith(_SIGNATURE))
    return replace(game, tags=game.tags | {"Annotator": people}, notes=notes)


def annotated_pgn(game: Game, steps: list[ReviewedMove], base: str) -> str:
    notes, former, own = dict(game.notes), game.tags.get("Annotator", ""), f"{_SIGNATURE} {base}"
    for ply, (step, news) in enumerate(zip(steps, _news(steps), strict=True), 1):
        notes[ply] = _annotated(step, notes.get(ply, []), news, _SIGNATURE in former)
    tags = tags_of(game)
    tags["Annotator"] = former if own in former else f"{former}; {own}".removeprefix("; ")
    return game_text(game.board, tags, notes)


def _last_precedent(steps: list[ReviewedMove], archive: Archive) -> list[str]:
    """Cite a precedent for the latest position that another game reached. That is rare after the opening, so only some
    are tried."""
    for step in steps[:_PRECEDENT_PLIES][::-2]:
        precedent = cited(archive.guides(step.after.board, [each.move for each in steps]), step.after.board)
        if precedent and precedent.is_same_as(step.after.board):
            return [f"After {step.text}. {citation_words(precedent, step.after.board)}"]
    return []


def _endings_reached(steps: list[ReviewedMove]) -> list[str]:
    times = ["At the start", *(f"After {step.text}" for step in steps)]
    found = _endings([step.before for step in steps[:1]] + [step.after for step in steps])
    return [f"{when}: {words}" for when, words in zip(times, found, strict=False) if words]


def _disagreements(steps: list[ReviewedMove]) -> list[Moment]:
    chosen: list[Moment] = []
    for moment in sorted((step.before for step in steps), key=lambda moment: -moment.disagreement):
        if moment.disagreement >= _LEAST_DISAGREEMENT and all(
            abs(moment.board.ply() - m.board.ply()) >= _APART for m in chosen
        ):
            chosen.append(moment)
    return chosen[:_MOST_DISAGREEMENTS]


def _disagreement_json(moment: Moment) -> dict[str, Any]:
    return {"fen": moment.board.fen(), "score": moment.explanation.score, "teacher": moment.reference}


def _step_json(step: ReviewedMove) -> dict[str, Any]:
    return {
        "move": step.before.board.san(step.move),
        "fen": step.after.board.fen(),
        "score": step.after.score,
        "best": step.better and step.before.board.san(step.better),
        "fault": step.fault or None,
        "reason": step.reason.text if step.fault else None,
        "remark": verdict(step) if step.remark else None,
        "motifs": [motif.name for motif in step.reason.motifs] if step.fault else [],
        "optimal": step.grade and step.grade.optimal,
        "cases": step.after.explanation.cases,
    }


def review_report(game: Game, steps: list[ReviewedMove], base: str, teacher: str, archive: Archive) -> Report:
    names = {
        colour: game.tags.get(colour_name(colour), "").strip("? ") or colour_name(colour) for colour in chess.COLORS
    }
    summary, data = [f"Reviewed by {base}."], dict[str, Any](base=base, moves=[_step_json(step) for step in steps])
    if opening := opening_of(game.board):
        summary.append(f"Opening: {opening}.")
    for colour in (chess.WHITE, chess.BLACK):
        own = [step for step in steps if step.before.board.turn == colour]
        faults, grades = Counter(step.fault for step in own), [step.grade for step in own if step.grade]
        counts = {name: faults[name] for name in GLYPHS}
        counts |= {"graded": len(grades), "suboptimal": sum(not grade.optimal for grade in grades)}
        data[chess.COLOR_NAMES[colour]] = counts | {"accuracy": (rated := accuracy(own))}
        summary.append(
            f"{names[colour]}: {f'accuracy {rated:.0f}%, ' if rated else ''}"
            + "inaccuracies {inaccuracy}, mistakes {mistake}, blunders {blunder}.".format(**counts)
        )
        summary[-1] += (
            " By the tables, {suboptimal} of {graded} moves were not optimal.".format(**counts) if grades else ""
        )
    data["endings"] = _endings_reached(steps)
    summary += [*_last_precedent(steps, archive), *data["endings"]]
    data["disagreements"] = [_disagreement_json(moment) for moment in _disagreements(steps)]
    flawed = [step for step in steps if verdict(step)]
    moves = [
        (step.text, ", ".join(_in_force(step.after)), " ".join(news), in_pawns(step.after.score))
        for step, news in zip(steps, _news(steps), strict=True)
    ]
    mistakes = [(step.text, in_pawns(step.after.score), verdict(step)) for step in flawed]
    differences = [(each["fen"], in_pawns(each["score"]), in_pawns(each["teacher"])) for each in data["disagreements"]]
    judge = "Teacher" if any(step.before.teacher_score is not None for step in steps) else "Search"
    tables = [
        ReportTable("Mistakes", ("Move", "Score", "Verdict"), mistakes, 3),
        ReportTable(f"Where the base differs most from {teacher}", ("Position", "Base", judge), differences),
        ReportTable(
            "Every move", ("Move", "Case in force", "Its note, when first met", "Score"), moves, 3, page_only=True
        ),
    ]
    heights = [max(-_GRAPH_LIMIT, min(step.after.score, _GRAPH_LIMIT)) for step in steps]
    points = [(step.after.board.ply() / 2, min(y, 0), y, max(y, 0)) for step, y in zip(steps, heights, strict=True)]
    diagrams = [
        Diagram(f"{step.text}: {verdict(step)}", step.before.board, [(step.move, "red"), (step.better, "green")])
        for step in flawed
        if step.fault and step.better
    ]
    diagrams.append(Diagram("The final position", game.board))
    curve = Curve("The score", ("Move", "Centipawns for White"), points, settles=False)
    title = f"{names[chess.WHITE]} against {names[chess.BLACK]}"
    return Report(title, summary, data, tables, [curve] if points else [], diagrams)
