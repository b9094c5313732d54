"""Making and changing a case. There is one draft, its text, and what is saved is exactly that."""

import hashlib
import tomllib
from dataclasses import replace
from pathlib import Path

import chess

from ...casebase.editing.drafting import Draft, changed_text, position_text, require_name
from ...casebase.editing.editor import Editor, create_base, editing
from ...casebase.editing.history import Direction, take_step
from ...casebase.editing.squares import in_terms_of
from ...casebase.formats.document import plain
from ...casebase.formats.folders import read_layer, stamp
from ...cbr.board.legality import read_move
from ...cbr.cases.case import Base, Case
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.explain.learned_cases import find_case
from ...engine.lines import best_line
from ..authoring.copies import copy_of
from ..authoring.teaching.finding import find_lesson
from ..authoring.teaching.harm import harm_of, try_nearby
from ..authoring.teaching.judges import Judge
from ..authoring.teaching.lessons import Goal
from ..coach.sentences import in_pawns
from ..reports.explanations import BOTH_COLOURS, effect_words, scope_lines
from ..reports.lessons import harm_words, lesson_report
from . import jobs
from .controls import change_for, control_values, picked_squares
from .documents import opened
from .requests import Answer, Request, fragment, joined, then, words
from .running import Job, JobSearcher
from .shared import BASES

_NODES = 200_000
_UNSAVED = {"values": dict.fromkeys(("draft-opened", "draft-version", "draft-saved"), "")}


def _version(editor: Editor, name: str) -> str:
    return hashlib.sha256(editor.text_of(name).encode(errors="replace")).hexdigest() if name in editor.paths else ""


def _editor(request: Request) -> Editor:
    request.shared.evaluator()  # a case cannot be checked until the engine is ready
    return Editor(request.shared.drafting_folder)


def _checked(editor: Editor, name: str, text: str) -> tuple[Base, Case]:
    try:
        base = editor.check({name: text})[0]
    except InputError as error:
        raise InputError(str(error).replace(f"{editor.folder / 'cases' / name}.toml", "the draft")) from None
    return base, next(case for case in base.cases if case.name == name)


def _given(request: Request) -> tuple[Editor, str, str]:
    with request.field("name") as name:
        return _editor(request), require_name(name), request.text("text") + "\n"


def _drafted(editor: Editor, name: str, text: str) -> Answer:
    """The draft in its three forms."""
    case = _checked(editor, name, text)[1]
    does = ["The piece is worth the sum of its terms."] if case.man else effect_words(case)
    example = case.positions[0]
    return {
        "html": {
            "sentence": fragment("sentence", scope_lines(case), does, BOTH_COLOURS),
            "trial": "",
            "draft-note": "",
        },
        "values": {"draft-text": text} | {f"control-{key}": value for key, value in control_values(case).items()},
        "draft": {"fen": example.fen(), "picked": picked_squares(case)},
    }


def _begun(editor: Editor, name: str, text: str) -> Answer:
    """A new draft, of a case that is in the base already if it has that name."""
    version = _version(editor, name)
    values = {"draft-name": name, "draft-opened": name * bool(version), "draft-version": version}
    saved = {"draft-saved": text if version else ""}
    return joined(_drafted(editor, name, text), {"values": values | saved, "tab": "teach"})


def _free_name(editor: Editor, stem: str) -> str:
    taken = {name.casefold() for name in editor.paths}
    return next(name for n in range(1, 10**6) if (name := stem + f"-{n}" * (n > 1)).casefold() not in taken)


def new_draft(request: Request) -> Answer:
    editor, board = _editor(request), opened(request).board
    values = {"positions": [position_text(board)], "side": chess.COLOR_NAMES[board.turn]}
    return _begun(editor, _free_name(editor, "my-case"), editor.text_for(Draft(values)))


def open_draft(request: Request) -> Answer:
    """A case that is not the base's own is copied. Under the same name, the copy takes the original's place."""
    editor, found = _editor(request), find_case(request.shared.base, request.text("name"))
    text = editor.text_of(found.name) if found.name in editor.paths else copy_of(found)
    return _begun(editor, _free_name(editor, f"{found.name[:90]}-copy") if request.text("copy") else found.name, text)


def lesson(request: Request) -> Answer:
    editor, board, evaluator = _editor(request), opened(request).board, request.shared.evaluator()
    with request.field("best") as best:
        if request.text("goal") == "last" and not (board.move_stack and board.peek()):
            raise InputError("play the better move on the board first")
        if request.text("goal") == "best" and not best:
            raise InputError("type the move that the engine should play")
        move = {"last": board.pop, "best": lambda: read_move(board, best)}.get(request.text("goal"), lambda: None)()
    name = _free_name(editor, "my-lesson")

    def work(job: Job) -> None:
        found = find_lesson(Goal(board, move, nodes=_NODES), name, Judge(JobSearcher(job, evaluator)))
        told = lesson_report(found).summary[len(scope_lines(found.case)) + 1 :]
        job.found = joined(
            _begun(editor, name, editor.text_for(found.draft)), {"html": {"trial": fragment("words", told)}}
        )

    return joined({"draft": None}, jobs.start(request, "lesson", work))


