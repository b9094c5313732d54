"""The board, in headless Chromium, with real clicks and drags."""

import contextlib
import http.client
import json
import os
import re
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest
from precedent.tools.processes import OWN_COMMAND
from support import ISOLANI, case_text, program, run, wait_until, write_base

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)
BLUNDERS = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n'


@contextlib.contextmanager
def serving(folder, flags=("--no-browser",)):
    """`.ci/installed` names its own copy of the program, and the cache that it has compiled."""
    own, env = OWN_COMMAND, dict(os.environ)
    if "INSTALLED" in env:
        own, env = [env["INSTALLED"]], env | {"PRECEDENT_CACHE": env["INSTALLED_CACHE"], "NUMBA_CPU_NAME": "generic"}
    command = [*own, "board", "--base", folder, "--port", "0", *flags]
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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_base(tmp_path_factory.mktemp("web") / "mine", "standard")


@pytest.fixture(scope="module")
def address(folder):
    with serving(folder) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as running:
        yield running.chromium.launch(executable_path=program("chromium"), chromium_sandbox=False)


@pytest.fixture
def page(browser, address):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.goto(address)
        expect(page.locator(".square")).to_have_count(64)
        yield page
        assert not errors


def square(page, name):
    return page.locator(f"[data-square={name}]")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.locator(f"[name=tab][value={name}]").check()


def load(page, text):
    page.locator("#left details").evaluate("details => details.open = true")
    page.get_by_label("FEN or PGN").fill(text)
    with page.expect_response("**/do/load"):
        press(page, "Load")


def at(page, placement):
    expect(page.locator("#fen")).to_have_value(re.compile(re.escape(placement)))


def test_moves_by_drag_click_and_typing_with_variations_and_keys(page):
    square(page, "e2").drag_to(square(page, "e4"))
    at(page, "4P3/8/PPPP1PPP/RNBQKBNR b")
    square(page, "e7").click()
    square(page, "e6").click()
    at(page, "pppp1ppp/4p3")
    page.keyboard.press("ArrowLeft")
    at(page, "pppppppp/8/8/4P3")
    page.get_by_label("Type a move").fill("c5")
    page.keyboard.press("Enter")
    expect(page.locator("#moves .aside")).to_have_text("1... c5", use_inner_text=True)
    expect(page.locator("#lines .line")).to_have_count(3)
    expect(page.locator("#arrows line")).to_have_count(3)
    press(page, "Flip")
    expect(page.locator(".square").first).to_have_attribute("data-square", "h1")


def test_promotion_asks_which_piece(page):
    load(page, "8/P6k/8/8/8/8/7p/K7 w - - 0 1")
    at(page, "8/P6k")
    square(page, "a7").drag_to(square(page, "a8"))
    press(page, "knight")
    at(page, "N7/7k")


def test_bad_input_is_answered_beside_its_field_and_kept(page):
    load(page, "1. e4 <b>e9</b>")
    expect(page.locator("form[data-do=load] .error")).to_contain_text("e9")
    expect(page.get_by_label("FEN or PGN")).to_have_value("1. e4 <b>e9</b>")
    expect(page.locator(".error b")).to_have_count(0)


def test_a_position_can_be_set_up(page):
    load(page, "4k3/8/8/8/8/8/8/4K3 w - - 0 1")
    press(page, "Set up")
    page.get_by_label("white rook", exact=True).check()
    square(page, "a1").click()
    expect(square(page, "a1")).to_have_attribute("aria-label", "a1 white rook")
    press(page, "Done")
    at(page, "R3K3 w Q")


def test_reasons_light_their_squares_and_a_precedent_opens_its_game(page):
    load(page, "1. e4 e6 2. d4 (2. d3 d5 (2... c5)) d5 3. e5 c5 4. c3 Nc6 5. Nf3 Qb6")
    expect(page.locator("#moves .aside .aside")).to_contain_text("c5")
    expect(page.locator("#precedents")).to_contain_text("a3 was played")
    page.locator(".reason:not([data-lights=''])").first.hover()
    expect(page.locator(".lit").first).to_be_visible()
    page.locator("#precedents button").first.click()
    expect(page.locator("#moves")).to_contain_text("15.")
    at(page, "1qn1p3/2ppP3")


def test_a_case_is_made_by_hand_and_two_tabs_cannot_overwrite_each_other(page, address, folder):
    load(page, ISOLANI)
    tab(page, "teach")
    page.locator("#case-name").fill("isolani")
    page.locator("#by-hand summary").click()
    square(page, "d4").click()
    page.locator("[name=mobility]").fill("150")
    press(page, "Try it")
    expect(page.locator("#preview")).to_contain_text("It holds when we have a pawn on d4")
    assert not (folder / "cases/isolani.toml").exists()
    press(page, "Save")
    expect(page.locator("#preview")).to_contain_text("Saved isolani")
    assert "mobility counts at 150%" in run("case", "show", "isolani", "--base", folder).stdout

    other = page.context.new_page()
    other.goto(address)
    tab(other, "cases")
    other.locator("[data-do=case][data-name=isolani]").click()
    press(other, "Edit")
    expect(other.locator("#case-text")).to_have_value(re.compile("150%"))
    other.locator("#case-text").fill(other.locator("#case-text").input_value().replace("150%", "120%"))
    press(other, "Save")
    expect(other.locator("#preview")).to_contain_text("Saved")
    press(page, "Save")
    expect(page.locator(".error")).to_contain_text("changed elsewhere")
    press(other, "Delete")
    expect(other.locator("#preview")).to_contain_text("Deleted")
    press(other, "Undo")
    expect(other.locator("#preview")).to_contain_text("Undid")
    assert "120%" in (folder / "cases/isolani.toml").read_text()
    press(other, "Undo")
    expect(other.locator("#preview")).to_contain_text("Undid: edit")
    assert "150%" in (folder / "cases/isolani.toml").read_text()
    press(other, "Redo")
    expect(other.locator("#preview")).to_contain_text("Redid: edit")
    assert "120%" in (folder / "cases/isolani.toml").read_text()


