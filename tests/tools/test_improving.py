"""Finding what a base gets wrong, fitting a case and judging it, through the commands."""

import itertools
import shlex

import chess
import numpy as np
import pytest
from precedent.casebase.editing.numbers import numbers_in
from precedent.casebase.formats.cached import keep_arrays, recall_arrays
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import to_board
from precedent.cbr.evaluator import Evaluator
from precedent.engine.lines import best_line
from precedent.engine.searcher import Searcher
from precedent.tools.authoring.improving import labels
from precedent.tools.authoring.improving.sources import read_positions
from precedent.tools.authoring.improving.trials import CaseTrial
from precedent.tools.authoring.teaching.judges import Judge
from precedent.tools.matches.statistics import ClusteredMean, games_needed
from support import (
    ISOLANI,
    MATE_IN_ONE,
    ROOK_ENDING,
    case_text,
    mock_engine,
    program,
    refusal,
    run,
    run_json,
    write_base,
)

RIM = case_text(when=["us.queens"], body='[us]\nplace = [{ piece = "knight", on = "a,h", bonus = 250 }]')


@pytest.fixture
def faulty(tmp_path):
    return write_base(tmp_path / "faulty", rim=RIM)


def test_a_fault_is_found_and_blamed_on_its_case_and_a_draft_that_helps_is_saved(faulty, tmp_path, monkeypatch):
    words = ("diagnose", "--base", faulty, "--teacher", program("stockfish"), "--positions", 1500, "--findings", 1)
    write_base(tmp_path / "before", rim=RIM)
    (finding,) = run_json(*words, "--save", "--games", 400)["findings"]
    assert (finding["cause"], finding["verdict"], finding["saved"]) == ("rim", "helps", True)
    assert "overrates" in finding["words"] and "knight" in finding["words"] and len(finding["when"]) <= 4
    assert len(finding["positions"]) == 3
    for example in finding["positions"]:
        board = chess.Board(example["fen"])
        line = best_line(Searcher(Evaluator(load_base(tmp_path / "before")), 64), board, 50_000)
        assert (line.san, line.for_white) == (example["played"], example["score"])
        board.push(line.move)
        assert board.knights & (chess.BB_FILE_A | chess.BB_FILE_H)
    saved = (faulty / "cases" / f"{finding['name']}.toml").read_text()
    run("case", "undo", "--base", faulty)

    # The second round asks the teacher for no label, and the command that it gives adds the same case.
    monkeypatch.setattr(labels.Labeller, "_labelled", None)
    printed = run(*words, "--html", tmp_path / "page.html").stdout
    assert "The cause is your case rim" in printed and "<figure>" in (tmp_path / "page.html").read_text()
    run(*shlex.split(finding["command"])[1:])
    assert numbers_in((faulty / "cases" / f"{finding['name']}.toml").read_text()) == numbers_in(saved)


def test_with_no_judge_it_says_what_it_cannot_see_and_few_positions_show_no_fault(tmp_path):
    (tmp_path / "few.epd").write_text(f"{ISOLANI}\n{ROOK_ENDING}\n{MATE_IN_ONE}\n")
    found = run_json("diagnose", tmp_path / "few.epd", "--base", "handcrafted", "--positions", 100)
    assert found["findings"] == [] and "cannot see" in found["cautions"][0]


def test_a_game_from_a_set_position_keeps_its_rights_to_castle(tmp_path):
    (tmp_path / "set.pgn").write_text('[FEN "r3k2r/p7/8/8/8/8/P7/R3K2R w KQq - 0 1"]\n\n1. Rb1 Kd8 2. Ra1 *\n')
    boards = map(to_board, read_positions([tmp_path / "set.pgn"]))
    assert [board.castling_xfen() for board in boards] == ["KQq", "Kq", "K", "K"]


def test_what_cannot_be_diagnosed_or_fitted_is_refused(faulty, tmp_path):
    (tmp_path / "short.pgn").write_text("1. e4 e5 *\n")
    assert "no position after the opening" in refusal("diagnose", tmp_path / "short.pgn", "--base", faulty)
    assert f"give it as --base {faulty}" in refusal("diagnose", faulty)
    assert "init" in refusal("diagnose", "--base", "handcrafted", "--save")
    assert "no-such-engine" in refusal("diagnose", "--base", faulty, "--teacher", "no-such-engine")
    assert "us.knight@a,h" in refusal("case", "fit", "rim", "--base", faulty, "--only", "us.knight@a")
    rare = write_base(tmp_path / "rare", queens=case_text("k7/8/8/8/8/8/2QQQ3/7K w", ["us.queens = 3"], "bonus = 1"))
    assert "a fit needs 20" in refusal("case", "fit", "queens", "--base", rare, "--positions", 100)
    assert "case copy rim" in refusal("case", "fit", "rim", "--base", write_base(tmp_path / "above", faulty))


