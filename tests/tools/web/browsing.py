"""Using the board in headless Chromium as a person does."""

import contextlib
import http.client
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect
from precedent.tools.system.processes import OWN_COMMAND
from support import wait_until

expect.set_options(timeout=60_000)
BLUNDERS = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n'
ANNOTATED = """[Event "Club"]
[White "S\u00f8lvberg"]
[Black "Reed"]
[Result "1-0"]
[Odd "kept"]

{ Before } 1. e4! { [%clk 0:05:00] Best <b>by</b> test } e6 2. d4 ( { Or } 2. d3 d5 ( 2... c5 $5 )
( 2... -- 3. Nf3 ) 3. Nd2 )
( 2. Qe2 ) 2... d5 { [%cal Gc7c5] } 1-0
"""


@contextlib.contextmanager
def serving(folder, games, flags=("--no-browser",)):
    """`.ci/installed` names its own copy of the program, and the cache that it has compiled."""
    own, env = OWN_COMMAND, dict(os.environ)
    if "INSTALLED" in env:
        own, env = [env["INSTALLED"]], env | {"PRECEDENT_CACHE": env["INSTALLED_CACHE"], "NUMBA_CPU_NAME": "generic"}
    command = [*own, "board", "--base", folder, "--games", games, "--port", "0", *flags]
    # A shell that starts the tests in the background has them ignore Ctrl-C, and the server would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        yield process.stdout.readline().split()[-1]
    finally:
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=30)[1]
    assert "Traceback" not in errors
    assert not psutil.wait_procs(children, timeout=10)[1]


def status_and_body(address, action, state=None, **headers):
    url = urlsplit(address)
    with contextlib.closing(http.client.HTTPConnection(url.hostname, url.port)) as connection:
        usual = {"Content-Type": "application/json", "X-Token": url.query.removeprefix("token=")}
        connection.request("POST", f"/do/{action}", json.dumps({"state": state or {}, "fields": {}}), usual | headers)
        return (response := connection.getresponse()).status, response.read()


def once_ready(address):
    """Wait until the engine has loaded."""
    wait_until(lambda: time.sleep(0.3) or json.loads(status_and_body(address, "watch")[1])["ready"])
    return address


def opened(context, address, engine="off", afresh=False):
    """Analysis takes much processor time, so it is on only where a test needs it.

    With `afresh`, the page first forgets what earlier pages stored. They cannot clear it themselves, because an answer
    that is still on its way would store their game again.
    """
    page = context.new_page()
    forget = "if (!sessionStorage.length) localStorage.clear();" if afresh else ""
    page.add_init_script(f"{forget} localStorage.engine ??= '{engine}'")
    page.goto(address)
    expect(page.locator("#fen")).not_to_have_value("")
    return page


@contextlib.contextmanager
def delayed(page, action):
    """Hold back every answer to that action until the block ends."""
    held, pattern = [], f"**/do/{action}"
    page.route(pattern, lambda route: held.append(route) if held[-1:] != [None] else route.fallback())
    yield held
    held.append(None)
    for route in held[:-1]:
        route.fallback()


@contextlib.contextmanager
def dropped(page, action):
    page.route(pattern := f"**/do/{action}", lambda route: route.abort())
    yield
    page.unroute(pattern)


def saved_games(folder):
    return [path.read_text("utf-8") for path in folder.glob("*.pgn")]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def square(page, name):
    return page.locator(f"[data-square={name}]")


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, name):
    page.mouse.click(*centre(square(page, name)))


def drag(page, origin, target, mouse_button="left"):
    page.mouse.move(*centre(square(page, origin) if isinstance(origin, str) else origin))
    page.mouse.down(button=mouse_button)
    page.mouse.move(*centre(square(page, target)), steps=4)
    page.wait_for_timeout(50)
    page.mouse.up(button=mouse_button)


def press(page, name):
    button(page, name).click()


def tab(page, name):
    page.locator(f"[data-shows={name}]").click()


def load(page, text):
    tab(page, "games")
    page.get_by_label("FEN or PGN").fill(text)
    with page.expect_response("**/do/load"):
        press(page, "Load")
    expect(page.locator("form[data-do=load]")).not_to_have_attribute("aria-busy", "true")


def type_move(page, move):
    page.get_by_label("Type a move").fill(move)
    with page.expect_response("**/do/move"):
        page.keyboard.press("Enter")


def at(page, placement):
    expect(page.locator("#fen")).to_have_value(re.compile(re.escape(placement)))


def moves(page, text):
    expect(page.locator("#moves")).to_have_text(text, use_inner_text=True)


def downloaded(page):
    page.locator("#notes details").evaluate("details => details.open = true")
    with page.expect_download() as download:
        press(page, "Download PGN")
    return Path(download.value.path()).read_text("utf-8")
