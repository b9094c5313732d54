"""A command that meets its own earlier work neither doubles nor loses it."""

import re
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from precedent.casebase.editing.drafting import Draft, changed_text, new_text
from precedent.casebase.editing.squares import in_terms_of
from precedent.casebase.formats.archives import read_part
from precedent.casebase.games.pgn import read_game
from precedent.casebase.games.streams import ENCODING_VARIABLE
from precedent.tools.cli.group import precedent
from precedent.tools.reports.old_verdicts import without_review
from support import ISOLANI, program, refusal, run, run_json, write_base

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n\n'
OTHER = '[White "Ann"]\n[Black "Cy"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n'
QUICK = ("--base", "handcrafted", "--nodes", 100)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(ENCODING_VARIABLE, "")
    monkeypatch.setattr("precedent.tools.system.outputs.cache_root", lambda: tmp_path)


def places(text):
    return [tuple(entry.values()) for entry in tomllib.loads(text)["us"].get("place", [])]


@pytest.mark.parametrize(
    "text",
    [
        '[us]\nplace = [\n  # above\n  { piece = "knight", on = "d3,f3", bonus = 20 }, # beside\n]\n',
        '[[us.place]] # above\npiece = "knight"\nOn = "D3, f3" # beside\nbonus = 20\n',
        '[us.place] # above\npiece = "knight"\non = "d3,f3" # beside\nbonus = 20\n',
    ],
)
@pytest.mark.parametrize(
    ("draft", "left"),
    [
        (Draft(settings={"us.knight@f3,d3": "25"}), [("f3,d3", 25)]),
        (Draft(settings={"us.knight@f3": "25"}), [("d3", 20), ("f3", 25)]),
        (Draft(settings={"us.knight@3": "25,5"}), [("3", [25, 5])]),
        (Draft(unset=["us.knight@f3"]), [("d3", 20)]),
        (Draft(unset=["us.knight@f3,d3"]), []),
    ],
)
def test_a_place_is_its_squares(text, draft, left):
    changed = changed_text(text, draft)
    assert [(on.lower(), bonus) for _, on, bonus in places(changed)] == left
    assert changed.count("# above") == changed.count("# beside") == 1


def test_a_new_case_does_not_stack_squares_either():
    text = new_text(Draft(settings={"us.rook@a1": "5", "us.pawn@a": "20", "us.pawn@2-5": "9"}))
    assert places(text) == [("rook", "a1", 5), ("pawn", "a6,a7", 20), ("pawn", "2-5", 9)]


@pytest.mark.parametrize(
    ("first", "square", "change"),
    [
        (("--side", "white"), "f5", ("--side", "black")),
        (("--side", "black"), "f5", ("--side", "white")),
        (("--side", "black", "--squares", "white"), "f4", ("--side", "white")),
        (("--side", "black", "--squares", "white"), "f4", ("--unset", "side")),
    ],
)
def test_changing_the_side_leaves_squares_on_the_board(first, square, change):
    write_base(Path("mine"))
    settings = ("--when", "us.king", "--set", f"us.knight@{square}=30")
    run("case", "add", "a", "--base", "mine", "--position", ISOLANI, *first, *settings)
    run("case", "edit", "a", "--base", "mine", *change)
    assert "f5" in str(run_json("case", "show", "a", "--base", "mine")["effects"])


def test_turning_a_file_renames_tests_and_terms_but_no_prose():
    text = (
        'side = "black"\nnote = "rook_a1 = x"\nwhen = ["us.pawns@d4"] # d4\n[us]\nplacement.rook_a1 = 5 # rook_a1 =\n'
    )
    expected = text.replace("black", "white").replace("@d4", "@d5").replace(".rook_a1", ".rook_a8")
    assert changed_text(text, in_terms_of(text, Draft({"side": "white"}))) == expected


