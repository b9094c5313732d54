"""Starting a long job, asking after it, and stopping it. Each panel has one job, with its progress and its result."""

import time
from collections.abc import Callable

from .notices import sentence
from .requests import Answer, Request, fragment, joined, then
from .running import Job
from .state import BadRequestError

_OF_A_TAB = ("lesson", "trial")  # they belong to that tab's draft. The others go on for whichever tab looks
_PANELS = (*_OF_A_TAB, "review", "report", "diagnosis", "compare")
_BETWEEN = 300  # milliseconds


def _key(request: Request, panel: str) -> str:
    return f"{panel} {request.tab.key}" if panel in _OF_A_TAB else panel


def _emptied(panel: str) -> Answer:
    return {"html": {f"{panel}-progress": "", f"{panel}-result": ""}}


def current(request: Request, panel: str) -> Job | None:
    return request.shared.jobs.get(_key(request, panel))


def start(request: Request, panel: str, job: Job, work: Callable[[Job], None]) -> Answer:
    """The panel's last job stops, and its result goes."""
    request.shared.jobs.replace(_key(request, panel), job)
    job.begin(work)
    return joined(_emptied(panel), then("job", panel=panel))


def finished(request: Request, panel: str, about: str, result: str) -> Answer:
    """Show a result that needed no work, and keep it as the panel's job so that it outlives a reload."""
    found = {"html": {f"{panel}-result": result}}
    request.shared.jobs.replace(_key(request, panel), Job(about, found=found, running=False))
    return found


def forget(request: Request, panel: str) -> Answer:
    request.shared.jobs.replace(_key(request, panel), None)
    return _emptied(panel)


def job(request: Request) -> Answer:
    if (panel := request.text("panel")) not in _PANELS:
        raise BadRequestError
    if not (own := current(request, panel)):
        return _emptied(panel) if panel in _OF_A_TAB else {}
    own.asked_at, running = time.monotonic(), own.running
    own.stopped |= bool(request.text("stop")) and running
    progress = {
        "html": {f"{panel}-progress": fragment("progress", own, panel, running, own.error and sentence(own.error))}
    }
    return joined(own.found, progress, then("job", _BETWEEN, panel=panel) if running else {})


ACTIONS = (job,)
