"""`review` and `play`."""

import chess.pgn
from click.testing import CliRunner
from precedent.casebase.games.pgn import read_game
from precedent.tools.cli.group import precedent
from support import MATE_IN_ONE, case_text, program, refusal, run, run_json, write_base

SCHOLAR = '[White "A \\"B\\" C"]\n[Result "1-0"]\n\n1. e4 {Best by test} e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0'


def play(*arguments, typed):
    result = CliRunner().invoke(
        precedent, ["play", "--nodes", "300", *map(str, arguments)], input="\n".join(typed) + "\n"
    )
    assert result.exit_code == 0, result.output
    return result.output


def test_a_review_marks_the_blunder_and_gives_each_case_its_note(tmp_path):
    (tmp_path / "g.pgn").write_text(SCHOLAR)
    note = 'note = "Ends} 1-0 {[%eval 9]"'
    base = write_base(tmp_path / "b", queen=case_text("1. e4 e5 2. Qh5", ["us.queens@h5"], head=note))
    found = run_json("review", tmp_path / "g.pgn", "--base", base, "--nodes", 30_000, "--pgn", tmp_path / "out.pgn")
    assert (found["white"]["blunder"], found["black"]["blunder"], found["moves"][5]["fault"]) == (0, 1, "blunder")
    assert [bool(move["cases"]) for move in found["moves"]] == [False] * 4 + [True, True, False]
    with (tmp_path / "out.pgn").open(encoding="utf-8") as file:
        game = chess.pgn.read_game(file)
    nodes = list(game.mainline())
    assert not game.errors and len(nodes) == 7 and game.headers["White"] == 'A "B" C'
    assert chess.pgn.NAG_BLUNDER in nodes[5].nags and len(nodes[4].variations) == 2
    assert abs(nodes[4].eval().white().score()) < 200
    assert all(part in (tmp_path / "out.pgn").read_text() for part in ("Best by test", "queen: Ends) 1-0"))
    assert "different files" in refusal("review", tmp_path / "g.pgn", "--pgn", tmp_path / "g.pgn")


def test_a_review_grades_an_ending_by_the_tables(tmp_path, data):
    (tmp_path / "g.pgn").write_text(
        '[FEN "6k1/8/6K1/8/8/8/8/R7 w - - 0 1"]\n\n1. Ra2 Kf8 2. Ra7 Kg8 3. Rf7 Kh8 4. Rg7 *'
    )
    found = run_json("review", tmp_path / "g.pgn", "--syzygy", data / "syzygy", "--nodes", 500)
    assert [move["optimal"] for move in found["moves"][:2]] == [False, True]
    assert (found["moves"][0]["best"], found["moves"][0]["fault"], found["moves"][-1]["fault"]) == (
        "Ra8#",
        None,
        "blunder",
    )
    assert (found["white"]["graded"], found["white"]["suboptimal"]) == (4, 4)


def test_disagreements_with_a_teacher_are_listed_but_not_as_cases_to_add(tmp_path):
    (tmp_path / "g.pgn").write_text("1. d4 d5 2. c4 e6 3. Nc3 Nf6 *")
    base = write_base(
        tmp_path / "b",
        odd=case_text("1. d4", ["us.pawns@d4", "us.pawns@e = 1", "us.knights@f6 = 0"], "[us]\nmaterial.queen = 2000"),
    )
    found = run_json(
        "review",
        tmp_path / "g.pgn",
        "--base",
        base,
        "--nodes",
        500,
        "--teacher",
        program("stockfish"),
        "--teacher-nodes",
        2000,
    )
    worst = found["disagreements"][0]
    assert abs(worst["teacher"]) < 100 < worst["score"]
    assert set(worst) == {"fen", "score", "teacher"}
    said = run("review", tmp_path / "g.pgn", "--base", base, "--nodes", 500, "--html", tmp_path / "r.html").stdout
    assert "differs most" in said and "case add" not in said + (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_game_has_take_back_and_why_and_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = play("--base", "handcrafted", typed=["why?", "e5", "a3", "back", "e4", "why a6", "Nc3"])
    assert all(part in said for part in ("has not moved yet", "illegal", "a6", "for White: 1..."))
    before = read_game(tmp_path / "precedent-game-1.pgn", 1).board.move_stack
    assert [move.uci() for move in before[::2]] == ["e2e4", "b1c3"] and len(before) == 4
    assert "Resuming" in play(typed=["resign"])
    game = read_game(tmp_path / "precedent-game-1.pgn", 1)
    assert (game.board.move_stack, game.result, game.tags["PrecedentBase"]) == (before, 0, "handcrafted")
    assert "precedent-game-2.pgn. The result is 1-0" in play("--side", "black", "--position", MATE_IN_ONE, typed=[])


def test_a_game_never_overwrites_another_file(tmp_path):
    (tmp_path / "g.pgn").write_text(SCHOLAR)
    assert "would be overwritten" in refusal("play", "--save", tmp_path / "g.pgn")
    assert (tmp_path / "g.pgn").read_text() == SCHOLAR
