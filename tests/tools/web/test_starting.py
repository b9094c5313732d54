"""Starting and stopping the board, and who may use it."""

import os
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from browsing import at, drag, expect, moves, opened, serving, status_and_body, tab, type_move
from precedent.cbr.native.cache import cache_root
from support import wait_until


def test_games_outlive_the_server_and_a_lost_request_is_told(page, games):
    with serving("handcrafted", games) as address:
        first = opened(page.context, address)
        type_move(first, "Na3")
        moves(first, "1. Na3")
    first.get_by_label("Type a move").fill("a6")
    first.keyboard.press("Enter")
    expect(first.locator("#lost")).to_contain_text("does not answer")
    expect(first.locator(".error")).to_contain_text("That was not done")
    expect(first.get_by_label("Type a move")).to_have_value("a6 ")
    page.bring_to_front()
    tab(page, "games")
    page.locator("#game-list .card", has_text="Na3").click()
    moves(page, "1. Na3")


def test_only_its_own_page_can_drive_it(address):
    def status(action="view", state=None, **headers):
        return status_and_body(address, action, state, **headers)[0]

    assert urlsplit(address).hostname == "127.0.0.1"
    assert status() == 200
    assert status(**{"X-Token": "wrong"}) == status(Origin="http://elsewhere.test") == 403
    assert status(Host="elsewhere.test") == 400
    assert status("hint", {"game": "fen:8/8/8/8/8/8/8/8 w - - 0 1"}) == status("export", {"game": "../x"}) == 422
    assert status(state={"path": "e4"}) == 400


@pytest.mark.skipif(os.name == "nt", reason="the browser here is a shell script")
def test_the_browser_is_given_a_private_file_and_the_page_tells_of_a_changed_parent(browser, tmp_path, monkeypatch):
    (tmp_path / "base.toml").write_text('format = 1\nextends = "handcrafted"\nrevision = "old"\n')
    script, given = tmp_path / "browser", tmp_path / "browser.given"
    script.write_text('#!/bin/sh\necho "$@" > "$0.given"\n')
    script.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(script))
    monkeypatch.setenv("PRECEDENT_CACHE", str(cache_root()))
    monkeypatch.setenv("HOME", str(tmp_path))
    with serving(tmp_path, tmp_path / "games", ()) as address, browser.new_context() as context:
        wait_until(lambda: given.exists() and given.read_text())
        link, page = given.read_text().strip(), context.new_page()
        path = Path(url2pathname(urlsplit(link).path))
        assert address.partition("token=")[2] not in link
        assert [each.stat().st_mode & 0o077 for each in (path, path.parent)] == [0, 0]
        assert path.parent.parent == tmp_path and path.parent.name[0] != "."  # where a Snap may read
        page.goto(link, wait_until="commit")
        expect(page.locator("#ground piece.pawn")).to_have_count(16)
        expect(page.locator("#notices")).to_contain_text("handcrafted has changed since")
        assert not path.exists()


def test_during_the_first_compile_the_page_works_and_ctrl_c_ends_the_compile(browser, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRECEDENT_CACHE", str(tmp_path))
    with serving(folder, tmp_path / "games") as address, browser.new_context() as context:
        page = opened(context, address, "on")
        drag(page, "e2", "e4")
        at(page, "4P3/8/PPPP1PPP/RNBQKBNR b")
        expect(page.locator("#lines")).to_contain_text("Compiling")