def draft(request: Request) -> Answer:
    """Bring the draft up to date after its text or one control has changed."""
    editor, name, text = _given(request)
    with request.field(control := request.text("control") or "text"):
        if control not in ("text", "name"):
            case, keys = _checked(editor, name, text)[1], set(map(plain, tomllib.loads(text)))
            text = changed_text(text, in_terms_of(text, change_for(case, keys, control, request.text("value"))))
        answer = _drafted(editor, name, text)
    if control in ("text", "name"):
        del answer["values"]["draft-text"]  # the author may have typed more meanwhile
    return answer


def try_draft(request: Request) -> Answer:
    (editor, name, text), usual = _given(request), request.shared.evaluator()
    with request.field("text"):
        base, case = _checked(editor, name, text)

    def work(job: Job) -> None:
        judge, taught, board = Judge(JobSearcher(job, usual)), JobSearcher(job, Evaluator(base)), case.positions[0]
        lines = [best_line(searcher, board, _NODES) for searcher in (judge.searcher, taught)]
        change = "The engine plays {}, and would play {}.".format(
            *(f"{x.san} ({in_pawns(x.for_white)})" for x in lines)
        )
        harm = harm_of(try_nearby(taught, case, judge), judge.name(board))
        job.found = {"html": {"trial": fragment("trial", [change, harm_words(harm)], harm.positions)}}

    return jobs.start(request, "lesson", work)


def _mark(folder: Path) -> str:
    return repr(stamp(read_layer(folder)))


def _apply(request: Request, changes: dict[str, str | None], description: str) -> Editor:
    """The case must be as it was when the draft was opened, and a new name must be free."""
    former, tab = request.text("opened"), request.tab
    with editing(request.shared.name) as editor:
        if former and _version(editor, former) != request.text("version"):
            raise InputError(f"{former} has been changed elsewhere since you opened it. Give your draft another name")
        editor.require_free(*(name for name in changes if name != former))
        own_edits = tab.base_steps["undo"] if tab.base_mark == _mark(editor.folder) else 0
        editor.apply(changes, description)
        tab.base_mark, tab.base_steps = _mark(editor.folder), {"undo": own_edits + 1, "redo": 0}
        return Editor(editor.folder)


def use_base(request: Request) -> Answer:
    """Goes over to one of the bases beside the games. If there is none of that name, it is made on top of this one."""
    with request.field("base") as name:
        if name not in request.shared.own_bases():
            create_base(request.shared.library.folder / BASES / require_name(name), request.shared.name)
    request.shared.use(request.shared.library.folder / BASES / name)
    return joined(then("view"), then("watch"))


def save(request: Request) -> Answer:
    (editor, name, text), shared, where = _given(request), request.shared, ""
    with request.field("text"):
        _checked(editor, name, text)
    if not shared.is_editable:
        if not request.text("base"):
            return {"html": {"draft-note": fragment("offer", shared.layer.name, shared.own_bases())}}
        use_base(request)
        where = f" Your base is {shared.name}. Next time, choose it at the top of the page, or give it to --base."
    # Under another name it is a new case, and the one that was opened stays.
    fields = dict(request.fields) | ({} if name == request.text("opened") else {"opened": ""})
    with request.field("name"):
        description = f"{'edit' if fields.get('opened') else 'add'} {name}"
        editor = _apply(replace(request, fields=fields), {name: text}, description)
    values = {"draft-opened": name, "draft-version": _version(editor, name), "draft-saved": text}
    return joined({"values": values}, words(draft_note=f"Saved {name}.{where}"), then("view"))


def delete_case(request: Request) -> Answer:
    if not (name := request.text("opened")):
        raise InputError("this draft has not been saved, so there is nothing to delete")
    _apply(request, {name: None}, f"remove {name}")
    return joined(_UNSAVED, words(draft_note=f"Deleted {name} from the base. It is still your draft."), then("view"))


def _stepped(request: Request, direction: Direction, back: Direction) -> Answer:
    """A tab takes back only its own edits."""
    tab, folder = request.tab, request.shared.drafting_folder
    if not tab.base_steps[direction]:
        raise InputError(f"this tab has made no edit of the base to {direction}")
    if tab.base_mark != _mark(folder):
        raise InputError(
            f"the base has since been edited elsewhere; `precedent case {direction}` would {direction} that"
        )
    description = take_step(folder, direction)
    tab.base_mark, tab.base_steps = (
        _mark(folder),
        {direction: tab.base_steps[direction] - 1, back: tab.base_steps[back] + 1},
    )
    editor, name = Editor(folder), description.partition(" ")[2]
    reopened = _begun(editor, name, editor.text_of(name)) if name in editor.paths else {}
    return joined(reopened or _UNSAVED, words(draft_note=f"{direction[:2].title()}did: {description}."), then("view"))


def undo_edit(request: Request) -> Answer:
    return _stepped(request, "undo", "redo")


def redo_edit(request: Request) -> Answer:
    return _stepped(request, "redo", "undo")


ACTIONS = (new_draft, open_draft, lesson, draft, try_draft, save, use_base, delete_case, undo_edit, redo_edit)
