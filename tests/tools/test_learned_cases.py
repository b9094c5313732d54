"""Finding, showing and copying learned cases from the command line."""

import re

import chess
import pytest
from precedent.casebase.loading import load_base
from precedent.cbr.components import PARTS
from support import ROOT, case_text, refusal, run, run_json, write_base

CARLSBAD = "r1bqrnk1/pp2bppp/2p2n2/3p2B1/3P4/2NBPN2/PPQ2PPP/R4RK1 w - - 0 11"
TEXTBOOK = ROOT / "tests" / "textbook"


def test_a_learned_case_is_shown_in_a_few_plain_lines_and_as_a_file_on_request():
    words = ("case", "show", "centre-cde_d4e3_c6d5", "--base", TEXTBOOK)
    said = run(*words).stdout
    assert len(said.splitlines()) <= 32 and "'s knight is worth more than usual on" in said
    assert not any(part.name in said for part in PARTS if "." in part.name)
    assert 'replaces = "centre-cde_d4e3_c6d5"' in run(*words, "--file").stdout


def test_a_title_may_be_typed_without_its_accent():
    assert run_json("case", "show", "Maroczy bind", "--base", "large")["title"] == "Maróczy bind"


def test_titles_that_only_sound_alike_are_told_apart(tmp_path):
    titles = {"horse": "\u9a6c", "mother": "\u5988"}  # both are "ma" in Latin letters
    cases = {name: case_text(when=["us.queens"], head=f'title = "{title}"') for name, title in titles.items()}
    base = write_base(tmp_path, **cases)
    assert [run_json("case", "show", title, "--base", base)["name"] for title in titles.values()] == [*titles]


@pytest.mark.parametrize("typed", ["Carlsbad", "karlsbad", "Carlsbad strucure"])
@pytest.mark.parametrize("command", ["show", "copy"])
def test_a_title_that_is_nearly_right_leads_to_its_case(tmp_path, command, typed):
    said = refusal("case", command, typed, "--base", write_base(tmp_path, TEXTBOOK))
    assert re.search(r"such a title: centre-cde_\w+ \(Carlsbad structure\)", said) and "Slav" not in said
    assert "such a title" not in refusal("case", "show", typed, "--base", "handcrafted")


def test_a_copy_is_shown_by_what_its_author_changed(tmp_path):
    base = write_base(tmp_path, TEXTBOOK)
    run("case", "copy", "centre-cde_d4e3_c6d5", "carlsbad", "--base", base)
    said = run("case", "show", "carlsbad", "--base", base).stdout
    assert (
        "just the original's settings" in said
        and "no longer" not in said
        and "'s knight is worth more than usual" in said
    )
    former = round(100 + run_json("case", "show", "centre-cde_d4e3_c6d5", "--base", base)["emphasis"]["space"])
    run("case", "edit", "carlsbad", "--set", "us.space=170%", "--base", base)
    said = run("case", "show", "carlsbad", "--base", base).stdout
    assert re.findall(r"Our (\S+) counts at (\d+)%", said) == [("space", "170"), ("space", str(former))]
    assert run("case", "show", "carlsbad", "--weights", "--base", base).stdout.count("counts at") > 10


def test_a_learned_case_names_the_copy_that_takes_its_place(tmp_path):
    base, name = write_base(tmp_path, TEXTBOOK), "centre-cde_d4e3_c6d5"
    assert "takes its place" not in run("case", "show", name, "--base", base).stdout
    run("case", "copy", name, "carlsbad", "--base", base)
    assert "carlsbad takes its place" in run("case", "show", name, "--base", base).stdout
    assert "takes its place" not in run("case", "show", "carlsbad", "--base", base).stdout


def test_a_case_that_is_off_says_so(tmp_path):
    base = write_base(tmp_path, TEXTBOOK)
    run("case", "remove", "centre-cde_d4e3_c6d5", "--base", base)
    assert (
        "centre-cde_d4e3_c6d5 (for White) is switched off"
        in run("explain", CARLSBAD, "--base", base, "--nodes", 100).stdout
    )
    assert "Switched off: Carlsbad" in run("case", "list", "--base", base, "--limit", 1).stdout
    said = run("explain", CARLSBAD, "--base", base, "--nodes", 100, "--case", "centre-cde_d4e3_c6d5").stdout
    assert "holds here, but is switched off" in said


def test_removing_an_original_says_that_its_copy_still_applies(tmp_path):
    base = write_base(tmp_path, TEXTBOOK)
    run("case", "copy", "centre-cde_d4e3_c6d5", "carlsbad", "--base", base)
    assert "its copy carlsbad still applies" in run("case", "remove", "centre-cde_d4e3_c6d5", "--base", base).stdout
    assert "carlsbad (for White)" in run("explain", CARLSBAD, "--base", base, "--nodes", 100).stdout


def test_the_list_of_cases_shows_a_notes_start_and_plain_apostrophes(tmp_path):
    base = write_base(tmp_path, TEXTBOOK)
    run("case", "add", "mine", "--base", base, "--position", CARLSBAD, "--note", "Push the b-pawn. " * 9)
    assert "Push the b-pawn. ..." in run("case", "list", "--base", base, "--limit", 1).stdout
    assert "Szab' - Kortchnoi, 1967" in load_base(base).learned.sources


