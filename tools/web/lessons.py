"""Teaching a lesson. A lesson that is found waits until the page takes it as its draft."""

from ...cbr.board.legality import read_move
from ...cbr.cases.preferences import MAX_MARGIN
from ...cbr.errors import InputError
from ..authoring.teaching.finding import find_lesson
from ..authoring.teaching.judges import Judge
from ..authoring.teaching.lessons import Goal
from ..reports.lessons import result_lines
from . import jobs
from .documents import opened
from .drafts import free_name
from .notices import sentence
from .requests import Answer, Request, fragment, joined
from .running import Job, JobSearcher
from .teaching import NODES, begun, editor_of

_NAME = "my-lesson"


def _goal(request: Request) -> Goal:
    board, kind, move = opened(request).board, request.text("goal"), None
    with request.field("best") as best:
        if kind == "last":
            if not (board.move_stack and board.peek()):
                raise InputError("play the better move on the board first")
            move = board.pop()
        elif kind == "best":
            if not best:
                raise InputError("type the move that the engine should play")
            move = read_move(board, best)
    margin = request.number("cost", 0, MAX_MARGIN, 0) if move and request.text("cost") else None
    return Goal(board, move, margin=margin, nodes=NODES)


def lesson(request: Request) -> Answer:
    goal, evaluator, editor = _goal(request), request.shared.evaluator(), editor_of(request)

    def work(job: Job) -> None:
        judge = Judge(JobSearcher(job, evaluator), tables=request.shared.tables)
        found = find_lesson(goal, free_name(editor, _NAME), judge)
        told = list(map(sentence, result_lines(found)))
        job.outcome = editor.text_for(found.draft), told
        job.found = {"html": {"lesson-result": fragment("lesson", told[0])}, "lesson": True}

    return jobs.start(request, "lesson", Job(doing="Looking for a case that teaches this."), work)


def take_lesson(request: Request) -> Answer:
    if not (job := jobs.current(request, "lesson")) or not job.outcome:
        raise InputError("that lesson is no longer there; teach it again")
    text, told = job.outcome
    answer = begun(request, free_name(editor_of(request), _NAME), text)
    return joined(
        answer, jobs.forget(request, "lesson"), jobs.finished(request, "trial", text, fragment("words", told))
    )


ACTIONS = (lesson, take_lesson)