@pytest.mark.parametrize(
    "words",
    [("review", "--game", "all", "--pgn"), ("report", "--player", "Bob", "--jobs", 1, "--puzzles")],
    ids=["review", "report"],
)
def test_games_that_left_the_input_are_not_overwritten(words):
    path, command = Path("g.pgn"), (words[0], "g.pgn", *QUICK, *words[1:], "out.pgn")
    game = GAME.replace("Nc6 3. Bc4 Nf6", "Nf6 3. Bc4 a6")  # Black could have taken the queen, which makes a puzzle
    for text in (game.replace("4. Qxf7# 1-0", "*"), game, OTHER + game.replace("e5", "e5 {Mine}")):
        path.write_text(text)
        run(*command)
    before = Path("out.pgn").read_text()
    path.write_text(game.replace("Ann", "Cy"))
    assert "g.pgn no longer has" in refusal(*command) and Path("out.pgn").read_text() == before
    run(*command, "--overwrite")
    assert "a different job" in refusal("review", "g.pgn", "--html", "out.pgn")


@pytest.mark.parametrize("name", ["Dvořák, Jiří", "Šťastný, Łukasz"])
def test_naming_the_encoding_corrects_an_archive(name):
    Path("e.pgn").write_bytes(GAME.replace("Ann", name).encode("cp1250"))
    add = ("archive", "add", "e.pgn", "--archive", "pl")
    run(*add)
    assert run_json(*add, "--encoding", "cp1250")["corrected"] == 1
    assert run_json(*add, "--encoding", "cp1250")["duplicates"] == 1
    assert [record.white for record in read_part(Path("pl/000001.games"))] == [name]


def test_other_players_of_the_same_short_game_are_no_misreading():
    Path("e.pgn").write_text(GAME.replace("Ann", "Иванов") + GAME.replace("Ann", "Петров"), "utf-8")
    assert run_json("archive", "add", "e.pgn", "--archive", "pl")["added"] == 2


def reviewed(text):
    Path("g.pgn").write_text(text)
    run("review", "g.pgn", *QUICK, "--pgn", "out.pgn", "--overwrite")
    return Path("out.pgn").read_text()


def test_a_second_review_replaces_only_the_first():
    old = (
        "Nf6 $2 {Mistake; Qe7 was better. 3...Nf6 loses a pawn to 4. Qxf7#. Oops.} (3... Qe7 4. Nf3) (3... Qf6 {Mine})"
    )
    text = reviewed('[Annotator "Precedent, with standard"]\n' + GAME.replace("Nf6", old))
    assert "loses a pawn" not in text and "Nf6 $2" not in text and not re.search(r"Qe7\s4\.\sNf3\s\)", text)
    notes = " ".join(read_game(Path("out.pgn"), 1).notes[6])
    assert notes.startswith("$4 {Oops.} {[%eval #1]} {Blunder;") and notes.count("{Mine}") == 1
    assert reviewed(text) == text
    assert "Mistake; Qe7" in reviewed(GAME.replace("Nf6", old))


def test_a_persons_glyph_outlasts_the_verdict_that_agreed_with_it():
    reviewed(GAME.replace("Nf6", "Nf6??"))
    left = without_review(read_game(Path("out.pgn"), 1).notes[6], True, [])
    assert left == ["$4", "{[%eval #1]}"]


def test_games_are_numbered_as_in_their_file():
    Path("n.pgn").write_text(GAME + GAME.replace("Qh5", "Qh6") + OTHER)
    assert "game 3 of 3" in run("review", "n.pgn", *QUICK, "--game", "all").stdout


@pytest.mark.parametrize("game", ["1", "all"])
def test_a_wrong_encoding_is_named(game):
    Path("e.pgn").write_bytes(GAME.replace("Ann", "Dvořák").encode("cp1250"))
    assert "--encoding" in refusal("review", "e.pgn", "--game", game, "--encoding", "utf-16")


def test_label_does_not_ask_for_what_it_has():
    Path("g.pgn").write_text(GAME)
    words = ("label", "g.pgn", "--per-game", 1, "--jobs", 1)
    said = refusal(*words, "--out", "a")
    assert "--per-game" in said and "game result" not in said
    assert "--teacher" not in refusal(*words, "--out", "b", "--teacher", program("stockfish"), "--lines", 1)


def test_the_advice_for_a_new_game_works():
    words = ["play", *map(str, QUICK), "--save", "g.pgn"]
    CliRunner().invoke(precedent, words, input="e4\n")
    assert "with --new --overwrite" in CliRunner().invoke(precedent, words).stdout
    assert CliRunner().invoke(precedent, [*words, "--new", "--overwrite"]).exit_code == 0
