"""Reports about a base and its cases."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import chess

from ...casebase.editing.copying import text_of_learned
from ...casebase.formats.cases import HINTS
from ...casebase.formats.piece_cases import man_text
from ...casebase.formats.safe_text import plural
from ...cbr.cases.case import DRAWN_ENDING, WON, Base, Case, is_off
from ...cbr.codes import ADD
from ...cbr.components import TERMS
from ...cbr.components.piece_terms import terms_of
from ...cbr.explain.drawing import Drawing, Subtree
from ...cbr.explain.gist import gist
from ...cbr.explain.impact import idle_percentages
from ...cbr.explain.learned_cases import is_a_pattern, original_of, stand_ins
from ...cbr.explain.neighbours import Neighbour
from ...cbr.explain.words.functions import SPAN_NAMES
from ...cbr.explain.words.material import colour_name, listed
from ...cbr.scopes.mirroring import words_for
from .explanations import NO_EFFECT, effect_words, scope_lines, tests_for
from .pages import Bars, Diagram, Outline, Report, ReportTable

_MOST_BOARDS = 9
_MOST_BARS = 40
_MOST_CHANGES, _CHIEF_CHANGES = 20, 6
_NO_ADVICE = "These corrections are not advice, since what the components give a piece often outweighs them."


def case_json(case: Case) -> dict[str, Any]:
    data = {"name": case.name, "learned": bool(case.learned), "title": case.title, "note": case.note}
    if case.learned:
        summary = " ".join(filter(None, (case.title and f"{case.title}.", case.note)))
        return data | {"origin": case.origin, "summary": summary, **asdict(case.learned)}
    return data | {"source": case.source, "origin": case.origin, "ending": case.ending, "exceptions": case.exceptions}


def _evidence_words(case: Case) -> list[str]:
    if not case.learned:
        claim = [f"It is a known ending, which it calls {case.ending}."] * (case.ending in (WON, DRAWN_ENDING))
        return claim + [f"Exceptions: {case.exceptions}."] * bool(case.exceptions)
    games = f"; {plural(case.learned.games, 'game')} of the archive reached it" if case.learned.games else ""
    return [f"Learned from about {plural(case.learned.support, 'position')}{games}."]


def _gist_outline(lines: list[str], subject: str) -> Outline:
    heading = f"How {subject} and the more general ones above it correct the usual weights (squares are in pawns)"
    return Outline(heading, list(map(Outline, [*lines, _NO_ADVICE])))


def _change_outlines(original: Case, copy: Case) -> list[Outline]:
    """A learned case has a hundred small settings, among which an author's few changes would be lost."""
    own = effect_words(replace(copy, function=copy.function.apart_from(original.function)))
    lost = effect_words(replace(original, side=copy.side, function=original.function.apart_from(copy.function)))
    if own == lost == [NO_EFFECT]:
        return [Outline("This copy has just the original's settings.")]
    if len(lost) > _MOST_CHANGES:
        chief = effect_words(replace(copy, function=copy.function.farthest_from(original.function, _CHIEF_CHANGES)))
        cause = "as happens when the original is fitted again after it was copied"
        return [
            Outline("This copy's settings, where they are furthest from the original's", list(map(Outline, chief))),
            Outline(f"Many other settings differ too, {cause}. --weights lists them."),
            Outline("To take up the new fit, remove this copy, and make it and your changes afresh."),
        ]
    changes = (("What this copy says that the original does not", own), ("What it no longer says", lost))
    return [Outline(heading, list(map(Outline, lines))) for heading, lines in changes if lines != [NO_EFFECT]]


def idle_words(base: Base, case: Case) -> list[str]:
    idle = [] if case.learned else idle_percentages(base, case)
    return [f"{base.name} weighs {listed(idle)} at nothing, so a percentage has no effect."] if idle else []


