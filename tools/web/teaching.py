"""Making, changing and browsing cases. A case is drafted as the text of its file."""

import contextlib
import functools
import hashlib
import threading
from collections.abc import Iterator
from itertools import islice

import chess

from ...casebase.editing.drafting import Draft, position_text, require_name
from ...casebase.editing.editor import Editor, editing, own_folder
from ...casebase.editing.history import take_step
from ...casebase.formats.folders import stamp
from ...casebase.ordinary import ordinary_positions, ordinary_samples
from ...cbr.analysis.learned_cases import find_case, learned_case
from ...cbr.analysis.sentences import in_pawns
from ...cbr.analysis.tracing import index_tree, learned_trees, shares_governed
from ...cbr.board.legality import read_move
from ...cbr.components import COMPONENTS
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.model.cases import Base
from ...engine.searcher import Searcher
from ..authoring.lines import best_line
from ..reports.bases import case_report, index_report
from ..reports.explanations import holds_words
from ..reports.lessons import harm_words, lesson_report
from ..reports.pages import to_html
from ..teaching.finding import find_lesson
from ..teaching.harm import harm_of, try_nearby
from ..teaching.judges import Judge
from ..teaching.lessons import Goal
from .requests import Answer, Request, fragment, then

SLIDERS = [name for name in COMPONENTS if name not in ("tempo", "lone_king", "drawishness", "imbalance")]
_NODES = 200_000
_PAGE = 50
_LISTING = threading.Lock()


def _version(editor: Editor, name: str) -> str:
    return hashlib.sha256(editor.text_of(name).encode(errors="replace")).hexdigest() if name in editor.paths else ""


def _editor(request: Request) -> tuple[Editor, str]:
    editor = Editor(own_folder(request.shared.name))
    with request.field("name") as name:
        return editor, require_name(name)


def _drafted(name: str, text: str, version: str, words: list[str], fens: list[str]) -> Answer:
    return {
        "html": {"preview": fragment("preview", words, fens)},
        "values": {"case-name": name, "case-text": text, "case-version": version},
    }


def lesson(request: Request) -> Answer:
    (editor, name), board = _editor(request), request.state.board
    with request.field("name"):
        editor.require_free(name)
    judge = Judge(Searcher(Evaluator(request.shared.base), 4))
    with request.field("best") as best:
        if request.text("goal") == "last":
            if not board.move_stack:
                raise InputError("play the better move on the board first")
            move = board.pop()
        else:
            move = None if request.text("goal") == "level" else read_move(board, best)
        found = find_lesson(Goal(board, move, nodes=_NODES), name, judge)
    return _drafted(name, editor.text_for(found.draft), "", lesson_report(found).summary, found.harm.positions)


def _tests(board: chess.Board, us: chess.Color, squares: list[str]) -> Iterator[str]:
    for name in squares:
        if man := board.piece_at(chess.parse_square(name)):
            kind = chess.piece_name(man.piece_type) + "s" * (man.piece_type != chess.KING)
            yield f"{'us' if man.color == us else 'them'}.{kind}@{name} = 1"
        else:
            yield f"men@{name} = 0"


def _tried(request: Request, editor: Editor, name: str, text: str, version: str) -> Answer:
    old, new = request.shared.base, editor.check({name: text})[0]
    case = next(case for case in new.cases if case.name == name)
    searchers, board = [Searcher(Evaluator(base), 4) for base in (old, new)], case.positions[0]
    before, after = (best_line(searcher, board, _NODES) for searcher in searchers)
    judge = Judge(searchers[0])
    harm = harm_of(try_nearby(searchers[1], case, judge), judge.name(board))
    was, now = (f"{line.san} ({in_pawns(line.for_white)})" for line in (before, after))
    change = f"The engine played {was}, and would play {now}."
    return _drafted(name, text, version, [f"{holds_words(case)}.", change, harm_words(harm)], harm.positions)


def draft(request: Request) -> Answer:
    (editor, name), board, us = _editor(request), request.state.board, request.text("side") != "black"
    with request.field("name"):
        editor.require_free(name)
    values = {"positions": [position_text(board)], "side": chess.COLOR_NAMES[us], "squares": "board"}
    values |= {"when": tests} if (tests := list(_tests(board, us, request.text("picked").split()))) else {}
    shares = {f"us.{slider}": request.number(slider, 0, 300, 100) for slider in SLIDERS}
    settings = {key: f"{share}%" for key, share in shares.items() if share != 100}
    settings |= {"bonus": str(bonus)} if (bonus := request.number("bonus", -300, 300, 0)) else {}
    return _tried(request, editor, name, editor.text_for(Draft(values, settings)), "")


