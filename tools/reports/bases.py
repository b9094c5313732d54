"""Reports about a base and its cases."""

from dataclasses import asdict
from typing import Any

import chess

from ...casebase.formats.cases import HINTS
from ...casebase.formats.men import man_text
from ...cbr.analysis.descriptions import function_words
from ...cbr.analysis.learned_cases import AnyCase, LearnedCase, LearnedManCase
from ...cbr.analysis.material_words import colour_name
from ...cbr.analysis.neighbours import Neighbour
from ...cbr.analysis.tracing import Subtree
from ...cbr.components.men import terms_of
from ...cbr.model.cases import Base, Case
from ...cbr.model.turning import words_for
from ..text import plural
from .explanations import holds_words, tests_for
from .pages import Bars, Diagram, Outline, Report, Table

_MOST_BOARDS = 9
_MOST_BARS = 40


def case_json(case: AnyCase) -> dict[str, Any]:
    if not isinstance(case, Case):
        return {
            "name": case.name,
            "learned": True,
            "title": case.title,
            "support": case.support,
            "summary": case.summary,
        }
    return {
        "name": case.name,
        "learned": False,
        "title": case.title,
        "note": case.note,
        "source": case.source,
        "origin": case.origin,
    }


def case_report(found: AnyCase, with_weights: bool = False) -> Report:
    case = found if isinstance(found, Case) else found.as_case()
    tests = tests_for(case, chess.WHITE)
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
    elif case.man:
        weights = {
            term: pair for term, pair in zip(terms_of(case.man.kind), case.man.weights, strict=True) if any(pair)
        }
        effects = ["He is worth the sum of his terms, each times its weight."]
        if isinstance(found, LearnedManCase):
            effects.append(f"Learned from about {found.support:,} men. {words_for(case.side, found.summary)}")
            data["squares"] = found.squares(case.side)
        data |= {"man": man_text(case.man), "weights": weights, "effects": effects}
        ranked = sorted(weights.items(), key=lambda each: -abs(sum(each[1])))[: None if with_weights else 8]
        tables.append(
            Table("His terms, in centipawns", ("Term", "Middlegame", "Endgame"), [(t, *w) for t, w in ranked])
        )
    else:
        hints = {key: [name for name, bit in bits.items() if case.hints & bit] for key, bits in HINTS.items()}
        effects = [words_for(case.side, line) for line in function_words(case.function)]
        effects += [f"The search follows {', '.join(hints['extend'])} more deeply."] if hints["extend"] else []
        effects += [f"Our plan's target: {', '.join(hints['target'])}."] if hints["target"] else []
        data |= {"effects": effects, "search": hints, "expectations": len(case.expectations)}
    wing = ", on either wing" if case.mirror else ""
    outlines = [Outline(f"{holds_words(case)}{wing}.", [Outline(test) for test in tests_for(case, case.side)])]
    outlines.append(Outline("What it does", [Outline(line) for line in effects]))
    lead = [
        Diagram(f"{board.fen()}, with {colour_name(case.side)} as us", board) for board in case.positions[:_MOST_BOARDS]
    ]
    title = case.title if found is case else words_for(case.side, case.title)
    summary = [f"{case.name}: {title}".rstrip(": "), *filter(None, [case.note, case.origin and f"From {case.origin}."])]
    return Report(case.name, summary, data, tables, outlines=outlines, lead=lead)


def neighbours_report(base: Base, neighbours: list[Neighbour]) -> Report:
    outlines, entries = [], []
    for each in neighbours:
        wing = ", on the other wing" if each.mirrored else ""
        reasons = (("In both", each.alike), ("In the case", each.unlike))
        case = each.case
        title = (
            case.title + f" (from {case.origin})" * bool(case.origin)
            if isinstance(case, Case)
            else words_for(each.us, case.title)
        )
        heading = f"{case.name} (for {colour_name(each.us)}{wing}), at a distance of {each.distance}: {title}"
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
    if base.men:
        summary.append(f"{len(base.men.cases):,} more, each about one man, lie in a tree for each kind on each square.")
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
