"""The board, in headless Chromium, with real clicks and drags."""

import contextlib
import datetime
import http.client
import io
import json
import os
import re
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import chess.pgn
import psutil
import pytest
from precedent.tools.system.processes import OWN_COMMAND
from support import ISOLANI, case_text, program, run, wait_until, write_base

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_base(tmp_path_factory.mktemp("web") / "mine", "standard")


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="module")
def address(folder, games):
    with serving(folder, games) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as running:
        yield running.chromium.launch(executable_path=program("chromium"), chromium_sandbox=False)


def opened(context, address):
    page = context.new_page()
    page.goto(address)
    expect(page.locator("#fen")).not_to_have_value("")
    return page


@pytest.fixture
def page(browser, address):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield opened(context, address)
        assert not errors


def square(page, name):
    return page.locator(f"[data-square={name}]")


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, name):
    page.mouse.click(*centre(square(page, name)))


def drag(page, origin, target, button="left"):
    page.mouse.move(*centre(square(page, origin) if isinstance(origin, str) else origin))
    page.mouse.down(button=button)
    page.mouse.move(*centre(square(page, target)), steps=4)
    page.wait_for_timeout(50)
    page.mouse.up(button=button)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.locator(f"[data-shows={name}]").click()


def load(page, text):
    tab(page, "games")
    page.get_by_label("FEN or PGN").fill(text)
    with page.expect_response("**/do/load"):
        press(page, "Load")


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