def test_a_fit_finds_the_right_value_and_writes_it_only_when_told(faulty):
    words = ("case", "fit", "rim", "--base", faulty, "--teacher", program("stockfish"), "--positions", 600)
    (number,) = run_json(*words)["numbers"]
    assert number["interval"][0] < number["best"] < number["interval"][1] and abs(number["best"]) < 15
    assert (faulty / "cases" / "rim.toml").read_text() == RIM
    assert "Changed rim" in run(*words, "--save").stdout
    assert numbers_in((faulty / "cases" / "rim.toml").read_text()) == {"us.knight@a,h": ((number["best"],), "")}
    assert "The data supports no change" in run(*words).stdout


def test_a_fit_names_another_case_instead_of_offering_to_cancel_it(faulty):
    write_base(faulty, mild=case_text(when=["us.queens"], body='[us]\nspace = "110%"'))
    printed = run("case", "fit", "mild", "--base", faulty, "--teacher", program("stockfish"), "--positions", 600).stdout
    assert "The cause is your case rim" in " ".join(printed.split())


def test_numbers_are_named_as_on_the_board_of_a_case_about_black():
    body = 'scale = "80%"\n[us]\nmobility = ["120%", "90%"]\nplace = [{ piece = "knight", on = "e5", bonus = 9 }]'
    text = case_text(when=["us.queens"], head='side = "black"', body=body)
    assert numbers_in(text) == {"scale": ((80,), "%"), "us.mobility": ((120, 90), "%"), "us.knight@e4": ((9,), "")}


def test_impact_stops_early_at_harm_and_sees_no_effect_in_a_case_that_does_nothing(tmp_path):
    base = write_base(tmp_path, rim=RIM, idle=case_text(when=["us.queens"]))
    quick = ("--base", base, "--nodes", 1, "--first", 20)
    harmful = run_json("impact", "rim", *quick, "--jobs", 1)
    assert harmful["verdict"] == "harms" and harmful["trial"]["games"] < 1000 and harmful["trial"]["elo"] < -30
    assert run_json("impact", "rim", *quick, "--jobs", 2)["trial"] == harmful["trial"]
    assert "Verdict: no clear effect. It changes the move in none" in run("impact", "idle", *quick).stdout


def test_a_judge_who_favours_the_second_move_it_sees_decides_nothing(tmp_path, monkeypatch):
    verdicts = itertools.cycle((0.5, 0.48))
    monkeypatch.setattr(Judge, "outside", lambda *_: next(verdicts))
    base = write_base(tmp_path, mild=case_text(when=["us.queens"], body='[us]\nmobility = "120%"'))
    words = ("impact", "mild", "--base", base, "--teacher", mock_engine("plain"), "--nodes", 1, "--first", 1)
    trial = run_json(*words, "--games", 20, "--jobs", 1)["trial"]
    assert trial["better"] > 5 and abs(trial["better"] - trial["worse"]) <= 2


def test_adding_a_case_that_moves_many_positions_by_a_pawn_says_so(tmp_path):
    add = ("--base", write_base(tmp_path), "--position", ISOLANI, "--when", "us.pawns@d4")
    assert "by a pawn or more" not in run("case", "add", "mild", *add, "--set", "bonus=20").stderr
    assert "by a pawn or more" in run("case", "edit", "mild", *add[:2], "--set", "bonus=150").stderr


@pytest.mark.parametrize(
    ("moves", "games", "verdict"),
    [
        (0, 3, "helps"),
        (0, -3, "harms"),
        (2, 2, "helps"),
        (4, 0, "helps"),
        (4, -1.5, "no clear effect"),
        (2, 1, "no clear effect"),
        (9, -3, "harms"),
    ],
)
def test_games_have_the_last_word(moves, games, verdict):
    assert CaseTrial(moves=ClusteredMean(99, moves, 1), pairs=ClusteredMean(99, games, 1)).verdict == verdict


def test_values_from_one_game_are_one_piece_of_evidence():
    assert ClusteredMean.of([(game, 1.0) for game in range(16)]).z == 4
    assert ClusteredMean.of([(game // 4, 1.0) for game in range(16)]).z == 2


def test_half_the_difference_needs_four_times_the_games():
    assert [100 + games_needed(100, elo, 70) for elo in (50, 25)] == [400, 1600]
    assert games_needed(100, 0, 70) == games_needed(100, 10, 70)


def test_cached_labels_keep_to_their_room_and_damage_is_noticed(tmp_path):
    arrays = {"scores": np.arange(1000)}
    for name in "abc":
        keep_arrays(tmp_path / f"{name}.labels", arrays, 20_000)
    assert len(list(tmp_path.iterdir())) == 2
    path = next(tmp_path.iterdir())
    assert recall_arrays(path)["scores"].tolist() == list(range(1000))
    path.write_bytes(path.read_bytes().replace(b"\x07\x00\x00", b"\x08\x00\x00"))
    assert recall_arrays(path) is None
