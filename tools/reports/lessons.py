"""What `teach` found."""

from dataclasses import asdict

from ...casebase.formats.safe_text import plural
from ...cbr.explain.words.material import listed
from ..authoring.teaching.harm import Harm
from ..authoring.teaching.lessons import Lesson
from ..coach.sentences import in_pawns
from .explanations import BOTH_COLOURS, effect_words, scope_lines
from .pages import Report


def harm_words(harm: Harm) -> str:
    if not harm.positions:
        return "No other position was found in its scope."
    words = f"In {plural(len(harm.positions), 'other position')} in its scope, the move changes in {harm.changed}"
    words += f"; by {harm.judge}, it is much worse in {len(harm.worse)}." if harm.changed else "."
    return words + "".join(f" One such is {fen}." for fen in harm.worse[:1])


def _outcome_words(lesson: Lesson) -> list[str]:
    before, after, held = lesson.before, lesson.lines[-1], lesson.holds_at
    depths = f" That holds at {listed(f'{nodes:,}' for nodes in held)} nodes." * bool(held)
    if lesson.goal.move:
        price = f", at a price of {plural(after.choice.price, 'centipawn')} by its own count" if after.choice else ""
        rival = f", by the case {before.choice.case}" if before.choice else ""
        return [f"The engine played {before.san}{rival}, and now plays {after.san}{price}.{depths}"]
    words = [
        f"The engine scored it {in_pawns(before.for_white)}, and now scores it {in_pawns(after.for_white)}.{depths}"
    ]
    if not lesson.goal.is_met_by(after):
        end, line = after.end, after.start.variation_san(after.variation.moves[:8])
        words.append(
            f"That is not yet what you asked. At {lesson.goal.nodes:,} nodes it finds a way out of the scope, "
            f'by {line} and on to "{end.fen()}". If it misjudges that position, teach it too.'
            + " A --teacher often allows a wider scope."
            * (bool(lesson.judged) and "own" in lesson.harm.judge)
        )
    return words


def _survey_words(lesson: Lesson) -> str:
    found, judge = lesson.counterexamples, lesson.harm.judge
    example = "".join(f', such as "{board.fen()}"' for board in found[:1])
    if not lesson.judged:
        left = f" The scope was narrowed to leave out {plural(len(found), 'position')} where it did harm{example}."
        return harm_words(lesson.harm) + left * bool(found)
    worse = f" {harm_words(lesson.harm)}" * bool(lesson.harm.worse)
    left = f" It was narrowed to leave out {plural(len(found), 'win')}{example}."
    return (
        f"By {judge}, none of {plural(lesson.judged, 'other position')} in its scope is won."
        + left * bool(found)
        + worse
    )


def result_lines(lesson: Lesson) -> list[str]:
    """What the engine now does, and what the case does elsewhere."""
    return [*_outcome_words(lesson), _survey_words(lesson)]


def lesson_report(lesson: Lesson) -> Report:
    draft, case = lesson.draft, lesson.case
    summary = [*scope_lines(case), " ".join([*effect_words(case), BOTH_COLOURS]), *result_lines(lesson)]
    data = {"case": case.name, "when": draft.values["when"], "set": draft.settings, "nodes": lesson.holds_at}
    data |= {"prefer": draft.values.get("prefer", []), "margin": draft.values.get("margin")}
    lines = (("before", lesson.before), ("after", lesson.lines[-1]))
    data |= {key: {"move": line.san, "score": line.for_white} for key, line in lines}
    data |= {"harm": asdict(lesson.harm), "counterexamples": [board.fen() for board in lesson.counterexamples]}
    return Report("A lesson", summary, data)
