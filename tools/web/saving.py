"""Saving the draft in a base, and taking that back. No version of a case is replaced until the person has seen it."""

import contextlib
from collections.abc import Iterator

from ...casebase.editing.drafting import require_name
from ...casebase.editing.editor import Editor, create_base
from ...casebase.editing.history import Direction, take_step
from ...casebase.formats.folders import stamp
from ...casebase.formats.transactions import locked
from ...cbr.errors import InputError
from .drafts import version_of
from .layers import LayerEditor
from .requests import Answer, FieldError, Request, fragment, joined, then, words
from .shared import BASES
from .state import CaseEdit
from .teaching import begun, editor_of, given_draft, stored_as


def _mark(request: Request) -> str:
    return repr(stamp(request.shared.layer))


@contextlib.contextmanager
def _editing(request: Request) -> Iterator[Editor]:
    layer = request.shared.drafting_layer
    with locked(layer.folder):
        yield LayerEditor(layer)


def _conflict(request: Request, editor: Editor, action: str, names: list[str]) -> Answer:
    """Offer the versions that writing those cases would lose: any but the one opened and those shown already."""
    seen = {request.text("opened"): request.text("version")}
    versions = {name: version_of(editor, name) for name in names if name in editor.paths}
    unseen = [
        name for name, version in versions.items() if version not in (seen.get(name), *request.text("seen").split())
    ]
    if not unseen:
        return {}
    others = [(name, name in seen, editor.text_of(name)) for name in unseen]
    return {"html": {"draft-note": fragment("conflict", action, others, " ".join(versions.values()))}}


def _apply(request: Request, editor: Editor, changes: dict[str, str | None], edit: CaseEdit) -> None:
    tab = request.tab
    own_edits = tab.case_edits["undo"] if tab.base_mark == _mark(request) else []
    editor.apply(changes, edit.description)
    tab.has_cut_off_edits |= own_edits != tab.case_edits["undo"]
    tab.base_mark, tab.case_edits = _mark(request), {"undo": [*own_edits, edit], "redo": []}


def use_base(request: Request) -> Answer:
    """Go over to one of the bases beside the games. If there is none of that name, it is made on top of this one."""
    with request.field("base") as name:
        folder = request.shared.library.folder / BASES / require_name(name)
        if name not in request.shared.own_bases():
            create_base(folder, request.shared.name)
    request.shared.use(folder)
    return then("view")


def _require_renamable(request: Request, old: str, new: str) -> None:
    """A base cannot remove a case of a base beneath it, so under two names the case would count twice."""
    beneath = request.shared.drafting_layer.lineage()[:-1]
    if owner := next((layer for layer in beneath if any(case.name == old for case in layer.cases)), None):
        raise FieldError(
            "name",
            f"this takes the place of {old} in {owner.name} only while it has that name. Under the name {new}, both "
            "would apply; if you want that, use Copy in the Cases tab",
        )


def save(request: Request) -> Answer:
    """Under a new name, the case that was opened is renamed."""
    drafting, shared, where = given_draft(request), request.shared, ""
    name, former = drafting.name, drafting.opened
    with request.field("text"):
        drafting.text_to_save()  # a faulty draft is refused before any base is made for it
    if former != name:
        _require_renamable(request, former, name)
    if not shared.is_editable:
        if not request.text("base"):
            return {"html": {"draft-note": fragment("offer", shared.layer.name, shared.own_bases())}}
        use_base(request)
        where = f" Your base is {shared.name}. Next time, choose it at the top of the page."
    with request.field("name"), _editing(request) as editor:
        if conflict := _conflict(request, editor, "save", [former, name]):
            return conflict
        if name not in editor.paths:
            editor.require_free(name)
        text = given_draft(request).text_to_save()
        edit = CaseEdit(next((each for each in (former, name) if each in editor.paths), ""), name)
        _apply(request, editor, dict.fromkeys(filter(None, [edit.before])) | {name: text}, edit)
        saved = stored_as(Editor(editor.folder), name, text)
    renamed = f", which was called {edit.before}" * (edit.before not in ("", name))
    note = {"draft-note": fragment("saved", f"Saved {name}{renamed}.{where}")}
    return joined(saved, {"values": {"draft-text": text}, "html": note}, then("view"))


def delete_case(request: Request) -> Answer:
    if (name := request.text("opened")) not in editor_of(request).paths:
        raise InputError("this draft is not saved in your base, so there is nothing to delete")
    with _editing(request) as editor:
        if conflict := _conflict(request, editor, "delete_case", [name]):
            return conflict
        _apply(request, editor, {name: None}, CaseEdit(name, ""))
    note = words(draft_note=f"Deleted {name} from the base. It is still your draft.")
    return joined(stored_as(editor, "", ""), note, then("view"))


def stored(request: Request) -> Answer:
    """Tell the page which version of the opened case is on disk now."""
    return {"values": {"draft-stored": version_of(editor_of(request), request.text("opened"))}}


def _stepped(request: Request, direction: Direction, back: Direction) -> Answer:
    """A tab takes back only its own edits. The case that comes back becomes the draft."""
    tab = request.tab
    if not tab.case_edits[direction]:
        if direction == "undo" and tab.has_cut_off_edits:
            raise InputError("this tab's earlier edits cannot be undone, as the base was edited elsewhere after them")
        raise InputError(f"this tab has no edit of the base left to {direction}")
    if tab.base_mark != _mark(request):
        raise InputError(f"the base has since been edited elsewhere, so this tab cannot {direction} its edit")
    description = take_step(request.shared.drafting_folder, direction)
    tab.base_mark, edit = _mark(request), tab.case_edits[direction].pop()
    tab.case_edits[back].append(edit)
    editor, name = editor_of(request), edit.before if direction == "undo" else edit.after
    draft = begun(request, name, editor.text_of(name), name) if name else stored(request)
    done = f"{direction[:2].title()}did: {description}."
    note = fragment("saved", done) if name else fragment("words", [done])
    return joined(draft, {"html": {"draft-note": note}}, then("view"))


def undo_edit(request: Request) -> Answer:
    return _stepped(request, "undo", "redo")


def redo_edit(request: Request) -> Answer:
    return _stepped(request, "redo", "undo")


ACTIONS = (save, use_base, delete_case, stored, undo_edit, redo_edit)
