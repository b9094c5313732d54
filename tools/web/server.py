"""The local server: one page, its files, and its actions. Only the page that holds the token can act."""

import secrets
from typing import Any

import chess.svg
import flask

from ...casebase.formats.locations import shipped_names
from ...cbr.errors import InputError
from ...engine import MAX_ELO, MIN_ELO
from ..reports.pages import TEMPLATES
from . import analysing, exploring, jobs, playing, teaching
from .requests import Action, FieldError, Request, render
from .shared import Shared
from .state import State

HOST = "127.0.0.1"
MAX_REQUEST = 5_000_000  # bytes
_ACTIONS: dict[str, Action] = {
    action.__name__: action for module in (exploring, analysing, playing, teaching, jobs) for action in module.ACTIONS
}
_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_app(shared: Shared, token: str) -> flask.Flask:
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
        choices = {
            "opponents": [playing.OWN, *shipped_names()],
            "sliders": teaching.SLIDERS,
            "elos": (MIN_ELO, MAX_ELO),
        }
        return render(
            "page.html", base=shared.layer.name, notices=shared.layer.notices(), pieces=chess.svg.PIECES, **choices
        )

    @app.get("/report.css")
    def report_styles() -> flask.Response:
        return flask.send_file(TEMPLATES / "report.css")

    @app.post("/do/<name>")
    def act(name: str) -> Any:
        require_token(flask.request.headers.get("X-Token", ""))
        action = _ACTIONS.get(name) or flask.abort(404)
        try:
            body = flask.request.get_json()
            fields = {str(key): str(value) for key, value in body["fields"].items()}
            return action(Request(shared, State.of(body["state"]), fields))
        except (InputError, OSError) as error:
            return {"error": str(error), "field": error.field if isinstance(error, FieldError) else ""}, 422
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            app.logger.info("a request that the page would not send", exc_info=True)
            return {"error": "that request cannot be understood", "field": ""}, 400

    return app
