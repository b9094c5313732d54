"""Precedents, as a report and as one line."""

from dataclasses import asdict
from typing import Any

import chess

from ...casebase.formats.safe_text import plural
from ...casebase.games.archive.finding import GAMES_FOR_PLANS, Archive, Continuation, Precedent
from ...casebase.games.archive.plans import alike_enough, usual_plans
from ...cbr.explain.words.differences import compare
from ...cbr.explain.words.material import colour_name, listed
from .pages import Diagram, Outline, Report, ReportTable

_PLIES_SHOWN = 6
_MOVES_LISTED, _MOVES_NAMED, _FEW_GAMES = 12, 3, 5
_PLANS_NAMED, _USUAL = 3, 0.15  # for each side, and the least share of the games
_ENDINGS = {"1-0": "White won", "0-1": "Black won", "1/2-1/2": "it was drawn"}


def _sequel(precedent: Precedent, plies: int) -> str:
    moves = precedent.sequel(plies)
    played = f"went {precedent.aligned.variation_san(moves)}" if moves else "ended there"
    if precedent.has_doubtful_result:
        return f"{played}, and is recorded as {precedent.aligned_result}, which its last position does not bear out"
    return f"{played}, and {_ENDINGS.get(precedent.aligned_result, 'its result is not known')}"


def _share(score: float | None) -> str:
    return "" if score is None else f"{score:.0%}"


def explorer_table(moves: list[Continuation], board: chess.Board) -> ReportTable:
    """List the moves that were played here, as an opening explorer does."""
    total = sum(each.games for each in moves)
    rows = [
        (board.san(each.move), f"{each.games:,}", _share(each.games / total), _share(each.score(board.turn)))
        for each in moves[:_MOVES_LISTED]
    ]
    if rest := sum(each.games for each in moves[_MOVES_LISTED:]):
        rows.append(("others", f"{rest:,}", _share(rest / total), ""))
    headings = ("Move", "Games", "Share", f"{colour_name(board.turn)}'s score")
    return ReportTable(f"Moves played in this position, in {plural(total, 'game')}", headings, rows)


def explorer_words(archive: Archive, board: chess.Board) -> str:
    """Name the commonest moves, or nothing if the games are too few for their scores to mean much."""
    moves = archive.continuations(board)
    if (total := sum(each.games for each in moves)) < _FEW_GAMES:
        return ""
    named = []
    for each in moves[:_MOVES_NAMED]:
        score = _share(each.score(board.turn)) if each.games >= _FEW_GAMES else ""
        named.append(f"{board.san(each.move)} ({each.games:,}{score and f', scoring {score}'})")
    return f"In the {total:,} games from this position, {colour_name(board.turn)} played {listed(named)}."


def citation_words(precedent: Precedent, board: chess.Board) -> str:
    likeness = "reached this position" if precedent.is_same_as(board) else "had a similar position"
    told = " with the colours reversed. Told with your colours, that game" if precedent.turned else ". That game"
    return f"Precedent: {precedent.citation} {likeness}{told} {_sequel(precedent, 4)}."


def plan_words(guides: list[Precedent], board: chess.Board) -> str:
    """Nothing, if no plan recurs."""
    alike = alike_enough(guides)
    plans = [plan for plan in usual_plans(alike, board) if plan.games >= _USUAL * len(alike)]
    sides = {side: [f"{p.text} ({p.games})" for p in plans if p.side == side][:_PLANS_NAMED] for side in chess.COLORS}
    chosen = "; ".join(f"{colour_name(side)} chose {listed(texts)}" for side, texts in sides.items() if texts)
    return chosen and f"In the {len(alike)} most similar games, {chosen}."


def precedent_json(precedent: Precedent, board: chess.Board) -> dict[str, Any]:
    record, (alike, unlike), following = precedent.record, compare(board, precedent.aligned), precedent.following
    return {
        "fen": precedent.board.fen(),
        **{"white": record.white, "black": record.black, "event": record.event, "year": precedent.year},
        "played": precedent.board.san(following[0]) if following else None,
        **{"result": record.result, "doubtful_result": precedent.has_doubtful_result},
        **{"distance": precedent.distance, "close": precedent.is_close_to(board), "reversed": precedent.turned},
        "same": precedent.is_same_as(board),
        **{"alike": alike, "unlike": unlike},
    }


def _outline(number: int, precedent: Precedent, entry: dict[str, Any]) -> Outline:
    lines = ["The colours are reversed. All is told with yours."] if precedent.turned else []
    if not entry["same"]:
        lines += [
            f"{title}: {'; '.join(entry[key])}."
            for title, key in (("Alike", "alike"), ("There", "unlike"))
            if entry[key]
        ]
    lines += ["It is the same position."] * entry["same"] + ["It is only loosely alike."] * (not entry["close"])
    lines.append(f"The game {_sequel(precedent, _PLIES_SHOWN)}.")
    heading = f"{number}. {precedent.citation}, at move {precedent.board.fullmove_number}"
    return Outline(heading, [Outline(line) for line in lines], board=None if entry["same"] else precedent.aligned)


def precedents_report(archive: Archive, board: chess.Board, count: int) -> Report:
    found, alike = archive.examples(board, count), alike_enough(archive.find(board, GAMES_FOR_PLANS))
    plans, entries = usual_plans(alike, board), [precedent_json(each, board) for each in found]
    rows = [(colour_name(p.side), p.text, p.games, _share(p.score)) for p in plans]
    table = ReportTable(
        f"Usual plans, in the {len(alike)} most similar games", ("Side", "Plan", "Games", "Its score"), rows, 2
    )
    summary = [f"The positions most like this one{'' if any(e['close'] for e in entries) else '; none is close'}."]
    moves, data = archive.continuations(board), {"fen": board.fen(), "precedents": entries}
    data["plans"] = [asdict(plan) | {"side": chess.COLOR_NAMES[plan.side]} for plan in plans]
    data["moves"] = [
        {"move": board.san(each.move), "games": each.games, "score": each.score(board.turn)}
        | {"white": each.results["1-0"], "draws": each.results["1/2-1/2"], "black": each.results["0-1"]}
        for each in moves
    ]
    outlines = [_outline(n + 1, found[n], entry) for n, entry in enumerate(entries)]
    tables = [explorer_table(moves, board), table]
    return Report("Precedents", summary, data, tables, outlines=outlines, lead=[Diagram(board.fen(), board)])