def test_a_lesson_is_shown_before_it_is_saved(page, folder):
    load(page, "R7/6k1/P4r2/8/2K5/8/8/8 w")
    tab(page, "teach")
    press(page, "This is level")
    expect(page.locator("#preview")).to_contain_text("rook and pawn against rook")
    expect(page.locator("#case-text")).to_have_value(re.compile("scale"))
    assert not (folder / "cases/my-lesson.toml").exists()


def test_an_edit_made_elsewhere_appears_and_stays_text(page, folder):
    tab(page, "cases")
    expect(page.locator("#case-list .card").first).to_be_visible()
    (folder / "cases/late.toml").write_text(case_text(when=["us.queens = 1"], head='title = "<img src=x> late"'))
    expect(page.locator("#case-list")).to_contain_text("<img src=x> late")
    (folder / "cases/late.toml").unlink()
    press(page, "The index")
    expect(page.locator("#case")).to_contain_text("Tree material")


def test_a_game_survives_a_reload(page):
    tab(page, "play")
    page.locator("[name=elo]").fill("1400")
    press(page, "New game")
    expect(page.locator("#lines")).to_be_empty()
    square(page, "d2").drag_to(square(page, "d4"))
    expect(page.locator("#moves button")).to_have_count(2)
    page.reload()
    expect(page.locator("#moves button")).to_have_count(2)
    tab(page, "play")
    press(page, "Why?")
    expect(page.locator("#advice")).to_contain_text("weakened to about 1400")
    press(page, "Hint")
    expect(page.locator("#advice")).to_contain_text("Try ")
    press(page, "Take back")
    expect(page.locator("#moves button")).to_have_count(0)


def test_review_report_and_puzzle(page):
    load(page, BLUNDERS)
    tab(page, "review")
    press(page, "Review this game")
    page.locator(".graph .blunder").click()
    expect(page.locator("#moves [aria-current]")).to_have_text("Nf6")
    page.get_by_label("The player's games").fill(BLUNDERS)
    page.get_by_label("Player", exact=True).fill("bob")
    press(page, "Make the report")
    answer = page.get_by_role("button", name="Puzzle 1").get_attribute("data-answer", timeout=60_000)
    press(page, "Puzzle 1")
    expect(page.locator("#status")).to_contain_text("find the better move")
    for move, words in (("a6", "not it"), (answer, "Right")):
        page.get_by_label("Type a move").fill(move)
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text(words)


def test_a_comparison_draws_its_curve_and_stops(page):
    tab(page, "compare")
    page.get_by_label("ms a move").fill("5")
    press(page, "Start")
    expect(page.locator("#compare-result .curve")).to_be_visible()
    press(page, "Stop")
    expect(page.locator("#compare-progress")).to_contain_text("Stopped after")


def test_only_its_own_page_can_drive_it(address):
    url = urlsplit(address)

    def status(path="/do/view", state=None, **headers):
        connection = http.client.HTTPConnection(url.hostname, url.port)
        usual = {"Content-Type": "application/json", "X-Token": url.query.removeprefix("token=")}
        connection.request("POST", path, json.dumps({"state": state or {}, "fields": {}}), usual | headers)
        return connection.getresponse().status

    assert url.hostname == "127.0.0.1"
    assert status() == 200
    assert status(**{"X-Token": "wrong"}) == status(Origin="http://elsewhere.test") == 403
    assert status(Host="elsewhere.test") == 400
    assert status("/do/analyse", {"setup": True, "fen": "8/8/8/8/8/8/8/8 w - - 0 1"}) == 422
    assert status(state={"path": "e4"}) == status("/do/hint", {"opponent": os.fspath(program("chromium"))}) == 422


@pytest.mark.skipif(os.name == "nt", reason="the browser here is a shell script")
def test_the_browser_is_given_a_private_file_and_the_page_tells_of_a_changed_parent(browser, tmp_path, monkeypatch):
    (tmp_path / "base.toml").write_text('format = 1\nextends = "handcrafted"\nrevision = "old"\n')
    script, given = tmp_path / "browser", tmp_path / "browser.given"
    script.write_text('#!/bin/sh\necho "$@" > "$0.given"\n')
    script.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(script))
    with serving(tmp_path, ()) as address, browser.new_context() as context:
        wait_until(lambda: given.exists() and given.read_text())
        opened, page = given.read_text().strip(), context.new_page()
        path = Path(url2pathname(urlsplit(opened).path))
        assert address.partition("token=")[2] not in opened
        assert [each.stat().st_mode & 0o077 for each in (path, path.parent)] == [0, 0]
        page.goto(opened, wait_until="commit")
        expect(page.locator(".square")).to_have_count(64)
        expect(page.locator("header")).to_contain_text("handcrafted has changed since")
    assert not path.exists()


def test_during_the_first_compile_the_page_works_and_ctrl_c_ends_the_compile(browser, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRECEDENT_CACHE", str(tmp_path))
    with serving(folder) as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        square(page, "e2").drag_to(square(page, "e4"))
        at(page, "4P3/8/PPPP1PPP/RNBQKBNR b")
        expect(page.locator("#lines")).to_contain_text("Compiling")