def case_report(base: Base, case: Case, with_weights: bool = False, with_file: bool = False) -> Report:
    tests = tests_for(case, chess.WHITE)
    data = case_json(case) | {"positions": [board.fen() for board in case.positions], "when": tests}
    data |= {"side": chess.COLOR_NAMES[case.side], "mirror": case.mirror, "priority": case.priority}
    tables, listing = [], ""
    if case.learned and not case.man:
        added = {TERMS[each.terms[0]].name: each.amounts for each in case.function.settings if each.action == ADD}
        if table := case.function.table:
            added = {
                term.name: pair
                for term, pair in zip(TERMS, table.weights.astype(float).round(2).tolist(), strict=True)
                if any(pair)
            }
        data |= {
            "bonus": table.constant if table else case.function.bonus,
            "weights": added,
            "file": (listing := text_of_learned(case)),
        }
        ratios = {SPAN_NAMES[each.terms]: each.amounts[0] for each in case.function.settings if each.action != ADD}
        data["emphasis"] = {name: round(100 * ratio - 100, 1) for name, ratio in ratios.items()}
        effects, rows = [], [(name, *change) for name, change in added.items() if with_weights]
        tables.append(ReportTable("Centipawns added to our terms", ("Term", "Middlegame", "Endgame"), rows))
    elif case.man:
        weights = {
            term: pair for term, pair in zip(terms_of(case.man.kind), case.man.weights, strict=True) if any(pair)
        }
        effects = ["The piece is worth the sum of its terms, each times its weight."]
        data |= {"man": man_text(case.man), "weights": weights, "effects": effects}
        ranked = sorted(weights.items(), key=lambda each: -abs(sum(each[1])))[: None if with_weights else 8]
        tables.append(
            ReportTable("Its terms, in centipawns", ("Term", "Middlegame", "Endgame"), [(t, *w) for t, w in ranked])
        )
    else:
        hints = {key: [name for name, bit in bits.items() if case.hints & bit] for key, bits in HINTS.items()}
        effects = effect_words(case)
        data |= {"effects": effects, "search": hints, "expectations": len(case.expectations)}
    *opening, last = map(Outline, scope_lines(case))
    outlines = [*opening, Outline(last.text, [Outline(test) for test in tests_for(case, case.side) if not listing])]
    if base.learned and (original := original_of(base, case)) and not (with_weights or is_off(case)):
        outlines.append(_gist_outline(gist(base.learned, original), f"the original, {original.name},"))
        outlines += _change_outlines(original, case)
    elif case.orphaned and not case.man:
        outlines.append(Outline(f"Its original, {case.replaces}, is gone, so no setting in {case.source} is applied."))
    elif effects:
        outlines.append(Outline("What it does", [Outline(line) for line in effects]))
    outlines += map(Outline, idle_words(base, case))
    if base.learned and is_a_pattern(case):
        data["gist"] = gist(base.learned, case)
        outlines.insert(0, _gist_outline(data["gist"], "this case"))
    if with_file and listing:
        outlines.append(Outline("Its file holds only what it adds to the other cases, so a setting can look odd."))
    lead = [
        Diagram(f"{board.fen()}, with {colour_name(case.side)} as us", board) for board in case.positions[:_MOST_BOARDS]
    ]
    summary = [
        f"{case.name}: {case.title}".rstrip(": "),
        *filter(None, [case.note, case.origin and f"From {case.origin}."]),
    ]
    for each in stand_ins(base, case):
        does = "switches it off" if is_off(each) else "takes its place"
        summary.append(f"In this base, {each.name} {does} wherever that holds.")
    return Report(
        case.name,
        summary + _evidence_words(case),
        data,
        tables,
        outlines=outlines,
        lead=lead,
        listing=listing * with_file,
    )


