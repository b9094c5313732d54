"""Induced scopes, squares as on the board, and cases about one piece."""

import re

import chess
import numpy as np
import pytest
from precedent.casebase.formats import memos
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.board.legality import read_position
from precedent.cbr.cases.similarity import board_profiles, distances
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.scopes.mirroring import turn_test
from precedent.engine.lines import best_line
from precedent.engine.searcher import Searcher
from support import FROZEN, ISOLANI, ROOK_ENDING, case_text, evaluator_for, names, refusal, run, run_json, write_base

VANCURA = "R7/6k1/P4r2/8/2K5/8/8/8 w"
OUTPOST = "rnbqkbnr/pp3ppp/3p4/2pNp3/4P3/5N2/PPPP1PPP/R1BQKB1R b KQkq - 1 4"
DUTCH = "rnbqkbnr/ppppp1pp/8/5p2/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 0 2"


def score(base, fen):
    return Evaluator(load_base(base)).score(chess.Board(fen))


def test_the_search_does_not_overrule_a_case_that_says_drawn(tmp_path):
    drawn = case_text(VANCURA, ["KRP v KR", "us.pawns@a", "us.pawns@5-7", "them.king@f-h"], 'scale = "0%"')
    searcher = Searcher(Evaluator(load_base(write_base(tmp_path, FROZEN, vancura=drawn))), 4)
    assert abs(best_line(searcher, chess.Board(VANCURA), 10_000).for_white) <= 5


def test_scopes_start_with_material_in_endings_and_with_the_centre_before(mine):
    assert run_json("case", "suggest", "--position", "1. e4 e6 2. d4 d5 3. e5")["when"][:2] == [
        "us.pawns@d4,e5 = 2",
        "them.pawns@d5,e6 = 2",
    ]
    said = run("case", "add", "lucena", "--base", mine, "--position", "6K1/4k1P1/8/8/8/7r/8/5R2 w", "--set", "bonus=9")
    assert "rook and pawn against rook" in said.stdout
    assert not names(Evaluator(load_base(mine)), chess.Board("6K1/4k1P1/8/8/8/8/8/5Q2 w"))


def test_a_position_reaches_the_case_that_is_most_like_it(tmp_path):
    fens = {
        "pawns": "8/5pk1/6p1/7p/7P/6P1/5PK1/8 w",
        "rooks": ROOK_ENDING,
        "isolani": ISOLANI,
        "outpost": OUTPOST,
        "dutch": DUTCH,
    }
    evaluator = evaluator_for(tmp_path, None, **{name: case_text(fen) for name, fen in fens.items()})
    assert not names(evaluator, chess.Board("r1bqkbnr/pppp1ppp/2n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R b")) & {
        "pawns",
        "rooks",
    }
    own, boards = board_profiles([(chess.Board(fen), chess.WHITE) for fen in fens.values()]), ordinary_positions()
    nearest = distances(board_profiles([(board, chess.WHITE) for board in boards])[:, None], own).argmin(axis=1)
    reached = [next(match.case.name for match in evaluator.matches(board) if match.us) for board in boards]
    endings = ("pawns", "rooks")
    assert np.mean([(name in endings) == (n < 2) for name, n in zip(reached, nearest, strict=True)]) > 0.85


def test_squares_are_named_as_on_the_board(mine, tmp_path):
    flags = ("--position", DUTCH, "--side", "black", "--when")
    assert "'us.pawns@f4' with black as us" in refusal("case", "add", "a", "--base", mine, *flags, "us.pawns@f4")
    said = run("case", "add", "a", "--base", mine, *flags, "us.pawns@f5", "--set", "us.pawn@f5=25")
    other = write_base(tmp_path / "other", FROZEN)
    old = run("case", "add", "a", "--base", other, *flags, "us.pawns@f4", "--set", "us.pawn@f4=25", "--squares=white")
    assert "a pawn on f5" in said.stdout == old.stdout
    assert score(mine, DUTCH) == score(other, DUTCH) == pytest.approx(score(FROZEN, DUTCH) - 25, abs=4)
    assert "f4" not in run("case", "show", "a", "--base", other).stdout
    assert (
        turn_test("us.pawns@d4,5-7@light - them.king_distance@h8 >= 2")
        == "us.pawns@d5,2-4@dark - them.king_distance@h1 >= 2"
    )


@pytest.mark.parametrize(("head", "rank"), [("", 4), ('squares = "white"', 4), ('Squares = "Board"', 5)])
@pytest.mark.parametrize(("flags", "typed"), [((), 5), (("--squares", "board"), 5), (("--squares", "white"), 4)])
def test_an_edit_names_the_boards_squares_whichever_way_its_file_does(tmp_path, head, rank, flags, typed):
    places = ", ".join(f'{{ piece = "knight", on = "{file}{rank}", bonus = 9 }}' for file in "ab")
    text = case_text(DUTCH, [f"us.pawns@f{rank}"], f"[us]\nplace = [{places}]", f'side = "black"\n{head}')
    edit = ("case", "edit", "a", "--base", write_base(tmp_path, a=text), *flags)
    changes = (f"--set=us.knight@c{typed}=9", f"--set=them.placement.rook_d{typed}=9", f"--unset=us.knight@b{typed}")
    assert "a pawn on f5" in run(*edit, *changes).stdout
    effects = " ".join(run_json("case", "show", "a", "--base", tmp_path)["effects"])
    assert sorted(re.findall(r"[a-h][1-8]", effects)) == ["a5", "c5", "d5"]
    assert "a pawn on f5" in run(*edit, "--when", f"us.pawns@f{typed} >= 1").stdout


