"""An explanation in plain words and as JSON. The UCI loop uses this, so it imports nothing for pages."""

import textwrap
from dataclasses import asdict
from typing import Any

import chess

from ...cbr.analysis.explanation import Explanation
from ...cbr.analysis.wording import formula_words
from ...cbr.evaluator import Match
from ...cbr.model.cases import Case
from ...cbr.model.scopes import AllOf
from ..text import harmless

_MOST_LEARNED_NAMED = 4


def colour_name(colour: chess.Color) -> str:
    return chess.COLOR_NAMES[colour].capitalize()


def describe_match(match: Match) -> str:
    title = f": {match.case.title}" if match.case.title else ""
    wing = ", on the other wing" if match.mirrored else ""
    return harmless(f"{match.case.name} (for {colour_name(match.us)}{wing}){title}")


def describe_cases(explanation: Explanation) -> list[str]:
    """All the authored ones, and the learned ones that have most to say."""
    ranked = sorted(explanation.learned, key=lambda each: -each[0].prominence)
    learned = [f"{case.name} (for {colour_name(us)})" for case, us in ranked[:_MOST_LEARNED_NAMED]]
    if len(ranked) > len(learned):
        learned[-1] += f", and {len(ranked) - len(learned)} more that `explain` lists"
    return [*map(describe_match, explanation.matches), *learned]


def scope_words(case: Case) -> str:
    return formula_words(AllOf(tuple(test.formula for test in case.when or ())))


def rounded(explanation: Explanation) -> list[float]:
    """To a tenth of a centipawn, with the last line taking up the slack so that the printed column adds up."""
    scores = [round(line.score, 1) + 0.0 for line in explanation.lines[:-1]]
    return [*scores, round(explanation.score - sum(scores), 1) + 0.0]


def explanation_text(explanation: Explanation) -> str:
    lines = []
    for match in explanation.matches:
        lines.append(f"Case {describe_match(match)}")
        lines.extend(textwrap.wrap(harmless(match.case.note), 100, initial_indent="  ", subsequent_indent="  "))
        if match.case.when:
            lines.append(f"  When: {harmless('; '.join(test.text for test in match.case.when))}")
    lines += [f"Case {case.name} (for {colour_name(us)}): {case.summary}" for case, us in explanation.learned]
    if not lines:
        lines.append("No case applies, so the base's own function judges.")
    lines += ["", f"{'Component':<20}{'White':>9}{'Black':>9}{'Score':>9}"]
    for line, score in zip(explanation.lines, rounded(explanation), strict=True):
        sides = (
            f"{line.white + 0.0:9.1f}{line.black + 0.0:9.1f}"
            if line.white is not None and line.black is not None
            else ""
        )
        if line.white or line.black or line.white is None:
            lines.append(f"{line.name:<20}{sides:>18}{score:+9.1f}")
    return "\n".join([*lines, f"{'Score for White, in centipawns':<38}{explanation.score:+7d}"])


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    matches = [
        {
            "case": m.case.name,
            "us": chess.COLOR_NAMES[m.us],
            "mirrored": m.mirrored,
            "title": m.case.title,
            "note": m.case.note,
        }
        for m in explanation.matches
    ]
    lines = [asdict(line) for line in explanation.lines]
    learned = [
        {"case": case.name, "us": chess.COLOR_NAMES[us], "when": case.when, "summary": case.summary}
        for case, us in explanation.learned
    ]
    return {
        "score": explanation.score,
        "cases": explanation.cases,
        "matches": matches,
        "learned": learned,
        "lines": lines,
    }
