"""What `teach` found."""

from dataclasses import asdict

from ...cbr.analysis.material_words import listed
from ...cbr.analysis.sentences import in_pawns
from ..teaching.harm import Harm
from ..teaching.lessons import Lesson
from ..text import plural
from .explanations import holds_words
from .pages import Report


def harm_words(harm: Harm) -> str:
    if not harm.positions:
        return "No other position was found in its scope."
    words = f"In {plural(len(harm.positions), 'other position')} in its scope, the best move changes in {harm.changed}"
    words += f"; by {harm.judge}, it is much worse in {len(harm.worse)}." if harm.changed else "."
    words += "".join(f" One such is {fen}." for fen in harm.worse[:1])
    if harm.score_loss is not None:
        way = "nearer to" if harm.score_loss <= 0 else "a little further from"
        words += f" The scores come {way} those of {harm.judge}."
    return words


def lesson_report(lesson: Lesson) -> Report:
    settings, before, after = lesson.draft.settings, lesson.before, lesson.after
    summary = [
        f"{holds_words(lesson.case)}.",
        f"It sets {', '.join(map(' = '.join, settings.items()))}.",
        f"The engine played {before.san} ({in_pawns(before.for_white)}), and now plays {after.san} "
        f"({in_pawns(after.for_white)}). That holds at {listed(f'{nodes:,}' for nodes in lesson.budgets)} nodes.",
        harm_words(lesson.harm),
    ]
    data = {"case": lesson.case.name, "when": lesson.draft.values["when"], "set": settings, "nodes": lesson.budgets}
    data |= {key: {"move": line.san, "score": line.for_white} for key, line in (("before", before), ("after", after))}
    return Report("A lesson", summary, data | {"harm": asdict(lesson.harm)})
