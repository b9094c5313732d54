"""Time the board in headless Chromium, and take the README's picture of it. Use an idle machine:

python scripts/bench_board.py docs/board.png
"""

import shutil
import signal
import statistics
import subprocess
import sys

from playwright.sync_api import sync_playwright
from precedent.tools.processes import OWN_COMMAND

MOVES = "e2e4 e7e6 d2d4 d7d5 e4e5 c7c5 c2c3 b8c6 g1f3 d8b6 a2a3 c5c4 b1d2"
# Milliseconds from the press that makes a move: to the server's board, and to the first lines of analysis.
WATCH = """() => {
  document.addEventListener("pointerdown", () => { window.start = performance.now(); window.times = {}; }, true);
  document.addEventListener("answer", ({ detail }) => {
    for (const id of ["squares", "gauge"]) if (detail.html?.[id]) window.times[id] ??= performance.now() - window.start;
  });
}"""

command = [*OWN_COMMAND, "board", "--base", "classics", "--port", "0", "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
    try:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), chromium_sandbox=False)
        page, times = browser.new_page(viewport={"width": 1280, "height": 860}), []
        page.goto(server.stdout.readline().split()[-1])
        page.wait_for_selector("#precedents button")
        page.evaluate("window.times = {}")
        page.evaluate(WATCH)
        for move in MOVES.split():
            page.click(f"[data-square={move[:2]}]")
            page.click(f"[data-square={move[2:]}]")
            page.wait_for_timeout(800)
            times.append(page.evaluate("window.times"))
        for key, name in (("squares", "The move is confirmed"), ("gauge", "Its first analysis comes")):
            own = [each[key] for each in times]
            print(f"{name} in {statistics.median(own):.0f} ms, and in {max(own):.0f} at most")
        page.wait_for_timeout(5000)
        page.locator(".reason:not([data-lights=''])").first.hover()
        page.screenshot(path=sys.argv[1])
    finally:
        server.send_signal(signal.SIGINT)