def test_a_copys_note_has_the_squares_of_the_side_that_it_holds_for(tmp_path):
    base, board = write_base(tmp_path, TEXTBOOK), chess.Board(CARLSBAD)
    run("case", "copy", "centre-cde_d4e3_c6d5", "carlsbad", "--base", base)
    found = [run_json("explain", each.fen(), "--base", base, "--nodes", 100) for each in (board, board.mirror())]
    assert ["b4-b5" in found[0]["matches"][0]["note"], "b5-b4" in found[1]["matches"][0]["note"]] == [True, True]
    said = run("explain", CARLSBAD, "--base", base, "--nodes", 100, "--case", "centre-cde_d4e3_c6d5").stdout
    assert "carlsbad takes its place" in said


def test_a_title_of_one_word_may_be_in_small_letters():
    assert run_json("case", "show", "fianchetto", "--base", "large")["title"] == "Fianchetto"


def test_a_title_leads_to_the_other_sides_case_too():
    said = run("case", "show", "Carlsbad structure", "--base", TEXTBOOK).stdout
    assert "centre-cde_d4e3_c6d5:" in said and "centre-cde_c3d4_d5e6:" in said
    assert "Other common" not in run("case", "show", "centre-cde_d4e3_c6d5", "--base", TEXTBOOK).stdout


def test_a_copy_of_an_earlier_fit_is_not_shown_as_a_hundred_changes(tmp_path):
    base = write_base(tmp_path, "large")
    run("case", "copy", "centre-cde_d4e3_c6d5", "carlsbad", "--from", TEXTBOOK, "--base", base)
    changes = ("--set", "us.knight@c5=60", "--set", "us.space=400%", "--prefer", "b4")
    assert "--side" not in run("case", "edit", "carlsbad", *changes, "--base", base).stderr
    said = run("case", "show", "carlsbad", "--base", base).stdout
    assert "Many other settings differ" in said and said.count("counts at") < 6
    assert "space counts at 400%" in said and "We play b4" in said and re.search(r"knight.*c5.*60|60.*knight.*c5", said)


def test_a_copy_whose_original_is_gone_is_not_shown_as_empty(tmp_path):
    base = write_base(tmp_path, "compact", lost=case_text(when=["us.queens"], head='replaces = "centre-no"\nbonus = 5'))
    said = run("case", "show", "lost", "--base", base).stdout
    assert "centre-no, is gone" in said and "lost.toml" in said and "changes no weight" not in said


@pytest.mark.parametrize(("settings", "notice"), [("bonus = 5", "changes no score"), ("", "has no effect")])
def test_a_case_whose_original_is_gone_is_not_said_to_be_switched_off(tmp_path, settings, notice):
    lost = case_text(CARLSBAD, ["us.queens"], settings, 'replaces = "centre-no"')
    base = write_base(tmp_path, "compact", lost=lost)
    [note] = run("index", "--check", "--base", base).stderr.splitlines()
    assert notice in note and f"explain '{CARLSBAD}' --full" in note
    assert "Original gone" in run("case", "list", "--base", base, "--limit", 1).stdout
    said = run("explain", CARLSBAD, "--base", base, "--nodes", 100, "--case", "lost").stdout
    assert "its original is gone" in said and "switched off" not in said


def test_the_impact_of_a_copy_is_about_what_its_author_changed(tmp_path):
    base = write_base(tmp_path, TEXTBOOK)
    run("case", "copy", "centre-cde_d4e3_c6d5", "carlsbad", "--base", base)
    run("case", "edit", "carlsbad", "--set", "us.knight@f4=60", "--set", "us.space=10%", "--base", base)
    found = run_json("impact", "carlsbad", "--base", base, "--first", 50, "--nodes", 40, "--games", 2)
    meant = [(habit["what"], habit["sign"]) for habit in found["habits"] if habit["sign"]]
    assert meant == [("Our knight goes to f4", 1), ("Our space at the end, in centipawns", -1)]


def test_a_percentage_of_nothing_gets_a_note(tmp_path):
    base = write_base(tmp_path, TEXTBOOK)
    (base / "functions").mkdir()
    (base / "functions" / "lean.toml").write_text('[both]\nmobility = "0%"\n')
    (base / "base.toml").write_text('function = "lean"\n' + (base / "base.toml").read_text())
    words = ("case", "add", "--base", base, "--position", CARLSBAD, "--when", "us.pawns@d4", "--set")
    assert "weighs mobility at nothing" in run(*words, "us.mobility=150%", "a").stderr
    assert "weighs mobility at nothing" in run("case", "show", "a", "--base", base).stdout
    assert "at nothing" not in run(*words, "us.space=150%", "b").stderr
    assert "at nothing" not in run("case", "copy", "centre-cde_d4e3_c6d5", "--base", base).stderr
    run(*words, "us.mobility.pawn_moves=3", "c")
    assert "at nothing" not in run(*words, "us.mobility=150%", "d").stderr
