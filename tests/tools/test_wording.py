"""What a command prints or writes is whole, and agrees with itself."""

from precedent.casebase.formats.archives import ArchivedGame, read_part, write_part
from precedent.casebase.games.pgn import read_game
from precedent.casebase.games.trees import tree_of
from support import FROZEN, MATE_IN_ONE, mock_engine, run

SMOTHERED = "rr5k/6pp/8/q5N1/2Q5/8/5PPP/5RK1 w - - 0 25"


def test_a_review_keeps_the_prose_round_a_game(tmp_path):
    (tmp_path / "0.pgn").write_text('My best game\n\n[Event "x"]\n\n1. e4 e5 1-0\n\nLesson: castle {early}\n')
    for number in (0, 1):
        run("review", tmp_path / f"{number}.pgn", "--nodes", 100, "--pgn", tmp_path / f"{number + 1}.pgn")
    game = read_game(tmp_path / "2.pgn", 1)
    assert game.comment(0) == "My best game" and game.comment(2).startswith("Lesson: castle (early)")


def test_a_missed_mate_is_shown_to_its_end(tmp_path):
    (tmp_path / "0.pgn").write_text(f'[FEN "{SMOTHERED}"]\n\n25. h3 h6 *')
    for number in (0, 1):
        out = tmp_path / f"{number + 1}.pgn"
        run("review", tmp_path / f"{number}.pgn", "--base", FROZEN, "--nodes", 20_000, "--pgn", out)
    _, side_line = tree_of(read_game(tmp_path / "2.pgn", 1)).root.children
    assert [node.move.uci() for node in side_line.main_line()][-2:] == ["b8g8", "h6f7"]


def test_a_mate_is_written_as_a_mate():
    said = run("explain", MATE_IN_ONE, "--move", "Ra8#", "--versus", "Kd2", "--nodes", 500).stdout
    assert "#1 for White: 1. Ra8#" in said and "31999" not in said


def test_an_unbounded_interval_has_no_finite_margin():
    said = run("match", *(f"{mock_engine('plain')},name={name}" for name in "ab"), "--depth", 1, "--games", 2).stdout
    assert "95% interval unbounded" in said and "Elo: +0.0 +/- inf, LOS: 50.0%, Ptnml(0-2): " in said


def test_an_archives_apostrophes_have_no_backslashes(tmp_path):
    (game,) = read_part(write_part(tmp_path, 1, [ArchivedGame("O\\'Kelly", "A\\B", "It \\'X\\'", "?", "*", "", b"")]))
    assert (game.white, game.black, game.event) == ("O'Kelly", "A\\B", "It 'X'")
