"""Time the board in headless Chromium, and take the README's picture of it. Use an idle machine:

python scripts/bench_board.py docs/board.png
"""

import shutil
import signal
import statistics
import subprocess
import sys
import tempfile

from playwright.sync_api import sync_playwright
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

with tempfile.TemporaryDirectory() as games, sync_playwright() as playwright:
    command = [*OWN_COMMAND, "board", "--base", "standard", "--games", games, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), chromium_sandbox=False)
            page, times = browser.new_page(viewport={"width": 1366, "height": 768}), []
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_selector("#precedents button")
            page.evaluate(WATCH)
            for move in MOVES.split():
                page.fill("#typed", move)
                page.keyboard.press("Enter")
                page.wait_for_timeout(800)
                times.append(page.evaluate("window.times"))
            for key, name in (("board", "The move is saved and shown"), ("arrows", "Its first analysis comes")):
                own = [each[key] for each in times]
                print(f"{name} in {statistics.median(own):.0f} ms, and in {max(own):.0f} at most")
            page.locator("#precedents button").first.wait_for()
            page.locator("[data-square=f3]").dispatch_event("click")
            page.wait_for_timeout(5000)
            page.screenshot(path=sys.argv[1])
        finally:
            server.send_signal(signal.SIGINT)
