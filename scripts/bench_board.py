"""Time the board and weigh its server, and take the README's picture of it. Use an idle machine:

python scripts/bench_board.py moves docs/board.png
python scripts/bench_board.py teaching
python scripts/bench_board.py listing
"""

import contextlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import sync_playwright
from precedent.casebase.editing.editor import create_base
from precedent.tools.system.processes import OWN_COMMAND

MOVES = "d4 d5 c4 e6 Nc3 Nf6 cxd5 exd5 Bg5 c6 e3 Be7 Bd3 Nbd7 Qc2 O-O Nf3 Re8 O-O Nf8"
# Milliseconds from the key that makes a move: to the server's board, and to the first lines of analysis.
WATCH = """async () => {
  const { onAnswer } = await import("/static/server.js");
  document.addEventListener("keydown", () => { window.start = performance.now(); window.times = {}; }, true);
  onAnswer((answer) => {
    const keys = ["board", "arrows"].filter((key) => answer[key] && window.times);
    for (const key of keys) window.times[key] ??= performance.now() - window.start;
  });
}"""
GAMES = 21_000


class BoardServer:
    """A running board, asked as its page would ask it."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process, self.address = psutil.Process(process.pid), process.stdout.readline().split()[-1]
        self.state, self.draft, self.most_memory = {}, {}, 0
        while not self.act("watch")["ready"]:
            time.sleep(0.5)

    def act(self, action: str, **fields: object) -> dict[str, Any]:
        root, _, token = self.address.partition("?token=")
        body = json.dumps({"tab": "bench", "state": self.state, "fields": self.draft | fields}).encode()
        request = urllib.request.Request(
            f"{root}do/{action}", body, {"Content-Type": "application/json", "X-Token": token}
        )
        with urllib.request.urlopen(request) as response:
            answer = json.load(response)
        self.state = answer.get("state", self.state)
        self.draft |= {key[6:]: value for key, value in answer.get("values", {}).items() if key.startswith("draft-")}
        self.most_memory = max(self.most_memory, self.process.memory_info().rss)
        return answer

    def seconds(self, action: str, **fields: object) -> float:
        """The processor time that the action costs, with any repeats of it that the server asks for."""
        before = sum(self.process.cpu_times()[:2])
        while any(each["action"] == action for each in self.act(action, **fields).get("then", ())):
            pass
        return sum(self.process.cpu_times()[:2]) - before


@contextlib.contextmanager
def serving(base: Path | str, games: Path) -> Iterator[BoardServer]:
    command = [*OWN_COMMAND, "board", "--base", base, "--games", games, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield BoardServer(process)
        finally:
            process.terminate()


def moves(folder: Path) -> None:
    with serving("standard", folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), chromium_sandbox=False)
        page, times = browser.new_page(viewport={"width": 1280, "height": 800}), []
        page.goto(server.address)
        page.wait_for_selector("#precedents button")
        page.evaluate(WATCH)
        for move in MOVES.split():
            page.fill("#typed", move)
            page.keyboard.press("Enter")
            page.wait_for_function("() => window.times.arrows")
            page.wait_for_timeout(600)
            times.append(page.evaluate("window.times"))
        for key, name in (("board", "The move is saved and shown"), ("arrows", "Its first analysis comes")):
            own = [each[key] for each in times]
            print(f"{name} in {statistics.median(own):.0f} ms, and in {max(own):.0f} at most")
        page.get_by_text("Go deeper").wait_for()
        page.locator("[data-square=f3]").dispatch_event("click")
        page.wait_for_selector("#belonging p")
        page.screenshot(path=sys.argv[2])


def teaching(folder: Path) -> None:
    """Write a case after each move of a game, change it, try every fourth, save it, and analyse with it."""
    create_base(folder / "mine", "standard")
    with serving(folder / "mine", folder / "games") as server:
        costs = []
        for number, move in enumerate(MOVES.split()):
            server.act("move", move=move)
            server.act("new_draft")
            costs += [server.seconds("draft", control="bonus", value=bonus) for bonus in range(1, 6)]
            server.act("draft", control="square", value="d4")
            costs += [server.seconds("draft", control="mobility", value=share) for share in range(101, 106)]
            if number % 4 == 3:
                server.act("try_draft")
                while server.act("job", panel="trial").get("then"):
                    time.sleep(0.3)
            server.act("save")
            server.act("analyse", round=1)
            print(server.process.memory_info().rss // 10**6, end=" ", flush=True)
        print(f"\nA change to a draft costs {statistics.mean(costs):.3f} s, and {max(costs):.2f} at most")
        print(f"The server took {server.most_memory / 1e6:.0f} MB at most")


def listing(folder: Path) -> None:
    for number in range(GAMES):
        (folder / f"{number}.pgn").write_text(f'[White "Player {number}"]\n\n{MOVES} *\n')
    for start in ("first", "second"):
        with serving("handcrafted", folder) as server:
            for search in ("", "", "player 77", "player 78"):
                cost = server.seconds("games", search=search)
                print(f"After the {start} start, listing {search or 'all'} of {GAMES:,} games costs {cost:.2f} s")


with tempfile.TemporaryDirectory() as scratch:
    {each.__name__: each for each in (moves, teaching, listing)}[sys.argv[1]](Path(scratch))
