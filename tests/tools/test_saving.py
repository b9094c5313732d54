"""A save keeps a file's mode, its links and its encoding, and a page replaces only a page about the same things."""

import os
import stat
from pathlib import Path

import pytest
from precedent.casebase.formats.files import write_text
from support import ISOLANI, case_text, refusal, run, write_base

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 *\n\n'
CASE = case_text(when=["us.pawns@d4"], head='note = "P\u0159evaha"', body="bonus = 1")
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes, and links need a privilege there")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("precedent.tools.system.outputs.cache_root", lambda: tmp_path)
    write_base(Path("mine"), iqp=CASE)


def edit(_path=None):
    run("case", "edit", "iqp", "--base", "mine", "--set", "bonus=25")


@posix
@pytest.mark.parametrize("is_link", [False, True])
@pytest.mark.parametrize("save", [edit, lambda path: write_text(path, "bonus = 25")], ids=["edit", "write"])
def test_a_save_keeps_the_mode_and_the_link(save, is_link):
    real = path = Path("mine/cases/iqp.toml")
    if is_link:
        path.symlink_to(real := path.rename("shared.toml").absolute())
    real.chmod(0o600)
    save(path)
    assert "bonus = 25" in real.read_text("utf-8")
    assert (stat.S_IMODE(real.stat().st_mode), path.is_symlink()) == (0o600, is_link)


def test_an_edit_does_not_garble_a_case_whose_code_page_was_guessed():
    (path := Path("mine/cases/iqp.toml")).write_bytes(CASE.encode("cp1250"))
    edit()
    assert path.read_bytes() == CASE.replace("bonus = 1", "bonus = 25").encode("cp1250")


@pytest.mark.parametrize(
    ("first", "other"),
    [
        (("review", "g.pgn"), ("review", "h.pgn")),
        (("review", "g.pgn"), ("review", "g.pgn", "--game", 2)),
        (("explain", "startpos"), ("explain", ISOLANI)),
        (("explain", "startpos"), ("explain", "startpos", "--base", "levy")),
    ],
)
def test_a_page_replaces_only_a_page_about_the_same_things(first, other):
    for name in ("g.pgn", "h.pgn"):
        Path(name).write_text(GAME * 2)
    run(*first, "--html", "page.html", "--base", "mine", "--nodes", 50)
    run(*first, "--html", "page.html", "--base", "./mine", "--nodes", 60, "--json")
    page, base = Path("page.html").read_bytes(), () if "--base" in other else ("--base", "mine")
    assert "a different job" in refusal(*other, "--html", "page.html", *base, "--nodes", 50)
    assert Path("page.html").read_bytes() == page


def test_a_page_that_used_tables_is_replaced_by_the_same_command(data):
    for _ in range(2):
        run("explain", "startpos", "--html", "page.html", "--base", "mine", "--nodes", 50, "--syzygy", data / "syzygy")


def test_the_page_of_a_game_that_left_its_file_is_kept():
    words = ("review", "g.pgn", "--html", "page.html", "--base", "mine", "--nodes", 50)
    Path("g.pgn").write_text(GAME)
    run(*words)
    Path("g.pgn").write_text(GAME.replace("e4", "d4"))
    assert "g.pgn no longer has" in refusal(*words)


def test_a_review_keeps_a_chess_fonts_figurines_and_may_replace_its_own_input():
    Path("g.pgn").write_text('[Time-Control "9"]\n[Result "?"]\n\n1. e4 {\ue028f3 next} (1.\u2658f3) e5 *', "utf-8")
    words = ("review", "g.pgn", "--pgn", "out.pgn", "--base", "mine", "--nodes", 50)
    run(*words)
    written = Path("out.pgn").read_text("utf-8")
    assert "{ \ue028f3 next }" in written and "( 1. Nf3 )" in written
    Path("g.pgn").write_text(written, "utf-8")
    run(*words)
    assert Path("out.pgn").read_text("utf-8") == written