def preview(request: Request) -> Answer:
    editor, name = _editor(request)
    with request.field("text") as text:
        return _tried(request, editor, name, text + "\n", request.text("version"))


@contextlib.contextmanager
def _unchanged(request: Request, name: str) -> Iterator[Editor]:
    with editing(request.shared.name) as editor:
        if not request.text("version"):
            editor.require_free(name)
        elif _version(editor, name) != request.text("version"):
            raise InputError(f"{name} has been changed elsewhere since you opened it; open it again from the cases")
        yield editor


def _changed(words: str, version: str = "") -> Answer:
    return {"html": {"preview": fragment("words", [words])}, "values": {"case-version": version}} | then("view")


def save(request: Request) -> Answer:
    name = _editor(request)[1]
    with request.field("text") as text, _unchanged(request, name) as editor:
        editor.apply({name: text + "\n"}, f"{'edit' if name in editor.paths else 'add'} {name}")
        return _changed(f"Saved {name}.", _version(Editor(editor.folder), name))


def delete(request: Request) -> Answer:
    name = _editor(request)[1]
    with request.field("name"), _unchanged(request, name) as editor:
        if name not in editor.paths:
            raise InputError(f"{name} is not one of this base's own cases")
        editor.apply({name: None}, f"remove {name}")
    return _changed(f"Deleted {name}.")


def undo(request: Request) -> Answer:
    return _changed(f"Undid: {take_step(own_folder(request.shared.name), 'undo')}")


def redo(request: Request) -> Answer:
    return _changed(f"Redid: {take_step(own_folder(request.shared.name), 'redo')}")


def edit(request: Request) -> Answer:
    editor, name = _editor(request)
    if name not in editor.paths:
        raise InputError(f"{name} is not one of this base's own cases")
    return _drafted(name, editor.text_of(name), _version(editor, name), [], []) | {"tab": "teach"}


@functools.lru_cache(maxsize=1)
def _catalogue(base: Base) -> tuple[list[tuple[str, str]], Iterator[tuple[str, str]]]:
    """The entries made so far, and the rest. Putting 50,000 cases into words takes seconds, so it is done as needed."""
    learned = (learned_case(base, number) for number in range(len(base.learned or base.older or ())))
    authored = [
        (case.name, " ".join(filter(None, (case.title, case.note, case.origin))))
        for case in base.cases
        if case.positions
    ]
    return authored, ((case.name, case.title) for case in learned)


def _entries(base: Base) -> Iterator[tuple[str, str]]:
    made, rest = _catalogue(base)
    yield from made
    for entry in rest:
        made.append(entry)
        yield entry


def cases(request: Request) -> Answer:
    base, words, first = (
        request.shared.base,
        request.text("search").lower().split(),
        request.number("first", 0, 10**9, 0),
    )
    with _LISTING:
        found = (entry for entry in _entries(base) if all(word in " ".join(entry).lower() for word in words))
        rows = list(islice(found, first, first + _PAGE + 1))
    more = first + _PAGE if len(rows) > _PAGE else 0
    return {"html": {"case-list": fragment("cases", rows[:_PAGE], base.case_count, request.text("search"), more)}}


def case(request: Request) -> Answer:
    found = find_case(request.shared.base, request.text("name"))
    own, report = (
        not found.learned and found.name in {c.name for c in request.shared.layer.cases},
        case_report(found),
    )
    fen = next(iter(report.data["positions"]), "")
    return {"html": {"case": fragment("case", found.name, own, fen) + to_html(report, "report_body.html")}}


def index(request: Request) -> Answer:
    base, samples = request.shared.base, ordinary_samples()
    report = index_report(
        base, index_tree(base, samples), learned_trees(base, samples, 3), shares_governed(base, ordinary_positions())
    )
    return {"html": {"case": to_html(report, "report_body.html")}}


def watch(request: Request) -> Answer:
    """Lets the page notice an edit made elsewhere."""
    return {
        "stamp": hashlib.sha256(repr((stamp(request.shared.layer), request.shared.waiting_for)).encode()).hexdigest()
    }


ACTIONS = (lesson, draft, preview, save, delete, undo, redo, edit, cases, case, index, watch)
