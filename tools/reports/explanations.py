"""An explanation in plain words and as JSON. The UCI loop uses this, so it imports nothing for pages."""

import textwrap
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import chess

from ...casebase.formats.cases import HINTS
from ...casebase.formats.safe_text import harmless, plural
from ...cbr.cases.case import Case, is_off
from ...cbr.codes import DRAWN
from ...cbr.evaluator import Match, PieceMatch
from ...cbr.explain.explanation import LEARNED, Breakdown
from ...cbr.explain.retrieved import Path
from ...cbr.explain.words.conditions import formula_words, places_words
from ...cbr.explain.words.functions import function_words
from ...cbr.explain.words.material import colour_name
from ...cbr.explain.words.piece_conditions import man_phrases
from ...cbr.index.compile_base import scope_of
from ...cbr.scopes.grammar import alternatives
from ...cbr.scopes.mirroring import note_for, squares_for, words_for
from ...engine.results import Choice

BOTH_COLOURS = "It serves both colours: we are whichever side stands so."
NO_EFFECT = "It changes no weight."
_MOST_LEARNED_NAMED = 2  # patterns


def _as_met(match: Match, text: str) -> str:
    """A learned case's words name the squares of its own position, and so do those of its copy."""
    if match.case.ending:
        return note_for(match.us == match.case.side, match.mirrored, text)
    return words_for(not match.case.replaces or match.us == match.case.side, text)


def note_of(match: Match) -> str:
    return "" if is_off(match.case) else _as_met(match, match.case.note)


def off_words(case: Case) -> str:
    return "has no effect, since its original is gone" if case.orphaned else "is switched off"


def describe_match(match: Match) -> str:
    if is_off(match.case):
        return harmless(f"{match.case.name} (for {colour_name(match.us)}) {off_words(match.case)}")
    title = f": {_as_met(match, match.case.title)}" if match.case.title else ""
    wing = ", on the other wing" if match.mirrored else ""
    source = f" (from {match.case.origin})" if match.case.origin else ""
    return harmless(f"{match.case.name} (for {colour_name(match.us)}{wing}){title}{source}")


def path_names(paths: Iterable[Path]) -> str:
    return ", ".join(
        f"{path.pattern.name} (for {colour_name(path.us)}{', but replaced' * (path.nodes[-1] in path.replaced)})"
        for path in paths
    )


def describe_cases(explanation: Breakdown) -> list[str]:
    """All the authored ones, and the learned ones that have most to say."""
    learned = [path_names(each.paths) for each in explanation.advice[:_MOST_LEARNED_NAMED]]
    return [*map(describe_match, explanation.matches), *learned]


def scope_words(case: Case, us: chess.Color | None = None, other_wing: bool = False) -> str:
    """Put the scope in words, with the squares of a board on which we are `us`. By default that is the board of the
    case's own positions."""
    if man := case.man:
        phrases = [f"{chess.piece_name(man.kind)} {places_words(man.squares)}".rstrip(), *man_phrases(man)]
        words = f"we have a {', '.join(phrases)}"
    else:
        words = formula_words(scope_of(case, other_wing))
    return words_for(case.side if us is None else us, words)


def holds_words(case: Case, us: chess.Color | None = None, other_wing: bool = False) -> str:
    words = scope_words(case, us, other_wing)
    return "It holds everywhere" if words in ("always", "our king is on the board") else f"It holds when {words}"


def scope_lines(case: Case) -> list[str]:
    """A sentence, and if the scope ends in a choice of patterns, a line for each."""
    wing = ", on either wing" * case.mirror
    options = alternatives(case.when[-1].formula) if case.when and len(case.when) > 1 else []
    if len(options) < 2 or not case.when:
        return [f"{holds_words(case)}{wing}."]
    shared = holds_words(replace(case, when=case.when[:-1]))
    return [f"{shared}{wing}, and one of these:", *(f"- {words_for(case.side, formula_words(o))}." for o in options)]


def effect_words(case: Case) -> list[str]:
    """What a case about a whole position does, with the squares of its own positions."""
    hints = {key: [name for name, bit in bits.items() if case.hints & bit] for key, bits in HINTS.items()}
    words = [words_for(case.side, line) for line in function_words(case.function)]
    if prefers := case.prefers:
        moves = " or ".join(prefers.moves_for(case.side))
        words.append(f"We play {moves} if that costs at most {prefers.margin} centipawns.")
    words += ["We cannot win, so the search believes only a decisive gain from here."] * bool(case.hints & DRAWN)
    words += [f"The search follows {', '.join(hints['extend'])} more deeply."] if hints["extend"] else []
    words += [f"Our plan's target: {', '.join(hints['target'])}."] if hints["target"] else []
    return words or [NO_EFFECT]


