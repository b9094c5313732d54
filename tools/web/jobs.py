"""Starting a long job, asking after it, and stopping it. Each panel has one."""

import time
from collections.abc import Callable

from .requests import Answer, Request, fragment, joined, then
from .running import Job
from .state import BadRequestError

_PANELS = ("lesson", "review", "report", "compare")
_BETWEEN = 300  # milliseconds


def _key(request: Request, panel: str) -> str:
    """A lesson belongs to the tab whose draft it will become. The others go on for whichever tab looks."""
    return f"{panel} {id(request.tab)}" if panel == "lesson" else panel


def start(request: Request, panel: str, work: Callable[[Job], None]) -> Answer:
    request.shared.jobs.begin(_key(request, panel), work)
    return then("job", panel=panel)


def job(request: Request) -> Answer:
    if (panel := request.text("panel")) not in _PANELS:
        raise BadRequestError
    if not (own := request.shared.jobs.get(_key(request, panel))):
        return {}
    own.asked_at, running = time.monotonic(), own.running
    own.stopped |= bool(request.text("stop")) and running
    found, progress = own.found, {"html": {f"{panel}-progress": fragment("progress", own, panel, running)}}
    if panel == "lesson" and not running:
        own.found = {}  # it must not replace the draft again after a reload
    return joined(found, progress, then("job", _BETWEEN, panel=panel) if running else {})


ACTIONS = (job,)
