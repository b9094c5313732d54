"""Asking the board's server directly, without a browser."""

import io

import chess.pgn
from precedent.casebase.games.archive.finding import Archive
from precedent.tools.web.server import make_app
from precedent.tools.web.shared import Shared
from support import wait_until


class FakePage:
    """It keeps the state and the draft between actions, as the real page does."""

    def __init__(self, base, games):
        self.shared, self.state, self.draft = Shared(str(base), Archive, games), {}, {}
        self.shared.waiting_for = ""
        self.client = make_app(self.shared, "token").test_client()

    def __call__(self, action, **fields):
        body = {"tab": "one", "state": self.state, "fields": self.draft | fields}
        answer = self.client.post(f"/do/{action}", json=body, headers={"X-Token": "token"}).json
        self.state = answer.get("state", self.state)
        self.draft |= {key[6:]: value for key, value in answer.get("values", {}).items() if key.startswith("draft-")}
        return answer

    def finished(self, panel):
        wait_until(lambda: "job" not in [each["action"] for each in self("job", panel=panel).get("then", ())])
        return " ".join(self("job", panel=panel)["html"].values())

    def game(self):
        return chess.pgn.read_game(io.StringIO(self("export")["pgn"]["text"]))
