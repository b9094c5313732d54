"""Making, changing and trying the draft of a case. The draft is its text, and the controls are read from that."""

import tomllib
from collections.abc import Callable
from dataclasses import replace

import chess

from ...casebase.editing.drafting import Draft, changed_text, position_text, require_name
from ...casebase.editing.editor import Editor
from ...casebase.editing.squares import in_terms_of
from ...casebase.formats.document import plain
from ...casebase.formats.safe_text import plural
from ...cbr.evaluator import Evaluator
from ...cbr.explain.learned_cases import find_case
from ...engine.lines import Line, best_line
from ..authoring.copies import copy_of
from ..authoring.teaching.harm import harm_of, try_nearby
from ..authoring.teaching.judges import Judge
from ..coach.sentences import in_pawns
from ..reports.explanations import BOTH_COLOURS, effect_words, scope_lines
from ..reports.lessons import harm_words
from . import jobs
from .controls import change_for, control_values, picked_squares
from .documents import opened
from .drafts import Drafting, free_name, version_of
from .requests import Answer, Request, fragment, joined
from .running import Job, JobSearcher

NODES = 200_000


def editor_of(request: Request) -> Editor:
    return Editor(request.shared.drafting_folder)


def given_draft(request: Request) -> Drafting:
    """The draft that the page has sent."""
    layer = request.shared.drafting_layer
    with request.field("name") as name:
        return Drafting(layer, require_name(name), request.text("text") + "\n", request.text("opened"))


def drafted(request: Request, drafting: Drafting) -> Answer:
    """The draft as a sentence and as controls. What a trial said of any other text no longer holds."""
    case, trial = drafting.case, jobs.current(request, "trial")
    does = ["The piece is worth the sum of its terms."] if case.man else effect_words(case)
    answer = {
        "html": {"sentence": fragment("sentence", scope_lines(case), does, BOTH_COLOURS)},
        "values": {f"control-{key}": value for key, value in control_values(case).items()},
        "draft": {"fen": case.positions[0].fen(), "picked": picked_squares(case)},
    }
    return joined(answer, jobs.forget(request, "trial") if trial and trial.about != drafting.text else {})


def redrafted(request: Request, drafting: Drafting, text: str) -> Answer:
    """Give the draft another text."""
    return joined(drafted(request, replace(drafting, text=text)), {"values": {"draft-text": text}})


def stored_as(editor: Editor, name: str, text: str) -> Answer:
    """The values by which the page knows whether its draft is saved."""
    version = version_of(editor, name)
    values = {"draft-opened": name, "draft-version": version, "draft-stored": version}
    return {"values": values | {"draft-saved": text if version else ""}}


def begun(request: Request, name: str, text: str, opened: str = "") -> Answer:
    """A new draft, which takes the place of the one before."""
    return joined(
        drafted(request, Drafting(request.shared.drafting_layer, name, text, opened)),
        stored_as(editor_of(request), opened, text),
        {"values": {"draft-name": name, "draft-text": text}, "html": {"draft-note": "", "trial-result": ""}},
        {"begun": True},
    )


def new_draft(request: Request) -> Answer:
    editor, board = editor_of(request), opened(request).board
    values = {"positions": [position_text(board)], "side": chess.COLOR_NAMES[board.turn]}
    return begun(request, free_name(editor, "my-case"), editor.text_for(Draft(values)))


def open_draft(request: Request) -> Answer:
    """A case that is not the base's own is copied. Under the same name, the copy takes the original's place."""
    editor, found = editor_of(request), find_case(request.shared.base, request.text("case"))
    text = editor.text_of(found.name) if found.name in editor.paths else copy_of(found)
    names = (free_name(editor, f"{found.name[:90]}-copy"), "") if request.text("copy") else (found.name, found.name)
    return joined(begun(request, names[0], text, names[1]), {"tab": "teach", "reveal": "draft"})


def draft(request: Request) -> Answer:
    """Bring the draft up to date after its text or one control has changed."""
    drafting, control = given_draft(request), request.text("control")
    with request.field("text"):
        case, text = drafting.case, drafting.text
    if not control:
        return drafted(request, drafting)
    with request.field(control):
        change = change_for(case, set(map(plain, tomllib.loads(text))), control, request.text("value"))
        return redrafted(request, drafting, changed_text(text, in_terms_of(text, change)))


def start_trial(request: Request, work: Callable[[Job, Drafting, str], str], doing: str = "") -> Answer:
    """`work` is given the draft and the text that would be saved. It returns what it found, as HTML."""
    drafting = given_draft(request)
    with request.field("text"):
        text = drafting.text_to_save()

    def trial(job: Job) -> None:
        job.found = {"html": {"trial-result": work(job, drafting, text)}}

    return jobs.start(request, "trial", Job(about=drafting.text, doing=doing), trial)


def _change_words(without: Line, with_it: Line) -> list[str]:
    """Two searches differ by chance too, so a preferred move is priced only within the search that chose it."""
    if choice := with_it.choice:
        rival = Line(with_it.start, choice.instead_of)
        return [
            f"Without the case, the engine plays {without.san}. With it, the engine plays {with_it.san}, "
            f"which is preferred and costs {plural(choice.price, 'centipawn')} compared with {rival.san}."
        ]
    before, after = (f"{line.san} ({in_pawns(line.for_white)})" for line in (without, with_it))
    return [
        f"Without the case, the engine plays {before}. With it, the engine plays {after}.",
        "A higher score is better for White. The scores are from two searches, which can also differ by chance.",
    ]


def try_draft(request: Request) -> Answer:
    """Compare the base with the draft and the base without it, even if the draft has been saved."""

    def work(job: Job, drafting: Drafting, text: str) -> str:
        usual, taught = (JobSearcher(job, Evaluator(drafting.base_with(each))) for each in (None, text))
        judge, board = Judge(usual, tables=request.shared.tables), drafting.case.positions[0]
        change = _change_words(*(best_line(searcher, board, NODES) for searcher in (usual, taught)))
        job.doing = "Checking that the case does no harm in similar positions."
        harm = harm_of(try_nearby(taught, drafting.case, judge), judge.name(board))
        return fragment("trial", [*change, harm_words(harm)], harm.positions)

    return start_trial(request, work, "Searching with the case and without it.")


ACTIONS = (new_draft, open_draft, draft, try_draft)