def neighbours_report(base: Base, neighbours: list[Neighbour]) -> Report:
    outlines, entries = [], []
    for each in neighbours:
        wing = ", on the other wing" if each.mirrored else ""
        reasons = (("In both", each.alike), ("In the case", each.unlike))
        case = each.case
        title = words_for(each.us == case.side or not case.learned, case.title)
        title += f" (from {case.origin})" * bool(case.origin)
        heading = f"{case.name} (for {colour_name(each.us)}{wing}), at a distance of {each.distance}: {title}"
        outlines.append(
            Outline(heading.rstrip(": "), [Outline(f"{where}: {'; '.join(w)}.") for where, w in reasons if w])
        )
        entry = {"name": each.case.name, "us": chess.COLOR_NAMES[each.us], "mirrored": each.mirrored}
        entries.append(entry | {"distance": each.distance, "alike": each.alike, "unlike": each.unlike})
    summary = [f"The nearest of the {plural(base.case_count, 'case')} in {base.name}."]
    return Report("Similar cases", summary, {"base": base.name, "cases": entries}, outlines=outlines)


def _outline(subtree: Subtree) -> Outline:
    names = ", ".join(
        [*subtree.cases, *[plural(subtree.hidden, "more case" if subtree.cases else "case")] * bool(subtree.hidden)]
    )
    text = subtree.answer + ("" if subtree.share is None else f" ({subtree.share:.1%})") + f": {names}" * bool(names)
    children = [_outline(child) for child in subtree.children]
    return Outline(f"{text}. {subtree.question}".strip(), children)


def index_report(base: Base, drawing: Drawing) -> Report:
    shares, endings = drawing.shares, sum(bool(case.ending) for case in base.cases)
    besides = f", and {endings:,} about known endings" * bool(endings)
    summary = [f"{base.name} has {plural(len(shares), 'authored case')}{besides}."]
    data: dict[str, Any] = {"base": base.name, "cases": base.case_count, "depth": drawing.depth, "shares": shares}
    if drawing.authored:
        summary.append(
            f"They are found through {plural(len(drawing.authored), 'tree')}, the deepest of which asks "
            f"{plural(max(drawing.depth, 1), 'question')}. On average, they leave {drawing.tested:.1f} cases to be "
            "tested for each side of a position. Where a branch stops, it lists the cases that its tree asks about and "
            "has not ruled out. A case that no tree asks about is always tested."
        )
    if base.learned:
        depths = base.learned.depths[base.learned.depths >= 0] + 1
        sizes = f"{plural(len(depths), 'learned case')} lie in {plural(len(drawing.learned), 'tree')} of patterns"
        summary.append(f"Its {sizes}, at a depth of {depths.mean():.1f} on average and {depths.max()} at most.")
        data["learned_depth"] = int(depths.max())
    summary.append(
        "Each question is shown with its commonest answers. Percentages are of ordinary positions, and squares are "
        "named as if we were White."
    )
    data["tree"] = asdict(Subtree("Authored cases", 1, children=tuple(drawing.authored)))
    data |= {"tested": drawing.tested, "learned": [asdict(subtree) for subtree in drawing.learned]}
    ranked = sorted(shares.items(), key=lambda each: -each[1])
    table = ReportTable(
        "Share of ordinary positions", ("Case", "Governs"), [(name, f"{share:.1%}") for name, share in ranked]
    )
    bars = [
        Bars("The widest cases", ["Per cent of ordinary positions"], [(n, [100 * s]) for n, s in ranked[:_MOST_BARS]])
    ]
    outlines = [_outline(subtree) for subtree in drawing.authored + drawing.learned]
    return Report(f"The index of {base.name}", summary, data, [table], outlines=outlines, bars=bars if shares else [])


def owner_of(case: Case) -> str:
    """The name of the base whose folder holds an authored case."""
    return Path(case.source).parents[1].resolve().name


def is_inherited_ending(base: Base, case: Case) -> bool:
    """The known endings of a base beneath are so many that in a list they would bury this base's own cases."""
    return bool(case.ending) and owner_of(case) != base.name
