"""Nothing of the user's is removed or overwritten unasked."""

import errno
import json
import os
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from precedent.casebase.editing import history
from precedent.casebase.formats import files
from precedent.casebase.formats.folders import Layer
from precedent.casebase.formats.transactions import locked
from precedent.casebase.games.pgn import read_game
from precedent.casebase.loading import load_base
from precedent.cbr.errors import InputError
from precedent.tools.cli import case_options
from precedent.tools.cli.group import precedent
from precedent.tools.system.outputs import Output
from support import ISOLANI, ROOK_ENDING, STORED, case_text, refusal, run, run_json, write_base

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n\n'
QUICK = ("--base", "mine", "--nodes", 100)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("precedent.tools.system.outputs.cache_root", lambda: tmp_path)
    write_base(tmp_path / "mine", iqp=case_text(when=["us.pawns@d4"], body="bonus = 1"))
    Path("g.pgn").write_text(GAME + GAME.replace("Ann", "Cy"))
    Path("s.epd").write_text('6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#; id "mate";')


def test_prune_removes_an_authored_case_only_if_it_is_named_or_confirmed(tmp_path, monkeypatch):
    cases = {name: case_text(when=["us.pawns@d4"], head='note = "Mine"') for name in "abcde"}
    base = write_base(tmp_path / "base", **cases, sound=case_text(when=["us.pawns@d4"], body="bonus = 1"))
    (tmp_path / "p.epd").write_text(f"{ISOLANI.removesuffix(' 0 10')} ce 20;")
    prune = ("prune", "p.epd", "--base", "base")

    def left():
        return " ".join(sorted(path.stem for path in base.glob("cases/*")))

    planned, done = (run(*prune, *flags).stdout for flags in (["--dry-run"], []))
    assert planned.replace("Would remove", "Removed").replace("Would keep", "Kept").split() == done.split()
    assert "Removed 0 cases" in done and "Would remove 1 case" in run(*prune, "--dry-run", "--case", "a").stdout
    found = run_json(*prune)
    assert (found["cases"], [each["case"] for each in found["kept"]]) == ([], list("abcde"))
    assert "nothing is found against sound" in refusal(*prune, "--case", "a", "--case", "sound")
    assert "did you mean sound" in refusal(*prune, "--case", "suond")
    assert left() == "a b c d e sound"
    assert [each["case"] for each in run_json(*prune, "--case", "b")["cases"]] == ["b"]
    assert left() == "a c d e sound"
    monkeypatch.setattr(case_options, "at_terminal", lambda: True)
    assert "Removed 1 case" in CliRunner().invoke(precedent, prune, input="\nyes\nnone\n").stdout
    assert left() == "a d e sound"
    CliRunner().invoke(precedent, prune, input="no\nall\n")
    assert left() == "a sound"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (("review", "g.pgn", *QUICK, "--pgn", "out"), "out"),
        (("report", "g.pgn", "--player", "Ann", "--jobs", 1, *QUICK, "--puzzles", "out"), "out"),
        (("index", "--base", "mine", "--html", "out"), "out"),
        (("pack", "mine"), "mine.precedent"),
        (("gui-setup", "mine"), f"precedent-mine.{'exe' if os.name == 'nt' else 'sh'}"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_command_replaces_only_what_it_left_unless_told_to(words, name):
    (path := Path(name)).write_bytes(b"Mine")
    assert "add --overwrite" in refusal(*words) and path.read_bytes() == b"Mine"
    run(*words, "--overwrite")
    written = path.read_bytes()
    assert written != b"Mine"
    run(*words)
    path.write_bytes(written + b" and my note")
    assert "add --overwrite" in refusal(*words) and path.read_bytes() == written + b" and my note"


def test_every_page_is_refused_before_any_work():
    Path("mine.html").write_text("Mine")
    commands = [precedent.get_command(None, name) for name in precedent.list_commands(None)]
    paged = [command for command in commands if any(each.name == "html" for each in command.params)]
    assert len(paged) >= 10
    for command in paged:
        needed = [each for each in command.params if each.required]
        words = ["x" if isinstance(each, click.Argument) else f"{each.opts[0]}=x" for each in needed]
        assert "mine.html: already exists" in refusal(command.name, *words, "--html", "mine.html")
    assert Path("mine.html").read_text() == "Mine"


def test_a_pack_from_before_an_upgrade_is_not_replaced(monkeypatch):
    run("pack", "mine")
    Path("mine/cases/new.toml").write_text(case_text(when=["us.queens"]))
    run("pack", "mine")
    monkeypatch.setattr(Layer, "revision", "later")
    assert "add --overwrite" in refusal("pack", "mine")


def test_the_output_of_other_work_is_not_replaced():
    run("review", "g.pgn", *QUICK, "--pgn", "out.pgn", "--html", "out.html")
    shutil.copy("g.pgn", "h.pgn")
    shutil.copy("out.pgn", "copy.pgn")
    run("pack", "mine", "--out", "out.precedent")
    for words in (
        ("review", "g.pgn", "--game", 2, "--pgn", "out.pgn"),
        ("review", "h.pgn", "--pgn", "out.pgn"),
        ("review", "g.pgn", "--pgn", "copy.pgn"),
        ("review", "g.pgn", "--html", "out.pgn"),
        ("suite", "s.epd", "--html", "out.html"),
        ("pack", "starter", "--out", "out.precedent"),
    ):
        assert "add --overwrite" in refusal(*words)
    run("review", "g.pgn", *QUICK, "--game", "all", "--pgn", "out.pgn")
    assert "add --overwrite" in refusal("review", "g.pgn", "--pgn", "out.pgn")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_no_flag_lets_an_input_or_a_file_of_a_base_be_overwritten():
    Path("soft").symlink_to("s.epd")
    Path("hard").hardlink_to("s.epd")
    Path("case").symlink_to("mine/cases/iqp.toml")
    os.mkfifo("pipe")
    run("pack", "mine")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    for name in ("s.epd", "soft", "hard", "mine/../s.epd", "mine.precedent"):
        words = ("suite", "s.epd", "--base", "mine.precedent,nodes=5", "--html", name, "--overwrite")
        assert "different files" in refusal(*words)
    for name in ("mine/base.toml", "mine/scopes.toml", "mine/cases/new.toml", "case"):
        assert "is a file of the base" in refusal("pack", "mine", "--out", name, "--overwrite")
    assert "different files" in refusal("review", "g.pgn", "--pgn", "both", "--html", "./both", "--overwrite")
    assert "not a plain file" in refusal("pack", "mine", "--out", "pipe", "--overwrite")
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_file_that_appears_during_the_work_is_kept():
    output = Output(Path("late"), ("job",), overwrite=True)
    Path("late").write_text("Mine")
    with pytest.raises(InputError, match="meanwhile"):
        output.write(b"Ours")
    assert Path("late").read_text() == "Mine"


@pytest.mark.parametrize("is_there", [False, True])
@pytest.mark.parametrize("killed", [False, True])
def test_a_new_folder_is_whole_or_absent(monkeypatch, is_there, killed):
    contents, rename, sync = (
        {"functions/a.toml": b"a", "learned.npz": b"b", "base.toml": b"c"},
        Path.replace,
        files._sync,
    )
    for survivors in range(8 if is_there else 4):
        folder, allowed = Path(f"new-{survivors}"), iter(range(survivors))
        if is_there:
            (folder / ".git").mkdir(parents=True)

        def failing(real, *arguments, allowed=allowed):
            if next(allowed, None) is None:
                if killed:  # so that nothing is tidied
                    patch.setattr(files, "_take_back_unfinished", lambda _: None)
                raise OSError(errno.ENOSPC, "No space")
            return real(*arguments)

        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(Path, "replace", lambda *arguments, failing=failing: failing(rename, *arguments))
            patch.setattr(files, "_sync", lambda *arguments, failing=failing: failing(sync, *arguments))
            files.write_folder(folder, contents)
        assert folder.exists() == is_there and not (folder / "base.toml").exists()
        assert killed or [path.name for path in folder.glob("*")] == [".git"] * is_there
        files.write_folder(folder, contents)
        assert {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()} == contents


def play(*arguments, typed=""):
    result = CliRunner().invoke(precedent, ["play", *map(str, (*QUICK, *arguments))], input=typed)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("save", [(), ("--save", "precedent-game-1.pgn")])
def test_the_same_command_resumes_a_game_from_a_position(save):
    words, path = ("--position", ROOK_ENDING, *save), Path("precedent-game-1.pgn")
    assert "The same command resumes it" in play(*words, typed="Kf3\n")
    assert "precedent-game-2.pgn" in play("--position", "1. e4 e5", typed="back\nd4\n")
    assert f"Resuming {path}" in play(*words, typed="Ra2\n")
    assert [move.uci() for move in read_game(path, 1).board.move_stack[::2]] == ["g2f3", "a1a2"]
    assert "Resuming precedent-game-2.pgn" in play("--position", "1. e4 e5")
    assert "from another position" in refusal("play", "--position", ISOLANI, "--save", path)
    assert "you have white" in refusal("play", "--side", "black", "--save", path)
    assert "without --new" in play("--new", "--save", path, "--overwrite")
    assert not read_game(path, 1).board.move_stack


@pytest.mark.parametrize(
    ("old", "new"),
    [("e5", "e5 {Mine}"), ('"You"', '"Ann"'), ("[Site", '[ECO "C40"]\n[Site'), ("Nf3 *", f"Nf3 *\n\n{GAME}")],
)
def test_resuming_loses_nothing_that_was_added_to_a_saved_game(old, new):
    path = Path(shutil.copy(STORED / "game.pgn", "saved.pgn"))
    path.write_text(changed := path.read_text().replace(old, new))
    assert "has gained notes, tags or games" in refusal("play", "--save", path) and path.read_text() == changed
    assert "Resuming" in play("--save", path, "--overwrite")


def bonus():
    return load_base("mine").cases[0].function.bonus


def test_a_hundred_edits_can_be_undone_and_redone(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # which would take most of the time
    path, folder = Path("mine/cases/iqp.toml"), Path("mine")
    for number in range(2, 104):
        with locked(folder):
            text = case_text(when=["us.pawns@d4"], body=f"bonus = {number}")
            history.record(folder, {"cases/iqp.toml": text.encode()}, f"edit {number}")
    assert len(list(folder.glob(".edits/*.zip"))) == 100
    assert [history.take_step(folder, "undo") for _ in range(100)] == [f"edit {n}" for n in range(103, 3, -1)]
    assert "no edit to undo" in refusal("case", "undo", "--base", "mine") and bonus() == 3
    assert [run("case", "redo", "--base", "mine").stdout for _ in range(2)] == ["Redid: edit 4\n", "Redid: edit 5\n"]
    assert bonus() == 5
    run("case", "edit", "iqp", "--base", "mine", "--set", "bonus=500")
    assert "no edit to redo" in refusal("case", "redo", "--base", "mine")
    assert "500" in path.read_text() and len(list(folder.glob(".edits/*.zip"))) == 3


def test_neither_undo_nor_redo_destroys_a_change_made_by_hand():
    path = Path("mine/cases/iqp.toml")
    run("case", "edit", "iqp", "--base", "mine", "--set", "bonus=2")
    for step, back in (("undo", "redo"), ("redo", "undo")):
        path.write_text(by_hand := f"{path.read_text()}# before {step}\n")
        assert "has changed since" in refusal("case", step, "--base", "mine") and path.read_text() == by_hand
        run("case", step, "--base", "mine", "--overwrite")
        assert path.read_text() != by_hand
        run("case", back, "--base", "mine")
        assert path.read_text() == by_hand
        run("case", step, "--base", "mine")


def test_the_scope_of_a_case_written_by_hand_neither_blocks_the_history_nor_is_lost():
    scopes = Path("mine/scopes.toml")
    run("case", "add", "ending", "--base", "mine", "--position", ROOK_ENDING)
    write_base(Path("mine"), by_hand=case_text("1. e4 c5"))
    both = {case.name: case.when for case in load_base("mine").cases}
    run("case", "undo", "--base", "mine")
    assert "by_hand" in scopes.read_text() and "ending" not in scopes.read_text()
    assert run_json("index", "--base", "mine", "--check")["cases"] == 2
    run("case", "redo", "--base", "mine")
    assert {case.name: case.when for case in load_base("mine").cases} == both
    scopes.write_text(scopes.read_text().replace("when = [", 'when = ["us.king", '))
    assert "scopes.toml: has changed since" in refusal("case", "undo", "--base", "mine")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"format": 3}, "format 3 cannot be read"),
        ({"format": 2, "undo": ["../x"], "redo": []}, "undo.json: damaged"),
        ({"format": 2, "undo": [7], "redo": []}, "step-7.zip"),
        ({"format": 1, "edit": "", "files": {"../g.pgn": {"was": None, "now": ""}}}, "is no file of a base"),
    ],
)
def test_a_history_that_cannot_be_read_is_named(record, cause):
    Path("mine/.edits").mkdir()
    Path("mine/.edits/undo.json").write_text(json.dumps(record))
    assert cause in refusal("case", "undo", "--base", "mine")