def test_moves_by_drag_click_keys_and_typing(page):
    drag(page, "e2", "e4")
    at(page, "4P3/8/PPPP1PPP/RNBQKBNR b")
    click(page, "e7")
    click(page, "e6")
    at(page, "pppp1ppp/4p3")
    expect(page.locator("#heading")).to_contain_text("French")
    page.keyboard.press("ArrowLeft")
    at(page, "pppppppp/8/8/4P3")
    type_move(page, "c5")
    moves(page, "1. e4 e6 1... c5")
    square(page, "g1").focus()
    for key in ("Enter", "Shift+ArrowUp", "Shift+ArrowUp", "Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    moves(page, "1. e4 e6 1... c5 2. Nf3")
    expect(page.locator("#lines .line")).to_have_count(3)
    expect(page.locator("#depth")).to_contain_text("Depth")
    page.keyboard.press("f")
    expect(page.locator("#squares button").first).to_have_attribute("data-square", "h1")
    page.get_by_label("Engine").uncheck()
    expect(page.locator("#lines")).to_be_empty()


def test_promotion_is_chosen_at_the_pawn_in_its_own_colour(page):
    load(page, "8/P6k/8/8/8/8/1K5p/8 b - - 0 1")
    at(page, "8/P6k")
    drag(page, "h2", "h1")
    expect(page.locator("#promotion piece.black")).to_have_count(4)
    assert centre(page.get_by_role("button", name="queen", exact=True)) == pytest.approx(
        centre(square(page, "h1")), abs=3
    )
    press(page, "knight")
    at(page, "1K6/7n")


def test_bad_input_is_answered_beside_its_field_and_kept(page):
    load(page, "1. e4 <b>e9</b>")
    expect(page.locator("form[data-do=load] .error")).to_contain_text("e9")
    expect(page.get_by_label("FEN or PGN")).to_have_value("1. e4 <b>e9</b>")
    expect(page.locator(".error b")).to_have_count(0)


def test_a_file_of_games_comes_in_and_goes_out_whole(page, tmp_path):
    (tmp_path / "two.pgn").write_bytes((ANNOTATED + "\n" + BLUNDERS.replace("Ann", "Second")).encode("cp1252"))
    tab(page, "games")
    page.locator("#open-file").set_input_files(tmp_path / "two.pgn")
    expect(page.locator("#game-list")).to_contain_text("Second - Bob")
    expect(page.locator("#moves")).to_contain_text("Best <b>by</b> test")
    written, given = (chess.pgn.read_game(io.StringIO(text)) for text in (downloaded(page), ANNOTATED))
    assert str(written) == str(given) and not written.errors


def test_every_change_of_a_game_can_be_undone(page):
    load(page, "1. a3 a6 (1... b6 2. b3) 2. h3")
    page.locator("#moves").get_by_text("b6").click()
    press(page, "Promote")
    moves(page, steps := "1. a3 b6 1... a6 2. h3 2. b3")
    page.get_by_label("Comment").fill("Why {not}? [%clk 9]")
    page.get_by_label("Mark the move").focus()
    page.get_by_label("Mark the move").select_option("!?")
    expect(page.locator("#moves")).to_contain_text("b6!? Why (not)? [ %clk 9]", use_inner_text=True)
    drag(page, "b2", "b4", "right")
    wait_until(lambda: "[%cal Gb2b4]" in downloaded(page))
    click(page, "e4")
    assert "[%cal Gb2b4]" in downloaded(page)
    press(page, "Delete")
    moves(page, "1. a3 a6 2. h3")
    for _ in range(4):
        press(page, "Undo")
    moves(page, steps)
    press(page, "Redo")
    expect(page.locator("#moves")).to_contain_text("Why (not)?")


def test_a_comment_stays_with_its_move_when_play_goes_on(page):
    load(page, "1. g3 g6 2. Bg2 { Kept } Bg7")
    page.locator("#moves").get_by_text("g6").click()
    at(page, "RNBQKBNR w")
    page.get_by_label("Comment").press_sequentially("Why g6")
    drag(page, "f1", "g2")
    expect(page.get_by_label("Comment")).to_have_value("Kept")
    page.get_by_label("Comment").press_sequentially(" too")
    wait_until(lambda: "too" in page.locator("#moves").inner_text())
    page.reload()
    assert re.search(r"g6 \{ Why g6 \} 2\. Bg2 \{ (Kept too|tooKept) \}", downloaded(page))


def test_two_tabs_add_to_one_game_and_neither_undoes_the_other(page, address):
    load(page, "1. h4 h5")
    moves(page, "1. h4 h5")
    other = opened(page.context, address)
    type_move(other, "g3")
    type_move(page, "a4")
    moves(other, "1. h4 h5 2. g3 2. a4")
    press(other, "Undo")
    expect(other.locator(".error")).to_contain_text("another tab")
    moves(page, "1. h4 h5 2. g3 2. a4")


def test_games_outlive_the_server_and_a_lost_request_is_told(browser, folder, tmp_path):
    with browser.new_context() as context:
        with serving(folder, tmp_path) as address:
            page = opened(context, address)
            type_move(page, "Na3")
            moves(page, "1. Na3")
        page.get_by_label("Type a move").fill("a6")
        page.keyboard.press("Enter")
        expect(page.locator("#lost")).to_contain_text("does not answer")
        with serving(folder, tmp_path) as address:
            page = opened(context, address)
            tab(page, "games")
            page.locator("#game-list .card").click()
            moves(page, "1. Na3")
            press(page, "Delete Analysis")
            wait_until(lambda: list(tmp_path.glob("deleted/*.pgn")))


def test_a_request_whose_answer_is_dropped_is_sent_again_and_done_once(page):
    page.route("**/do/move", lambda route: (route.fetch(), route.abort()), times=1)
    drag(page, "g1", "f3")
    moves(page, "1. Nf3")
    expect(page.locator(".error")).to_have_count(0)


def test_setting_up_keeps_the_turn_the_rights_and_the_game(page):
    load(page, "1. e4 d5 2. exd5 Qxd5 3. Ke2")
    press(page, "Set up")
    press(page, "Done")
    moves(page, "1. e4 d5 2. exd5 Qxd5 3. Ke2")
    press(page, "Set up")
    drag(page, page.get_by_role("button", name="white pawn", exact=True), "a4")
    press(page, "black pawn")
    click(page, "h5")
    press(page, "Done")
    at(page, "3q3p/P7/8/PPPPKPPP/RNBQ1BNR b kq")
    expect(page.locator("#game-list")).to_contain_text("e4 d5 exd5")


def test_reasons_light_their_squares_and_a_precedent_opens_beside_the_game(page):
    load(page, "1. e4 e6 2. d4 d5 3. e5 c5 4. c3 Nc6 5. Nf3 Qb6")
    tab(page, "why")
    page.locator(".reason", has_text="French chain").hover()
    expect(page.locator("square.lit").first).to_be_visible()
    page.locator("#precedents button").first.click()
    press(page, "Forward in the precedent")
    expect(page.locator("#beside-move")).to_contain_text("6.")
    moves(page, "1. e4 e6 2. d4 d5 3. e5 c5 4. c3 Nc6 5. Nf3 Qb6")
    click(page, "f1")
    expect(page.locator("#belonging")).to_contain_text("this bishop belongs on")
    expect(page.locator("square.good").first).to_be_visible()


def test_the_draft_is_one_thing_and_tabs_cannot_overwrite_each_other(page, address, folder):
    load(page, ISOLANI)
    tab(page, "teach")
    press(page, "Write a case by hand")
    page.locator("#draft-name").fill("isolani")
    page.locator("#picking").check()
    click(page, "d4")
    expect(page.locator("#sentence")).to_contain_text("It holds when we have a pawn on d4.")
    page.locator("#controls summary").click()
    page.locator("[name=mobility]").fill("150")
    press(page, "Save")
    expect(page.locator("#draft-note")).to_contain_text("Saved isolani")
    assert "mobility counts at 150%" in run("case", "show", "isolani", "--base", folder).stdout

    other = opened(page.context, address)
    tab(other, "cases")
    other.locator("[data-do=case][data-name=isolani]").click()
    press(other, "Edit")
    expect(other.locator("[name=mobility]")).to_have_value("150")
    other.locator("#draft-text").fill(other.locator("#draft-text").input_value().replace("150%", "120%"))
    expect(other.locator("[name=mobility]")).to_have_value("120")
    press(other, "Save")
    expect(other.locator("#draft-note")).to_contain_text("Saved")
    for button, words in (("Save", "changed elsewhere"), ("Undo my edit", "edited elsewhere")):
        press(page, button)
        expect(page.locator(".error")).to_contain_text(words)
    press(other, "Undo my edit")
    expect(other.locator("[name=mobility]")).to_have_value("150")
    assert "150%" in (folder / "cases/isolani.toml").read_text()
    press(other, "Delete the case")
    expect(other.locator("#draft-note")).to_contain_text("Deleted")
    assert not (folder / "cases/isolani.toml").exists()


def test_a_lesson_is_tried_on_a_shipped_base_and_saved_in_a_new_one(browser, tmp_path):
    with serving("standard", tmp_path) as address, browser.new_context() as context:
        page, asked = opened(context, address), []
        page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
        expect(page.locator("#lines .line").first).to_be_visible()
        tab(page, "teach")
        page.get_by_label("The better move").fill("b3")
        press(page, "This move is better")
        expect(page.locator("#sentence")).to_contain_text("We play b2-b3")
        page.reload()
        expect(page.locator("#control-prefer")).to_have_value("b2-b3")
        press(page, "Save")
        press(page, "Make my base")
        expect(page.locator("#base-name")).to_have_text("my-player")
        expect(page.locator("#draft-state")).to_have_text("Saved")
        assert "b2-b3" in (tmp_path / "bases/my-player/cases/my-lesson.toml").read_text()
        page.locator("#control-bonus").fill("5")
        expect(page.locator("#draft-state")).to_have_text("Not saved")
        page.get_by_label("The better move").fill("b3")
        press(page, "This move is better")
        expect(page.locator("#lesson-progress")).to_contain_text("already plays")
        expect(page.locator("#draft")).to_be_hidden()
        assert "not been saved" in asked[-1]
    with serving("standard", tmp_path) as address, browser.new_context() as context:
        press(page := opened(context, address), "Use my-player")
        expect(page.locator("#base-name")).to_have_text("my-player")


def test_an_edit_made_elsewhere_appears_and_a_learned_case_can_be_copied(page, folder):
    tab(page, "cases")
    expect(page.locator("#case-list .card").first).to_be_visible()
    (folder / "cases/late.toml").write_text(case_text(when=["us.queens = 1"], head='title = "<img src=x> late"'))
    expect(page.locator("#case-list")).to_contain_text("<img src=x> late")
    (folder / "cases/late.toml").unlink()
    press(page, "The index")
    expect(page.locator("#case")).to_contain_text("Tree material")
    page.locator("#case-list .card").nth(5).click()
    press(page, "Copy")
    expect(page.locator("#draft-text")).to_have_value(re.compile("replaces"))


def test_a_game_survives_a_reload_and_a_look_back_and_says_how_it_ended(page):
    tab(page, "play")
    page.get_by_label("Level").select_option("1400")
    press(page, "New game")
    expect(page.locator("#status")).to_have_text("Your move.")
    drag(page, "d2", "d4")
    expect(page.locator("#moves button")).to_have_count(2)
    page.reload()
    expect(page.locator("#contest")).to_contain_text("at 1400 Elo")
    press(page, "Why that move?")
    expect(page.locator("#advice")).to_contain_text("weakened to about 1400")
    press(page, "Hint")
    expect(page.locator("#advice")).to_contain_text("Try ")
    press(page, "start")
    expect(page.locator("#advice")).to_be_empty()
    for move in ("a3", "a6"):
        type_move(page, move)
    press(page, "Why that move?")
    expect(page.locator(".error")).to_contain_text("did not play")
    press(page, "Resign")
    expect(page.locator("#status")).to_contain_text("Black wins by resignation")
    expect(page.locator("#moves button")).to_have_count(4)


def test_a_review_a_report_and_a_missed_puzzle_are_kept(page, games):
    load(page, BLUNDERS)
    tab(page, "review")
    press(page, "Review this game")
    page.locator(".graph .blunder").click()
    expect(page.locator("#verdict")).to_contain_text("allows mate in 1")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("allows mate in 1")
    expect(page.locator("#moves")).to_contain_text("Qxf7#")
    page.get_by_label("The player's games", exact=True).fill('[White "Ann"]\n\n1. e4 e5 2. Nf3 Qh4 3. a3 a6 *')
    page.get_by_label("Player", exact=True).fill("ann")
    press(page, "Make the report")
    press(page, "Next puzzle")
    expect(page.locator("#status")).to_contain_text("find better than a3")
    for move, words in (("d3", "not it"), ("Nxh4", "In the game")):
        type_move(page, move)
        expect(page.locator("#status")).to_contain_text(words)
    page.reload()
    expect(page.locator("#report-result")).to_contain_text("Ann: ")
    (stored,) = json.loads((games / "puzzles.json").read_text())["puzzles"]
    assert stored["due"] > str(datetime.date.today())


def test_a_double_click_starts_one_comparison_which_stops_beside_another_job(page):
    tab(page, "compare")
    page.get_by_label("Milliseconds a move").fill("5")
    page.get_by_role("button", name="Start", exact=True).dblclick()
    expect(page.locator("#compare-result .curve")).to_be_visible()
    load(page, "1. b3 b6 2. Bb2")
    tab(page, "review")
    press(page, "Review this game")
    expect(page.locator(".graph")).to_be_visible()
    tab(page, "compare")
    page.locator("#compare-progress button").dispatch_event("click")
    expect(page.locator("#compare-progress")).to_contain_text("Stopped after")


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (375, 667)])
def test_nothing_is_wider_than_the_screen(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    load(page, ANNOTATED)
    for name in ("why", "games", "play", "review", "teach", "cases", "compare"):
        tab(page, name)
        size = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
        assert size[0] <= width and (size[1] <= height or width < 1000)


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
    assert (
        status("/do/hint", {"game": "fen:8/8/8/8/8/8/8/8 w - - 0 1"}) == status("/do/export", {"game": "../x"}) == 422
    )
    assert status(state={"path": "e4"}) == 400


@pytest.mark.skipif(os.name == "nt", reason="the browser here is a shell script")
def test_the_browser_is_given_a_private_file_and_the_page_tells_of_a_changed_parent(browser, tmp_path, monkeypatch):
    (tmp_path / "base.toml").write_text('format = 1\nextends = "handcrafted"\nrevision = "old"\n')
    script, given = tmp_path / "browser", tmp_path / "browser.given"
    script.write_text('#!/bin/sh\necho "$@" > "$0.given"\n')
    script.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(script))
    with serving(tmp_path, tmp_path / "games", ()) as address, browser.new_context() as context:
        wait_until(lambda: given.exists() and given.read_text())
        opened, page = given.read_text().strip(), context.new_page()
        path = Path(url2pathname(urlsplit(opened).path))
        assert address.partition("token=")[2] not in opened
        assert [each.stat().st_mode & 0o077 for each in (path, path.parent)] == [0, 0]
        page.goto(opened, wait_until="commit")
        expect(page.locator("#ground piece.pawn")).to_have_count(16)
        expect(page.locator("header")).to_contain_text("handcrafted has changed since")
    assert not path.exists()


def test_during_the_first_compile_the_page_works_and_ctrl_c_ends_the_compile(browser, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRECEDENT_CACHE", str(tmp_path))
    with serving(folder, tmp_path / "games") as address, browser.new_context() as context:
        page = opened(context, address)
        drag(page, "e2", "e4")
        at(page, "4P3/8/PPPP1PPP/RNBQKBNR b")
        expect(page.locator("#lines")).to_contain_text("Compiling")