def test_import_and_suggest_name_the_boards_squares(tmp_path):
    (tmp_path / "p.epd").write_text(f'{read_position("1. e4").epd()} id "a";')
    base, when = write_base(tmp_path / "b"), ("--when", "them.pawns@e4")
    run("case", "import", tmp_path / "p.epd", "--base", base, *when, "--set", "us.knight@f5=9")
    assert "on f5" in run_json("case", "show", "a", "--base", base)["effects"][0]
    assert "on e4" in run("case", "suggest", "--base", base, "--position", "1. e4", "--side", "black", *when).stdout


def test_case_test_says_when_a_lesson_fails_at_depth(tmp_path):
    expectation = '[[expect]]\navoid = ["Qg8+"]\nnodes = 2'
    write_base(tmp_path, FROZEN, shallow=case_text("4r2k/6pp/7N/3Q4/8/8/8/6K1 w", ["us.queens"], expectation))
    found = run_json("case", "test", "--base", tmp_path)
    assert found["passed"] == 1 and found["fragile"][0]["faults"] == ["played Qg8+, which was to be avoided"]


def test_a_studys_marks_and_side_lines_become_expectations_and_notes(mine, tmp_path):
    (tmp_path / "s.pgn").write_text(
        '[FEN "8/4k3/8/6P1/6K1/8/7r/5R2 w"]\n\n1. g6 Rg2+ 2. Kh5! (2. Kf5?? Kf8 { draws }) Rh2+ *'
    )
    assert "change no score" in run("case", "import", tmp_path / "s.pgn", "--base", mine).stderr
    (case,) = load_base(mine).cases
    (expected,) = case.expectations
    assert [str(move) for move in (*expected.best, *expected.avoid)] == [
        "g4h5",
        "g4f5",
    ] and "Kf5?? Kf8 draws" in case.note


def test_a_case_about_one_man_is_local_and_serves_both_colours(mine):
    flags = ("--man", "knight@5-8", "--when", "not them.pawn_reach@here", "--set", "bonus=30")
    assert "no white knight" in refusal("case", "add", "post", "--base", mine, "--position", ISOLANI, *flags)
    run("case", "add", "post", "--base", mine, "--position", OUTPOST, *flags)
    taught, usual = Evaluator(load_base(mine)), Evaluator(load_base(FROZEN))
    men = explain(taught, chess.Board(OUTPOST)).men
    assert [(m.square, m.worth) for m in men if m.case.name == "post"] == [(chess.D5, 30)]
    assert taught.score(chess.Board(OUTPOST)) == taught.score(chess.Board(OUTPOST).mirror())
    assert all(taught.score(b) == usual.score(b) for b in ordinary_positions()[::5] if "post" not in names(taught, b))


def test_the_conditions_of_a_case_about_one_piece_are_put_into_words(mine):
    tests = ("them.king@within_three", "us.pawn_attacks@here", "not us.pawns@(1,1)", "not us.pawns@(0,1)")
    flags = ("--position", OUTPOST, "--man", "knight@d5", *(f"--when={test}" for test in tests), "--set", "bonus=9")
    said = run("case", "add", "post", "--base", mine, *flags).stdout
    assert all(words in said for words in ("their king", "held by a pawn", "we have no pawn on d6 or e6"))


def test_a_case_about_one_piece_takes_any_test(mine):
    tests = ("KRP v KR", "pieces = 2", "us.passed_pawns@front or them.rooks@file")
    flags = ("--man", "rook", *(f"--when={test}" for test in tests), "--set", "bonus=40")
    run("case", "add", "behind", "--base", mine, "--position", "6k1/1r6/8/P7/8/8/8/R3K3 w", *flags)
    changes = {"6k1/1r6/8/P7/8/8/8/R3K3 w": 40, "6k1/1r6/8/P7/8/8/8/2R1K3 w": 0, "6k1/1r6/8/P7/8/8/7P/R3K3 w": 0}
    for fen, worth in changes.items():
        assert sum(each.worth for each in Evaluator(load_base(mine)).piece_matches(chess.Board(fen))) == worth
    assert "next_files" in refusal("case", "edit", "behind", "--base", mine, "--when", "us.pawns@nowhere")
    assert "needs `man`" in refusal("case", "add", "a", "--base", mine, "--position", ISOLANI, "--when", "pawns@front")


def test_a_remembered_base_is_the_same_and_an_edit_is_still_noticed(tmp_path):
    boards = list({board.board_fen(): board for board in ordinary_positions()}.values())[: memos.LEAST_CASES]
    body = '[us]\nmobility = "120%"\n[[expect]]\nscore = [-900, 900]'
    folder = write_base(tmp_path, **{f"c{n}": case_text(board.fen(), body=body) for n, board in enumerate(boards)})

    def facts():
        return [(c.name, list(c.positions), c.when, c.function, list(c.expectations)) for c in load_base(folder).cases]

    assert facts() == facts() == facts()
    (folder / "cases/c7.toml").write_text(case_text(when=["us.queens = 0"]))
    for _ in range(2):
        with pytest.raises(InputError, match=r"c7\.toml: the case's own position"):
            facts()
