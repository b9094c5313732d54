"""Reports about a base and its cases."""

from dataclasses import asdict
from typing import Any

import chess

from ...casebase.formats.cases import HINTS
from ...cbr.analysis.descriptions import function_words
from ...cbr.analysis.learned_cases import LearnedCase
from ...cbr.analysis.neighbours import Neighbour
from ...cbr.analysis.tracing import Subtree
from ...cbr.model.cases import Base, Case
from ..text import plural
from .explanations import colour_name, scope_words
from .pages import Bars, Diagram, Outline, Report, Table

_MOST_BOARDS = 9
_MOST_BARS = 40


def case_json(case: Case | LearnedCase) -> dict[str, Any]:
    if isinstance(case, LearnedCase):
        return {
            "name": case.name,
            "learned": True,
            "title": case.title,
            "support": case.support,
            "summary": case.summary,
        }
    return {"name": case.name, "learned": False, "title": case.title, "note": case.note, "source": case.source}


def case_report(found: Case | LearnedCase, with_weights: bool = False) -> Report:
    case = found.as_case() if isinstance(found, LearnedCase) else found
    tests = [test.text for test in case.when or ()]
    data = case_json(found) | {"positions": [board.fen() for board in case.positions], "when": tests}
    data |= {"side": chess.COLOR_NAMES[case.side], "mirror": case.mirror, "priority": case.priority}
    tables = []
    if isinstance(found, LearnedCase):
        effects = [
            f"Learned from {plural(found.support, 'position')}. The percentages are a rough reading of its weights."
        ]
        data |= {"emphasis": found.emphasis, "bonus": found.bonus, "weights": found.weights}
        rows = [(name, *change) for name, change in found.weights.items()] if with_weights else []
        tables.append(Table("Centipawns added to our terms", ("Term", "Middlegame", "Endgame"), rows))
    else:
        hints = {key: [name for name, bit in bits.items() if case.hints & bit] for key, bits in HINTS.items()}
        effects = function_words(case.function)
        effects += [f"The search follows {', '.join(hints['extend'])} more deeply."] if hints["extend"] else []
        effects += [f"Our plan's target: {', '.join(hints['target'])}."] if hints["target"] else []
        data |= {"effects": effects, "search": hints, "expectations": len(case.expectations)}
    wing = ", on either wing" if case.mirror else ""
    outlines = [Outline(f"It holds when {scope_words(case)}{wing}.", [Outline(test) for test in tests])]
    outlines.append(Outline("What it does", [Outline(line) for line in effects]))
    lead = [
        Diagram(f"{board.fen()}, with {colour_name(case.side)} as us", board) for board in case.positions[:_MOST_BOARDS]
    ]
    summary = [f"{case.name}: {case.title}".rstrip(": "), *filter(None, [case.note])]
    return Report(case.name, summary, data, tables, outlines=outlines, lead=lead)


def neighbours_report(base: Base, neighbours: list[Neighbour]) -> Report:
    outlines, entries = [], []
    for each in neighbours:
        wing = ", on the other wing" if each.mirrored else ""
        reasons = (("In both", each.alike), ("Only in the case", each.unlike))
        heading = (
            f"{each.case.name} (for {colour_name(each.us)}{wing}), at a distance of {each.distance}: {each.case.title}"
        )
        outlines.append(
            Outline(heading.rstrip(": "), [Outline(f"{where}: {'; '.join(w)}.") for where, w in reasons if w])
        )
        entry = {"name": each.case.name, "us": chess.COLOR_NAMES[each.us], "mirrored": each.mirrored}
        entries.append(entry | {"distance": each.distance, "alike": each.alike, "unlike": each.unlike})
    summary = [f"The nearest of the {plural(base.case_count, 'case')} in {base.name}."]
    return Report("Similar cases", summary, {"base": base.name, "cases": entries}, outlines=outlines)


def _outline(subtree: Subtree) -> Outline:
    ending = (
        f"{plural(subtree.hidden, 'case')} further down" if subtree.hidden else ", ".join(subtree.cases) or "no case"
    )
    text = f"{subtree.answer} ({subtree.share:.1%})" + ("" if subtree.children else f": {ending}")
    return Outline(text, [_outline(child) for child in subtree.children])


def index_report(base: Base, index: Subtree, learned: list[Subtree], shares: dict[str, float]) -> Report:
    summary = [f"{base.name} has {plural(len(shares), 'authored case')}, under an index of depth {index.depth}."]
    data: dict[str, Any] = {"base": base.name, "cases": base.case_count, "depth": index.depth, "shares": shares}
    if base.forest:
        depths = base.forest.lineage[1]
        sizes = f"{plural(len(depths), 'learned case')} lie in {plural(base.forest.trees, 'tree')}"
        summary.append(f"Its {sizes}, at a depth of {depths.mean():.1f} on average and {depths.max()} at most.")
        data["learned_depth"] = int(depths.max())
    summary.append(
        "Percentages are of ordinary positions. The cases at a leaf of the index still have their tests run."
    )
    data |= {"tree": asdict(index), "learned": [asdict(subtree) for subtree in learned]}
    ranked = sorted(shares.items(), key=lambda each: -each[1])
    table = Table(
        "Share of ordinary positions", ("Case", "Governs"), [(name, f"{share:.1%}") for name, share in ranked]
    )
    bars = [
        Bars("The widest cases", ["Per cent of ordinary positions"], [(n, [100 * s]) for n, s in ranked[:_MOST_BARS]])
    ]
    outlines = [_outline(subtree) for subtree in ([index] if shares else []) + learned]
    return Report(f"The index of {base.name}", summary, data, [table], outlines=outlines, bars=bars if shares else [])