def choice_words(board: chess.Board, move: chess.Move, choice: Choice) -> str:
    own = board.san(choice.instead_of.moves[0])
    price = f"{plural(choice.price, 'centipawn')} better" if choice.price else "no better"
    return harmless(
        f"The case {choice.case} chose {board.san(move)}. The search's own move is {own}, which it rates {price}."
    )


def choice_json(choice: Choice | None) -> dict[str, Any] | None:
    return choice and {"case": choice.case, "instead_of": choice.instead_of.moves[0].uci(), "price": choice.price}


def tests_for(case: Case, us: chess.Color) -> list[str]:
    return [squares_for(us, test.text) for test in case.tests]


def man_words(match: PieceMatch) -> str:
    """Say what a case adds for one piece, as in `Knight on f5, by outpost: +34`."""
    man = f"{chess.piece_name(match.kind).capitalize()} on {chess.square_name(match.square)}"
    return f"{man}, by {match.case.name}: {round(match.worth):+d}"


def net_statements(explanation: Breakdown) -> list[dict[str, Any]]:
    """What all the learned cases together do to each component, the greatest first."""
    statements = []
    for line in sorted(explanation.lines, key=lambda line: -abs(line.score)):
        if line.name.endswith(LEARNED):
            name, amount = line.name.removesuffix(LEARNED), round(abs(line.score))
            gift = f"give {colour_name(line.score > 0)} {amount} centipawns more for" if amount else "cancel out on"
            text = (
                f"The learned cases {gift} {'the kind of position' if name == 'bonuses' else name.replace('_', ' ')}."
            )
            statements.append({"component": name, "score": line.score, "text": text})
    return statements


def rounded(explanation: Breakdown) -> list[float]:
    """Round the lines to a tenth of a centipawn. The last takes up the slack, so that the printed column adds up."""
    scores = [round(line.score, 1) + 0.0 for line in explanation.lines[:-1]]
    return [*scores, round(explanation.score - sum(scores), 1) + 0.0]


def explanation_text(explanation: Breakdown) -> str:
    lines = []
    for match in explanation.matches:
        lines.append(f"Case {describe_match(match)}")
        lines.extend(textwrap.wrap(harmless(note_of(match)), 100, initial_indent="  ", subsequent_indent="  "))
        if match.case.when:
            lines.append(f"  When: {harmless('; '.join(tests_for(match.case, match.us)))}")
    for advice in explanation.advice:
        lines.append(f"Case {path_names(advice.paths)}")
        lines.extend(textwrap.wrap(advice.text, 100, initial_indent="  ", subsequent_indent="  "))
    lines += [harmless(f"Case {m.case.name} (for {colour_name(m.us)}): {man_words(m)}") for m in explanation.men]
    if not (lines or explanation.paths):
        lines.append("No case applies, so the base's own function judges.")
    lines += ["", f"{'Component':<28}{'White':>9}{'Black':>9}{'Score':>9}"]
    for line, score in zip(explanation.lines, rounded(explanation), strict=True):
        sides = (
            f"{line.white + 0.0:9.1f}{line.black + 0.0:9.1f}"
            if line.white is not None and line.black is not None
            else ""
        )
        if line.white or line.black or line.white is None:
            lines.append(f"{line.name:<28}{sides:>18}{score:+9.1f}")
    return "\n".join([*lines, f"{'Score for White, in centipawns':<46}{explanation.score:+7d}"])


def _man_json(match: PieceMatch) -> dict[str, Any]:
    square = chess.square_name(match.square)
    return {
        **{"square": square, "piece": chess.piece_name(match.kind), "us": chess.COLOR_NAMES[match.us]},
        **{"case": match.case.name, "worth": match.worth, "sentence": man_words(match), "squares": [square]},
    }


def explanation_json(explanation: Breakdown) -> dict[str, Any]:
    matches = [
        {
            "case": m.case.name,
            "us": chess.COLOR_NAMES[m.us],
            "mirrored": m.mirrored,
            "title": _as_met(m, m.case.title),
            "note": note_of(m),
            "source": m.case.origin,
        }
        for m in explanation.matches
    ]
    lines = [asdict(line) for line in explanation.lines]
    learned = [
        {"case": path.pattern.name, "us": chess.COLOR_NAMES[path.us], "when": path.pattern.tests}
        | {"title": advice.title, "summary": advice.text, "note": advice.notes.get(path.us, "")}
        for advice in explanation.advice
        for path in advice.paths
    ]
    return {
        "score": explanation.score,
        "cases": explanation.cases,
        "matches": matches,
        "learned": learned,
        "lines": lines,
        "men": [_man_json(line) for line in explanation.men],
        "net": net_statements(explanation),
    }
