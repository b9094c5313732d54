"""The local server: one page, its files, and its actions. Only the page that holds the token can act."""

import mimetypes
import secrets
from typing import Any

import flask

from ...casebase.formats.locations import shipped_names
from ...cbr.cases.preferences import MAX_MARGIN
from ...cbr.errors import InputError
from ...engine import MAX_ELO, MIN_ELO
from ..reports.pages import TEMPLATES
from . import (
    analysing,
    cases,
    comparing,
    exploring,
    games,
    improving,
    jobs,
    lessons,
    playing,
    puzzles,
    reviewing,
    saving,
    teaching,
)
from .contests import OWN
from .controls import SLIDERS
from .notices import sentence
from .requests import Action, Answer, FieldError, Request, render
from .running import OWN_FAULT
from .shared import Shared
from .state import BadRequestError, State
from .views import TAGS

HOST = "127.0.0.1"
MAX_REQUEST = 7_000_000  # bytes, which is a file of 5 MB in base 64
_MODULES = (exploring, games, analysing, playing, puzzles, reviewing, comparing, jobs)
_MODULES += (teaching, lessons, improving, saving, cases)
_ACTIONS: dict[str, Action] = {action.__name__: action for module in _MODULES for action in module.ACTIONS}
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _complaint(error: InputError | OSError) -> Answer:
    text = (
        f"{error.filename or 'A file'} cannot be used: {error.strerror}" if isinstance(error, OSError) else str(error)
    )
    return {"error": sentence(text), "field": error.field if isinstance(error, FieldError) else ""}


def _answer(shared: Shared, action: Action, body: Any) -> Answer:
    """A request with a serial number changes something. If the page sends it again, it is given the same answer."""
    if not isinstance(body, dict) or not isinstance(fields := body.get("fields"), dict):
        raise BadRequestError
    tab, serial = shared.tab(str(body.get("tab"))), str(body.get("serial") or "")
    request = Request(shared, tab, State.of(body.get("state")), {key: str(value) for key, value in fields.items()})
    if not serial:
        return action(request)
    with tab.turn:
        if tab.answered[0] != serial:
            tab.answered = serial, action(request)
        return tab.answered[1]


def make_app(shared: Shared, token: str) -> flask.Flask:
    # Windows takes these from its registry, where other programs may have set a type that no browser will run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = flask.Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST, TRUSTED_HOSTS=[HOST, "localhost"])

    def require_token(given: str) -> None:
        origin = flask.request.headers.get("Origin")
        if origin not in (None, flask.request.host_url[:-1]) or not secrets.compare_digest(
            given.encode(), token.encode()
        ):
            flask.abort(403, "Open the whole address that `precedent board` printed.")

    @app.after_request
    def guard(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def page() -> str:
        require_token(flask.request.args.get("token", ""))
        shared.on_visit()
        choices = {"opponents": [OWN, *shipped_names()], "sliders": SLIDERS, "tags": TAGS}
        limits = {"levels": range(MAX_ELO, MIN_ELO - 1, -100)[::-1], "most_margin": MAX_MARGIN}
        return render("page.html", base=shared.layer.name, **choices, **limits)

    @app.get("/report.css")
    def report_styles() -> flask.Response:
        return flask.send_file(TEMPLATES / "report.css")

    @app.post("/do/<name>")
    def act(name: str) -> Any:
        require_token(flask.request.headers.get("X-Token", ""))
        action = _ACTIONS.get(name) or flask.abort(404)
        try:
            return _answer(shared, action, flask.request.get_json(silent=True))
        except (InputError, OSError) as error:
            return _complaint(error), 422
        except BadRequestError:
            return {"error": "That request cannot be understood. Reload the page.", "field": ""}, 400
        except Exception:
            app.logger.exception(f"the action {name} failed")
            return {"error": OWN_FAULT, "field": ""}, 500

    return app
