"""A frozen sample of each stored format. These files are never regenerated: a new format adds new ones."""

import shutil

import chess
from precedent.casebase.editing.history import take_step
from precedent.casebase.formats import datasets
from precedent.casebase.formats.checkpoints import Checkpoint
from precedent.casebase.games.saved_games import SavedGame
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import to_board
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.learned_cases import find_case
from precedent.tools.matches.journal import read_game
from support import ISOLANI, ROOK_ENDING, STORED, names, run, run_json


def test_an_authored_base_with_its_scopes_and_last_edit(tmp_path):
    folder = shutil.copytree(STORED / "authored", tmp_path / "authored")
    base = load_base(folder)
    ending, full, style = base.cases
    assert ([test.text for test in ending.when], ending.function.bonus) == (["us.queens = 0", "us.pawns@a5 >= 1"], 12)
    assert (full.mirror, full.priority, full.hints, full.function.scale, len(full.function.settings)) == (
        True,
        2,
        9,
        0.9,
        7,
    )
    assert (full.expectations[0].score, len(style.function.settings), base.induction.depth) == ((-300, 300), 2, 9)
    assert names(Evaluator(base), chess.Board(ISOLANI)) == {"full", "authored style"}
    (folder / ".edits").mkdir()
    shutil.copy(STORED / "undo.json", folder / ".edits")
    assert take_step(folder, "undo") == "edit ending"
    assert load_base(folder).cases[0].function.bonus == 11
    assert take_step(folder, "redo") == "edit ending"
    assert load_base(folder).cases[0].function.bonus == 12


def test_a_last_edit_of_format_1_can_still_be_undone_after_a_new_one(tmp_path):
    folder = shutil.copytree(STORED / "authored", tmp_path / "authored")
    (folder / ".edits").mkdir()
    shutil.copy(STORED / "undo.json", folder / ".edits")
    run("case", "remove", "ending", "--base", folder)
    assert [take_step(folder, "undo") for _ in range(2)] == ["remove ending", "edit ending"]
    assert load_base(folder).cases[0].function.bonus == 11


def test_a_history_of_edits(tmp_path):
    folder = shutil.copytree(STORED / "authored", tmp_path / "authored")
    shutil.copytree(STORED / "history", folder / ".edits")
    assert take_step(folder, "redo") == "remove ending" and len(load_base(folder).cases) == 2
    assert [take_step(folder, "undo") for _ in range(2)] == ["remove ending", "edit ending"]
    assert load_base(folder).cases[0].function.bonus == 11


def test_a_learned_base_and_a_pack_score_as_they_did():
    scores = [
        [Evaluator(load_base(STORED / name)).score(chess.Board(fen)) for fen in (ISOLANI, ROOK_ENDING)]
        for name in ("learned", "packed.precedent")
    ]
    assert scores == [[27, 217], [80, 221]]


def test_a_learned_base_with_themes_scores_as_it_did():
    evaluator = Evaluator(load_base(STORED / "themed"))
    assert [evaluator.score(chess.Board(fen)) for fen in (ISOLANI, ROOK_ENDING)] == [15, 188]


def test_a_learned_base_with_cases_about_one_man_scores_as_it_did():
    evaluator = Evaluator(load_base(STORED / "men"))
    assert sum(bool(case.man) for case in evaluator.base.cases) == 40
    assert [evaluator.score(chess.Board(fen)) for fen in (ISOLANI, ROOK_ENDING)] == [34, 189]


def test_a_base_of_patterns_scores_as_it_did():
    base = load_base(STORED / "patterns")
    assert [Evaluator(base).score(chess.Board(fen)) for fen in (ISOLANI, ROOK_ENDING)] == [30, 199]
    assert find_case(base, "passed-files_none").learned.games == 1


def test_a_base_of_induced_patterns_scores_as_it_did():
    base = load_base(STORED / "induced")
    assert [Evaluator(base).score(chess.Board(fen)) for fen in (ISOLANI, ROOK_ENDING)] == [65, 213]
    assert find_case(base, "our-king_e1+their-king_g8").when[1].text == "them.king@g8"
    assert [test.text for test in find_case(base, "us-queens-from-1_yes").when] == ["us.queens >= 1"]


def test_the_cases_of_an_older_format_are_still_read():
    cases = run_json("case", "list", "--base", STORED / "men")
    assert len(cases) == load_base(STORED / "men").case_count
    for name in ("learned_3", next(each["name"] for each in cases if each["name"].startswith("knight"))):
        shown = run_json("case", "show", name, "--base", STORED / "men")
        assert shown["weights"] and shown["positions"] and shown["support"] > 0


def test_labelled_data():
    (sample,) = datasets.read_samples([STORED / "data"])
    assert (to_board(sample).epd(), sample["result"]) == (chess.Board(ROOK_ENDING).epd(), 2)


def test_a_checkpoint(tmp_path):
    shutil.copy(STORED / "checkpoint", tmp_path / ".checkpoint")
    assert Checkpoint(tmp_path, "frozen").read()["done"].tolist() == [48, 1]


def test_a_saved_game_and_a_match_journal():
    saved = SavedGame.read(STORED / "game.pgn")
    assert (saved.person, saved.base, saved.result, saved.board.peek().uci()) == (
        False,
        "handcrafted",
        "*",
        "g1f3",
    )
    assert not saved.is_changed and saved.began_at(chess.Board())
    header, line = (STORED / "match.journal").read_bytes().splitlines()[:2]
    assert header.startswith(b'{"format": 1') and read_game(line).final_board().is_checkmate()
